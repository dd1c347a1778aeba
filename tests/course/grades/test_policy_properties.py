"""Properties of the grading policy, over classes generated from fixed seeds."""

import random
from dataclasses import dataclass
from datetime import timedelta

import pytest
from msgspec.structs import replace

from judge.course.grades.model import Attempt, round_points
from judge.course.grades.policy import GradingPolicy
from judge.course.students.model import Student
from tests.support.attempts import INVALID, JUDGE_ERROR, STARTER, build_attempt, build_policy

CLASS_COUNT = 150
PROBLEMS = ("dense-layer", "softmax")
STUDENTS = [Student(f"s{index}") for index in range(8)]


@dataclass
class GeneratedClass:
    seed: int
    policy: GradingPolicy
    attempts: list[Attempt]

    def compute_grades(self, extra_attempts=()):
        return self.policy.compute_grades(STUDENTS, [*self.attempts, *extra_attempts])


def generate_assignment_text(rng):
    student_ids = rng.sample([student.id for student in STUDENTS], 5)
    late_settings = ["flat = 0.15", "per_day = 0.07", "grace_minutes = 90", "cutoff_days = 2.5"]
    return "\n".join(
        [
            f'timezone = "{rng.choice(["America/New_York", "Australia/Lord_Howe", "UTC"])}"',
            f'due = "{rng.choice(["2027-01-04", "2027-03-13", "2027-04-03", "2027-11-06"])}"',
            f'count = "{rng.choice(["latest", "latest", "best"])}"',
            f"groups = {[student_ids[:2], student_ids[2:]]}",
            "[problems]",
            *(f"{problem} = {rng.choice([0, 1, 3.335, 6, 100])}" for problem in PROBLEMS),
            *(["[late]", *rng.sample(late_settings, rng.randint(0, 4))] if rng.random() < 0.8 else []),
            "[extensions]",
            *(f'{student.id} = "{rng.randint(1, 4)} days"' for student in rng.sample(STUDENTS, 3)),
        ]
    )


def generate_attempt(rng, student_id, time, outcomes):
    outcome = rng.choice(outcomes)
    fields = {"is_unreadable": rng.random() < 0.5} if outcome is INVALID else {}
    return build_attempt(outcome, student_id=student_id, problem=rng.choice(PROBLEMS), time=time, **fields)


def generate_class(seed):
    """Attempt times are multiples of 12 hours from the due time, so that some are equal."""
    rng = random.Random(seed)
    policy = build_policy(generate_assignment_text(rng), groups=[[student.id for student in rng.sample(STUDENTS, 2)]])
    outcomes = [1, 1, 0.9, 2 / 3, 1 / 7, 0, INVALID, STARTER, JUDGE_ERROR, None]
    attempts = [
        generate_attempt(rng, student.id, policy.assignment.due + timedelta(hours=12 * rng.randint(-6, 12)), outcomes)
        for student in STUDENTS
        for _ in range(rng.randint(0, 4))
    ]
    return GeneratedClass(seed, policy, attempts)


@pytest.fixture(scope="module")
def generated_classes():
    return [generate_class(seed) for seed in range(CLASS_COUNT)]


def assert_no_total_is_lowered(generated_class, extra_attempts):
    for before, after in zip(
        generated_class.compute_grades(), generated_class.compute_grades(extra_attempts), strict=True
    ):
        if before.total:  # a judge error on a first real answer withholds the zero of an unusable one
            assert after.total is not None and after.total >= before.total, generated_class.seed


def test_late_upload_never_lowers_grade(generated_classes):
    for generated_class in generated_classes:
        rng = random.Random(generated_class.seed)
        time = generated_class.policy.assignment.due + timedelta(days=6, hours=1)
        outcomes = [1, 0.5, 0, INVALID, JUDGE_ERROR, None]
        extra_attempts = [generate_attempt(rng, student.id, time, outcomes) for student in STUDENTS * 2]
        assert_no_total_is_lowered(generated_class, extra_attempts)


def test_unusable_upload_never_lowers_grade(generated_classes):
    for generated_class in generated_classes:
        rng = random.Random(generated_class.seed)
        time = generated_class.policy.assignment.due + timedelta(hours=rng.uniform(-80, 150))
        extra_attempts = [generate_attempt(rng, student.id, time, [INVALID, STARTER]) for student in STUDENTS]
        assert_no_total_is_lowered(generated_class, extra_attempts)


def test_order_of_attempts_is_irrelevant(generated_classes):
    for generated_class in generated_classes:
        shuffled_attempts = random.Random(generated_class.seed).sample(
            generated_class.attempts, len(generated_class.attempts)
        )
        assert generated_class.policy.compute_grades(STUDENTS, shuffled_attempts) == generated_class.compute_grades()


def test_attempt_ids_do_not_change_totals(generated_classes):
    for generated_class in generated_classes:
        renumbered_attempts = [replace(attempt, id=-attempt.id) for attempt in generated_class.attempts]
        actual_totals = [grade.total for grade in generated_class.policy.compute_grades(STUDENTS, renumbered_attempts)]
        assert actual_totals == [grade.total for grade in generated_class.compute_grades()], generated_class.seed


def test_group_members_agree_and_only_their_attempts_count(generated_classes):
    for generated_class in generated_classes:
        grades = {grade.student.id: grade for grade in generated_class.compute_grades()}
        for group in generated_class.policy.assignment.groups:
            assert all(
                replace(grades[member], student=grades[group[0]].student) == grades[group[0]] for member in group
            )
        for student_id, grade in grades.items():
            assert {attempt.student_id for attempt in grade.attempts} <= generated_class.policy.get_group(student_id)


def test_points_are_within_maximum_and_add_up(generated_classes):
    grades = [grade for generated_class in generated_classes for grade in generated_class.compute_grades()]
    grades_with_total = [grade for grade in grades if grade.total is not None]
    assert len(grades) / 2 < len(grades_with_total) < len(grades)
    for grade in grades_with_total:
        points = [part.points or 0 for part in grade.parts]
        assert all(0 <= (part.points or 0) <= part.out_of for part in grade.parts)
        assert points == list(map(round_points, points))
        assert grade.total == pytest.approx(sum(points), abs=1e-9)
        assert grade.total <= grade.out_of
