"""Selects the attempt that counts on one problem, and computes its points."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from judge.course.assignment.model import AssignmentProblem, CountedAttempt, format_points, round_points
from judge.course.grades.model import Attempt, GradeStatus, JudgedAttempt, Lateness, ProblemGrade
from judge.results.model import Result
from judge.results.scoring import compute_score

type _Upload = list[ProblemGrade]
"""The grades of attempts that cannot be ordered, such as two files of one upload."""


def is_answer(result: Result) -> bool:
    """Return whether `result` is of a real answer, which may replace an earlier one and uses up an attempt.

    A file that does not parse, lacks the function or is the untouched starter is none, nor is a judge error.
    """
    return result.verdict not in ("invalid", "judge_error") and not result.is_unimplemented


def is_earlier(first: Attempt, second: Attempt) -> bool:
    """Return whether `first` is known to precede `second`. Their times must be aware or None."""
    if first.version != second.version and _get_file_key(first) == _get_file_key(second):
        return first.version < second.version
    if first.time and second.time:
        return (first.time, first.sequence) < (second.time, second.sequence)
    return bool(second.is_late and not first.is_late)


def is_ordered(first: Attempt, second: Attempt) -> bool:
    """Return whether the order of two attempts is known. It is not for two files of one upload."""
    return is_earlier(first, second) or is_earlier(second, first)


def is_unusable(attempt: Attempt) -> bool:
    """Return whether `attempt` is known to hold no answer. A pending attempt or a judge error may hold one."""
    if not isinstance(attempt, JudgedAttempt):
        return False
    return attempt.is_unreadable or not (attempt.result.verdict == "judge_error" or is_answer(attempt.result))


def compute_problem_grade(
    part: AssignmentProblem,
    attempts: Sequence[Attempt],
    counted_attempt: CountedAttempt,
    compute_lateness: Callable[[Attempt], Lateness],
) -> ProblemGrade:
    """Grade one problem from its `attempts`, oldest first. A pending or failed one leaves an earlier grade standing."""
    judged_attempts = [attempt for attempt in attempts if isinstance(attempt, JudgedAttempt)]
    grades = [_grade_attempt(part, attempt, compute_lateness(attempt)) for attempt in judged_attempts]
    failures = [grade for grade in grades if grade.status is GradeStatus.JUDGE_ERROR]
    is_pending = len(judged_attempts) < len(attempts)
    if answers := _filter_answers(grades, failures):
        grade = _select_best(answers) if counted_attempt is CountedAttempt.BEST else _select_latest(answers)
        grade = _flag_skipped_attempts(grade, grades, failures)
        return replace(grade, status=GradeStatus.PENDING) if is_pending else grade
    if is_pending or not grades:
        status = GradeStatus.PENDING if is_pending else GradeStatus.MISSING
        return ProblemGrade(part.problem, status, None, round_points(part.points))
    if failures:
        return failures[-1]
    readable_grades = [grade for grade in grades if grade.status is GradeStatus.GRADED]
    return _flag_skipped_attempts((readable_grades or grades)[-1], grades, failures)


def _filter_answers(grades: Sequence[ProblemGrade], failures: Sequence[ProblemGrade]) -> list[ProblemGrade]:
    """Return the grades that may count: of answers whose whole upload was judged, and of drafts only if all are."""
    answers = [
        grade
        for grade in grades
        if not is_unusable(attempt := _get_attempt(grade))
        and all(is_ordered(attempt, _get_attempt(failure)) for failure in failures)
    ]
    return [grade for grade in answers if not _get_attempt(grade).is_draft] or answers


def _get_file_key(attempt: Attempt) -> tuple[object, ...]:
    """Return a key that is equal for the versions of one file in one upload."""
    return attempt.student_id, attempt.time, attempt.is_late, attempt.original_name


def _filter_latest_versions(answers: Sequence[ProblemGrade]) -> list[ProblemGrade]:
    """Return `answers` without those that a later version of the same file replaces."""
    attempts = sorted(map(_get_attempt, answers), key=lambda attempt: attempt.version)
    latest_versions = {_get_file_key(attempt): attempt.version for attempt in attempts}
    return [
        grade
        for grade in answers
        if (attempt := _get_attempt(grade)).version == latest_versions[_get_file_key(attempt)]
    ]


def _add_flag(grade: ProblemGrade, flag: str) -> ProblemGrade:
    return replace(grade, flag=f"{grade.flag} {flag}".strip())


def _get_attempt(grade: ProblemGrade) -> JudgedAttempt:
    assert grade.attempt
    return grade.attempt


def _get_points(grade: ProblemGrade) -> float:
    return grade.points or 0.0


def _grade_attempt(part: AssignmentProblem, attempt: JudgedAttempt, lateness: Lateness) -> ProblemGrade:
    """Return the grade that `attempt` would give on its own."""
    result, out_of = attempt.result, round_points(part.points)
    if attempt.is_unreadable or result.verdict == "judge_error":
        status = GradeStatus.UNREADABLE if attempt.is_unreadable else GradeStatus.JUDGE_ERROR
        return ProblemGrade(part.problem, status, None, out_of, attempt, flag=result.message)
    score = compute_score(result, part.deductions)
    flags = [_describe_zero_score(result) if score == 0 else "", lateness.flag]
    if attempt.is_draft:
        flags.append("This is a draft that was never submitted. It was graded as it is.")
    if attempt.judge_failure:
        flags.append(f"The judge failed, so the earlier result is retained: {attempt.judge_failure}")
    points = round_points(out_of * score * (1 - lateness.penalty))
    flag = " ".join(filter(None, flags))
    return ProblemGrade(part.problem, GradeStatus.GRADED, points, out_of, attempt, score, lateness, flag)


def _describe_zero_score(result: Result) -> str:
    """Return why a score of 0 needs review, or the empty string if named mistakes account for it."""
    if result.verdict != "wrong_answer":
        return f"No points ({result.verdict.replace('_', ' ')}). {result.message}".strip()
    if not result.is_unexplained_zero:
        return ""
    return "No points, and no named mistake explains the wrong answer. Review it for partial credit."


def _select_best(grades: Sequence[ProblemGrade]) -> ProblemGrade:
    """Return the grade with the most points; of equals, the least late and then the latest."""
    return max(reversed(grades), key=lambda grade: (_get_points(grade), -grade.lateness.penalty, not _is_late(grade)))


def _is_late(grade: ProblemGrade) -> bool:
    """Return whether the attempt was late, trusting the LMS's flag where the policy cannot tell."""
    return bool(_get_attempt(grade).is_late if grade.lateness.is_late is None else grade.lateness.is_late)


