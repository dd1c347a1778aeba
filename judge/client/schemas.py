"""The bodies of the `/api/v1` requests and responses that the client uses. Unknown fields are ignored."""

from msgspec import Struct

from judge.protocol.messages import Cell


class SubmissionPayload(Struct, frozen=True):
    """The body of `POST /submissions`. Requests with the same idempotency `key` are one attempt."""

    problem: str | None
    name: str
    cells: tuple[Cell, ...]
    notebook: bool
    explain: bool
    key: str


class PendingPayload(Struct, frozen=True):
    """The body of a 202 response: the submission is stored, but not judged yet."""

    id: int


class AccountPayload(Struct, frozen=True):
    """The body of the response to `GET /account`."""

    username: str


class ProblemPayload(Struct, frozen=True):
    """One item of the response to `GET /problems`. `notice` says whether a submission counts toward a grade."""

    id: str
    notice: str
    allows_explain: bool | None = None  # None if the site does not report it


class ErrorPayload(Struct, frozen=True):
    """The body of an error response."""

    error: str
