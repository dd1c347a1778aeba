"""The attention references against PyTorch's attention functions and modules."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.func import functional_call
from torch.nn.attention import SDPBackend, sdpa_kernel

from tests.support.counterpart import assert_agrees

QKV = ["q", "k", "v"]


def scaled_dot_product(q, k, v, mask=None, scale=None):
    return F.scaled_dot_product_attention(q, k, v, mask, scale=scale)


def causal_attention(q, k, v):
    """Pad the queries to the length of the keys, since `is_causal` aligns the mask with the first token."""
    earlier_token_count = k.shape[-2] - q.shape[-2]
    padded_queries = F.pad(q, (0, 0, earlier_token_count, 0))
    return F.scaled_dot_product_attention(padded_queries, k, v, is_causal=True, enable_gqa=q.ndim == 4)[
        ..., earlier_token_count:, :
    ]


def grouped_query_attention(q, k, v, causal=False):
    return causal_attention(q, k, v) if causal else F.scaled_dot_product_attention(q, k, v, enable_gqa=True)


def sliding_window_attention(q, k, v, window, causal=True):
    band = torch.ones(q.shape[-2], q.shape[-2], dtype=torch.bool).triu(1 - window).tril(0 if causal else window - 1)
    return F.scaled_dot_product_attention(q, k, v, band)


def convert_attention_parameters(weights):
    parameters = {"out_proj.weight": weights["out_weight"], "out_proj.bias": weights["out_bias"]}
    parameters["in_proj_bias"] = torch.cat([weights[f"{name}_bias"] for name in QKV])
    if weights["q_weight"].shape == weights["k_weight"].shape:
        return parameters | {"in_proj_weight": torch.cat([weights[f"{name}_weight"] for name in QKV])}
    return parameters | {f"{name}_proj_weight": weights[f"{name}_weight"] for name in QKV}


def run_attention_module(x, context, weights, num_heads, **masks):
    module = nn.MultiheadAttention(
        x.shape[2], num_heads, kdim=context.shape[2], vdim=context.shape[2], batch_first=True
    )
    return functional_call(module, convert_attention_parameters(weights), (x, context, context), masks, strict=True)[0]


def multi_head_attention(x, weights, num_heads, mask=None):
    attn_mask = None if mask is None else ~mask.repeat_interleave(num_heads, 0)
    return run_attention_module(x, x, weights, num_heads, attn_mask=attn_mask)


def cross_attention(x, context, weights, num_heads, context_mask=None):
    return run_attention_module(
        x, context, weights, num_heads, key_padding_mask=None if context_mask is None else ~context_mask
    )


def transformer_block(x, weights, num_heads, causal=False, eps=1e-5):
    _, length, width = x.shape
    module = nn.TransformerEncoderLayer(
        width, num_heads, len(weights["up_bias"]), 0.0, "gelu", eps, batch_first=True, norm_first=True
    )
    parameters = {f"self_attn.{name}": value for name, value in convert_attention_parameters(weights).items()}
    for linear, name, norm in ("linear1", "up", "norm1"), ("linear2", "down", "norm2"):
        parameters |= {f"{linear}.weight": weights[f"{name}_weight"], f"{linear}.bias": weights[f"{name}_bias"]}
        parameters |= {f"{norm}.weight": weights[f"{norm}_gamma"], f"{norm}.bias": weights[f"{norm}_beta"]}
    future_mask = torch.ones(length, length, dtype=torch.bool).triu(1) if causal else None
    return functional_call(module, parameters, (x, future_mask), strict=True)


def rope(x, positions=None, base=10000.0, interleaved=True):
    length, width = x.shape[-2:]
    positions = torch.arange(length) if positions is None else positions
    angles = torch.outer(positions.double(), torch.logspace(0, -1, width // 2 + 1, base, dtype=torch.float64)[:-1])
    cos, sin = angles.cos()[None], angles.sin()[None]
    heads = x.reshape(1, -1, length, width)
    return torch.onnx.ops.rotary_embedding(heads, cos, sin, interleaved=interleaved).reshape(x.shape)


class KVCache:
    def __init__(self):
        self.reset()

    def reset(self):
        self.keys, self.values, self.length = [], [], 0

    def attend(self, q, k, v):
        self.keys, self.values, self.length = [*self.keys, k], [*self.values, v], self.length + k.shape[2]
        return causal_attention(q, torch.cat(self.keys, 2), torch.cat(self.values, 2))


@pytest.mark.parametrize(
    ("problem", "counterpart", "gradients"),
    [
        ("scaled-dot-product", scaled_dot_product, QKV),
        ("causal-mask", causal_attention, QKV),
        ("multi-head-attention", multi_head_attention, ["x", "weights"]),
        ("cross-attention", cross_attention, ["x", "context", "weights"]),
        ("grouped-query-attention", grouped_query_attention, QKV),
        ("sliding-window-attention", sliding_window_attention, QKV),
        ("rope", rope, []),
        ("kv-cache", KVCache, QKV),
        ("transformer-block", transformer_block, ["x", "weights"]),
    ],
)
def test_reference_agrees_with_torch(judge, problem, counterpart, gradients):
    with sdpa_kernel(SDPBackend.MATH):  # the fused kernel's gradients are mostly rounding error when scores are huge
        assert_agrees(judge, problem, counterpart, gradients)


@pytest.mark.parametrize("block", [1, 3, 7])
def test_online_softmax_equals_softmax_of_all_scores(judge, block):
    step = judge.get_evaluator("online-softmax").problem.reference.namespace["online_softmax"]
    torch.manual_seed(0)
    scores, values = (1000 + 3 * torch.randn(4, 7).double()).requires_grad_(), torch.randn(7, 2).double()
    state = None
    for block_scores, block_values in zip(scores.split(block, 1), values.split(block), strict=True):
        state = step(state, block_scores, block_values)
    maximum, total, average = state
    expected = scores.softmax(1) @ values
    torch.testing.assert_close(maximum + total.log(), scores.logsumexp(1))
    torch.testing.assert_close(average, expected)
    torch.testing.assert_close(*(torch.autograd.grad(output.square().sum(), scores) for output in (average, expected)))


def test_rope_scores_depend_only_on_relative_position(judge):
    rotate = judge.get_evaluator("rope").problem.reference.namespace["rope"]
    torch.manual_seed(0)
    q, k = torch.randn(2, 5, 8).double()
    shifted_positions = torch.arange(5) + 1000
    torch.testing.assert_close(rotate(q, shifted_positions) @ rotate(k, shifted_positions).T, rotate(q) @ rotate(k).T)
