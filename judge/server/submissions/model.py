"""A submission as the views present it, and the digest that identifies its code."""

import hashlib
import json
from dataclasses import dataclass

from judge.results.model import Result
from judge.submission.model import Submission


@dataclass(frozen=True)
class SubmissionStatus:
    """A stored submission's code and unredacted result. `result` is None while it is pending."""

    id: int
    problem: str
    assignment_id: int | None
    source_text: str
    result: Result | None


def compute_source_digest(source: Submission) -> str:
    """Return a digest of the code alone, equal for the same code from the editor and from a file of any name."""
    files = [[cell.module, cell.text.rstrip()] for cell in source.cells]
    return hashlib.sha256(json.dumps(files).encode()).hexdigest()
