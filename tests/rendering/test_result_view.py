import pytest
from msgspec.structs import replace

from judge.rendering.result_view import (
    CheckStatus,
    ResultContext,
    build_counterexample_view,
    build_result_view,
    format_score,
)
from judge.results.model import GroupResult, Mistake, OutputValue, SubmissionError
from tests.rendering.records import build_failing_example, build_value_pair, build_wrong_answer

FAILING_EXAMPLE = build_failing_example(build_value_pair([1.0], [2.0]))
PASSING_EXAMPLE = replace(build_failing_example(build_value_pair([1.0], [1.0])), passed=True)
ERROR = SubmissionError("TypeError", "unsupported operand", ())
MISTAKE = Mistake("wrong-axis", "The sum runs over the wrong dimension.", 0.3)


def test_explained_result_shows_the_mistake_instead_of_the_message():
    result = build_wrong_answer(
        mistakes=(MISTAKE,), explained=True, message=MISTAKE.explanation, examples=(FAILING_EXAMPLE,)
    )
    view = build_result_view(result)
    assert (view.mistakes, view.message, view.examples[0].is_redundant) == ((MISTAKE,), "", True)


def test_unchanged_starter_shows_no_groups_or_examples():
    result = build_wrong_answer(pitfalls=["not-implemented"], examples=(FAILING_EXAMPLE,))
    view = build_result_view(result)
    assert (view.groups, view.examples, view.has_failed_groups) == ((), (), False)


def test_unimplemented_function_still_shows_its_prints():
    printing_example = replace(FAILING_EXAMPLE, printed="torch.Size([2])")
    result = build_wrong_answer(
        pitfalls=["not-implemented"], graded=False, examples=(FAILING_EXAMPLE, printing_example)
    )
    assert [view.example for view in build_result_view(result).examples] == [printing_example]


def test_accepted_result_shows_its_notes():
    groups = (GroupResult("small", "Small inputs", 1, True),)
    view = build_result_view(build_wrong_answer(verdict="accepted", groups=groups, notes=("A float32 constant.",)))
    assert (view.notes, view.groups) == (("A float32 constant.",), ())


def test_timeout_shows_each_group_status_and_the_error():
    groups = (
        GroupResult("a", "A", 1, True),
        GroupResult("b", "B", 1, False, timed_out=True),
        GroupResult("c", "C", 1, False),
    )
    view = build_result_view(build_wrong_answer(verdict="time_limit", groups=groups, error=ERROR))
    assert [group.status for group in view.groups] == [CheckStatus.PASSED, CheckStatus.TIMED_OUT, CheckStatus.FAILED]
    assert view.error == ERROR


def test_public_run_lists_every_example_and_expands_the_first_failure():
    result = build_wrong_answer(graded=False, examples=(PASSING_EXAMPLE, FAILING_EXAMPLE, replace(FAILING_EXAMPLE)))
    view = build_result_view(result)
    assert ([example.is_expanded for example in view.examples], view.groups) == ([False, True, False], ())


@pytest.mark.parametrize("context", [ResultContext.FEEDBACK, ResultContext.NOTEBOOK_CHECK])
def test_feedback_and_check_show_one_failing_example_and_no_score(context):
    view = build_result_view(build_wrong_answer(examples=(PASSING_EXAMPLE, FAILING_EXAMPLE, FAILING_EXAMPLE)), context)
    assert [example.example for example in view.examples] == [FAILING_EXAMPLE]
    assert "0.5" not in view.subtitle


@pytest.mark.parametrize("graded", [True, False])
def test_error_is_shown_once(graded):
    example = replace(FAILING_EXAMPLE, error=ERROR)
    view = build_result_view(build_wrong_answer(graded=graded, error=ERROR, skipped=(ERROR,), examples=(example,)))
    assert [view.error, *view.skipped, view.examples[0].error].count(ERROR) == 1


def test_only_differing_fields_are_compared():
    example = build_failing_example(build_value_pair([1], [1], path="a"), build_value_pair([1], [2], path="b"))
    view = build_counterexample_view(example)
    assert [comparison.path for comparison in view.comparisons] == ["b"]
    assert view.comparison_note


def test_truncated_field_is_not_reported_as_matching():
    truncated_pair = build_value_pair([1], [1], shape=(2000,), path="a")
    view = build_counterexample_view(build_failing_example(truncated_pair, build_value_pair([1], [2], path="b")))
    assert view.comparison_note == ""


def test_fields_after_an_exception_are_omitted():
    example = build_failing_example(build_value_pair([1], [1], path="a"), build_value_pair([1], [1], path="b"))
    example = replace(example, got=(OutputValue("a", "raises TypeError", "", (), ()),), error=ERROR)
    assert [comparison.path for comparison in build_counterexample_view(example).comparisons] == ["a"]


def test_number_of_displayed_elements_is_bounded():
    pairs = [build_value_pair([0.0] * 1024, [1.0] * 1024, (32, 32), f"result[{index}]") for index in range(64)]
    view = build_counterexample_view(build_failing_example(*pairs))
    assert len(view.comparisons) == 2
    assert "62" in view.comparison_note


@pytest.mark.parametrize(
    ("actual", "expected_statement"),
    [
        (0.5, "print(f())"),
        (3e-8, "torch.set_printoptions(precision=9)"),
        (5e-324, "torch.set_printoptions(precision=17)"),
    ],
)
def test_reproduction_prints_enough_decimals(actual, expected_statement):
    view = build_counterexample_view(build_failing_example(build_value_pair([0.0], [actual])))
    assert view.reproduction.split("; ")[1] == expected_statement


def test_outline_falls_back_to_the_code_of_an_older_record():
    view = build_counterexample_view(FAILING_EXAMPLE)
    assert (view.outline, view.gradient_note) == (FAILING_EXAMPLE.code, "")
    view = build_counterexample_view(replace(FAILING_EXAMPLE, outline=("f()",), has_gradients=True))
    assert (view.outline, "sin(1)" in view.gradient_note) == (("f()",), True)


def test_only_a_full_score_is_shown_as_one():
    assert [format_score(score) for score in (0.8, 0.999, 1.0)] == ["0.80", "0.99", "1.00"]
