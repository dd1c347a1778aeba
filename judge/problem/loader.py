"""Imports and validates a problem's reference, case generators and pitfalls."""

import dataclasses
import itertools
import sys
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from judge.errors import ProblemError, suggest_nearest
from judge.problem.cases import Group
from judge.problem.error_reporting import report_author_errors
from judge.problem.model import Handout, Problem
from judge.problem.pitfalls import Pitfall, VariantKind
from judge.problem.problem_set import ProblemMetadata, ProblemSet
from judge.problem.reference import Reference
from judge.problem.stored_examples import load_examples

_package_counter = itertools.count()


class ProblemLoader:
    """Imports a set's `problems` directory as one package.

    A problem can therefore import a shared module (`from ..shared import name`) or another problem
    (`from ..other_problem.cases import name`). Each loader has its own package, and so reads the current files.
    """

    def __init__(self, problem_set: ProblemSet) -> None:
        self.problem_set = problem_set
        self._package_name = f"_judge_set_{next(_package_counter)}"
        directories = {self._package_name: problem_set.root / "problems"}
        for metadata in problem_set:
            directories[f"{self._package_name}.{metadata.module_name}"] = metadata.directory
        for name, directory in directories.items():
            sys.modules[name] = ModuleType(name)
            sys.modules[name].__path__ = [str(directory)]

    def load(self, problem_id: str) -> Problem | Handout:
        """Load the full problem or its handout, whichever the set holds."""
        metadata = self.problem_set[problem_id]
        if metadata.is_handout:
            return Handout(metadata, *load_examples(metadata.examples_path))
        return self.load_full_problem(problem_id)

    def load_full_problem(self, problem_id: str) -> Problem:
        """Load a problem with its reference, generators and pitfalls.

        Raises:
            UsageError: The set holds only the problem's handout.
            ProblemError: One of the problem's files is invalid.
        """
        metadata = self.problem_set[problem_id]
        metadata.require_full_problem()
        required_names = metadata.config.defines
        with report_author_errors(metadata.reference_path, metadata.root):
            reference = Reference(metadata.reference_path)
            for name in required_names:
                if name not in reference.namespace:
                    raise ProblemError(
                        f"`defines` in problem.toml lists {name!r}, which the reference does not define."
                        f"{suggest_nearest(name, reference.steps)}"
                    )
        with report_author_errors(metadata.directory / "cases.py", metadata.root):
            module = self._import_module(metadata, "cases")
            groups = tuple(value for value in vars(module).values() if isinstance(value, Group))
            if all(group.refusal for group in groups):
                raise ProblemError("define at least one @group() without refusal=True.")
        with report_author_errors(metadata.directory / "pitfalls.py", metadata.root):
            return Problem(metadata, groups, reference, self._load_pitfalls(metadata, reference.steps))

    def _import_module(self, metadata: ProblemMetadata, name: str) -> ModuleType:
        return import_module(f"{self._package_name}.{metadata.module_name}.{name}")

    def _load_pitfalls(self, metadata: ProblemMetadata, steps: list[str]) -> tuple[Pitfall, ...]:
        """Return the inherited and declared pitfalls.

        Where both have the same id, the result has the variants of both and the declared pitfall's other fields.
        """
        pitfalls: dict[str, Pitfall] = {}
        for pitfall in *self._load_inherited_pitfalls(metadata, steps), *self._load_declared_pitfalls(metadata):
            inherited_variants = pitfalls[pitfall.id].variants if pitfall.id in pitfalls else ()
            variants = tuple(dict.fromkeys((*inherited_variants, *pitfall.variants)))
            pitfalls[pitfall.id] = dataclasses.replace(pitfall, variants=variants)
            _validate_pitfall(pitfalls[pitfall.id], steps)
        return tuple(pitfalls.values())

    def _load_declared_pitfalls(self, metadata: ProblemMetadata) -> list[Pitfall]:
        """Return `PITFALLS` from the problem's `pitfalls.py`, which is optional."""
        if not (metadata.directory / "pitfalls.py").exists():
            return []
        pitfalls = getattr(self._import_module(metadata, "pitfalls"), "PITFALLS", None)
        if not isinstance(pitfalls, list | tuple) or not all(isinstance(pitfall, Pitfall) for pitfall in pitfalls):
            raise ProblemError("list the pitfalls as `PITFALLS = [Pitfall(...), ...]`.")
        return list(pitfalls)

    def _load_inherited_pitfalls(self, metadata: ProblemMetadata, steps: list[str]) -> Iterator[Pitfall]:
        """Yield the pitfalls listed under `[inherits]`, each with only its variants that apply to `steps`."""
        for parent_id, pitfall_ids in metadata.config.inherits.items():
            available = {pitfall.id: pitfall for pitfall in self._load_declared_pitfalls(self.problem_set[parent_id])}
            for pitfall_id in pitfall_ids:
                if pitfall_id not in available:
                    raise ProblemError(
                        f"{metadata.config_path}: {parent_id} declares no pitfall {pitfall_id!r}."
                        f"{suggest_nearest(pitfall_id, available)}"
                    )
                # An offset applies to the final output, and the parent's final step need not be final here.
                variants = [
                    variant
                    for variant in available[pitfall_id].variants
                    if variant.step in steps and variant.kind is not VariantKind.OFFSETS
                ]
                yield dataclasses.replace(available[pitfall_id], variants=variants)


def _validate_pitfall(pitfall: Pitfall, steps: list[str]) -> None:
    """Raise `ProblemError` unless the deduction is in range, and there are variants that all name one of `steps`."""
    if not 0 < pitfall.deduction <= 1:
        raise ProblemError(f"the deduction of {pitfall.id} must be above 0 and at most 1; got {pitfall.deduction}.")
    if not pitfall.variants:
        raise ProblemError(f"{pitfall.id} has no variant that changes a step of this reference.")
    for variant in pitfall.variants:
        if variant.step not in steps:
            suggestion = suggest_nearest(variant.step, steps) or f" Its steps are {', '.join(steps)}."
            raise ProblemError(f"{variant.location}: the reference has no step {variant.step!r}.{suggestion}")
