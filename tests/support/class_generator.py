"""Generates seeded classes with duplicate names, colliding ids, groups, extensions and resubmissions.

A class is plain data. It can be rendered as an LMS's download and roster, or fed to the site one upload at a time.
"""

import csv
import dataclasses
import enum
import io
import random
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from msgspec.structs import replace

from judge.course.service import GradingRequest, read_class
from judge.course.students.model import Student
from judge.problem.problem_set import ProblemSet
from tests.support.attempts import INVALID, build_result
from tests.support.classwork import CORRECT_SOLUTION, MISSING_EPSILON, build_zip, write_files

PROBLEM = "composite-layer"
DUE = datetime(2027, 1, 4, 23, 59, tzinfo=UTC)
_NAMES = ["Ana Ruiz", "Wei Chen", "Chen Wei", "Zoë Müller", "Liam O'Late", "Ann_Marie Cruz", "Team 1", "太郎 山田"]


class SolutionKind(enum.Enum):
    """The kinds of upload, with their source code."""

    CORRECT = CORRECT_SOLUTION
    MISSING_EPSILON = MISSING_EPSILON  # scores 0.8
    SYNTAX_ERROR = CORRECT_SOLUTION.replace("):", ")")
    MISSING_FUNCTION = "import torch\n"


_SCORES = {SolutionKind.CORRECT: 1.0, SolutionKind.MISSING_EPSILON: 0.8}


class StubJudge:
    """Gives each `SolutionKind` the score that the real judge gives it, without executing anything."""

    sandbox = SimpleNamespace(name="native")

    def map(self, sources, problem, *, seed):
        return (self.submit(source, problem) for source in sources)

    def submit(self, source, problem, **_):
        text = source if isinstance(source, str) else source.text
        for kind, score in _SCORES.items():
            if kind.value.strip() in text:
                return build_result(score, problem)
        return replace(INVALID, problem=problem)


@dataclasses.dataclass(frozen=True)
class GeneratedUpload:
    """One student's upload. Its `source` and `file_name` are unique in the class."""

    login: str
    time: datetime
    kind: SolutionKind
    number: int

    @property
    def source(self):
        return f"{self.kind.value}# upload {self.number}\n"

    @property
    def file_name(self):
        return f"hw_{self.login}_n{self.number}.py"


@dataclasses.dataclass(frozen=True)
class GeneratedClass:
    """Students, with ids from 1, and their uploads in order of time. Groups and extensions name logins."""

    students: list[Student]
    groups: list[list[str]]
    extension_days: dict[str, int]
    uploads: list[GeneratedUpload]

    def get_group(self, login):
        return next((group for group in self.groups if login in group), [login])

    def get_due_time(self, login):
        return DUE + timedelta(days=max(self.extension_days.get(member, 0) for member in self.get_group(login)))

    def build_assignment(self, *, with_exceptions=True):
        """Return the assignment file: 10 points, and 10% off for each day late."""
        groups = f"groups = {self.groups}\n" if with_exceptions else ""
        extensions = [f'{login} = "{days} days"\n' for login, days in self.extension_days.items() if with_exceptions]
        return (
            f'title = "HW1"\ntimezone = "UTC"\ndue = "{DUE:%Y-%m-%d %H:%M}"\n{groups}'
            f'[problems]\n{PROBLEM} = 10\n[late]\nper_day = "10%"\n[extensions]\n{"".join(extensions)}'
        )

    def build_roster(self):
        """Return a plain roster."""
        rows = [(student.id, student.name, student.login, student.email) for student in self.students]
        return format_csv([("ID", "Name", "Username", "Email"), *rows])

    def build_blackboard_download(self):
        """Return the files of a download that has every upload and its time."""
        return {
            f"HW1_{upload.login}_attempt_{upload.time:%Y-%m-%d-%H-%M-%S}_{upload.file_name}": upload.source
            for upload in self.uploads
        }

    def compute_expected_total(self, login):
        """Return the total by the documented rules, written independently of the policy; None if nothing was sent."""
        uploads = [upload for upload in self.uploads if upload.login in self.get_group(login)]
        on_time_total, late_totals = 0.0, []
        for upload in uploads:
            days_late = -((self.get_due_time(login) - upload.time) // timedelta(days=1))
            if upload.kind in _SCORES and days_late > 0:
                late_totals.append(10 * _SCORES[upload.kind] * max(0, 1 - 0.1 * days_late))
            elif upload.kind in _SCORES:
                on_time_total = 10 * _SCORES[upload.kind]
        return round(max([on_time_total, *late_totals]), 2) if uploads else None


def format_csv(rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


def generate_class(seed, student_count=12):
    """Return the class for `seed`. It always has duplicate names, and at least one upload."""
    generator = random.Random(seed)
    logins = [f"user{letter}" for letter in generator.sample("abcdefghijklmnopqrstuvwxyz", student_count)]
    students = [
        Student(str(number), generator.choice(_NAMES), login, f"{login}@example.edu")
        for number, login in enumerate(logins, 1)
    ]
    shuffled_logins = generator.sample(logins, student_count)
    groups = [shuffled_logins[:2], shuffled_logins[2:5]][: generator.randrange(3)]
    extension_days = {login: generator.randint(1, 3) for login in generator.sample(logins, student_count // 4)}
    # Times are distinct, and fall on the half hour, away from every deadline.
    hours = sorted(generator.sample(range(-72, 120), student_count * 2))
    uploads = [
        GeneratedUpload(
            generator.choice(logins),
            DUE + timedelta(hours=hour, minutes=31),
            generator.choices(list(SolutionKind), weights=(4, 4, 1, 1))[0],
            number,
        )
        for number, hour in enumerate(hours)
    ]
    return GeneratedClass(students, groups, extension_days, uploads)


def compute_batch_totals(generated_class, directory):
    """Return each login's total from the batch grader, with `StubJudge`. Its input files go in `directory`."""
    files = {
        "download.zip": build_zip(generated_class.build_blackboard_download()),
        "assignment.toml": generated_class.build_assignment(),
        "roster.csv": generated_class.build_roster(),
    }
    write_files(directory, files)
    request = GradingRequest(
        source=directory / "download.zip",
        output_directory=directory / "out",
        assignment_path=directory / "assignment.toml",
        roster_path=directory / "roster.csv",
    )
    loaded_class = read_class(request, ProblemSet())
    attempts = [
        attempt.with_result(StubJudge().submit(loaded_class.submissions[attempt.id], attempt.problem))
        for attempt in loaded_class.attempts
    ]
    grades = loaded_class.policy.compute_grades(loaded_class.students, attempts)
    return {grade.student.login: grade.total for grade in grades}
