"""Runs a submission again with a suspected mistake repaired, which verifies the diagnosis."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from judge.engine.case_result import CaseResults, compare_outputs
from judge.engine.suite import Suite
from judge.protocol.cases import Float32Promotion, SerializedCase
from judge.protocol.messages import RunnerReply
from judge.results.model import Mistake
from judge.sandbox.base import RunnerTerminatedError
from judge.submission.model import Submission

Runs = Sequence[tuple[Suite, RunnerReply]]
"""The reply to the public examples and then, for a graded result, the reply to the hidden cases."""

Rerun = Callable[[Submission, Suite, Suite | None, Float32Promotion], Runs]
"""Runs a submission on public and hidden cases in a fresh runner."""


@dataclass(frozen=True)
class Experiment:
    """A submission and its cases, with the repairs that are applied when it runs."""

    rerun: Rerun
    submission: Submission
    public: Suite
    hidden: Suite | None
    case_rewrites: tuple[Callable[[SerializedCase], SerializedCase], ...] = ()
    includes_gradients: bool = True

    def add_rewrite(self, rewrite: Callable[[SerializedCase], SerializedCase]) -> Self:
        """Return an experiment that also passes each case through `rewrite`."""
        return dataclasses.replace(self, case_rewrites=(*self.case_rewrites, rewrite))

    def run(self, promotion: Float32Promotion = Float32Promotion.NONE) -> CaseResults | None:
        """Return the results against the original cases, or None if the run breaks a limit or a rule."""
        public, hidden = self.public, self.hidden
        for rewrite in self.case_rewrites:
            public, hidden = public.rewrite_cases(rewrite), hidden and hidden.rewrite_cases(rewrite)
        try:
            replies = [reply for _, reply in self.rerun(self.submission, public, hidden, promotion)]
        except RunnerTerminatedError:
            return None
        if any(reply.load_error or reply.forbidden for reply in replies):
            return None
        results = CaseResults(
            compare_outputs(self.public, replies[0].outputs),
            compare_outputs(self.hidden, replies[1].outputs) if self.hidden else [],
        )
        return results if self.includes_gradients else results.exclude_gradient_cases()


@dataclass(frozen=True)
class Repair:
    """The results of an experiment in which `mistakes` were repaired. `notes` list those with no deduction."""

    experiment: Experiment
    results: CaseResults
    mistakes: tuple[Mistake, ...] = ()
    notes: tuple[str, ...] = ()
    is_confirmed: bool = False  # the mistakes are certain, even if other errors keep every case failing
