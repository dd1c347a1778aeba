"""The stored formats of an output directory: result records, and the grades of the last run."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.course.assignment.model import Assignment
from judge.course.grades.model import GradeStatus, JudgedAttempt, StudentGrade
from judge.course.students.model import Student
from judge.results.model import Result

STATE_FORMAT = 1
METADATA_DIRECTORY = ".layerjudge"
STATE_FILE = f"{METADATA_DIRECTORY}/marks.json"
RESULTS_FILE = "results.jsonl"
OTHER_RESULTS_FILE = "other-results.jsonl"  # the results of attempts that do not count


class StudentRecord(Result, frozen=True, kw_only=True):
    """A line of `results.jsonl`. It is reused for as long as the digests `files` and `edition` stay the same."""

    student: str
    file: str
    files: str  # a digest of the submission
    edition: str  # a digest of the judge, the problem and the seed
    status: str = ""  # empty until the run has finished

    @classmethod
    def from_result(cls, result: Result, student: str, file: str, digest: str, cache_key: str) -> StudentRecord:
        """Return `result` with the extra fields, normalized so that it encodes the same after being read back."""
        extra_fields = {"student": student, "file": file, "files": digest, "edition": cache_key}
        return msgspec.convert(msgspec.to_builtins(result) | extra_fields, cls)


class StoredGrade(Struct, frozen=True, omit_defaults=True):
    """What the next run needs to know of a student's grade."""

    status: GradeStatus
    total: float | None
    out_of: float
    is_kept: bool = False  # by --keep-higher
    is_absent: bool = False  # the run did not include the student, whose kept grade is carried forward
    student: Student | None = None  # None if an earlier release stored the grade

    @classmethod
    def from_grade(cls, grade: StudentGrade) -> StoredGrade:
        """Return the stored form of `grade`."""
        return cls(grade.status, grade.total, grade.out_of, grade.is_kept, student=grade.student)


class DirectoryState(Struct, frozen=True):
    """The content of `STATE_FILE`."""

    format: int
    problems: list[str]
    students: dict[str, StoredGrade]


def encode_records(records: Iterable[StudentRecord]) -> bytes:
    """Encode `records` as JSON Lines."""
    return msgspec.json.Encoder().encode_lines(records)


def carry_kept_grades(state_content: bytes, previous_grades: Mapping[str, StoredGrade]) -> bytes:
    """Return `state_content` with the kept grades of the students whom its run did not include."""
    state = msgspec.json.decode(state_content, type=DirectoryState)
    kept_grades = {key: replace(grade, is_absent=True) for key, grade in previous_grades.items() if grade.is_kept}
    return msgspec.json.encode(replace(state, students=kept_grades | state.students), order="deterministic")


def build_record_files(assignment: Assignment, grades: Sequence[StudentGrade]) -> dict[str, bytes]:
    """Return the machine-readable files of a finished run, by name. Each member of a group gets its records."""
    counted_records: list[StudentRecord] = []
    other_records: list[StudentRecord] = []
    for grade in grades:
        statuses = {part.attempt.id: part.status for part in grade.parts if part.attempt}
        for attempt in sorted(grade.attempts, key=lambda attempt: attempt.id):
            if isinstance(attempt, JudgedAttempt) and isinstance(attempt.result, StudentRecord):
                record = replace(
                    attempt.result, student=grade.student.id, status=statuses.get(attempt.id, "not_counted")
                )
                (counted_records if attempt.id in statuses else other_records).append(record)
    students = {grade.student.id: StoredGrade.from_grade(grade) for grade in grades}
    files = {
        RESULTS_FILE: encode_records(counted_records),
        STATE_FILE: msgspec.json.encode(DirectoryState(STATE_FORMAT, assignment.problems, students)),
    }
    if other_records:
        files[OTHER_RESULTS_FILE] = encode_records(other_records)
    return files
