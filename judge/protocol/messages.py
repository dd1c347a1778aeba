"""The requests that the judge sends to a runner, and the runner's replies.

Requests are pickled, because a runner trusts the judge. Replies are MessagePack, validated against the types below.
"""

from enum import StrEnum, auto
from typing import Annotated

from msgspec import Meta, Struct

from judge.protocol.cases import Float32Promotion, SerializedCase
from judge.protocol.outputs import CaseOutput, Text
from judge.protocol.signatures import Signatures

MAX_REPLY_BYTES = 16 * 2**20
MAX_PRINTED_LENGTH = 4_000  # characters kept from one case
MAX_TRACEBACK_FRAMES = 8
MAX_SKIPPED_ERRORS = 8

# Exit statuses, for the states in which a runner cannot send a reply.
EXIT_OUT_OF_MEMORY = 77
EXIT_NEEDS_COMPILER = 78

# The third-party packages that every submission may import.
DEFAULT_PACKAGES = ("torch", "numpy", "tqdm")

# torch imports these on the first use of an optimizer, among other things. That takes longer than importing torch.
COMPILER_MODULES = ("sympy", "torch._dynamo", "torch.fx.experimental.symbolic_shapes")

PrintedText = Annotated[str, Meta(max_length=2 * MAX_PRINTED_LENGTH)]
Frames = Annotated[tuple[tuple[int, int], ...], Meta(max_length=MAX_TRACEBACK_FRAMES)]
"""The submission's own stack frames as (cell index, line number), outermost first."""


class ResourceLimits(Struct, frozen=True):
    """The CPU time and the memory that one runner may use."""

    seconds: int = 5
    megabytes: int = 512


class Cell(Struct, frozen=True, omit_defaults=True):
    """A source file, or one part of a notebook. This is a stored format.

    Attributes:
        label: The name shown in tracebacks.
        text: The source code.
        module: The dotted name of the helper module that the cell belongs to. It is empty for the main file.
        import_name: The dotted name under which the helper modules can import the main file.
        line_offset: The number of lines that precede `text` in the file that `label` names.
        is_inactive: Whether Python would not run `text` here, as with a cell that Colab's export commented out.
    """

    label: str
    text: str
    module: str = ""
    import_name: Annotated[str, Meta(max_length=1_000)] = ""
    line_offset: Annotated[int, Meta(ge=0, le=10**9)] = 0
    is_inactive: bool = False


class LoadMode(StrEnum):
    """Which top-level statements of a submission run."""

    SLICED = auto()  # those that the required definitions appear to depend on
    WHOLE = auto()  # those that `import` runs, or that Jupyter runs in a notebook
    EXTENDED = auto()  # all of them, including inactive cells and the block under `if __name__ == "__main__"`


class Job(Struct, frozen=True):
    """A submission, and the settings under which a runner loads it."""

    cells: tuple[Cell, ...]
    notebook: bool
    defines: tuple[str, ...]
    forbidden: tuple[str, ...]
    setup_seconds: float  # the CPU time for top-level code
    packages: tuple[str, ...] = ()  # importable in addition to DEFAULT_PACKAGES
    load_mode: LoadMode = LoadMode.SLICED
    promotion: Float32Promotion = Float32Promotion.NONE


class RunnerRequest(Struct, frozen=True):
    """A batch of cases to run."""

    job: Job | None  # set in the first request only
    cases: tuple[SerializedCase, ...]
    shown: bool  # whether the reply includes printed text and tracebacks
    timeout_seconds: float | None = None  # after this long, the remaining cases are reported as timed out


class ErrorKind(StrEnum):
    """The cause of an error, as the runner observed it. An exception's name and message never determine it."""

    ORDINARY = auto()
    SYNTAX = auto()
    MISSING_DEFINITION = auto()  # the report's message is the missing name
    TIMEOUT = auto()
    OUT_OF_MEMORY = auto()


class ExceptionReport(Struct, frozen=True, array_like=True):
    """An exception that a submission raised. `exception` and `message` are for display only."""

    exception: Text
    message: Text
    frames: Frames
    kind: ErrorKind = ErrorKind.ORDINARY


class CaseTrace(Struct, frozen=True, array_like=True):
    """What a public case printed and raised."""

    printed: PrintedText
    failure: ExceptionReport | None


class RunnerReply(Struct, frozen=True, array_like=True):
    """The outputs of one request's cases. The fields from `load_error` on describe how the job loaded."""

    outputs: tuple[CaseOutput, ...] = ()
    traces: tuple[CaseTrace, ...] = ()
    forbidden: Text = ""  # the first forbidden name that was called
    forbidden_frames: Frames = ()  # where it was called, if that was in a public case
    load_error: ExceptionReport | None = None  # why no case can run
    skipped: Annotated[tuple[ExceptionReport, ...], Meta(max_length=MAX_SKIPPED_ERRORS)] = ()  # failed statements
    signatures: Signatures = ()
    other_load_modes: frozenset[LoadMode] = frozenset()  # the modes that would run different statements
