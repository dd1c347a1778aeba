"""The Gradescope autograder. `export` builds the zip, and the other modules run in Gradescope's container."""

from typing import Literal

from msgspec import Struct

Visibility = Literal["visible", "after_due_date", "after_published"]


class Options(Struct, frozen=True):
    """The contents of `autograder.json` in the zip."""

    format: Literal[1]
    seed: int
    visibility: Visibility
