"""The use cases of `judge grade`: grading a class, and explaining one student's grade."""

import contextlib
import gc
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.assignment.deadlines import resolve_zone_name
from judge.course.assignment.parser import load_assignment
from judge.course.assignment.seed import get_seed_path, load_or_create_seed
from judge.course.grades.batch import BatchJudge, JudgePool, ProgressCallback
from judge.course.grades.model import GradeStatus, JudgedAttempt, StudentGrade
from judge.course.grades.records import STATE_FILE, carry_kept_grades
from judge.course.grades.regrade import (
    GradeChange,
    apply_previous_grades,
    build_changes_csv,
    list_grade_changes,
    match_previous_grades,
)
from judge.course.grades.result_cache import OUTPUT_FILE_NAMES, ResultCache, check_output_directory
from judge.course.lms.registry import load_roster, open_download
from judge.course.output.directory import GRADEBOOK_FILE, build_output_files
from judge.course.output.report import build_report
from judge.course.output.similarity import find_similar_pairs, flag_reference_copies
from judge.course.students.enrollment import build_student_index
from judge.course.uploads.class_loader import LoadedClass, load_class
from judge.engine.judge import Judge
from judge.errors import UsageError
from judge.problem.problem_set import ProblemSet
from judge.results.scoring import compute_score
from judge.sandbox.factory import open_sandbox
from judge.util.extras import require_extra
lazy from judge.cluster.client import Cluster


class GradingRequest(Struct, frozen=True, kw_only=True):
    """The arguments of `judge grade`."""

    source: Path
    output_directory: Path
    problem: str | None = None
    assignment_path: Path | None = None
    roster_path: Path | None = None
    column: str = ""
    format_name: str | None = None
    download_timezone: str | None = None
    find_similar: bool = False
    keep_higher: bool = False
    jobs: int | None = None
    sandbox: str | None = None
    cluster_address: str | None = None

    @property
    def seed_path(self) -> Path:
        """The file that holds the secret seed of the hidden cases."""
        return get_seed_path(self.assignment_path) if self.assignment_path else self.output_directory / "secret.seed"


class GradingOutcome(Struct, frozen=True, kw_only=True):
    """What a finished run computed and wrote."""

    source_name: str  # the LMS's display name
    grades: list[StudentGrade]
    judged_count: int  # in this run; cached results are not counted
    failed_student_count: int  # on whose work the judge failed
    similar_pair_count: int | None
    changes: list[GradeChange]
    history_directory: Path | None
    file_names: list[str]
    notes: list[str]


def open_judge(request: GradingRequest, problem_set: ProblemSet) -> Judge:
    """Start a local judge whose runners can read none of the class's files."""
    private_paths = [problem_set.root, request.source, request.output_directory]
    private_paths += [request.assignment_path.parent] if request.assignment_path else []
    private_paths += [request.roster_path] if request.roster_path else []
    return Judge(problem_set, open_sandbox(request.sandbox, private_paths), request.jobs)


def read_class(request: GradingRequest, problem_set: ProblemSet) -> LoadedClass:
    """Read the assignment, the roster and the download that `request` names."""
    assignment = load_assignment(request.assignment_path, problem_set) if request.assignment_path else None
    roster = load_roster(request.roster_path) if request.roster_path else None
    try:
        zone = resolve_zone_name(request.download_timezone) if request.download_timezone else None
    except ValueError as error:
        raise UsageError(f"--download-timezone: {error}") from None
    excluded_paths = [path for path in (request.output_directory, request.assignment_path, request.roster_path) if path]
    with open_download(
        request.source,
        format_name=request.format_name,
        roster=roster,
        assignment=assignment,
        zone=zone,
        excluded_paths=excluded_paths,
    ) as (adapter, download):
        return load_class(adapter, download, roster, problem_set, assignment or request.problem, request.column)


def grade_class(request: GradingRequest, problem_set: ProblemSet, on_progress: ProgressCallback) -> GradingOutcome:
    """Judge what is new or changed, compute every grade, and publish the output directory."""
    _validate_request(request)
    check_output_directory(request.output_directory)
    with contextlib.ExitStack() as stack:
        # The judge is opened first, so that its sandbox starts while the download is read.
        judge = None if request.cluster_address else stack.enter_context(open_judge(request, problem_set))
        loaded_class = read_class(request, problem_set)
        cache = stack.enter_context(ResultCache(request.output_directory))
        seed = cache.load_seed(request.seed_path, loaded_class.assignment.problems)
        pool: JudgePool = judge or stack.enter_context(
            Cluster(str(request.cluster_address), problem_set, request.sandbox)
        )
        batch = BatchJudge(pool, problem_set, seed, judge.sandbox.name if judge else request.sandbox or "native", cache)
        stack.enter_context(_freeze_heap())
        attempts = batch.judge_attempts(
            loaded_class.attempts,
            loaded_class.submissions,
            on_progress,
            scores_unreadable_as_zero=loaded_class.adapter.is_benchmark,
        )
        return _publish_grades(request, problem_set, loaded_class, attempts, cache, batch.judged_count)


