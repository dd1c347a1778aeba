"""A loaded problem: either the full problem or its handout."""

import contextlib
import inspect
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch

from judge.problem.case_serializer import CaseSerializer
from judge.problem.cases import Group, call
from judge.problem.config import ProblemConfig
from judge.problem.draw import Draw
from judge.problem.error_reporting import report_author_errors
from judge.problem.pitfalls import Pitfall
from judge.problem.problem_set import ProblemMetadata
from judge.problem.reference import Reference
from judge.problem.stored_examples import StoredExample
from judge.protocol.cases import SerializedCase

_DOCTEST_STATEMENT = re.compile(r"^>>> .*\n(?:\.\.\. .*\n)*", re.MULTILINE)
_DOCTEST_PROMPT = re.compile(r"^(?:>>>|\.\.\.) ", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class BaseProblem:
    """What a full problem and its handout have in common."""

    metadata: ProblemMetadata
    groups: tuple[Group, ...]

    @property
    def id(self) -> str:
        """The problem's id."""
        return self.metadata.id

    @property
    def config(self) -> ProblemConfig:
        """The parsed `problem.toml`."""
        return self.metadata.config


@dataclass(frozen=True, eq=False)
class Handout(BaseProblem):
    """The students' copy of a problem: public examples with expected outputs, and no code."""

    examples: tuple[StoredExample, ...]


@dataclass(frozen=True, eq=False)
class Problem(BaseProblem):
    """A full problem, which can generate hidden cases and compute their expected outputs."""

    reference: Reference
    pitfalls: tuple[Pitfall, ...]

    @cached_property
    def _serializer(self) -> CaseSerializer:
        return CaseSerializer(self.config, self.reference.namespace)

    def draw_case(self, group: Group, draw: Draw) -> SerializedCase:
        """Run the generator of `group` with `draw`, and serialize its case."""
        with report_author_errors(self.metadata.directory / "cases.py", self.metadata.root):
            return self._serializer.serialize_case(group.generate(draw))

    def collect_worked_examples(self) -> list[SerializedCase]:
        """Run the statement's `>>>` lines, and return their successful calls of the problem's first function."""
        name = self.config.defines[0]
        function = self.reference.namespace[name]
        if isinstance(function, type):
            return []
        cases = []

        def record_call(*arguments: Any, **keywords: Any) -> Any:
            bound_arguments = inspect.signature(function).bind(*arguments, **keywords).arguments
            case = self._serializer.serialize_case(call(**bound_arguments))  # before the call can modify them
            result = function(*arguments, **keywords)
            cases.append(case)
            return result

        namespace = {"torch": torch, **self.reference.namespace, name: record_call, "print": lambda *_, **__: None}
        for source in _DOCTEST_STATEMENT.findall(self.metadata.statement + "\n"):
            # An example may raise on purpose. `judge verify` checks the statement's output.
            with contextlib.suppress(Exception):
                exec(_DOCTEST_PROMPT.sub("", source), namespace)
        return cases
