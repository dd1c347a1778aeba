import pytest

from judge import Result, UsageError
from judge.results.model import GroupResult, Mistake
from judge.results.scoring import compute_score

GROUPS = (
    GroupResult("first", "First", 1, passed=True),
    GroupResult("second", "Second", 2, passed=False),
    GroupResult("invalid", "Invalid input", 1, passed=True, refusal=True),
)


def build_result(verdict, **fields):
    return Result(problem="task", verdict=verdict, sandbox="native", **{"groups": GROUPS, **fields})


def test_record_of_a_later_format_is_rejected():
    with pytest.raises(UsageError, match="format 99"):
        Result.from_dict(build_result("accepted").to_dict() | {"format": 99})


@pytest.mark.parametrize(
    ("verdict", "score"),
    [("accepted", 1), ("wrong_answer", 0.5), ("runtime_error", 0.5), ("time_limit", 0.5), ("forbidden", 0)],
)
def test_score_is_the_weighted_fraction_of_groups_passed(verdict, score):
    assert compute_score(build_result(verdict)) == score


def test_exception_groups_alone_earn_nothing():
    assert compute_score(build_result("wrong_answer", groups=GROUPS[1:])) == 0


@pytest.mark.parametrize(("explained", "score"), [(True, 0.7), (False, 0.5)])
def test_mistakes_earn_credit_only_if_they_explain_the_outputs(explained, score):
    mistakes = Mistake("first", "", 0.1), Mistake("second", "", 0.2)
    assert compute_score(build_result("wrong_answer", mistakes=mistakes, explained=explained)) == score


def test_float32_deduction_covers_a_float32_pitfall():
    mistakes = (Mistake("float32-overflow", "", 0.1),)
    result = build_result("wrong_answer", pitfalls=["float32-overflow"], mistakes=mistakes, explained=True)
    assert (compute_score(result), compute_score(result, {"float32-precision": 0})) == (0.9, 1)
