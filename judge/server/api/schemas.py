"""The API's request and response bodies. Their docstrings appear in the OpenAPI document."""

from typing import Annotated

from msgspec import Meta, Struct

from judge.protocol.messages import Cell
from judge.server.http import HttpError
from judge.submission.model import MAX_CODE_BYTES, Submission
from judge.submission.reader import read_submission

_MAX_CELLS = 10_000
_IdempotencyKey = Annotated[str, Meta(pattern=r"^[\w-]+$", max_length=64)]


class SubmissionRequest(Struct, frozen=True):
    """Give either `source`, which is Python or a notebook's JSON, or `cells`, for code in several files."""

    source: str | None = None
    problem: Annotated[str | None, Meta(description="Detected from the source if omitted.")] = None
    name: Annotated[str, Meta(max_length=255)] = "submission.py"
    cells: Annotated[tuple[Cell, ...], Meta(max_length=_MAX_CELLS)] = ()
    notebook: Annotated[bool, Meta(description="Whether `cells` come from a notebook.")] = False
    explain: Annotated[bool, Meta(description="Add the smallest failing input, where that is allowed.")] = False
    key: Annotated[_IdempotencyKey | None, Meta(description="Requests with one key are one submission.")] = None

    def to_source(self) -> Submission:
        """Return the submitted files. Raise `HttpError` if there are none or they exceed the size limit."""
        if (self.source is None) == (not self.cells):
            raise HttpError(400, "Give `source` or `cells`, but not both.")
        if self.source is None:
            source = Submission(self.name, self.cells, self.notebook)
            size = sum(len(cell.text) + len(cell.label) + len(cell.module) for cell in self.cells)
        else:
            source = read_submission(self.source, self.name)
            size = len(self.source) if source.read_error else 0  # the reader has applied the limit to what it accepts
        if size > MAX_CODE_BYTES:
            raise HttpError(413, f"The code is too large: the limit is {MAX_CODE_BYTES // 10**6} MB.")
        return source


class AccountResponse(Struct, frozen=True):
    """The account that a token belongs to."""

    username: str
    role: str


class ProblemResponse(Struct, frozen=True):
    """A problem that the user may see."""

    id: str
    title: str
    track: str
    difficulty: str
    notice: Annotated[str, Meta(description="The user's attempts and grade, and whether a new submission counts.")]
    allows_explain: Annotated[bool, Meta(description="Whether `explain` is honored for this problem.")]


class PendingResponse(Struct, frozen=True):
    """The submission is stored but not yet judged. Poll for it by its id."""

    id: int


class ErrorResponse(Struct, frozen=True):
    """Why a request was rejected."""

    error: str
