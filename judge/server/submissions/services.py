"""Submission use cases: submitting, running the examples, regrading, and resuming after a restart."""

import contextlib
import functools
import itertools
import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from datetime import timedelta

import msgspec
from django.db import connection, transaction

from judge.engine.judge import Judge
from judge.practice.history import HistoryStore
from judge.results.model import Example, Result
from judge.server import rate_limits
from judge.server.assignments.access import AccessPolicy
from judge.server.assignments.model import SiteAssignment
from judge.server.assignments.terms import SubmissionTerms
from judge.server.http import HttpError
from judge.server.models import Person, StoredAssignment, StoredSubmission
from judge.server.submissions.model import SubmissionStatus, compute_source_digest
from judge.server.submissions.queue import FairQueue
from judge.server.submissions.worker import SubmissionWorker
from judge.submission.model import Submission

MAX_JOBS_PER_USER = 10  # queued or running, on a multi-user site
RESULT_TIMEOUT_SECONDS = 45  # then the client is told to poll; proxies time out at 60 s
_WORKERS_PER_CORE = 4  # so that a few infinite loops slow the other jobs instead of blocking them
_PRACTICE_DUPLICATE_WINDOW = timedelta(seconds=10)
_REGRADE_QUEUE_KEY = "regrade"

_logger = logging.getLogger(__name__)


