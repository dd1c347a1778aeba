"""Generates solutions to the two main problems with chosen mistakes, independently of the pitfalls' code."""

import itertools

STYLES = ("bare", "functional", "modules")

# For each pitfall, its variants: each sets one or more options of the template.
COMPOSITE_LAYER_VARIANTS = {
    "wrong-order": [
        {"order": order} for order in ("conv bn relu", "conv relu bn", "relu conv bn", "relu bn conv", "bn conv relu")
    ],
    "missing-padding": [{"padding": 0}],
    "missing-epsilon": [{"eps": "0.0"}],
    "extra-bias": [{"bias": "random"}, {"bias": "beta"}],
    "epsilon-outside-sqrt": [{"divisor": "(bn_var.sqrt() + {eps})"}],
    "epsilon-ignored": [{"eps": "1e-5"}],
    "missing-sqrt": [{"divisor": "(bn_var + {eps})"}],
    "batch-statistics": [{"training": True}],
    "missing-affine": [{"gamma": False}, {"beta": False}, {"gamma": False, "beta": False}],
    "missing-relu": [{"relu": False}],
    "trailing-relu": [{"trailing": True}],
    "flipped-kernel": [{"flip": True}],
    "wrong-padding": [{"mode": mode} for mode in ("replicate", "reflect", "circular", "first")],
}
DENSE_LAYER_VARIANTS = {
    "transposed-weight": [{"weight": "weight.T"}],
    "reshape-for-transpose": [{"weight": "weight.view(weight.shape[1], -1).T"}],
    "missing-bias": [{"bias": None}],
    "subtracted-bias": [{"sign": "-"}],
    "bias-per-row": [{"bias": "bias[:, None]"}],
    "bias-after-activation": [{"late": True}],
    "missing-activation": [{"name": "'identity'"}],
    "wrong-activation": [{"name": "'relu'"}, {"name": "{'tanh': 'sigmoid'}.get(activation, activation)"}],
}

# Pairs that amount to a single mistake, or in which one hides the other.
_INCOMPATIBLE_PAIRS = [
    {"missing-epsilon", "epsilon-outside-sqrt"},
    {"missing-relu", "trailing-relu"},
    {"missing-padding", "wrong-padding"},
    {"wrong-order", "missing-relu"},
    {"wrong-order", "trailing-relu"},
    {"wrong-order", "wrong-padding"},
    {"extra-bias", "wrong-order"},
    {"extra-bias", "trailing-relu"},
    {"missing-bias", "subtracted-bias"},
    {"missing-bias", "bias-after-activation"},
    {"missing-activation", "bias-after-activation"},
]

_IMPORTS = "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n\n"


def build_composite_layer(
    style,
    order="bn relu conv",
    padding=1,
    eps="eps",
    bias=None,
    divisor=None,
    training=False,
    gamma=True,
    beta=True,
    relu=True,
    trailing=False,
    flip=False,
    mode="zeros",
):
    lines = ["weight = conv_weight" + ".flip(-1, -2)" * flip]
    lines += ["bn_gamma = torch.ones_like(bn_gamma)"] * (not gamma) + ["shift = bn_beta" + " * 0" * (not beta)]
    if mode == "first":
        lines.append("x = F.pad(x, (1, 1, 1, 1))")
        padding, mode = 0, "zeros"
    statistics_lines = ["bn_mean, bn_var = x.mean((0, 2, 3)), x.var((0, 2, 3), unbiased=False)"] * training
    if style == "bare" or divisor:
        denominator = (divisor or "(bn_var + {eps}) ** 0.5").format(eps=eps)
        bn = [*statistics_lines, f"x = ((x.movedim(1, 3) - bn_mean) / {denominator} * bn_gamma + shift).movedim(3, 1)"]
    elif style == "functional":
        bn = [f"x = F.batch_norm(x, bn_mean.clone(), bn_var.clone(), bn_gamma, shift, {training}, eps={eps} or 1e-300)"]
    else:
        bn = [
            f"bn = nn.BatchNorm2d(len(bn_mean), eps={eps} or 1e-300).double().train({training})",
            "bn.load_state_dict(dict(weight=bn_gamma, bias=shift, running_mean=bn_mean, running_var=bn_var), False)",
            "x = bn(x)",
        ]
    bias_expression = {None: "None", "random": "torch.randn(len(weight)).double()", "beta": "bn_beta"}[bias]
    pad = f"F.pad(x, ({padding},) * 4, {mode.replace('zeros', 'constant')!r})"
    conv = {
        "bare": [f"x = torch.einsum('ncijab,kcab->nkij', {pad}.unfold(2, 3, 1).unfold(3, 3, 1), weight)"]
        + [f"x = x + {bias_expression}[:, None, None]"] * bool(bias),
        "functional": [f"x = F.conv2d({pad}, weight, {bias_expression})"],
        "modules": [
            f"conv = nn.Conv2d(*weight.shape[1::-1], 3, 1, {padding}, bias={bool(bias)}, "
            f"padding_mode={mode!r}).double()",
            "conv.weight.data = weight" + "; conv.bias.data = bn_beta" * (bias == "beta"),
            "x = conv(x)",
        ],
    }[style]
    relu_lines = [{"bare": "x = x.clamp(min=0)", "functional": "x = F.relu(x)", "modules": "x = nn.ReLU()(x)"}[style]]
    for step in order.split():
        lines += {"bn": bn, "conv": conv, "relu": relu_lines * relu}[step]
    signature = "composite_layer(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5)"
    return _build_function(signature, [*lines, *relu_lines * trailing, "return x"])


