"""PyTorch's one-call versions of each task are forbidden, and the operators that a solution needs are not."""

import pytest

IMPORTS = """\
from importlib import import_module
import torch
import torch.nn.functional as F
import torch.optim._functional as functional
from torch import nn
"""

SIGNATURES = {
    "softmax": "softmax(x, dim=-1)",
    "layer-norm": "layer_norm(x, gamma, beta, eps=1e-5)",
    "batch-norm": "batch_norm(x, gamma, beta, mean, var, eps=1e-5, momentum=0.1, training=True)",
    "gelu": "gelu(x, approximate='none')",
    "cross-entropy": "cross_entropy(logits, targets, *rest, **options)",
    "dropout": "dropout(x, mask, p=0.5, training=True)",
    "embedding": "embedding(indices, weight, padding_idx=None)",
    "kaiming-scale": "kaiming_scale(shape, *rest, **options)",
    "rms-norm": "rms_norm(x, gamma, eps=1e-5)",
    "conv2d": "conv2d(x, weight, *rest, **options)",
    "conv-backward": "conv2d_backward(grad_out, x, weight, *rest, **options)",
    "fold-batch-norm": "fold_batch_norm(weight, bias, gamma, beta, mean, var, eps=1e-5)",
    "max-pool": "max_pool(x, size, *rest, **options)",
    "average-pool": "average_pool(x, size, *rest, **options)",
    "sgd-momentum": "sgd_step(first, *rest, **options)",
    "adamw": "adamw_step(first, *rest, **options)",
    "gradient-clipping": "clip_gradients(first, *rest, **options)",
    "warmup-cosine": "warmup_cosine(first, *rest, **options)",
    "dense-backward": "dense_backward(x, z, a, w, f, g)",
    "batch-norm-2d": "batch_norm_2d(x, g, b, m, v, eps=1e-5, training=False)",
}
FORBIDDEN_CALLS = {
    "softmax": [
        "F.softmax(x, dim)",
        "torch.softmax(x, dim)",
        "x.softmax(dim)",
        "nn.Softmax(dim)(x)",
        "(alias := torch.special.softmax)(x, dim)",
        "torch.ops.aten._softmax(x, dim, False)",
        "x.log_softmax(dim).exp()",
        "F.softmin(-x, dim)",
        "torch._masked_softmax(x, x.isinf(), dim % x.ndim, 2)",
        "F.gumbel_softmax(x, dim=dim)",
        "F.scaled_dot_product_attention(x, *[torch.eye(x.shape[-1]).double()] * 2, scale=1)",
        "(-F.cross_entropy(x.flatten(), torch.tensor(0))).exp()",
        "torch.sparse.softmax(x.to_sparse(), dim % x.ndim).to_dense()",
        "torch.distributions.Categorical(logits=x).probs",
        "torch.masked.softmax(x, dim)",
    ],
    "layer-norm": [
        "torch.layer_norm(x, gamma.shape, gamma, beta, eps)",
        "torch.native_layer_norm(x, gamma.shape, gamma, beta, eps)[0]",
        "nn.LayerNorm(len(gamma), eps).double()(x) * gamma + beta",
        "torch.group_norm(x.reshape(-1, len(gamma)), 1, gamma, beta, eps)",
        "nn.GroupNorm(1, len(gamma), eps).double()(x.reshape(-1, len(gamma)))",
        "F.instance_norm(x.reshape(1, -1, len(gamma)), eps=eps)",
        "nn.InstanceNorm1d(1, eps)(x.reshape(-1, 1, len(gamma)))",
        "F.batch_norm(x.reshape(1, -1, len(gamma)), None, None, training=True, eps=eps)",
        "F.rms_norm(x - x.mean(-1, keepdim=True), gamma.shape, gamma, eps) + beta",
    ],
    "batch-norm": [
        "torch.batch_norm(x, gamma, beta, mean, var, training, momentum, eps, False)",
        "torch.native_batch_norm(x, gamma, beta, mean, var, training, momentum, eps)[0]",
        "nn.BatchNorm1d(len(gamma)).double()(x)",
        "F.instance_norm(x.T[None], mean, var, gamma, beta, training, momentum, eps)",
        "F.layer_norm(x.T, (len(x),), eps=eps)",
        "F.group_norm(x.T[None], len(gamma), gamma, beta, eps)",
        "torch.batch_norm_update_stats(x, mean, var, momentum)",
    ],
    "gelu": [
        "F.gelu(x)",
        "nn.GELU()(x)",
        "torch.ops.aten.gelu(x)",
        "torch._addmm_activation(x.new_zeros(1), x.reshape(-1, 1), x.new_ones(1, 1), use_gelu=True)",
    ],
    "cross-entropy": [
        "F.cross_entropy(logits, targets)",
        "nn.CrossEntropyLoss()(logits, targets)",
        "torch.ops.aten.nll_loss_forward(logits.log_softmax(1), targets, None, 1, -100)[0]",
        "F.nll_loss(logits.log_softmax(1), targets)",
        "nn.NLLLoss()(logits.log_softmax(1), targets)",
        "torch.ops.aten.cross_entropy_loss(logits, targets)",
        "F.kl_div(logits.log_softmax(1), torch.ones_like(logits))",
    ],
    "dropout": [
        "nn.Dropout(p)(x)",
        "torch.dropout(x, p, training)",
        "F.dropout1d(x.reshape(-1, 1), p)",
        "x * (torch.rand_like(x) > p)",
        "x * torch.empty_like(x).bernoulli_(1 - p)",
        "F.dropout3d(x.reshape(-1, 1, 1, 1), p)",
        "nn.AlphaDropout(p)(x)",
        "torch.ops.aten.native_dropout_backward(x, mask, 2.0)",
        "x * (torch.randn_like(x) > 0)",
        "x * torch.randint(2, x.shape)",
    ],
    "embedding": [
        "torch.embedding(weight, indices)",
        "nn.Embedding.from_pretrained(weight)(indices)",
        "F.embedding_bag(indices.reshape(-1, 1), weight)",
    ],
    "kaiming-scale": [
        "nn.init.kaiming_normal_(torch.empty(shape)).std()",
        "nn.init.kaiming_uniform_(torch.empty(shape)).max()",
        "nn.init._calculate_correct_fan(torch.empty(shape), 'fan_in')",
    ],
    "rms-norm": [
        "torch.rms_norm(x, gamma.shape, gamma, eps)",
        "nn.RMSNorm(len(gamma), eps).double()(x) * gamma",
        "F.layer_norm(torch.cat([x, -x], -1), (2 * len(gamma),), eps=eps)",
        "F.local_response_norm(x.reshape(-1, len(gamma), 1), 2 * len(gamma), 2, 0.5, eps)",
    ],
    "conv2d": [
        "F.conv2d(x, weight)",
        "torch.conv2d(x, weight)",
        "nn.Conv2d(x.shape[1], 1, 1).double()(x)",
        "F.conv1d(x[:, :, 0], weight[:, :, 0])",
        "F.conv3d(x[:, :, None], weight[:, :, None])",
        "F.conv_transpose2d(x, weight.transpose(0, 1))",
        "torch.convolution(x, weight, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1)",
        "torch.ops.aten.thnn_conv2d(x, weight, weight.shape[2:])",
        "torch.ops.aten.conv2d(x, weight)",
        "torch.ops.aten.slow_conv3d(x[:, :, None], weight[:, :, None], (1, *weight.shape[2:]))",
        "torch.ops.aten._convolution_mode(x, weight, None, [1, 1], 'valid', [1, 1], 1)",
    ],
    "conv-backward": [
        "F.conv2d(x.requires_grad_(), weight).sum().backward()",
        "torch.autograd.backward(F.conv2d(x.requires_grad_(), weight).sum())",
        "torch.autograd.grad(F.conv2d(x.requires_grad_(), weight).sum(), x)",
        "torch.autograd.functional.vjp(F.conv2d, (x, weight), grad_out)",
        "torch.func.jacrev(torch.sin)(x)",
        "torch.func.jvp(torch.sin, (x,), (x,))",
        "torch.nn.grad.conv2d_input(x.shape, weight, grad_out)",
        "torch.nn.grad.conv2d_weight(x, weight.shape, grad_out)",
    ],
    "fold-batch-norm": [
        "nn.utils.fuse_conv_bn_weights(weight, bias, mean, var, eps, gamma, beta)",
        "nn.utils.fusion.fuse_conv_bn_weights(weight, bias, mean, var, eps, gamma, beta)",
        "nn.utils.fuse_linear_bn_weights(weight.flatten(1), bias, mean, var, eps, gamma, beta)",
        "nn.utils.fuse_conv_bn_eval(nn.Conv2d(1, 1, 1).eval(), nn.BatchNorm2d(1).eval())",
    ],
    "max-pool": [
        "F.max_pool2d(x, size)",
        "F.max_pool2d(x, size, return_indices=True)[0]",
        "torch.max_pool2d(x, size)",
        "F.max_pool1d(x[0], size)",
        "F.max_pool3d(x, (1, size, size))",
        "nn.AdaptiveMaxPool2d(1)(x)",
        "F.adaptive_max_pool1d(x[0], 1)",
        "F.fractional_max_pool2d(x, 1, output_size=1)",
        "F.lp_pool2d(x, float('inf'), size)",
    ],
    "average-pool": [
        "F.adaptive_avg_pool1d(x[0], 1)",
        "nn.AvgPool2d(size)(x)",
        "torch.ops.aten.avg_pool2d(x, [size, size])",
        "F.avg_pool1d(x[0], size)",
        "F.avg_pool3d(x, (1, size, size))",
        "nn.AdaptiveAvgPool2d(1)(x)",
        "F.lp_pool2d(x, 1, size)",
        "nn.LPPool2d(1, size)(x)",
        "F.interpolate(x, size=1, mode='area')",
    ],
    "sgd-momentum": [
        "torch.optim.SGD([first], 0.1).step()",
        "functional.sgd([first], [], [])",
        "import_module('torch.optim.sgd')._single_tensor_sgd([first])",
    ],
    "adamw": [
        "functional.adamw([first], [], [])",
        "torch.optim.AdamW([first]).step()",
        "torch.optim.Adam([first], decoupled_weight_decay=True).step()",
        "import_module('torch.optim.adam')._multi_tensor_adam([first])",
    ],
    "gradient-clipping": [
        "torch.nn.utils.clip_grad.clip_grad_norm_(first, 1.0)",
        "torch.nn.utils.clip_grad_norm(first, 1.0)",
        "torch.nn.utils.clip_grads_with_norm_(first, 1.0, torch.ones(()))",
        "nn.utils.clip_grad._clip_grads_with_norm_(first, 1.0, torch.ones(()))",
    ],
    "warmup-cosine": ["torch.optim.lr_scheduler.CosineAnnealingLR(torch.optim.SGD([torch.zeros(1)], 0.1), 10)"],
    "dense-backward": [
        "w.requires_grad_().sum().backward()",
        "torch.autograd.grad(w.requires_grad_().sum(), w)",
        "torch.autograd.functional.vjp(torch.sum, w)",
        "torch.func.grad(torch.sum)(w)",
        "torch.func.jacfwd(torch.sin)(w)",
        "torch.func.vjp(torch.sin, w)[1](w)",
    ],
    "batch-norm-2d": [
        "torch.nn.functional.batch_norm(x, m, v)",
        "torch.batch_norm(x, g, b, m, v, False, 0.1, eps, False)",
        "torch.native_batch_norm(x, g, b, m, v, False, 0.1, eps)[0]",
        "torch.nn.BatchNorm2d(len(g)).double().eval()(x)",
        "F.instance_norm(x, m, v, g, b, use_input_stats=False, eps=eps)",
        "F.group_norm(x.transpose(0, 1).flatten(1), 1, eps=eps)",
        "F.layer_norm(x.transpose(0, 1), (len(x), *x.shape[2:]), eps=eps)",
    ],
}

