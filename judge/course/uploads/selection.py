"""Selects the files to judge on each problem. The grading policy then decides which of them counts."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from judge.course.uploads.archive import ReadBudget, UnreadableFileError, UploadedFile, expand_archives
from judge.course.uploads.model import Upload
from judge.problem.problem_set import ProblemMetadata
from judge.submission.detection import find_definitions
from judge.submission.model import MAX_CODE_BYTES, MAX_NOTEBOOK_BYTES, Submission
from judge.submission.reader import read_submission

MAX_ANSWERS_PER_PROBLEM = 20  # in one upload

_MAX_FLAGS = 3
_MAX_VERSIONS = 5  # of one file. An earlier version counts if the later ones hold no answer
_MAX_LISTED_DEPTH = 32  # indexing a path takes time quadratic in its depth
_UPLOAD_NAME = "the upload"  # replaces the file name where an error concerns no single file
_CODE_SUFFIXES = (".py", ".ipynb")
_RENAMED_CODE = re.compile(r"(?i)[^.]*|.*\.(txt|json|md|markdown|qmd|pyw|python|py\W.*|ipynb\W.*)")


class SelectedSubmission(Struct, frozen=True):
    """A file to judge on a problem, and the upload that it came from."""

    problem: str
    submission: Submission
    upload: Upload
    original_name: str = ""  # see `Attempt`
    version: int = 0


class Selection(Struct, frozen=True):
    """One student's files to judge, and the reasons for staff to review the selection."""

    answers: list[SelectedSubmission]
    flags: list[str]


class _UploadReader:
    """Reads the files of one upload as submissions. It is the `SourceTree` in which their imports resolve.

    Attributes:
        code: The scripts and notebooks that could be read.
        failures: A submission with a `read_error` for each script, notebook or archive that could not.
    """

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self._budget = ReadBudget()
        self._files, archive_errors = expand_archives(upload.files)
        self._files_by_path = {file.path: file for file in self._files}
        self._files_by_path |= {file.original_path: file for file in sorted(self._files, key=lambda file: file.version)}
        self.failures = [Submission(_UPLOAD_NAME, read_error=error) for error in archive_errors]
        self.code: list[tuple[UploadedFile, Submission]] = []
        for file in self._files:
            if file.suffix not in _CODE_SUFFIXES:
                continue
            submission = self._read_submission(file)
            if not submission.read_error:
                self.code.append((file, submission))
            elif file.path[-1] != "__init__.py":
                self.failures.append(submission)

    def read_file(self, path: str) -> bytes | None:
        """Return the contents of the file at `path`, or None if there is none."""
        file = self._files_by_path.get(tuple(path.split("/")))
        return (
            self._budget.read(file, MAX_NOTEBOOK_BYTES if file.suffix == ".ipynb" else MAX_CODE_BYTES) if file else None
        )

    def list_directory(self, path: str) -> Iterable[str]:
        """Return the names of the files and directories in `path`."""
        return sorted(self._names_by_directory.get(path, ()))

    def find_answers(self, problem: ProblemMetadata) -> list[SelectedSubmission]:
        """Return the files that answer `problem`, oldest version first, or else one unreadable file that might."""
        answers = [(file, code) for file, code in self.code if self.upload.problem or _answers_problem(code, problem)]
        if not (answers or self.upload.problem):
            answers = [(file, code) for file, code in self._renamed_code if _answers_problem(code, problem)]
        failures = self.failures[:1]
        if len({file.original_path for file, _ in answers}) > MAX_ANSWERS_PER_PROBLEM:
            error = f"More than {MAX_ANSWERS_PER_PROBLEM} files answer {problem.id}."
            answers, failures = [], [Submission(_UPLOAD_NAME, read_error=error)]
        answers.sort(key=lambda answer: answer[0].version)
        versions_by_path = defaultdict(list)
        for file, code in answers:
            selected = SelectedSubmission(problem.id, code, self.upload, "/".join(file.original_path), file.version)
            versions_by_path[file.original_path].append(selected)
        selected_answers = [answer for versions in versions_by_path.values() for answer in versions[-_MAX_VERSIONS:]]
        return selected_answers or [SelectedSubmission(problem.id, failure, self.upload) for failure in failures]

    def list_missing_code_errors(self) -> list[Submission]:
        """Return one submission whose `read_error` says why there is no code, or [] if nothing was submitted."""
        if self._files:
            names = ", ".join(file.name for file in self._files[:5])
            return [Submission(self._files[0].name, read_error=f"There is no .py or .ipynb file, only {names}.")]
        if self.upload.time:
            return [Submission(_UPLOAD_NAME, read_error="An upload is recorded, but the download has no file for it.")]
        return []

    @functools.cached_property
    def _renamed_code(self) -> list[tuple[UploadedFile, Submission]]:
        """The files that may be code under another extension, such as `hw.py.txt`."""
        return [
            (file, self._read_submission(file))
            for file in self._files
            if file.suffix not in _CODE_SUFFIXES and _RENAMED_CODE.fullmatch(file.path[-1])
        ]

    @functools.cached_property
    def _names_by_directory(self) -> dict[str, set[str]]:
        names_by_directory = defaultdict(set)
        for path in self._files_by_path:
            for depth, name in enumerate(path[:_MAX_LISTED_DEPTH]):
                names_by_directory["/".join(path[:depth])].add(name)
        return names_by_directory

    def _read_submission(self, file: UploadedFile) -> Submission:
        try:
            content = self._budget.read(file, MAX_NOTEBOOK_BYTES)
            return read_submission(content, file.name, self, "/".join(file.original_path))
        except UnreadableFileError as error:
            return Submission(file.name, read_error=str(error))