def explain_grade(
    request: GradingRequest, problem_set: ProblemSet, student_name: str
) -> tuple[list[JudgedAttempt], StudentGrade]:
    """Judge one student again, with a search for the smallest failing input. Nothing is written.

    Returns:
        The attempts of the student's group, scored under the assignment's deductions, and the student's grade.
    """
    _validate_request(request)
    with open_judge(request, problem_set) as judge:
        loaded_class = read_class(request, problem_set)
        if not request.seed_path.exists():
            raise UsageError(f"There is no {request.seed_path} yet. Grade the class first, without --explain.")
        seed, students = load_or_create_seed(request.seed_path), loaded_class.students
        student = next((student for student in students if student.id == student_name), None)
        student = student or students[build_student_index(loaded_class.enrollments).resolve(student_name)]
        attempts = []
        for attempt in loaded_class.attempts:
            if attempt.student_id in loaded_class.policy.get_group(student.id):
                submission = loaded_class.submissions[attempt.id]
                result = judge.submit(submission, attempt.problem, seed=seed, explain=True)
                score = compute_score(result, loaded_class.assignment.get_deductions(attempt.problem))
                is_unreadable = bool(submission.read_error) and not loaded_class.adapter.is_benchmark
                attempts.append(attempt.with_result(replace(result, score=score), is_unreadable=is_unreadable))
    return attempts, loaded_class.policy.compute_grade(student, attempts)


def _validate_request(request: GradingRequest) -> None:
    """Raise `UsageError` if the options conflict, or if the outputs would overwrite an input."""
    output_directory = request.output_directory.resolve()
    if request.problem and request.assignment_path:
        raise UsageError("Give --problem or --assignment, not both.")
    if request.source.is_dir() and request.source.resolve().is_relative_to(output_directory):
        raise UsageError(f"The submissions are inside {request.output_directory}. Give --out a directory of its own.")
    for path in filter(None, (request.source, request.roster_path)):
        if path.resolve() in [(output_directory / name).resolve() for name in OUTPUT_FILE_NAMES]:
            raise UsageError(f"Grading would replace {path}. Rename it, or choose another --out.")
    if request.find_similar:
        require_extra("similarity", "--similarity")


@contextlib.contextmanager
def _freeze_heap() -> Iterator[None]:
    """Exempt existing objects from garbage collection. The class stays in memory, and rescanning it is slow."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _publish_grades(
    request: GradingRequest,
    problem_set: ProblemSet,
    loaded_class: LoadedClass,
    attempts: Sequence[JudgedAttempt],
    cache: ResultCache,
    judged_count: int,
) -> GradingOutcome:
    """Compute the grades from `attempts`, and replace the files in the output directory."""
    assignment, submissions = loaded_class.assignment, loaded_class.submissions
    grades = loaded_class.policy.compute_grades(loaded_class.students, attempts)
    grades = [_add_flags(grade, loaded_class.flags.get(grade.student.id, [])) for grade in grades]
    previous_grades = cache.load_previous_grades(assignment.problems)
    previous_grades = match_previous_grades(loaded_class.students, previous_grades, request.keep_higher)
    grades = flag_reference_copies(grades, submissions, problem_set)
    grades = apply_previous_grades(grades, previous_grades, request.keep_higher)
    changes = list_grade_changes(previous_grades, grades)
    pairs = find_similar_pairs(grades, submissions, problem_set) if request.find_similar else None

    gradebook_path = request.output_directory / GRADEBOOK_FILE
    previous_gradebook = gradebook_path.read_bytes() if gradebook_path.is_file() else b""
    files, import_notes = build_output_files(loaded_class, grades, previous_gradebook)
    files[STATE_FILE] = carry_kept_grades(files[STATE_FILE], previous_grades)
    notes = loaded_class.notes
    files["report.html"] = build_report(assignment, grades, submissions, problem_set, notes=notes, similar_pairs=pairs)
    failed_attempts = [
        attempt for attempt in attempts if attempt.judge_failure or attempt.result.verdict == "judge_error"
    ]
    return GradingOutcome(
        source_name=loaded_class.adapter.display_name,
        grades=grades,
        judged_count=judged_count,
        failed_student_count=len({attempt.student_id for attempt in failed_attempts}),
        similar_pair_count=None if pairs is None else len(pairs),
        changes=changes,
        history_directory=cache.publish(files, build_changes_csv(changes)),
        file_names=list(files),
        notes=import_notes + notes,
    )


def _add_flags(grade: StudentGrade, flags: Sequence[str]) -> StudentGrade:
    """Add the download's `flags` to an automatic grade. With one, it is not certain that nothing was submitted."""
    if not flags or grade.status in (GradeStatus.MANUAL, GradeStatus.EXCUSED):
        return grade
    status = GradeStatus.AMBIGUOUS if grade.status is GradeStatus.MISSING else grade.status
    return replace(grade, status=status, flags=(*grade.flags, *flags))
