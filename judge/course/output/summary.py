"""Summarizes what a class got wrong, problem by problem."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from judge.course.grades.model import StudentGrade
from judge.results.model import Mistake, Result

_NUMBER = re.compile(r"\d+")


class PitfallFrequency(Struct, frozen=True):
    """A named mistake and the students who made it."""

    mistake: Mistake
    student_ids: tuple[str, ...]
    fraction: float  # of the students judged on the problem


class FailureCluster(Struct, frozen=True):
    """Failures that no pitfall explains and that look the same: equal outputs, or the same exception or limit."""

    student_ids: tuple[str, ...]
    result: Result  # the first student's

    @property
    def description(self) -> str:
        """What the failures have in common. It may hold a student's text."""
        if error := self.result.error:
            return f"{error.exception}: {error.message}".removesuffix(": ")
        return " ".join(self.result.observations) or self.result.message


class ProblemSummary(Struct, frozen=True):
    """The results of a class on one problem. Each collection has the most frequent item first."""

    problem: str
    judged_count: int
    verdict_counts: dict[str, int]
    pitfalls: tuple[PitfallFrequency, ...]
    unexplained: tuple[FailureCluster, ...]


def summarize_grades(grades: Iterable[StudentGrade]) -> list[ProblemSummary]:
    """Summarize the attempts that count, except unreadable uploads."""
    return summarize_results(
        (grade.student.id, attempt.result)
        for grade in grades
        for attempt in grade.counted_attempts
        if not attempt.is_unreadable
    )


def summarize_results(results: Iterable[tuple[str, Result]]) -> list[ProblemSummary]:
    """Summarize pairs of a student id and the result that counts. Judge errors are left out."""
    results_by_problem = defaultdict(list)
    for student_id, result in results:
        if result.verdict != "judge_error":
            results_by_problem[result.problem].append((student_id, result))
    return [_summarize_problem(problem, pairs) for problem, pairs in results_by_problem.items()]


def _summarize_problem(problem: str, results: list[tuple[str, Result]]) -> ProblemSummary:
    mistakes: dict[str, tuple[Mistake, list[str]]] = {}
    failures: dict[tuple[str, ...], tuple[Result, list[str]]] = {}
    for student_id, result in results:
        for mistake in result.mistakes:
            mistakes.setdefault(mistake.id, (mistake, []))[1].append(student_id)
        if key := _get_cluster_key(result):
            failures.setdefault(key, (result, []))[1].append(student_id)
    pitfalls = [PitfallFrequency(mistake, tuple(ids), len(ids) / len(results)) for mistake, ids in mistakes.values()]
    clusters = [FailureCluster(tuple(ids), result) for result, ids in failures.values()]
    return ProblemSummary(
        problem,
        len(results),
        dict(Counter(result.verdict for _, result in results).most_common()),
        tuple(sorted(pitfalls, key=lambda pitfall: -len(pitfall.student_ids))),
        tuple(sorted(clusters, key=lambda cluster: -len(cluster.student_ids))),
    )


def _get_cluster_key(result: Result) -> tuple[str, ...]:
    """Return a key that equal failures share, or an empty one if `result` is accepted or has a named mistake."""
    if result.verdict == "wrong_answer":
        return (result.verdict, result.behaviour) if result.behaviour else ()
    if result.verdict == "accepted" or result.mistakes:
        return ()
    if result.error:  # sizes and line numbers in the message vary between students
        return result.verdict, result.error.exception, _NUMBER.sub("0", result.error.message)
    return result.verdict, "" if result.verdict == "invalid" else result.message  # that message names the file


def compute_distribution(fractions: Iterable[float]) -> list[int]:
    """Count grades, given as fractions of the maximum, in eleven bins: one for each tenth, and one for 100%."""
    bin_counts = Counter(min(10, int(round(fraction * 10, 6))) for fraction in fractions)
    return [bin_counts[index] for index in range(11)]
