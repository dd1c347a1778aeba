"""The per-problem summary of a class."""

from msgspec.structs import replace

from judge.course.output.summary import compute_distribution, summarize_results
from judge.results.model import SubmissionError
from tests.support.attempts import INVALID, JUDGE_ERROR, STARTER, build_result


def build_crash(message):
    return replace(build_result(0, verdict="runtime_error"), error=SubmissionError("RuntimeError", message, ()))


def test_equal_outputs_and_equal_exceptions_form_clusters():
    results = {
        "correct": build_result(1),
        "starter": STARTER,
        "failed": JUDGE_ERROR,
        "invalid": INVALID,
        "crash1": build_crash("shapes 3x4 and 5x4"),
        "crash2": build_crash("shapes 2x7 and 16x7"),
        "crash3": build_crash("shapes 1x1 and 2x2"),
        "other": build_crash("expected a tensor"),
        "halved1": replace(build_result(0), behaviour="halved"),
        "halved2": replace(build_result(0), behaviour="halved"),
    }
    [summary] = summarize_results(results.items())
    assert [cluster.student_ids for cluster in summary.unexplained] == [
        ("crash1", "crash2", "crash3"),
        ("halved1", "halved2"),
        ("invalid",),
        ("other",),
    ]
    assert [(pitfall.student_ids, pitfall.fraction) for pitfall in summary.pitfalls] == [(("starter",), 1 / 9)]


def test_distribution_has_own_bin_for_full_score():
    assert compute_distribution([0, 0.3, 0.7 - 0.4, 0.999, 1]) == [1, 0, 0, 2, 0, 0, 0, 0, 0, 1, 1]
