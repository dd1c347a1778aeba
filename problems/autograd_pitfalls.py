"""Pitfalls shared by the problems that check gradients."""

from judge.problem.api import Pitfall, Variant, wraps


def detach_output(step: str) -> Variant:
    """Return a variant that detaches the output of `step` from the autograd graph."""
    return wraps(step, lambda step, *arguments: step(*arguments).detach())


def build_cut_graph_pitfall(*variants: Variant) -> Pitfall:
    """Build the `cut-graph` pitfall, which every problem that checks gradients has."""
    return Pitfall(
        "cut-graph",
        "The values are right, but some gradients are not, because part of the work is detached from the autograd "
        "graph. Look for `.detach()`, `.data`, `.item()`, `torch.no_grad()`, or a tensor wrapped in "
        "`torch.tensor(...)` or `nn.Parameter(...)`.",
        variants,
        hint="Call `backward()` on a weighted sum of your output. Does the gradient take every path that it should?",
    )
