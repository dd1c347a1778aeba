"""Generates distinct submissions to composite-layer."""

import random

_BODY_TEMPLATES = (
    """
    shape = (1, -1, 1, 1)
    {h} = (x - bn_mean.view(shape)) / torch.sqrt(bn_var.view(shape) + {eps})
    {h} = {relu}({h} * bn_gamma.view(shape) + bn_beta.view(shape))
    return F.conv2d({h}, {weight}, padding={padding}){tail}
""",
    """
    {h} = F.batch_norm(x, bn_mean, bn_var, bn_gamma, bn_beta, False, 0.0, {eps} or 1e-300)
    return F.conv2d({relu}({h}), {weight}, None, 1, {padding}){tail}
""",
    """
    scale = bn_gamma * torch.rsqrt(bn_var + {eps})
    {h} = x * scale[:, None, None] + (bn_beta - bn_mean * scale)[:, None, None]
    return F.conv2d(F.pad({relu}({h}), ({padding},) * 4), {weight}){tail}
""",
)
_CORRECT_FRAGMENTS = {"eps": "eps", "relu": "torch.relu", "weight": "conv_weight", "padding": "1", "tail": ""}
_MISTAKES = (
    {"eps": "0"},
    {"eps": "1e-5"},
    {"relu": ""},
    {"padding": "0"},
    {"weight": "conv_weight.flip(2, 3)"},
    {"tail": ".relu()"},
    {"eps": "0", "padding": "0"},
    {"tail": " * 0.5"},  # matches no pitfall, so diagnosis runs its whole search
)


def is_wrong(index: int) -> bool:
    """Return whether the generated submission at `index` has a mistake."""
    return index % 3 == 2


def generate_submissions(count: int) -> list[str]:
    """Return `count` distinct sources. `is_wrong` tells which of them have a mistake."""
    rng = random.Random(count)
    sources = []
    for index in range(count):
        fragments = _CORRECT_FRAGMENTS | (rng.choice(_MISTAKES) if is_wrong(index) else {})
        sources.append(
            "import torch\nimport torch.nn.functional as F\n\n\n"
            "def composite_layer(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5):"
            + rng.choice(_BODY_TEMPLATES).format(h=f"hidden_{index}", **fragments)
            + f"\n\nif __name__ == '__main__':\n    print(torch.randn({index + 1}).shape)\n"
        )
    return sources
