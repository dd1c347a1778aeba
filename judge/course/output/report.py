"""Builds the staff report: one self-contained page. A script draws the student table, so any class opens quickly."""

import base64
import hashlib
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import msgspec
from msgspec import Struct

from judge.course.assignment.model import Assignment
from judge.course.grades.model import JudgedAttempt, ProblemGrade, StudentGrade, format_points, list_flagged_grades
from judge.course.output.similarity import MAX_CHARACTERS, REFERENCE_ID, SimilarPair, format_source
from judge.course.output.summary import compute_distribution, summarize_grades
from judge.problem.problem_set import ProblemSet
from judge.problem.reference import read_reference_source
from judge.rendering.result_view import ResultContext
from judge.rendering.text import render_result_text
from judge.submission.model import Submission

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


class _AttemptDetail(Struct, array_like=True):
    """One attempt, as `report.js` shows it."""

    heading: str
    result: str
    source: str


class _StudentRow(Struct, rename="camel"):
    """One row of the student table, as `report.js` reads it."""

    id: str
    name: str
    identifiers: list[str]  # login, email and number
    status: str
    total: float | None
    out_of: float
    late: str
    result: str
    flags: tuple[str, ...]
    attempts: list[_AttemptDetail]


def build_report(
    assignment: Assignment,
    grades: Sequence[StudentGrade],
    submissions: Mapping[int, Submission],
    problem_set: ProblemSet,
    *,
    notes: Sequence[str] = (),
    similar_pairs: Sequence[SimilarPair] | None = None,
) -> bytes:
    """Return `report.html`. `submissions` is by attempt id, and `similar_pairs` is None if none were searched for."""
    fractions = [grade.total / grade.out_of for grade in grades if grade.total is not None and grade.out_of]
    student_indices = {grade.student.id: index for index, grade in enumerate(grades)}

    def get_name(student_id: str) -> str:
        return (student_id in student_indices and grades[student_indices[student_id]].student.name) or student_id

    def get_source(student_id: str, problem: str) -> str:
        if student_id == REFERENCE_ID:
            return read_reference_source(problem_set[problem].reference_path)
        attempts = grades[student_indices[student_id]].counted_attempts
        return _format_excerpt(next(submissions[attempt.id] for attempt in attempts if attempt.problem == problem))

    rows = [_build_student_row(grade, submissions) for grade in grades]
    script = (_TEMPLATE_DIRECTORY / "report.js").read_text(encoding="utf-8")
    loader = jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY)
    template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("report.html")
    page = template.render(
        title=assignment.title or ", ".join(assignment.problems),
        notes=notes,
        student_count=len(grades),
        status_counts=Counter(grade.status for grade in grades).most_common(),
        mean=statistics.fmean(fractions) if fractions else None,
        median=statistics.median(fractions) if fractions else None,
        bin_counts=compute_distribution(fractions),
        summaries=sorted(summarize_grades(grades), key=lambda summary: assignment.problems.index(summary.problem)),
        problem_titles={problem: problem_set[problem].config.title for problem in assignment.problems},
        flagged_grades=list_flagged_grades(grades),
        similar_pairs=similar_pairs,
        student_indices=student_indices,
        get_name=get_name,
        get_source=get_source,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # An unescaped "<" could close the script element that holds the rows.
        rows_json=msgspec.json.encode(rows).replace(b"<", b"\\u003c").decode(),
    )
    return page.encode()


def _build_student_row(grade: StudentGrade, submissions: Mapping[int, Submission]) -> _StudentRow:
    student = grade.student
    parts = {part.problem: part for part in grade.parts}
    results = [part.attempt.result for part in grade.parts if part.attempt and part.points is not None]
    counted_ids = {attempt.id for attempt in grade.counted_attempts}
    return _StudentRow(
        id=student.id,
        name=student.name,
        identifiers=[identifier for identifier in (student.login, student.email, student.number) if identifier],
        status=grade.status.label,
        total=grade.total,
        out_of=grade.out_of,
        late=grade.lateness_label,
        result="; ".join(", ".join(result.pitfalls) or result.verdict.replace("_", " ") for result in results),
        flags=grade.flags,
        attempts=[
            _build_attempt_detail(attempt, parts[attempt.problem], submissions[attempt.id])
            for attempt in sorted(grade.attempts, key=lambda attempt: attempt.id not in counted_ids)
            if isinstance(attempt, JudgedAttempt)
        ],
    )


def _build_attempt_detail(attempt: JudgedAttempt, part: ProblemGrade, submission: Submission) -> _AttemptDetail:
    labels = [attempt.problem, submission.name]
    if part.points is None:
        labels.append(part.status.label)
    elif part.attempt and part.attempt.id == attempt.id:
        labels.append(f"{format_points(part.points)} of {format_points(part.out_of)}")
        labels += [f"late: {part.lateness.label}"] if part.lateness.label else []
    else:
        labels.append("not counted")
    result_text = render_result_text(attempt.result, ResultContext.FEEDBACK)
    return _AttemptDetail(" · ".join(labels), result_text, _format_excerpt(submission))


def _format_excerpt(submission: Submission) -> str:
    source = format_source(submission)
    return source if len(source) <= MAX_CHARACTERS else f"{source[:MAX_CHARACTERS]}\n# The rest is not shown."
