import json
import math

import numpy as np
import pytest

from judge import UsageError
from judge.execution.executor import execute_case
from judge.problem.cases import Group
from judge.problem.stored_examples import StoredExample, encode_examples, load_examples
from judge.problem.stored_outputs_v1 import OutputV1, convert_output, truncate_output
from judge.protocol.cases import Action, ActionReference, SerializedTensor

GROUP = Group("only", "Only", print, 1, 2.0, False)
CALL = (Action("task", None, {}),)


def encode_value(value):
    output, _ = execute_case({"task": lambda: value}, CALL)
    return output


def test_round_trip_keeps_types_and_shared_objects(tmp_path):
    state = {"mean": SerializedTensor("bool", (2,), b"\0\1"), 3: [None, "é"]}
    case = (
        Action("make", None, {"state": state, "numbers": (1, 1.0, True, -math.inf, 2**40), "none": {}}, 1),
        Action("use", ActionReference(0), {"a": [state], "b": ActionReference(0)}),
        Action("n", ActionReference(0), None),
    )
    output = encode_value({"text": "a" * 300, "integer": 3**100})
    (tmp_path / "examples.json").write_bytes(encode_examples([GROUP], [StoredExample(GROUP, case, output)]))

    (group,), (example,) = load_examples(tmp_path / "examples.json")

    assert (group.label, group.weight, example.output) == ("Only", 2.0, output)
    assert repr(example.case) == repr(case)
    assert example.case[1].arguments["a"][0] is example.case[0].arguments["state"]


def test_later_format_is_rejected(tmp_path):
    (tmp_path / "examples.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UsageError, match="format 99"):
        load_examples(tmp_path / "examples.json")


def test_format_1_output_matches_the_start_of_a_long_string():
    parts = (("result", "a sequence of 2", ()), ("result[0]", repr("a" * 300)[:200], ()), ("result[1]", "", ()))
    expected = convert_output(OutputV1(parts, ("", "", "python"), np.float64(7).tobytes()))
    assert truncate_output(encode_value(["a" * 300, 7])) == expected
    assert truncate_output(encode_value(["b" * 300, 7])) != expected
