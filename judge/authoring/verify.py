"""Verifies a problem: its reference is correct, and its cases reject every known and every generated mistake."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from judge.authoring.checks import coverage, mutants, pitfalls, precision, solutions, statement
from judge.engine.evaluator import Evaluator
from judge.engine.judge import Judge
from judge.engine.suite import Suite
from judge.engine.threads import use_single_thread
from judge.errors import JudgeError, NoSandboxError
from judge.submission.reader import read_submission, read_submission_file

SEED_COUNT = 5
THOROUGH_SEED_COUNT = 200
_PAIR_SEED_COUNT = 2  # the combinations of shapes and options are the same on every seed


@dataclass(frozen=True)
class VerificationReport:
    """The outcome of `judge verify` for one problem, which is proved if there are no errors."""

    problem: str
    errors: list[str]
    counts: Counter[str]  # how many seeds, variants, mutants and submissions were tried


def verify_problem(judge: Judge, problem_id: str, thorough: bool = False) -> VerificationReport:
    """Run every check, and collect all their errors."""
    metadata = judge.problem_set[problem_id]
    metadata.require_full_problem()
    errors: list[str] = []
    counts: Counter[str] = Counter()
    with np.errstate(all="ignore"), use_single_thread(), _record_failure(errors):
        for check in _generate_checks(judge, judge.get_evaluator(problem_id), thorough, counts):
            with _record_failure(errors):
                errors += check
    return VerificationReport(metadata.id, list(dict.fromkeys(errors)), counts)


@contextlib.contextmanager
def _record_failure(errors: list[str]) -> Iterator[None]:
    """Record a check that cannot finish as one more error, so that the other checks still run."""
    try:
        yield
    except NoSandboxError:
        raise
    except JudgeError as error:
        errors.append(str(error))


def _generate_checks(
    judge: Judge, evaluator: Evaluator, thorough: bool, counts: Counter[str]
) -> Iterator[Iterator[str]]:
    """Yield each check as an iterator over its error messages."""
    problem, sandbox = evaluator.public.full_problem, judge.sandbox
    yield statement.check_prerequisites(problem, judge.problem_set)
    yield statement.check_statement(problem)
    yield statement.check_starter(problem)
    yield solutions.check_example_layout(problem)

    first_suite = Suite.from_seed(problem, 0)
    paths = solutions.list_example_paths(problem)
    reference = read_submission(problem.reference.source, problem.metadata.reference_path.name)
    yield solutions.check_reference(sandbox, evaluator, first_suite, reference)
    yield coverage.check_variety(first_suite)
    yield precision.check_tolerance(first_suite)
    yield solutions.check_trivial_answers(sandbox, evaluator, first_suite)
    for submission in reference, *(read_submission_file(path) for path in paths if path.parent.name == "accepted"):
        yield solutions.check_margins(sandbox, evaluator, first_suite, submission)
    yield mutants.check_mutants(sandbox, evaluator, first_suite, counts)

    counts.update({"variants": len(evaluator.pitfall_index.pitfall_by_variant), "submissions": len(paths)})
    for seed in range(THOROUGH_SEED_COUNT if thorough else SEED_COUNT):
        hidden = Suite.from_seed(problem, seed) if seed else first_suite
        counts["seeds"] += 1
        yield pitfalls.check_variants(evaluator, hidden)
        for path in paths:
            if not seed or path.parent.name in ("accepted", "wrong_answer"):
                yield solutions.check_example(sandbox, evaluator, hidden, path)
        if seed < (SEED_COUNT if thorough else 1):
            yield precision.check_float32_diagnosis(sandbox, evaluator, hidden)
        if thorough and seed < _PAIR_SEED_COUNT:
            yield pitfalls.check_variant_pairs(evaluator, hidden, Counter() if seed else counts)
