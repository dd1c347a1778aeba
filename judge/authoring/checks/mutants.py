"""Checks that the cases reject each small automatic change to the reference."""

import json
from collections import Counter
from collections.abc import Iterator

from judge.authoring.checks.solutions import run_once
from judge.authoring.mutation import Mutant, generate_mutants
from judge.engine.evaluator import Evaluator
from judge.engine.suite import Suite
from judge.sandbox.base import RunnerTerminatedError, Sandbox
from judge.submission.reader import read_submission
lazy from judge.engine.counterexample.search import find_separating_input

_MUTANT_SECONDS = 2  # some mutants never terminate
_MAX_SEARCHES = 5  # for an input that separates a surviving mutant; each may take a second


def check_mutants(sandbox: Sandbox, evaluator: Evaluator, hidden: Suite, counts: Counter[str]) -> Iterator[str]:
    """Report each surviving mutant that `[equivalent]` does not list, and each entry there that matches none."""
    equivalent = evaluator.problem.config.equivalent
    mutants = generate_mutants(hidden.full_problem)
    survivors = [mutant for mutant in mutants if _is_accepted(sandbox, evaluator, hidden, mutant)]
    counts["mutants"] += len(mutants)
    for index, mutant in enumerate(mutant for mutant in survivors if mutant.key not in equivalent):
        yield (
            f"The cases accept this change to the reference:\n{mutant.diff}\n"
            + (_describe_separating_input(sandbox, hidden, mutant) if index < _MAX_SEARCHES else "")
            + "Add a case that it fails. If it is correct too, say why under [equivalent] in problem.toml:\n"
            f'{json.dumps(mutant.key)} = "..."'
        )
    for key in equivalent.keys() - {mutant.key for mutant in survivors}:
        yield f"No surviving mutant has the line {key!r}. Remove it from [equivalent] in problem.toml."


def _is_accepted(sandbox: Sandbox, evaluator: Evaluator, hidden: Suite, mutant: Mutant) -> bool:
    try:
        results = run_once(sandbox, evaluator, hidden, read_submission(mutant.source), _MUTANT_SECONDS)
    except RunnerTerminatedError:
        return False
    return len(results) > len(evaluator.public.cases) and all(result.passed for result in results)


def _describe_separating_input(sandbox: Sandbox, hidden: Suite, mutant: Mutant) -> str:
    example = find_separating_input(sandbox, hidden.full_problem, read_submission(mutant.source))
    return "It differs on this input:\n" + "".join(f"  {line}\n" for line in example.code) if example else ""
