"""Work that the zygote does once, so that each runner starts faster."""

import ctypes
import pickle
import sys

import msgspec

from judge.protocol.cases import Action, SerializedTensor
from judge.protocol.messages import Cell, Job, RunnerRequest
from judge.runner.request_loop import RunnerSession

_MADV_COLLAPSE = 25
_HUGE_PAGE_BYTES = 2 * 2**20
_WARM_UP_ITERATIONS = 9

# Calls common operators, and solves no problem. It omits backward(), which would start a thread in the zygote.
_WARM_UP_SOURCE = """
import math, warnings
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

def call_operators(x, v):
    assert x.dim() == 4, f"{x.shape}"
    m = x[0, 0]
    for f in (torch.sqrt, torch.rsqrt, torch.exp, torch.log, torch.tanh, torch.sigmoid, F.relu, torch.abs):
        f(m.clone().detach())
    F.conv2d(F.pad(x, (1, 1, 1, 1)), x, padding=1), F.avg_pool2d(x, 2), F.batch_norm(x, v, v), F.linear(m, m, v)
    nn.Sequential(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2), nn.ReLU(), nn.Linear(2, 2)).double().eval()(x)
    torch.einsum("ab,cb->ac", m, m), torch.cat([m, m]).clamp(min=0), torch.where(m > 0, m, torch.zeros_like(m))
    m.mean(0), m.var(0), m.amax(0), m.sum(), torch.softmax(m, -1), m.to(torch.float64).unsqueeze(0) ** 2
    return (m @ m.T + 1.0) * v.view(1, -1) / v.reshape(-1, 1) - v[None, :]
"""


def warm_up_operators() -> None:
    """Run a sample submission, so that Python specializes the runner's bytecode and torch initializes its operators."""
    arguments = {
        "x": SerializedTensor("float64", (2, 2, 2, 2), bytes(128)),
        "v": SerializedTensor("float64", (2,), bytes(16)),
    }
    job = Job((Cell("warm-up", _WARM_UP_SOURCE),), False, ("call_operators",), (), 5)
    request = pickle.dumps(RunnerRequest(job, ((Action("call_operators", None, arguments, 2),),) * 2, True))
    original_streams = sys.stdout, sys.stderr
    try:
        for _ in range(_WARM_UP_ITERATIONS):
            msgspec.msgpack.encode(RunnerSession(job).handle_request(pickle.loads(request)))
    finally:
        sys.stdout, sys.stderr = original_streams


def collapse_into_huge_pages() -> None:
    """Back the anonymous memory with huge pages, so that a fork copies fewer page-table entries."""
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
    with open("/proc/self/maps") as maps:
        mappings = [line.split() for line in maps]
    for address_range, permissions, _, _, inode, *_ in mappings:
        start, end = (int(address, 16) for address in address_range.split("-"))
        if permissions == "rw-p" and inode == "0":
            aligned_start = start + -start % _HUGE_PAGE_BYTES
            for address in range(aligned_start, end - _HUGE_PAGE_BYTES + 1, _HUGE_PAGE_BYTES):
                madvise(address, _HUGE_PAGE_BYTES, _MADV_COLLAPSE)  # a failure only costs speed