ATTENTION_FUNCTIONS = {
    "scaled-dot-product": "scaled_dot_product",
    "causal-mask": "causal_attention",
    "multi-head-attention": "multi_head_attention",
    "cross-attention": "cross_attention",
    "grouped-query-attention": "grouped_query_attention",
    "sliding-window-attention": "sliding_window_attention",
    "kv-cache": "KVCache",
    "transformer-block": "transformer_block",
}
ATTENTION_CALLS = [
    "F.scaled_dot_product_attention(x, x, x)",
    "alias(x, x, x)",
    "torch.ops.aten.scaled_dot_product_attention(x, x, x)",
    "nn.MultiheadAttention(4, 2)(x, x, x)",
    "torch.no_grad()(nn.MultiheadAttention(4, 2, batch_first=True).eval())(x, x, x)",
    "torch.no_grad()(nn.TransformerEncoderLayer(4, 2, 4, batch_first=True).eval())(x)",
]

# (problem, text in its reference, replacement): correct solutions that use operators close to the forbidden ones.
ALLOWED_REWRITES = [
    ("softmax", "exponentials / compute_sum(exponentials, dim)", "(x - x.logsumexp(dim, keepdim=True)).exp()"),
    ("softmax", "exponentials / compute_sum(exponentials, dim)", "F.normalize(exponentials, 1, dim)"),
    ("cross-entropy", "logits - logits.logsumexp(1, keepdim=True)", "F.log_softmax(logits, 1)"),
    ("gelu", "(1 + torch.erf(x / math.sqrt(2))) / 2", "torch.special.ndtr(x)"),
    ("gelu", "(1 + torch.erf(x / math.sqrt(2))) / 2", "torch.distributions.Normal(x.new_zeros(()), 1).cdf(x)"),
    ("layer-norm", "x.var(-1, correction=0, keepdim=True)", "torch.var_mean(x, -1, correction=0, keepdim=True)[0]"),
    ("rms-norm", "x.square().mean(-1, keepdim=True)", "x.norm(dim=-1, keepdim=True) ** 2 / x.shape[-1]"),
    ("batch-norm", "x.var(0, correction=1)", "x.std(0) ** 2"),
    ("batch-norm-2d", "x.mean(dims)", "F.adaptive_avg_pool2d(x, 1).mean(dims)"),
    ("dropout", "x * mask", "x.masked_fill(~mask, 0)"),
    ("embedding", "weight[indices]", "weight.index_select(0, indices.flatten()).unflatten(0, indices.shape)"),
    ("embedding", "weight[indices]", "F.one_hot(indices, len(weight)).double() @ weight"),
    (
        "conv2d",
        'torch.einsum("ncijab,kcab->nkij", patches, weight)',
        "torch.tensordot(patches, weight, ([1, 4, 5], [1, 2, 3])).movedim(3, 1)",
    ),
    ("max-pool", "values.max(-1).values", "values.topk(1).values[..., 0]"),
    (
        "average-pool",
        "extract_windows(pad_input(x, padding, 0.0), kernel_size, stride).sum(-1)",
        "F.conv3d(pad_input(x, padding, 0.0)[:, None], x.new_ones(1, 1, 1, kernel_size, kernel_size), "
        "stride=(1, *[stride or kernel_size] * 2))[:, 0]",
    ),
    ("gradient-clipping", "torch.linalg.vector_norm(values, norm_type)", "nn.utils.get_total_norm(grads, norm_type)"),
]


