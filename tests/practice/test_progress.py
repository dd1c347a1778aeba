import msgspec
import pytest

from judge.practice.attempt import PracticeAttempt
from judge.practice.hints import get_next_hint, list_hints
from judge.practice.progress import compute_problem_progress, compute_progress
from judge.results.model import Mistake

EPSILON = Mistake("epsilon", "Epsilon is missing.", 0.2, "What if the variance is 0?")
DTYPE = Mistake("dtype", "The dtype is wrong.", 0.1)
NOT_IMPLEMENTED = Mistake("not-implemented", "Nothing is computed.", 1.0)


def build_failed_attempt(problem_id, *mistakes):
    return PracticeAttempt(problem_id, "wrong_answer", 0.5, mistakes)


def build_accepted_attempt(problem_id, graded=True):
    return PracticeAttempt(problem_id, "accepted", 1.0, graded=graded)


@pytest.mark.parametrize(
    ("attempts", "expected_mistake_hints"),
    [
        ([], []),
        ([build_failed_attempt("a1", EPSILON, DTYPE)], [EPSILON.hint, DTYPE.explanation]),
        ([build_failed_attempt("a1", EPSILON), PracticeAttempt("a1", "invalid")], [EPSILON.hint]),
        ([build_failed_attempt("a1", EPSILON), build_failed_attempt("a1")], []),
        ([build_failed_attempt("a1", NOT_IMPLEMENTED), build_failed_attempt("b1", EPSILON)], []),
    ],
)
def test_hints_start_with_those_for_the_latest_mistakes(problem_set, attempts, expected_mistake_hints):
    texts = [hint.text for hint in list_hints(problem_set["a1"], attempts)]
    assert texts == [*expected_mistake_hints, "First.", "Second."]


def test_seen_hints_are_skipped(problem_set):
    problem, attempts = problem_set["a1"], [build_failed_attempt("a1", EPSILON)]
    assert get_next_hint(problem, attempts, {"First."}).text == EPSILON.hint
    assert get_next_hint(problem, attempts, {"First.", EPSILON.hint}).text == "Second."
    assert get_next_hint(problem, attempts, {"First.", "Second.", EPSILON.hint}) is None


@pytest.mark.parametrize(
    ("attempts", "given_up_ids", "expected_status", "expected_score"),
    [
        ([build_accepted_attempt("b1")], (), "new", 0),
        ([build_failed_attempt("a1")], (), "tried", 0.5),
        ([build_failed_attempt("a1")], {"a1"}, "given up", 0.5),
        ([build_accepted_attempt("a1", graded=False)], (), "checked", 0),
        ([build_accepted_attempt("a1"), build_failed_attempt("a1")], {"a1"}, "solved", 1),
    ],
)
def test_status_and_best_score_follow_the_attempts(
    problem_set, attempts, given_up_ids, expected_status, expected_score
):
    progress = compute_problem_progress(problem_set["a1"], attempts, given_up_ids)
    assert (progress.status, progress.best_score) == (expected_status, expected_score)
    assert progress.is_solution_unlocked == (expected_status not in ("new", "tried"))


@pytest.mark.parametrize(
    ("accepted_ids", "failed_ids", "given_up_ids", "expected_id"),
    [
        pytest.param([], [], [], "a1", id="first problem"),
        pytest.param([], ["b2"], [], "b2", id="latest failed problem"),
        pytest.param(["a1"], [], [], "b1", id="prerequisite first"),
        pytest.param(["b1"], [], [], "b2", id="same track"),
        pytest.param([], ["a1"], ["a1"], "b1", id="given-up problem is skipped"),
        pytest.param(["a2", "b1", "b2"], [], ["a1"], "a1", id="given-up problem comes last"),
        pytest.param([], ["removed"], [], "a1", id="removed problem is ignored"),
        pytest.param(["a1", "a2", "b1", "b2"], [], [], None, id="all solved"),
    ],
)
def test_next_problem_is_selected(problem_set, accepted_ids, failed_ids, given_up_ids, expected_id):
    attempts = [*map(build_accepted_attempt, accepted_ids), *map(build_failed_attempt, failed_ids)]
    next_problem = compute_progress(problem_set.list_problems(), attempts, given_up_ids).next_problem
    assert (next_problem and next_problem.id) == expected_id


def test_recurring_mistakes_are_ranked_by_problem_count(problem_set):
    attempts = [build_failed_attempt("a1", DTYPE, NOT_IMPLEMENTED)] * 5
    attempts += [build_failed_attempt("a1", EPSILON), build_failed_attempt("b1", EPSILON)]
    mistakes = compute_progress(problem_set.list_problems(), attempts).recurring_mistakes
    summaries = [(mistake.id, mistake.attempt_count, mistake.problems) for mistake in mistakes]
    assert summaries == [("epsilon", 2, ("a1", "b1")), ("dtype", 5, ("a1",))]
    assert not compute_progress(problem_set.list_problems(), attempts[-1:]).recurring_mistakes


def test_json_keys_are_stable(problem_set):
    attempts = [*[build_failed_attempt("a1", DTYPE)] * 2, build_accepted_attempt("b1")]
    encoded = msgspec.to_builtins(compute_progress(problem_set.list_problems(), attempts))
    assert encoded.keys() == {"tracks", "next", "habits"}
    assert [(track["name"], track["solved"]) for track in encoded["tracks"]] == [("a", 0), ("b", 1)]
    assert encoded["next"].keys() == {"id", "title", "track", "difficulty", "status", "attempts", "best"}
    assert encoded["habits"][0].keys() == {"id", "explanation", "attempts", "problems"}
