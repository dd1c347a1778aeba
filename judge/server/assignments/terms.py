"""The terms under which a student's next submission to an assigned problem is accepted."""

import functools
from datetime import datetime

from judge.course.assignment.model import format_points
from judge.course.grades.model import ProblemGrade
from judge.server.assignments.grading import AssignmentGrader
from judge.server.assignments.model import AssignmentPhase
from judge.server.models import Person
from judge.server.template_filters import format_percent


class SubmissionTerms:
    """One student's deadline, attempts and grade for one problem at one time. Each is queried on first use."""

    def __init__(self, grader: AssignmentGrader, user: Person, problem_id: str, time: datetime) -> None:
        self._grader, self._user, self._problem_id = grader, user, problem_id
        self.assignment = grader.assignment
        self.is_closed = self.assignment.get_phase(time) is AssignmentPhase.CLOSED
        self.attempt_limit = None if self.is_closed else self.assignment.rules.attempts
        self.due_time = grader.get_due_time(user.pk)
        self.penalty = grader.compute_penalty(user.pk, time)
        self.is_past_deadline = self.is_closed or self.penalty >= 1

    @functools.cached_property
    def attempts_by_digest(self) -> dict[str, int]:
        """The id of a submission for each distinct code that the student's group has used an attempt on."""
        return self._grader.index_attempts(self._user.pk, self._problem_id)

    @property
    def attempt_count(self) -> int:
        """The number of attempts that the student's group has used."""
        return len(self.attempts_by_digest)

    @functools.cached_property
    def grade(self) -> ProblemGrade:
        """The student's current grade on the problem."""
        return next(part for part in self._grader.compute_grade(self._user).parts if part.problem == self._problem_id)

    @property
    def is_in_group(self) -> bool:
        """Whether other students share the attempts and the grade."""
        return len(self._grader.get_group(self._user.pk)) > 1

    @property
    def is_limit_reached(self) -> bool:
        """Whether the student's group has used every attempt."""
        return self.attempt_limit is not None and self.attempt_count >= self.attempt_limit

    def describe(self) -> str:
        """Return the terms as sentences for the student."""
        sentences = []
        if self.attempt_limit:
            sentences.append(f"{self.attempt_count} of {self.attempt_limit} attempts used.")
        if self.grade.points is not None:
            points, out_of = format_points(self.grade.points), format_points(self.grade.out_of)
            sentences.append(f"Your grade for this problem is {points} of {out_of}.")
        if self.is_in_group:
            sentences.append("Your group shares its attempts and its grade.")
        return " ".join([*sentences, self._describe_next_submission()])

    def _describe_next_submission(self) -> str:
        if self.is_limit_reached:
            return "You have no attempts left. Run still works."
        if self.is_past_deadline:
            state = "The assignment has closed" if self.is_closed else "Your deadline has passed"
            return f"{state}: a new submission counts only if an extension later covers it."
        if self.penalty:
            return f"A new submission is late and loses {format_percent(self.penalty)}, but cannot lower your grade."
        return f"Your {self.assignment.rules.counted_attempt} submission counts."