def _answers_problem(submission: Submission, problem: ProblemMetadata) -> bool:
    """Return whether `submission` itself defines the problem's function, and differs from the starter."""
    name = problem.config.defines[0]
    if not any(name in cell.text for cell in submission.cells):
        return False
    definitions = _list_definitions(submission)
    return name in definitions and not _list_starter_definitions(problem).items() <= definitions.items()


def _list_definitions(submission: Submission) -> dict[str, str]:
    return {name: body.strip() for name, body in find_definitions(submission).items()}


@functools.lru_cache
def _list_starter_definitions(problem: ProblemMetadata) -> dict[str, str]:
    return _list_definitions(read_submission(problem.starter))


def select_submissions(uploads: Sequence[Upload], problems: Sequence[ProblemMetadata]) -> Selection:
    """Return the answers to each of `problems` in all of one student's `uploads`.

    Where no file answers a problem, the likeliest one is selected anyway, so that its result says what is missing.
    """
    readers = [_UploadReader(upload) for upload in uploads]
    answers = []
    for problem in problems:
        relevant_readers = [reader for reader in readers if reader.upload.problem in ("", problem.id)]
        problem_answers = [answer for reader in relevant_readers for answer in reader.find_answers(problem)]
        answers += problem_answers or _select_fallback(relevant_readers, problem, problems)
    reported_errors = {answer.submission.read_error for answer in answers}
    read_errors = [failure.read_error for reader in readers for failure in reader.failures]
    flags = [f"Skipped: {error}" for error in read_errors if error not in reported_errors]
    latest_upload = max(uploads, key=lambda upload: upload.time.timestamp() if upload.time else 0, default=None)
    if (
        answers
        and latest_upload
        and latest_upload.time
        and not any(answer.upload is latest_upload for answer in answers)
    ):
        flags.append("The latest upload answers no problem, so an earlier one counts.")
    return Selection(answers, flags[-_MAX_FLAGS:])


def _select_fallback(
    readers: Sequence[_UploadReader], problem: ProblemMetadata, problems: Sequence[ProblemMetadata]
) -> list[SelectedSubmission]:
    """Return the one file most likely meant for `problem`, or nothing if nothing was submitted."""

    def rank_candidate(candidate: SelectedSubmission) -> tuple[bool, ...]:
        submission = candidate.submission
        return (
            bool(submission.read_error),
            problem.config.defines[0] not in submission.text,
            any(_answers_problem(submission, other_problem) for other_problem in problems),
            problem.id.replace("-", "_") not in os.path.basename(submission.name),
        )

    candidates = [
        SelectedSubmission(problem.id, submission, reader.upload)
        for reader in readers
        for submission in [code for _, code in reader.code] or reader.list_missing_code_errors()
    ]
    return sorted(candidates, key=rank_candidate)[:1]
