import pytest

from judge.errors import UsageError
from judge.practice.history import HistoryStore
from judge.practice.service import PracticeService
from tests.rendering.records import build_wrong_answer


@pytest.fixture
def history(problem_set):
    return HistoryStore(problem_set)


@pytest.fixture
def service(problem_set, history):
    return PracticeService(problem_set, history)


def test_default_problem_is_the_latest_that_is_still_in_the_set(service, history):
    with pytest.raises(UsageError, match="a1"):
        service.resolve_problem(None)
    for problem_id in "a2", "b1", "removed":
        history.add_attempt(build_wrong_answer(problem=problem_id), "pass")
    assert service.resolve_problem(None).id == "b1"


def test_hints_are_revealed_one_at_a_time(service, problem_set):
    problem = problem_set["a1"]
    assert service.reveal_next_hint(problem).text == "First."
    assert service.get_state(problem).has_next_hint
    assert "First." not in service.reveal_hint_markdown(problem)
    state = service.get_state(problem)
    assert (state.seen_hints, state.has_next_hint) == (["First.", "Second."], False)
    assert all(text in service.reveal_hint_markdown(problem) for text in state.seen_hints)


def test_giving_up_unlocks_the_solution_permanently(service, problem_set):
    problem = problem_set["a1"]
    assert service.get_solution(problem) is None
    assert service.get_solution(problem, give_up=True) == service.get_solution(problem) == "def f():\n    return 1\n"
    assert service.get_state(problem).progress.status == "given up"


def test_solved_problem_is_not_marked_as_given_up(service, history, problem_set):
    history.add_attempt(build_wrong_answer(problem="a1", verdict="accepted"), "pass")
    assert service.get_solution(problem_set["a1"], give_up=True)
    assert history.get_given_up_ids() == set()


def test_problems_are_filtered_by_track_and_difficulty(service):
    assert [problem.id for problem in service.list_problems(track=" B ")] == ["b1", "b2"]
    assert service.list_problems(difficulty="hard") == []
    with pytest.raises(UsageError, match="a, b"):
        service.list_problems(track="unknown")


def test_corrupt_history_gives_one_warning_and_is_not_overwritten(problem_set):
    warnings = []
    history = HistoryStore(problem_set, warnings.append)
    history.path.parent.mkdir()
    history.path.write_text("not a database " * 100)
    service, problem = PracticeService(problem_set, history), problem_set["a1"]
    assert history.add_attempt(build_wrong_answer(problem="a1"), "pass") is None
    assert service.reveal_next_hint(problem).text == "First."
    assert service.get_solution(problem) is None
    assert service.get_solution(problem, give_up=True)
    [warning] = warnings
    assert str(history.path) in warning
    assert history.path.read_text() == "not a database " * 100
