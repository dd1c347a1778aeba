"""Case groups of the layer-stack problem."""

from itertools import pairwise

from judge.problem.api import Case, Draw, group

from ..sizes import OVER_16, OVER_32, choose_sizes


def draw_compatible_layers(draw: Draw, layer_count: int, *dimension_counts: int) -> list[dict[str, tuple[int, ...]]]:
    """Draw `layer_count` layers that fit together, each shape having one of `dimension_counts` dimensions."""
    shapes = [tuple(draw.integer(2, 30) for _ in range(draw.choice(*dimension_counts))) for _ in range(layer_count + 1)]
    # Consecutive shapes are equal but distinct objects, so comparing with `is` fails.
    return [{"reads": input_shape, "answers": (*output_shape,)} for input_shape, output_shape in pairwise(shapes)]


def build_stack_case(layers: list[dict[str, tuple[int, ...]]]) -> Case:
    """Construct a stack of `layers`, and read its two attributes."""
    case = Case()
    stack = case.call("LayerStack", layers=layers)
    stack.read("reads")
    stack.read("answers")
    return case


@group()
def vector_shapes(draw: Draw) -> Case:
    """Compatible dense layers"""
    return build_stack_case(draw_compatible_layers(draw, draw.size(1, 4), 1))


@group()
def tensor_shapes(draw: Draw) -> Case:
    """Compatible layers with several dimensions"""
    return build_stack_case(draw_compatible_layers(draw, draw.size(1, 4), 3, 1, 2))


@group(cases=6)
def several_stacks(draw: Draw) -> Case:
    """Two stacks at once, long ones, and layers that repeat"""
    encoder = {"reads": (1, draw.integer(300, 9000)), "answers": (1,)}
    decoder = {"reads": encoder["answers"], "answers": encoder["reads"]}
    case = Case()
    stacks = [
        case.call("LayerStack", layers=layers)
        for layers in (
            [encoder, decoder, encoder, decoder][: draw.size(2, 4)],
            draw_compatible_layers(draw, choose_sizes(draw, 1, 2, OVER_16), 1, 4),
        )
    ]
    for stack in stacks:
        stack.read("reads")
        stack.read("answers")
    return case


@group(cases=16, refusal=True)
def shape_mismatches(draw: Draw) -> Case:
    """A shape mismatch between any two layers, or no layers"""
    layer_count, mismatch_index = choose_sizes(
        draw, (2, 1), (0, 0), (3, 1), (3, 2), (4, 2), (4, 3), (6, 3), (OVER_32, -1)
    )
    if not layer_count:
        return build_stack_case([])
    layers = draw_compatible_layers(draw, layer_count, 1, 3)
    *leading_sizes, last_size = layers[mismatch_index]["reads"]
    layers[mismatch_index]["reads"] = (*leading_sizes, last_size + draw.choice(1, -1))
    return build_stack_case(layers)


@group(cases=12, refusal=True)
def equal_element_counts(draw: Draw) -> Case:
    """Different shapes with the same number of elements"""
    layers = draw_compatible_layers(draw, 2, 1, 3)
    a, b = draw.integer(2, 8), draw.integer(9, 30)
    layers[0]["answers"] = (a, b, b)
    layers[1]["reads"] = draw.choice((a * b * b,), (b, a, b), (a, b * b), (a, b, b, 1), (a * b, 1, b), (1, a, b, b))
    return build_stack_case(layers)


@group(cases=16, refusal=True)
def partial_matches(draw: Draw) -> Case:
    """Shapes that match in some dimensions"""
    a, b = draw.integer(2, 8), draw.integer(9, 30)
    pairs = (
        ((a,), (a, b)),
        ((b,), (a, b)),
        ((a, b), (a, b, b)),
        ((a, b), (b, a)),
        ((a, b, b), (b, b, a)),
        ((1, b), (a, b)),
        ((a, a, b), (a, b, b)),
        ((a, a, b, a), (a, a, b, b)),
    )
    input_shape, output_shape = draw.choice(*pairs, *(pair[::-1] for pair in pairs))
    layer = {"reads": input_shape, "answers": output_shape}
    return build_stack_case([layer, dict(layer)])