class SubmissionService:
    """Stores each submission before it is judged, and schedules all of the site's jobs on one judge."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.history = HistoryStore(judge.problem_set, _logger.error)  # used only for the owner
        self._write_lock = threading.Lock()  # writers block here, where SQLite would make them poll
        self._queue = FairQueue(max(2, judge.jobs) * _WORKERS_PER_CORE)
        self._worker = SubmissionWorker(judge, self.history, self._write_lock)
        self._futures: dict[int, Future[Result | None]] = {}  # of the queued submissions, by id
        self._owner_queue_keys = itertools.cycle([f"owner-{index}" for index in range(judge.jobs + 1)])

    def submit(
        self, access: AccessPolicy, source: Submission, problem_id: str, *, explain: bool, key: str | None
    ) -> SubmissionStatus:
        """Store and judge a submission, and wait up to `RESULT_TIMEOUT_SECONDS` for its result.

        A request that repeats an idempotency `key`, or the user's previous code, returns the earlier submission.

        Raises:
            HttpError: No attempt is left, a rate limit is reached, or `key` was used for other code.
        """
        terms = access.get_terms(problem_id)
        row = StoredSubmission(
            person=access.user,
            assignment=terms and StoredAssignment.objects.only("seed").get(pk=terms.assignment.id),
            is_past_deadline=bool(terms and terms.is_past_deadline),
            problem=problem_id,
            time=access.now,
            key=key,
            source_data=msgspec.to_builtins(source),
            source_digest=compute_source_digest(source),
            explain=explain and access.can_see_counterexample(problem_id),
        )
        with self._write_lock:
            if duplicate := self._find_duplicate(access, row, terms):
                row = duplicate
            else:
                self._save_submission(row, terms, len(msgspec.json.encode(source)))
                if row.state == StoredSubmission.State.PENDING:
                    self._enqueue_submission(self._get_queue_key(access.user), row)
            future = self._futures.get(row.pk)
        if future:
            connection.close()  # the pool has fewer connections than there are waiting requests
            with contextlib.suppress(TimeoutError):
                if result := future.result(RESULT_TIMEOUT_SECONDS):
                    return SubmissionStatus(row.pk, row.problem, row.assignment_id, source.text, result)
        return self.get_status(access.get_submission(row.pk))

    def get_status(self, row: StoredSubmission) -> SubmissionStatus:
        """Return the code and result of `row`, from the history if they have moved there."""
        if row.history_number is None:
            return SubmissionStatus(row.pk, row.problem, row.assignment_id, row.source.text, row.result)
        recorded_submission = self.history.get_submission(row.history_number)
        if not recorded_submission or recorded_submission.result.problem != row.problem:
            raise HttpError(404, f"Submission {row.pk} is no longer in {self.history.path}.")
        return SubmissionStatus(row.pk, row.problem, None, recorded_submission.source, recorded_submission.result)

    def run_examples(self, user: Person, source: Submission, problem_id: str) -> Result:
        """Run the public examples. Nothing is stored."""
        return self._run_job(user, lambda: self.judge.run(source, problem_id))

    def find_counterexample(self, user: Person, source: Submission, problem_id: str) -> Example | None:
        """Return the smallest failing input, if one is found. Nothing is stored."""
        return self._run_job(user, lambda: self.judge.submit(source, problem_id, explain=True)).counterexample

    def regrade_assignment(self, assignment: SiteAssignment, *, keep_higher: bool) -> int:
        """Queue every judged submission to `assignment`, since any may be the one that counts. Return their count."""
        states = StoredSubmission.State
        rows = StoredSubmission.objects.filter(
            assignment=assignment.id, problem__in=assignment.problem_ids, state=states.DONE
        )
        connection.ensure_connection()
        with self._write_lock:
            submission_ids = list(rows.order_by("-pk").values_list("pk", flat=True))
            rows.update(state=states.REGRADE_KEEP_HIGHER if keep_higher else states.REGRADE)
        for submission_id in submission_ids:
            self._queue.add_job(_REGRADE_QUEUE_KEY, functools.partial(self._worker.process_submission, submission_id))
        return len(submission_ids)

    def resume_pending(self) -> int:
        """Queue the submissions and regrades that the previous process left unfinished. Return their count."""
        rows = StoredSubmission.objects.exclude(state=StoredSubmission.State.DONE).order_by("pk")
        unfinished_rows = list(rows.values_list("pk", "person", "state"))
        for submission_id, user_id, state in unfinished_rows:
            queue_key = user_id if state == StoredSubmission.State.PENDING else _REGRADE_QUEUE_KEY
            self._queue.add_job(queue_key, functools.partial(self._worker.process_submission, submission_id))
        return len(unfinished_rows)

    def preload_problem(self, problem_id: str) -> None:
        """Load a problem in the background, ahead of its first submission."""
        self._queue.add_job("preload", lambda: self.judge.get_evaluator(problem_id))

    def close(self) -> None:
        """Stop storing results. Running submissions stay pending, and are judged at the next start."""
        self._worker.is_stopped = True

    def _find_duplicate(
        self, access: AccessPolicy, row: StoredSubmission, terms: SubmissionTerms | None
    ) -> StoredSubmission | None:
        """Return the stored submission that `row` repeats: one with its key, or the latest if the code is equal."""
        rows = StoredSubmission.objects.defer(*StoredSubmission.LARGE_FIELDS, "summary_data")
        if row.key and (duplicate := rows.filter(person=row.person_id, key=row.key).first()):
            if (duplicate.problem, duplicate.source_digest) != (row.problem, row.source_digest):
                raise HttpError(409, f"The key {row.key!r} was used for another submission. Send a new key.")
            return duplicate
        user_ids = access.get_grader(terms.assignment).get_group(row.person_id) if terms else [row.person_id]
        latest_row = rows.filter(person__in=user_ids, problem=row.problem, assignment=row.assignment_id).last()
        if not latest_row or latest_row.verdict == "judge_error" or (row.explain and not latest_row.explain):
            return None
        if (latest_row.person_id, latest_row.source_digest) != (row.person_id, row.source_digest):
            return None
        if terms and not terms.is_closed:
            return latest_row if row.is_past_deadline or not latest_row.is_past_deadline else None
        # Practice is judged afresh after a moment, since the problem may have changed.
        return latest_row if row.time - latest_row.time < _PRACTICE_DUPLICATE_WINDOW else None

    def _save_submission(self, row: StoredSubmission, terms: SubmissionTerms | None, byte_count: int) -> None:
        """Save `row` if the attempt limit and the rate limits allow it."""
        with transaction.atomic():
            if terms and terms.attempt_limit:
                if connection.features.has_select_for_update:  # excludes other processes; SQLite has one writer
                    StoredAssignment.objects.select_for_update().only("pk").get(pk=terms.assignment.id)
                if original_id := terms.attempts_by_digest.get(row.source_digest):
                    _copy_submission(StoredSubmission.objects.get(pk=original_id), row)
                elif terms.is_limit_reached:
                    title = terms.assignment.title
                    raise HttpError(403, f"You have no attempts left at this problem in {title}. Run still works.")
            self._enforce_rate_limits(row.person, byte_count)
            row.save()

    def _enqueue_submission(self, queue_key: Hashable, row: StoredSubmission) -> None:
        future = self._queue.add_job(queue_key, functools.partial(self._worker.process_submission, row))
        self._futures[row.pk] = future
        future.add_done_callback(lambda _: self._futures.pop(row.pk))

    def _run_job(self, user: Person, job: Callable[[], Result]) -> Result:
        connection.close()
        with self._write_lock:
            self._enforce_rate_limits(user, 0)
            future = self._queue.add_job(self._get_queue_key(user), job)
        return future.result()

    def _get_queue_key(self, user: Person) -> Hashable:
        """Return one key for a member of a class, and rotating keys for the owner, who may use every core."""
        return next(self._owner_queue_keys) if user.is_owner else user.pk

    def _enforce_rate_limits(self, user: Person, byte_count: int) -> None:
        """Raise status 429 if a member of a class may not queue another job that stores `byte_count` bytes."""
        if user.is_owner:
            return
        if self._queue.count_jobs(user.pk) >= MAX_JOBS_PER_USER:
            raise HttpError(429, f"You already have {MAX_JOBS_PER_USER} runs queued. Wait for their results.", 5)
        rate_limits.JOBS.consume(user.pk)
        if byte_count:
            rate_limits.STORED_BYTES.consume(user.pk, byte_count)


def _copy_submission(original: StoredSubmission, row: StoredSubmission) -> None:
    """Give `row` the files and any result of `original`, which has the same code.

    Repeated code costs no attempt, so judging it again would give free attempts to code that behaves randomly.
    """
    row.source_data = original.source_data
    if original.state == StoredSubmission.State.DONE:
        row.state, row.verdict = original.state, original.verdict
        row.result_data, row.summary_data = original.result_data, original.summary_data