@pytest.mark.parametrize(
    ("problem", "call"), [(problem, call) for problem, calls in FORBIDDEN_CALLS.items() for call in calls]
)
def test_one_call_equivalent_is_forbidden(judge, problem, call):
    source = f"{IMPORTS}def {SIGNATURES[problem]}:\n    return {call}\n"
    assert judge.submit(source, problem, seed=0).verdict == "forbidden"


@pytest.mark.parametrize("call", ATTENTION_CALLS)
@pytest.mark.parametrize("problem", ATTENTION_FUNCTIONS)
def test_built_in_attention_is_forbidden(judge, problem, call):
    source = (
        f"{IMPORTS}alias, x = F.scaled_dot_product_attention, torch.ones(1, 2, 4)\n"
        f"def {ATTENTION_FUNCTIONS[problem]}(*arguments, **options):\n    return {call}\n"
    )
    assert judge.submit(source, problem, seed=0).verdict == "forbidden"


@pytest.mark.parametrize(("problem", "original", "replacement"), ALLOWED_REWRITES)
def test_solution_with_related_operator_is_accepted(judge, problem, original, replacement):
    source = judge.get_evaluator(problem).problem.reference.source
    assert original in source
    assert judge.submit(IMPORTS + source.replace(original, replacement), problem, seed=0).verdict == "accepted"


def test_every_problem_with_forbidden_calls_is_covered(judge):
    restricted = {problem.id for problem in judge.problem_set.list_problems() if problem.config.forbidden}
    assert restricted == FORBIDDEN_CALLS.keys() | ATTENTION_FUNCTIONS.keys()
