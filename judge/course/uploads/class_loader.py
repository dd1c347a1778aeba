"""Turns a download, a roster and an assignment into students and attempts. Nothing is judged here."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from judge.course.assignment.model import Assignment, AssignmentProblem
from judge.course.grades.model import PendingAttempt
from judge.course.grades.policy import GradingPolicy, validate_student_names
from judge.course.lms.base import LmsAdapter
from judge.course.lms.gradebook import find_default_heading, find_grade_column
from judge.course.lms.registry import get_adapter
from judge.course.output.similarity import is_reference_public
from judge.course.students.enrollment import Enrollment, build_student_index, enroll_students
from judge.course.students.matching import IdScope, UnknownStudentError
from judge.course.students.model import Student, normalize_title
from judge.course.students.roster import Roster
from judge.course.uploads.model import Download, Upload
from judge.course.uploads.selection import select_submissions
from judge.errors import UsageError, suggest_nearest
from judge.problem.problem_set import ProblemMetadata, ProblemSet
from judge.submission.model import Submission

MAX_CLASS_CHARACTERS = 1_000_000_000

_MIN_STUDENTS_TO_REJECT_DOWNLOAD = 5
_MAX_LISTED = 5


class LoadedClass(Struct, frozen=True, kw_only=True):
    """Everything that is known before judging. It is joined by `Student.id` and `Attempt.id`."""

    adapter: LmsAdapter
    roster: Roster | None
    policy: GradingPolicy
    enrollments: list[Enrollment]
    uploads: list[Upload]
    attempts: list[PendingAttempt]
    submissions: dict[int, Submission]  # by attempt id
    flags: dict[str, list[str]]  # by student id
    notes: list[str]  # for the instructor

    @property
    def assignment(self) -> Assignment:
        """The assignment, as given or as implied by the options."""
        return self.policy.assignment

    @property
    def students(self) -> list[Student]:
        """The students, sorted by id."""
        return [enrollment.student for enrollment in self.enrollments]


def load_class(
    adapter: LmsAdapter,
    download: Download,
    roster: Roster | None,
    problem_set: ProblemSet,
    task: Assignment | str | None,
    column: str = "",
) -> LoadedClass:
    """Match the download with the roster, and read every file that is to be judged.

    Args:
        adapter: The adapter that read `download`.
        download: An open download.
        roster: The class list, if there is one.
        problem_set: The problems.
        task: An assignment, one problem's id, or None if the download names the problems.
        column: The gradebook's column, in place of the assignment's.
    """
    download = _resolve_problem_names(download, problem_set)
    assignment = task if isinstance(task, Assignment) else _build_default_assignment(task, download, problem_set)
    assignment = replace(assignment, column=column or assignment.column)
    if roster and roster.lms == adapter.name and not assignment.column:
        assignment = replace(assignment, column=find_default_heading(roster, assignment.title))
    if roster and isinstance(task, str):
        assignment = _adopt_column_points(assignment, roster)
    problems = [problem_set[problem_id] for problem_id in assignment.problems]
    for problem in problems:
        problem.require_full_problem()

    uploads, notes = _select_uploads(_skip_optional_uploads(download, problems), assignment, problems)
    senders = {student.id: student for upload in uploads for student in upload.students}
    enrollments = _enroll_senders(list(senders.values()), adapter, roster)
    policy = GradingPolicy(
        assignment,
        _resolve_assignment_names(assignment, enrollments, has_roster=roster is not None),
        due_overrides=download.due_overrides,
        groups=[[student.id for student in upload.students] for upload in uploads if upload.partners],
        skip_unanswered=task is None,
    )

    flags: defaultdict[str, list[str]] = defaultdict(list, {key: [flag] for key, flag in download.flags.items()})
    for enrollment in enrollments if roster else ():
        if not enrollment.roster_entry:
            flags[enrollment.student.id].append("Not on the roster.")
    attempts, submissions = _read_attempts(uploads, problems, flags)
    if not adapter.is_benchmark:
        _reject_other_assignment(attempts, submissions, problems)
    if public_ids := [problem.id for problem in problems if is_reference_public(problem)]:
        notes.append(
            f"Anyone who installs the judge can read the reference of {', '.join(public_ids)}. Copies are flagged."
        )
    return LoadedClass(
        adapter=adapter,
        roster=roster,
        policy=policy,
        enrollments=enrollments,
        uploads=uploads,
        attempts=attempts,
        submissions=submissions,
        flags=dict(flags),
        notes=[*(roster.notes if roster else ()), *notes],
    )


def _enroll_senders(senders: Sequence[Student], adapter: LmsAdapter, roster: Roster | None) -> list[Enrollment]:
    """Match `senders` with `roster`, comparing only the ids that their two systems can have in common."""
    if not roster or roster.lms == adapter.name:
        return enroll_students(senders, roster, adapter.own_roster_id_scope, adapter.download_id_titles)
    ignore_roster_ids = get_adapter(roster.lms).roster_id_scope is IdScope.SEPARATE
    return enroll_students(
        senders, roster, adapter.id_scope, adapter.download_id_titles, ignore_roster_ids=ignore_roster_ids
    )


def _summarize_list(heading: str, items: Sequence[str]) -> list[str]:
    """Return one note that lists the first few `items`, or no note if there are none."""
    remainder = f" and {len(items) - _MAX_LISTED} more" if len(items) > _MAX_LISTED else ""
    return [f"{heading}: {', '.join(items[:_MAX_LISTED])}{remainder}."] if items else []


def _resolve_problem_names(download: Download, problem_set: ProblemSet) -> Download:
    """Replace the problem names in `download` by ids. An unknown one is reported, and its upload emptied."""
    names = {upload.problem for upload in download.uploads} - {""}
    problem_ids = {name: problem.id for name in names if (problem := problem_set.find_problem(name))}
    uploads, flags = [], dict(download.flags)
    unknown_entries: list[str] = []
    for upload in download.uploads:
        if not upload.problem or upload.problem in problem_ids:
            uploads.append(replace(upload, problem=problem_ids.get(upload.problem, "")))
            continue
        suggestion = suggest_nearest(upload.problem, problem_set.ids) if len(unknown_entries) < _MAX_LISTED else ""
        unknown_entries.append(f"{upload.problem[:80]!r} on {upload.location}")
        flag = f"Unknown problem {unknown_entries[-1]}.{suggestion}"
        flags[upload.student.id] = f"{flags.get(upload.student.id, '')[:1000]} {flag}".lstrip()
        uploads.append(Upload(upload.student, []))
    notes = _summarize_list("Skipped, since no such problem exists", unknown_entries)
    if names and not any(upload.files for upload in uploads):
        raise UsageError(" ".join(list(flags.values())[:_MAX_LISTED]))
    return replace(download, uploads=uploads, flags=flags, notes=download.notes + notes)


def _build_default_assignment(problem_name: str | None, download: Download, problem_set: ProblemSet) -> Assignment:
    """Return an assignment of one point for `problem_name`, or else for each problem that the download names."""
    named_ids = dict.fromkeys(upload.problem for upload in download.uploads if upload.problem)
    problem_ids = [problem_set[problem_name].id] if problem_name else list(named_ids)
    if not problem_ids:
        raise UsageError("Specify what to grade, with --problem ID or --assignment FILE.")
    return Assignment(parts=tuple(map(AssignmentProblem, problem_ids)))


def _adopt_column_points(assignment: Assignment, roster: Roster) -> Assignment:
    """Give a single problem the points of its column."""
    column = find_grade_column(roster, assignment.column)
    if not (column and column.out_of):
        return assignment
    return replace(assignment, parts=(replace(assignment.parts[0], points=column.out_of),), column=column.heading)


def _skip_optional_uploads(download: Download, problems: Sequence[ProblemMetadata]) -> Download:
    """Return `download` with each optional upload that answers none of `problems` listed as skipped."""
    uploads, skipped_names = [], list(download.skipped_names)
    for upload in download.uploads:
        if upload.is_optional and not _upload_mentions_problems(upload, problems):
            skipped_names += [file.name for file in upload.files]
        else:
            uploads.append(upload)
    return replace(download, uploads=uploads, skipped_names=skipped_names)


def _select_uploads(
    download: Download, assignment: Assignment, problems: Sequence[ProblemMetadata]
) -> tuple[list[Upload], list[str]]:
    """Return the uploads that belong to `assignment`, and notes on what was skipped."""
    problem_ids = {"", *assignment.problems}
    other_ids = [upload.problem for upload in download.uploads if upload.problem not in problem_ids]
    notes = _summarize_list("Skipped, since they are no student's upload", download.skipped_names) + download.notes
    notes += _summarize_list(f"Skipped {len(other_ids)} answers to other problems", list(dict.fromkeys(other_ids)))
    uploads_by_name = defaultdict(list)
    for upload in download.uploads:
        if upload.problem in problem_ids:
            uploads_by_name[upload.assignment_name].append(upload)
    if not uploads_by_name:
        raise UsageError(f"The download holds no submissions for {', '.join(assignment.problems)}.")
    names = list(uploads_by_name)
    if len(names) > 1:
        titles = {normalize_title(assignment.title), normalize_title(assignment.column)} - {""}
        names = [name for name in names if normalize_title(name) in titles] or [
            name
            for name in names
            if any(_upload_mentions_problems(upload, problems) for upload in uploads_by_name[name])
        ]
    if len(names) != 1:
        raise UsageError(f"The download has several assignments: {', '.join(uploads_by_name)}. Name one with --column.")
    return uploads_by_name[names[0]], notes


def _upload_mentions_problems(upload: Upload, problems: Sequence[ProblemMetadata]) -> bool:
    answers = select_submissions([upload], problems).answers
    return any(_mentions_problems(answer.submission, problems) for answer in answers)


def _mentions_problems(submission: Submission, problems: Sequence[ProblemMetadata]) -> bool:
    return any(problem.config.defines[0] in cell.text for cell in submission.cells for problem in problems)


def _resolve_assignment_names(
    assignment: Assignment, enrollments: Sequence[Enrollment], *, has_roster: bool
) -> dict[str, str]:
    """Return the student id for each name in the assignment file. A misspelled one would cost an extension."""
    index = build_student_index(enrollments)
    try:
        student_ids = {name: enrollments[index.resolve(name)].student.id for name in sorted(assignment.student_names)}
    except UsageError as error:
        needs_roster = isinstance(error, UnknownStudentError) and not has_roster
        advice = " With --roster, it may also name students who submitted nothing." if needs_roster else ""
        raise type(error)(f"In the assignment file, {error}{advice}") from None
    validate_student_names(assignment, student_ids)
    return student_ids


def _read_attempts(
    uploads: Sequence[Upload], problems: Sequence[ProblemMetadata], flags: defaultdict[str, list[str]]
) -> tuple[list[PendingAttempt], dict[int, Submission]]:
    """Return an attempt for each selected file, and its submission by attempt id. Add to the senders' `flags`."""
    uploads_by_sender = defaultdict(list)
    for upload in uploads:
        uploads_by_sender[upload.student.id].append(upload)
    attempts: list[PendingAttempt] = []
    submissions, character_count = {}, 0
    for student_id, student_uploads in sorted(uploads_by_sender.items()):
        selection = select_submissions(student_uploads, problems)
        flags[student_id] += selection.flags
        for answer in selection.answers:
            attempt = PendingAttempt(
                id=len(attempts),
                student_id=student_id,
                problem=answer.problem,
                time=answer.upload.time,
                is_late=answer.upload.is_late,
                is_draft=answer.upload.is_draft,
                file_name=answer.submission.name,
                original_name=answer.original_name,
                version=answer.version,
            )
            attempts.append(attempt)
            submissions[attempt.id] = answer.submission
            character_count += sum(len(cell.text) for cell in answer.submission.cells)
        if character_count > MAX_CLASS_CHARACTERS:
            raise UsageError(
                f"The class has more than {MAX_CLASS_CHARACTERS // 10**6:,} MB of code. Grade it in parts."
            )
    return attempts, submissions


def _reject_other_assignment(
    attempts: Sequence[PendingAttempt], submissions: dict[int, Submission], problems: Sequence[ProblemMetadata]
) -> None:
    """Raise `UsageError` if many students sent code and none of it mentions a required function."""
    sender_ids = {attempt.student_id for attempt in attempts if not submissions[attempt.id].read_error}
    if len(sender_ids) < _MIN_STUDENTS_TO_REJECT_DOWNLOAD:
        return
    if not any(_mentions_problems(submission, problems) for submission in submissions.values()):
        names = " or ".join(problem.config.defines[0] for problem in problems)
        raise UsageError(f"No submission mentions {names}. Is this the download of another assignment?")
