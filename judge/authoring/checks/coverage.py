"""Checks that the cases vary enough to distinguish correct solutions from wrong ones."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from judge.engine.suite import Suite
from judge.protocol.cases import SerializedTensor
from judge.util.nested import iterate_leaves


def check_variety(suite: Suite) -> Iterator[str]:
    """Report each tensor argument that is always zero, or that always has two dimensions of equal size."""
    for name, tensors in _collect_tensors(suite).items():
        if not any(np.frombuffer(tensor.data, tensor.dtype).any() for tensor in tensors):
            yield f"`{name}` is zero in every case, so a solution that ignores it passes. Draw other values for it."
        if name in suite.problem.config.square:
            continue
        for first, second in itertools.combinations(range(-min(len(tensor.shape) for tensor in tensors), 0), 2):
            if all(tensor.shape[first] == tensor.shape[second] for tensor in tensors):
                yield (
                    f"Dimensions {first} and {second} of `{name}` have the same size in every case, so a solution that "
                    f'confuses them passes. Draw shapes that are not square, or list "{name}" under `square` in '
                    "problem.toml if the statement says that it always is."
                )


def _collect_tensors(suite: Suite) -> dict[str, list[SerializedTensor]]:
    """Group the tensors of all cases by their innermost dict key, which is usually the argument's name."""
    tensors = defaultdict(list)
    for action in itertools.chain.from_iterable(suite.cases):
        for keys, leaf in iterate_leaves(action.arguments):
            if isinstance(leaf, SerializedTensor):
                tensors[next(key for key in reversed(keys) if isinstance(key, str))].append(leaf)
    return tensors