def build_dense_layer(style, weight="weight", bias="bias", sign="+", late=False, name="activation"):
    product = {
        "bare": [f"z = x @ {weight}.T"],
        "functional": [f"z = F.linear(x, {weight})"],
        "modules": [f"linear = nn.Linear(1, 1, bias=False); linear.weight = nn.Parameter({weight})", "z = linear(x)"],
    }[style]
    functions = {
        "bare": "dict(relu=lambda z: z.clamp(min=0), sigmoid=lambda z: 1 / (1 + (-z).exp()), tanh=torch.Tensor.tanh)",
        "functional": "dict(relu=F.relu, sigmoid=F.sigmoid, tanh=F.tanh)",
        "modules": "dict(relu=nn.ReLU(), sigmoid=nn.Sigmoid(), tanh=nn.Tanh())",
    }[style]
    add, activate = [f"z = z {sign} {bias}"] * bool(bias), [f"z = {functions}.get({name}, lambda z: z)(z)"]
    lines = [*product, *(activate + add if late else add + activate), "return z"]
    return _build_function("dense_layer(x, weight, bias, activation='identity')", lines)


def _build_function(signature, lines):
    return f"{_IMPORTS}def {signature}:\n" + "".join(f"    {line}\n" for line in lines)


def generate_wrong_answers(problem):
    """Yield (pitfall ids, source) for each variant in each style, and then for each compatible pair."""
    build_source, table = {
        "composite-layer": (build_composite_layer, COMPOSITE_LAYER_VARIANTS),
        "dense-layer": (build_dense_layer, DENSE_LAYER_VARIANTS),
    }[problem]
    for name, variants in table.items():
        yield from (({name}, build_source(style, **options)) for options in variants for style in STYLES)
    styles = itertools.cycle(STYLES)
    for first, second in itertools.combinations(table, 2):
        first_options, second_options = table[first][0], table[second][0]
        if not first_options.keys() & second_options.keys() and {first, second} not in _INCOMPATIBLE_PAIRS:
            yield {first, second}, build_source(next(styles), **first_options, **second_options)


def generate_unlisted_answers(problem):
    """Yield wrong answers that no pitfall describes."""
    correct_source, changes = {
        "composite-layer": (
            build_composite_layer("bare"),
            [
                ("x.clamp(min=0)", "x.abs()"),
                ("x.clamp(min=0)", "x.clamp(min=0, max=6)"),
                ("x.clamp(min=0)", "F.gelu(x)"),
                ("- bn_mean", "+ bn_mean"),
                ("- bn_mean", ""),
                ("+ eps", "+ 1e-3"),
                ("+ eps", "+ eps**2"),
                ("+ shift", "- shift"),
                ("* bn_gamma", "* bn_gamma.abs()"),
                ("(bn_var + eps)", "bn_var.clamp(min=eps)"),
                ("(bn_var + eps)", "(bn_var**2 + eps)"),
                ("kcab", "kcba"),
                ("(1,) * 4", "(2, 0, 2, 0)"),
                ("(1,) * 4", "(2,) * 4"),
                ("return x", "return x / 9"),
                ("return x", "return torch.full_like(x, 1e30)"),
            ],
        ),
        "dense-layer": (
            build_dense_layer("bare"),
            [
                ("z + bias", "z * bias"),
                ("z + bias", "z + bias[0]"),
                ("z + bias", "z + 2 * bias"),
                ("z + bias", "z + bias.sum()"),
                ("z.clamp(min=0)", "F.leaky_relu(z)"),
                ("(-z).exp()", "z.exp()"),
                ("x @", "x.relu() @"),
                ("return z", "return z.softmax(-1)"),
            ],
        ),
    }[problem]
    for old, new in changes:
        assert old in correct_source
        yield correct_source.replace(old, new)
