"""What the assignments allow one user to see and do, at the time of one request."""

import functools

from django.utils import timezone
from msgspec.structs import replace

from judge.errors import UsageError, suggest_nearest
from judge.problem.problem_set import ProblemMetadata, ProblemSet
from judge.results.model import Result
from judge.server.assignments.grading import AssignmentGrader
from judge.server.assignments.model import AssignmentPhase, SiteAssignment, load_assignments
from judge.server.assignments.reference_overlap import contains_problem, overlaps_problem
from judge.server.assignments.terms import SubmissionTerms
from judge.server.http import HttpError
from judge.server.models import Person, StoredSubmission

_MAX_PROBLEM_ID_LENGTH = 200
_JUDGE_ERROR_MESSAGE = "The judge failed. This cost no attempt: try again, or tell your instructor."


class AccessPolicy:
    """Every view gets problems, submissions and results through this class. Assignments do not restrict graders."""

    def __init__(self, user: Person, problem_set: ProblemSet) -> None:
        self.user, self.problem_set = user, problem_set
        self.now = timezone.now()
        self.assignments = load_assignments(problem_set)
        self._graders: dict[int, AssignmentGrader] = {}
        self._open, self._closed, unreleased = map(
            self._index_by_problem, (AssignmentPhase.OPEN, AssignmentPhase.CLOSED, AssignmentPhase.UNRELEASED)
        )
        self._protected_ids = self._open.keys() | unreleased.keys()
        self._hidden_ids = unreleased.keys() - self._open.keys()

    def _index_by_problem(self, phase: AssignmentPhase) -> dict[str, SiteAssignment]:
        """Map each problem to the assignment in `phase` that has it. Of several, the one due last wins."""
        if self.user.is_grader:
            return {}
        assignments = [assignment for assignment in self.assignments if assignment.get_phase(self.now) is phase]
        assignments.sort(key=lambda assignment: assignment.closing_time or self.now)
        return {problem_id: assignment for assignment in assignments for problem_id in assignment.problem_ids}

    @functools.cached_property
    def visible_problems(self) -> ProblemSet:
        """The problem set without the problems of unreleased assignments."""
        if not self._hidden_ids:
            return self.problem_set
        return self.problem_set.select_problems([name for name in self.problem_set.ids if name not in self._hidden_ids])

    def get_problem(self, problem_id: str) -> ProblemMetadata:
        """Return a visible problem. An unreleased problem raises the same status 404 as one that does not exist."""
        problem_id = problem_id[:_MAX_PROBLEM_ID_LENGTH]
        try:
            return self.visible_problems[problem_id]
        except UsageError:
            suggestion = suggest_nearest(problem_id, self.visible_problems.ids)
            raise HttpError(404, f"There is no problem {problem_id!r} on this site.{suggestion}") from None

    def get_assignment(self, assignment_id: int) -> SiteAssignment:
        """Return an assignment in any phase. Raise status 404 if there is none with that id."""
        for assignment in self.assignments:
            if assignment.id == assignment_id:
                return assignment
        raise HttpError(404, f"There is no assignment {assignment_id}.")

    def get_grader(self, assignment: SiteAssignment) -> AssignmentGrader:
        """Return the grader of `assignment`, created once for the request."""
        if assignment.id not in self._graders:
            self._graders[assignment.id] = AssignmentGrader(assignment)
        return self._graders[assignment.id]

    def get_terms(self, problem_id: str) -> SubmissionTerms | None:
        """Return the terms of the open, or else last closed, assignment of a problem. None means plain practice."""
        assignment = self._open.get(problem_id) or self._closed.get(problem_id)
        return SubmissionTerms(self.get_grader(assignment), self.user, problem_id, self.now) if assignment else None

    def get_submission(self, submission_id: int) -> StoredSubmission:
        """Return one of the user's submissions, or anyone's to a grader. Raise status 404 for any other."""
        rows = StoredSubmission.objects.filter(pk=submission_id, problem__in=self.visible_problems.ids)
        if not (row := (rows if self.user.is_grader else rows.filter(person=self.user)).first()):
            raise HttpError(404, f"You have no submission {submission_id}.")
        return row

    def can_see_counterexample(self, problem_id: str) -> bool:
        """Return False if the problem is, or contains, one that can still earn points."""
        problem = self.problem_set[problem_id]
        return not any(contains_problem(problem, self.problem_set[name]) for name in self._protected_ids)

    def can_see_solution(self, problem: ProblemMetadata) -> bool:
        """Return False if the reference would reveal part of a problem that can still earn points."""
        return not any(overlaps_problem(problem, self.problem_set[name]) for name in self._protected_ids)

    def redact_result(self, result: Result, assignment_id: int | None = None) -> Result:
        """Return `result` as the user may see it, scored under the deductions of its assignment."""
        if assignment_id:
            result = self.get_assignment(assignment_id).apply_deductions(result)
        if result.verdict == "judge_error" and not self.user.can_see_judge_errors:
            result = replace(result, message=_JUDGE_ERROR_MESSAGE)
        if result.counterexample and not self.can_see_counterexample(result.problem):
            result = replace(result, counterexample=None)
        # `behaviour` is a digest of outputs on hidden cases, from which a student could recover their inputs.
        return replace(result, behaviour="")
