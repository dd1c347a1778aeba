"""Tests the detection of forbidden calls, and when their line is shown."""

import pytest
import torch

from judge.execution.forbidden_calls import ForbiddenCallMonitor

SOURCE = """import torch
calls = iter(range(10**6))
def softmax(x, dim=-1):
    if next(calls) >= {first_call}:
        return x.softmax(dim)
    return (x - x.logsumexp(dim, keepdim=True)).exp()
"""


def test_call_in_a_public_example_shows_its_line(judge):
    result = judge.submit(SOURCE.format(first_call=0))
    assert result.verdict == "forbidden"
    assert [(line.number, line.text) for line in result.error.lines] == [(5, "return x.softmax(dim)")]


def test_call_in_a_hidden_case_shows_no_line(judge):
    result = judge.submit(SOURCE.format(first_call=len(judge.get_evaluator("softmax").public.cases)))
    assert (result.verdict, result.error) == ("forbidden", None)


@pytest.mark.parametrize("function", [torch.softmax, torch.special.softmax, lambda x, dim: torch.nn.Softmax(dim)(x)])
def test_operator_is_recorded_only_while_the_monitor_is_entered(function):
    monitor = ForbiddenCallMonitor(("softmax",))
    function(torch.ones(2), 0)
    assert monitor.called_name == ""
    with monitor:
        function(torch.ones(2), 0)
    assert monitor.called_name == "softmax"


def test_class_is_recorded_until_the_wrappers_are_removed():
    constructor = torch.nn.Identity.__init__
    with ForbiddenCallMonitor(("torch.nn.Identity",)) as monitor:
        torch.nn.Identity()
    monitor.remove_wrappers()
    assert (monitor.called_name, torch.nn.Identity.__init__) == ("torch.nn.Identity", constructor)
