"""The training references against PyTorch's optimizers and schedulers."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.optim.lr_scheduler import CosineAnnealingLR

from tests.support.counterpart import assert_agrees


def sgd_step(param, grad, velocity, lr, momentum=0.9, weight_decay=0.0, nesterov=False):
    # At a momentum of exactly 0, torch keeps no velocity.
    optimizer = torch.optim.SGD([param], lr, momentum or 1e-300, weight_decay=weight_decay, nesterov=nesterov)
    param.grad, optimizer.state[param] = grad.clone(), {"momentum_buffer": velocity}
    optimizer.step()


def adamw_step(param, grad, m, v, step, *options, **keywords):
    optimizer = torch.optim.AdamW([param], *options, **keywords)
    param.grad, optimizer.state[param] = grad, {"step": torch.tensor(step - 1.0), "exp_avg": m, "exp_avg_sq": v}
    optimizer.step()


def clip_gradients(grads, max_norm, norm_type=2.0):
    params = [torch.zeros_like(grad) for grad in grads]
    for param, grad in zip(params, grads, strict=True):
        param.grad = grad.clone()
    norm = nn.utils.clip_grad_norm_(params, max_norm, norm_type)
    return [param.grad for param in params], norm.item()


@torch.enable_grad()
def train_on_whole_batches(weight, batches, accumulation_steps, lr):
    weight = nn.Parameter(weight.clone())
    optimizer = torch.optim.SGD([weight], lr)
    for start in range(0, len(batches), accumulation_steps):
        x, y = map(torch.cat, zip(*batches[start : start + accumulation_steps], strict=True))
        optimizer.zero_grad()
        F.mse_loss(x @ weight, y).backward()
        optimizer.step()
    return weight.detach()


@pytest.mark.parametrize(
    ("problem", "counterpart"),
    [
        ("sgd-momentum", sgd_step),
        ("adamw", adamw_step),
        ("gradient-clipping", clip_gradients),
        ("gradient-accumulation", train_on_whole_batches),
    ],
)
def test_reference_agrees_with_torch(judge, problem, counterpart):
    assert_agrees(judge, problem, counterpart)


@pytest.mark.parametrize(("warmup", "total", "min_lr"), [(0, 7, 0.0), (4, 14, 0.05), (1, 2, 0.01)])
def test_schedule_agrees_with_linear_then_cosine_scheduler(judge, warmup, total, min_lr):
    schedule = judge.get_evaluator("warmup-cosine").problem.reference.namespace["warmup_cosine"]

    def iterate_rates(steps, scheduler_class, **options):
        optimizer = torch.optim.SGD([torch.zeros(1)], lr=0.3)
        scheduler = scheduler_class(optimizer, **options)
        for _ in range(steps):
            yield scheduler.get_last_lr()[0]
            optimizer.step()
            scheduler.step()

    # LinearLR raises if it starts at exactly 0.
    warmup_rates = iterate_rates(warmup, torch.optim.lr_scheduler.LinearLR, start_factor=1e-15, total_iters=warmup)
    decay_rates = iterate_rates(total - warmup + 1, CosineAnnealingLR, T_max=total - warmup, eta_min=min_lr)
    actual = [schedule(step, 0.3, warmup, total, min_lr) for step in range(total + 1)]
    assert actual == pytest.approx([*warmup_rates, *decay_rates], abs=1e-12)


def test_merged_lora_weight_equals_both_paths(judge):
    lora = judge.get_evaluator("lora").problem.reference.namespace
    generator = torch.Generator().manual_seed(0)
    x, weight, a, b = (torch.randn(shape, generator=generator).double() for shape in [(4, 5), (3, 5), (2, 5), (3, 2)])
    merged = lora["lora_merge"](weight, a, b, 5.0)
    torch.testing.assert_close(F.linear(x, merged), lora["lora_forward"](x, weight, a, b, 5.0), rtol=1e-12, atol=1e-12)
