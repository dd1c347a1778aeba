"""Loads many submissions cheaply, for grades and histories. It skips their code and examples."""

import functools
from datetime import datetime
from typing import NamedTuple

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from judge.results.model import Result
from judge.server.models import StoredSubmission


class SubmissionSummary(NamedTuple):
    """The columns of a stored submission that grading needs. `result` has no examples, and is None while pending."""

    id: int
    person_id: int
    assignment_id: int | None
    problem: str
    time: datetime
    is_past_deadline: bool
    costs_attempt: bool
    source_digest: str
    result: Result | None


def load_summaries(rows: QuerySet[StoredSubmission]) -> list[SubmissionSummary]:
    """Return a summary of each of `rows`, oldest first."""
    columns: list[str | Cast] = [*SubmissionSummary._fields[:-1], Cast("summary_data", TextField())]
    return [
        SubmissionSummary._make([*values, _parse_result(result_json) if result_json else None])
        for *values, result_json in rows.order_by("time", "pk").values_list(*columns)
    ]


@functools.lru_cache(maxsize=1024)
def _parse_result(result_json: str) -> Result | None:
    """Parse a summary, or JSON's null. The cache is effective because many submissions have equal summaries."""
    record = msgspec.json.decode(result_json)
    return record and Result.from_dict(record)
