"""Every dimension is large in some hidden case, and small in every public example."""

from collections import defaultdict

import numpy as np
import pytest
from msgspec.structs import replace

from judge.engine.suite import Suite
from judge.execution.executor import execute_case
from judge.problem.loader import ProblemLoader
from judge.problem.problem_set import ProblemSet, get_built_in_root
from judge.protocol.cases import SerializedTensor

pytestmark = pytest.mark.slow

PROBLEM_SET = ProblemSet(get_built_in_root())
SIZE_LIMIT = 16
LENGTH = "length"  # the only dimension of a list; tensor dimensions are negative indices

KERNEL_DIMENSIONS = {("conv_weight", -2), ("conv_weight", -1)}
KEY_BIAS = {("k_bias", -1)}  # adds one constant to all of a query's scores, which the softmax cancels
# Dimensions that the statement fixes or bounds, or that do not affect the output.
EXEMPT_DIMENSIONS = {
    "bottleneck-layer": {(name, dim) for name in ("conv1_weight", "conv2_weight") for dim in (-2, -1)},
    "composite-layer": KERNEL_DIMENSIONS,
    "cross-attention": KEY_BIAS,
    "dense-block": KERNEL_DIMENSIONS,
    "dense-layer-class": {("x", -3)},  # only in inputs that must raise
    "densenet-channels": {("block_layers", LENGTH)},
    # Each transition halves the image, so 17 of them would need over 2 ** 17 pixels per side.
    "densenet-forward": {*KERNEL_DIMENSIONS, ("stem_conv", -2), ("stem_conv", -1), ("transitions", LENGTH)},
    "depthwise-separable": {("depthwise_weight", -3), ("pointwise_weight", -2), ("pointwise_weight", -1)},
    "lora": {("tensor", -2), ("tensor", -1)},  # the argument of `Tensor.is_set_to`
    "multi-head-attention": KEY_BIAS,
    "residual-block": KERNEL_DIMENSIONS,
    "transformer-block": KEY_BIAS,
    "transition-layer": KERNEL_DIMENSIONS,
}
SCALAR_PROBLEMS = {"conv-output-size", "kaiming-scale", "sinusoidal-positions", "warmup-cosine"}
TENSOR_PROBLEMS = [problem_id for problem_id in PROBLEM_SET.ids if problem_id not in SCALAR_PROBLEMS]


@pytest.fixture(scope="module")
def loader():
    return ProblemLoader(PROBLEM_SET)


def iterate_sizes(value, name=""):
    """Yield ((argument name, dimension), size) for each tensor dimension and each list in `value`."""
    if isinstance(value, SerializedTensor):
        yield from (((name, dim), value.shape[dim]) for dim in range(-len(value.shape), 0))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from iterate_sizes(item, key)
    elif isinstance(value, list | tuple):
        if isinstance(value, list):
            yield (name, LENGTH), len(value)
        for item in value:
            yield from iterate_sizes(item, name)


def truncate(value, dimension, name=""):
    """Return `value` with the entries past SIZE_LIMIT along `dimension` zeroed in tensors, or dropped from lists."""
    target_name, dim = dimension
    if isinstance(value, dict):
        return {key: truncate(item, dimension, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = value[:SIZE_LIMIT] if (name, LENGTH) == dimension else value
        return type(value)(truncate(item, dimension, name) for item in items)
    if isinstance(value, SerializedTensor) and name == target_name and dim != LENGTH and len(value.shape) >= -dim:
        array = np.frombuffer(value.data, value.dtype).reshape(value.shape).copy()
        np.moveaxis(array, dim, 0)[SIZE_LIMIT:] = 0
        return replace(value, data=array.tobytes())
    return value


def find_large_cases(suite):
    """Map each dimension to the indices of the cases in which it exceeds SIZE_LIMIT."""
    large_cases = defaultdict(set)
    for index, case in enumerate(suite.cases):
        for dimension, size in iterate_sizes(tuple(action.arguments for action in case)):
            large_cases[dimension] |= {index} if size > SIZE_LIMIT else set()
    return large_cases


def is_truncation_detected(suite, index, dimension):
    case = tuple(replace(action, arguments=truncate(action.arguments, dimension)) for action in suite.cases[index])
    output, _ = execute_case(suite.problem.reference.namespace, case)
    return not suite.expected[index].matches(output)


def find_untested_dimensions(suite):
    return {
        dimension
        for dimension, indices in find_large_cases(suite).items()
        if not any(is_truncation_detected(suite, index, dimension) for index in indices)
    }


@pytest.mark.parametrize("problem_id", TENSOR_PROBLEMS)
def test_truncating_any_dimension_fails_a_hidden_case(loader, problem_id):
    problem = loader.load_full_problem(problem_id)
    expected = EXEMPT_DIMENSIONS.get(problem_id, set())
    assert [find_untested_dimensions(Suite.from_seed(problem, seed)) for seed in range(3)] == [expected] * 3


@pytest.mark.parametrize("problem_id", TENSOR_PROBLEMS)
def test_public_examples_are_small(loader, problem_id):
    """Which option a public example takes depends on its group's name and on the number of options."""
    suite = Suite.from_public_examples(loader.load_full_problem(problem_id))
    assert {suite.groups[index].name for indices in find_large_cases(suite).values() for index in indices} == set()


def test_large_sizes_depend_on_the_seed(loader):
    problem = loader.load_full_problem("dense-layer")
    largest_batches = {
        max(case[0].arguments["x"].shape[0] for case in Suite.from_seed(problem, seed).cases) for seed in range(5)
    }
    assert len(largest_batches) > 1
    assert min(largest_batches) > 128


def test_several_softmax_groups_have_no_four_dimensional_input(loader):
    """A solution that fails only on four dimensions must still earn partial credit."""
    public, hidden = (
        Suite.from_public_examples(problem := loader.load_full_problem("softmax")),
        Suite.from_seed(problem, 0),
    )
    four_dimensional_groups = {
        group.name
        for suite in (public, hidden)
        for group, case in zip(suite.groups, suite.cases, strict=True)
        if len(case[0].arguments["x"].shape) == 4
    }
    assert 0 < len(four_dimensional_groups) <= len(problem.groups) - 3
