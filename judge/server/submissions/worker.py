"""Judges one stored submission on a queue thread, and stores its result exactly once."""

import logging
import threading
import time
from typing import Any

import msgspec
from django.db import Error as DatabaseError
from django.db import connection
from msgspec.structs import replace

from judge.course.grades.policy import is_answer
from judge.engine.judge import Judge
from judge.errors import JudgeError, UsageError
from judge.practice.history import HistoryStore
from judge.results.model import Result
from judge.server import rate_limits
from judge.server.assignments.model import load_assignments
from judge.server.models import StoredSubmission

_DATABASE_RETRY_SECONDS = 5

_logger = logging.getLogger(__name__)


class SubmissionWorker:
    """The job that the queue runs for each pending submission or regrade."""

    def __init__(self, judge: Judge, history: HistoryStore, write_lock: threading.Lock) -> None:
        self._judge, self._history, self._write_lock = judge, history, write_lock
        self.is_stopped = False

    def process_submission(self, submission: StoredSubmission | int) -> Result | None:
        """Judge a submission, given as a row or an id, and return the stored result. Retry while the database fails.

        None means that there was nothing to do, or that the submission stays pending until the next start.
        """
        while not self.is_stopped:
            try:
                row = submission if isinstance(submission, StoredSubmission) else self._load_row(submission)
                return self._save_result(row, self._judge_row(row)) if row else None
            except DatabaseError:
                _logger.exception("The database failed; retrying in %d s", _DATABASE_RETRY_SECONDS)
                connection.close()
                time.sleep(_DATABASE_RETRY_SECONDS)
            except Exception:
                _logger.exception("A submission stays pending until the next start")
                break
            finally:
                _release_connection()
        return None

    def _load_row(self, submission_id: int) -> StoredSubmission | None:
        rows = StoredSubmission.objects.exclude(state=StoredSubmission.State.DONE)
        return rows.select_related("person", "assignment").filter(pk=submission_id).first()

    def _judge_row(self, row: StoredSubmission) -> Result:
        """Judge on the assignment's seed, or on a fresh one for practice."""
        seed = int(row.assignment.seed, 16) if row.assignment else None
        _release_connection()
        try:
            return self._judge.submit(row.source, row.problem, seed=seed, explain=row.explain)
        except (JudgeError, UsageError) as error:
            return Result(problem=row.problem, verdict="judge_error", sandbox="", message=str(error))

    def _save_result(self, row: StoredSubmission, result: Result) -> Result | None:
        """Store `result`, or keep the previous one where a regrade must not replace it, and return the stored one."""
        if self.is_stopped:  # closing the sandbox fails the running jobs, which must not be recorded
            return None
        if result.verdict == "judge_error":
            _logger.error("The judge failed on submission %s: %s", row.pk, result.message)
        fields: dict[str, Any] = {}
        if previous_result := row.result:
            result = self._select_regrade_result(row, previous_result, result)
            fields["previous_results_data"] = [*row.previous_results_data, row.result_data]
        if row.person.is_owner and (number := self._history.add_attempt(result, row.source.text)):
            fields |= {"history_number": number, "source_data": None}
        else:
            summary = replace(result, examples=(), counterexample=None)
            fields |= {"result_data": msgspec.to_builtins(result), "summary_data": msgspec.to_builtins(summary)}
        connection.ensure_connection()  # before the lock, as in `submit`, or an exhausted pool would deadlock
        with self._write_lock:
            StoredSubmission.objects.filter(pk=row.pk, state=row.state).update(
                state=StoredSubmission.State.DONE, verdict=result.verdict, costs_attempt=is_answer(result), **fields
            )
        if not previous_result:
            rate_limits.STORED_BYTES.add_cost(row.person_id, len(msgspec.json.encode(result)))
        return result

    def _select_regrade_result(self, row: StoredSubmission, previous_result: Result, new_result: Result) -> Result:
        """Return `previous_result` if the judge failed, or if it is higher and the regrade keeps the higher score."""
        if previous_result.verdict == "judge_error":
            return new_result
        if new_result.verdict == "judge_error":
            return previous_result
        if row.state != StoredSubmission.State.REGRADE_KEEP_HIGHER:
            return new_result
        assignments = {assignment.id: assignment for assignment in load_assignments(self._judge.problem_set)}
        assignment = assignments.get(row.assignment_id or 0)
        if (
            assignment
            and assignment.apply_deductions(new_result).score < assignment.apply_deductions(previous_result).score
        ):
            return previous_result
        return new_result


def _release_connection() -> None:
    """Return the thread's connection to the pool. SQLite has no pool, and is faster if the connection stays open."""
    if connection.vendor != "sqlite":
        connection.close()