def _select_latest(answers: Sequence[ProblemGrade]) -> ProblemGrade:
    """Return the grade of the latest on-time answer, or of a late one that earns more.

    Unordered files that earn different points are never resolved in the student's favor, or uploading several guesses
    at once would raise the grade. They are ambiguous, unless another upload determines the grade.
    """
    answers = _filter_latest_versions(answers)
    on_time = [grade for grade in answers if not _is_late(grade)]
    last_timed = next((grade.attempt for grade in reversed(on_time) if _get_attempt(grade).time), None)
    latest_grades = [grade for grade in on_time if not (last_timed and is_earlier(_get_attempt(grade), last_timed))]
    late_uploads: defaultdict[object, _Upload] = defaultdict(list)
    for grade in filter(_is_late, answers):
        late_uploads[_get_attempt(grade).time, _get_attempt(grade).sequence].append(grade)
    uploads = [upload for upload in (latest_grades, *late_uploads.values()) if upload]
    best_grade = _select_best([min(reversed(upload), key=_get_points) for upload in uploads])
    ambiguous = [upload for upload in uploads if len(set(map(_get_points, upload))) > 1]
    ambiguous_upload = next(
        (upload for upload in ambiguous if max(map(_get_points, upload)) > _get_points(best_grade)), None
    )
    if not ambiguous_upload:
        return best_grade
    files = ", ".join(f"{_get_attempt(grade).file_name} ({format_points(grade.points)})" for grade in ambiguous_upload)
    flag = f"Several files could be the latest, and they earn different points: {files}."
    if ambiguous_upload is latest_grades or len(ambiguous) == len(uploads):
        return ProblemGrade(
            best_grade.problem, GradeStatus.AMBIGUOUS, None, best_grade.out_of, best_grade.attempt, flag=flag
        )
    return _add_flag(best_grade, flag)


def _flag_skipped_attempts(
    counted_grade: ProblemGrade, grades: Sequence[ProblemGrade], failures: Sequence[ProblemGrade]
) -> ProblemGrade:
    """Flag `counted_grade` if the judge failed on a later attempt, or if the latest one is unusable."""
    attempt, latest_attempt = _get_attempt(counted_grade), _get_attempt(grades[-1])
    if failures and is_earlier(attempt, _get_attempt(failures[-1])):
        return _add_flag(
            counted_grade, f"The judge failed on a later submission, so this grade is retained: {failures[-1].flag}"
        )
    if is_earlier(attempt, latest_attempt) and is_unusable(latest_attempt):
        return _add_flag(counted_grade, "The latest submission holds no usable answer, so an earlier one counts.")
    return counted_grade
