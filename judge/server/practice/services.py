"""Practice use cases on the site: the shared practice service, restricted by the user's assignments."""

from dataclasses import dataclass
from datetime import datetime

from judge.course.grades.model import ProblemGrade, StudentGrade
from judge.practice.history import HistoryStore, RecordedSubmission
from judge.practice.service import PracticeService, PracticeState
from judge.problem.problem_set import ProblemMetadata
from judge.problem.reference import read_reference_source
from judge.server.assignments.access import AccessPolicy
from judge.server.assignments.model import AssignmentPhase, SiteAssignment
from judge.server.assignments.terms import SubmissionTerms
from judge.server.http import HttpError
from judge.server.practice.store import DatabasePracticeStore

WITHHELD_MESSAGE = "It would reveal part of an assignment, so it is withheld until that assignment closes."


@dataclass(frozen=True)
class AssignedProblem:
    """A problem's row in an assignment on the home page. `terms` is None unless the assignment is open to the user."""

    problem: ProblemMetadata
    grade: ProblemGrade
    terms: SubmissionTerms | None


@dataclass(frozen=True)
class AssignmentOverview:
    """An assignment as one user sees it on the home page."""

    assignment: SiteAssignment
    due_time: datetime | None
    grade: StudentGrade
    problems: list[AssignedProblem]


@dataclass(frozen=True)
class ProblemPanels:
    """The parts of the problem page that change as the user works. `solution` is None while it is locked."""

    state: PracticeState
    terms: SubmissionTerms | None
    solution: str | None
    is_solution_withheld: bool


class SitePracticeService(PracticeService):
    """The practice service for one request: on the terminal's history for the owner, on the database otherwise."""

    def __init__(self, access: AccessPolicy, history: HistoryStore) -> None:
        self._access = access
        self._site_store = history if access.user.is_owner else DatabasePracticeStore(access)
        super().__init__(access.visible_problems, self._site_store)

    def get_panels(self, problem: ProblemMetadata) -> ProblemPanels:
        """Return the user's progress, hints, history, terms and solution for `problem`."""
        state, is_withheld = self.get_state(problem), not self._access.can_see_solution(problem)
        is_unlocked = not is_withheld and (state.progress.is_solution_unlocked or self._access.user.is_grader)
        solution = read_reference_source(problem.reference_path) if is_unlocked else None
        return ProblemPanels(state, self._access.get_terms(problem.id), solution, is_withheld)

    def give_up_problem(self, problem: ProblemMetadata) -> None:
        """Unlock the solution. Raise status 403 if an assignment withholds it."""
        if not self._access.can_see_solution(problem):
            raise HttpError(403, WITHHELD_MESSAGE)
        self.get_solution(problem, give_up=True)

    def get_past_submission(self, problem: ProblemMetadata, number: int) -> RecordedSubmission:
        """Return the attempt `number` of the History tab. Raise status 404 if it is not the user's at `problem`."""
        submission = self._site_store.get_submission(number)
        if not submission or submission.result.problem != problem.id:
            raise HttpError(404, f"You have no submission {number} to {problem.id}.")
        return submission

    def list_assignments(self, phase: AssignmentPhase) -> list[AssignmentOverview]:
        """Return the assignments in `phase`, each with the user's due time and grade."""
        assignments = self._access.assignments
        return [
            self._build_overview(assignment, phase)
            for assignment in assignments
            if assignment.get_phase(self._access.now) is phase
        ]

    def _build_overview(self, assignment: SiteAssignment, phase: AssignmentPhase) -> AssignmentOverview:
        access, visible_ids = self._access, self.problem_set.ids
        grader = access.get_grader(assignment)
        grade = grader.compute_grade(access.user)
        problems = [
            AssignedProblem(
                self.problem_set[part.problem],
                part,
                access.get_terms(part.problem) if phase is AssignmentPhase.OPEN else None,
            )
            for part in grade.parts
            if part.problem in visible_ids
        ]
        return AssignmentOverview(assignment, grader.get_due_time(access.user.pk), grade, problems)
