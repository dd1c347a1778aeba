"""The practice store of a member of a class, on the site's database."""

from judge.practice.attempt import PracticeAttempt
from judge.practice.history import RecordedSubmission
from judge.server.assignments.access import AccessPolicy
from judge.server.http import HttpError
from judge.server.models import StoredSubmission, Workspace
from judge.server.submissions.summaries import load_summaries


class DatabasePracticeStore:
    """A `PracticeStore` whose attempts are the user's stored submissions, redacted by `access`."""

    def __init__(self, access: AccessPolicy) -> None:
        self._access = access
        self._workspaces = Workspace.objects.filter(person=access.user)

    def list_attempts(self, problem_id: str | None = None) -> list[PracticeAttempt]:
        """Return the judged submissions to one problem, or to every visible one, oldest first."""
        problem_ids = [problem_id] if problem_id else self._access.visible_problems.ids
        rows = StoredSubmission.objects.filter(person=self._access.user, problem__in=problem_ids)
        return [
            PracticeAttempt.from_result(
                self._access.redact_result(result, row.assignment_id), row.id, row.time.timestamp()
            )
            for row in load_summaries(rows)
            if (result := row.result) and result.verdict != "judge_error"
        ]

    def get_submission(self, number: int) -> RecordedSubmission | None:
        """Return the submission with the id `number`, or None if it is pending or the user may not see it."""
        try:
            row = self._access.get_submission(number)
        except HttpError:
            return None
        if not (result := row.result):
            return None
        return RecordedSubmission(row.source.text, self._access.redact_result(result, row.assignment_id))

    def list_seen_hints(self, problem_id: str) -> list[str]:
        """Return the texts of the hints that were shown, oldest first."""
        return self._workspaces.filter(problem=problem_id).values_list("hints", flat=True).first() or []

    def add_seen_hint(self, problem_id: str, text: str) -> None:
        """Record that a hint was shown."""
        self._update_workspace(problem_id, hints=[*self.list_seen_hints(problem_id), text])

    def get_given_up_ids(self) -> set[str]:
        """Return the ids of the problems that were given up."""
        return set(self._workspaces.filter(gave_up=True).values_list("problem", flat=True))

    def mark_given_up(self, problem_id: str) -> None:
        """Record that a problem was given up."""
        self._update_workspace(problem_id, gave_up=True)

    def _update_workspace(self, problem_id: str, **fields: object) -> None:
        Workspace.objects.update_or_create(person=self._access.user, problem=problem_id, defaults=fields)
