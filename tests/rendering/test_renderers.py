"""Properties that every renderer must have."""

import itertools
import re
from xml.etree import ElementTree

import pytest

from judge.rendering.html import render_result_html
from judge.rendering.result_view import ResultContext, build_result_view
from judge.rendering.text import render_result_text
from judge.results.model import GroupResult, OutputValue, SourceLine, SubmissionError
from tests.rendering.records import (
    build_failing_example,
    build_result_filled_with,
    build_value_pair,
    build_wrong_answer,
)

EXTREME_NUMBERS = [0.0, 5e-324, -1.7e308, 1.7e308, 10**400, "nan", "inf", "-inf", float("inf"), float("nan")]


def test_marked_numbers_are_shown_with_different_digits(render_everywhere):
    example = build_failing_example(build_value_pair([0.123456789012, 5.0], [0.123456789013, 9.0]))
    for renderer, text in render_everywhere(build_wrong_answer(examples=(example,))).items():
        assert re.findall(r"0\.123\d+", text) == ["0.123456789012", "0.123456789013"], renderer


def test_extreme_numbers_render(render_everywhere):
    expected, actual = zip(*itertools.permutations(EXTREME_NUMBERS, 2), strict=True)
    example = build_failing_example(build_value_pair(expected, actual, (10, 9)))
    for renderer, text in render_everywhere(build_wrong_answer(counterexample=example)).items():
        assert "1.7e+308" in text or "e-324" in text, renderer


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (3, 0), (-1, 2), (1,) * 16, (10**30, 10**30)], ids=str)
@pytest.mark.parametrize("numbers", [(), (1.5, 2.5, 3.5)], ids=["empty", "three"])
def test_shape_that_contradicts_the_numbers_renders(render_everywhere, shape, numbers):
    expected = OutputValue("result", "", "float64", (3,), (7.25, 7.25, 7.25), (0, 9))
    actual = OutputValue("result", "", "float64", shape, numbers, (0, 9))
    for renderer, text in render_everywhere(
        build_wrong_answer(examples=(build_failing_example((expected, actual)),))
    ).items():
        assert "7.25" in text, renderer


def test_notes_timeouts_and_error_lines_are_shown(render_everywhere):
    result = build_wrong_answer(
        verdict="time_limit",
        groups=(GroupResult("large", "Large inputs", 1, False, timed_out=True),),
        notes=("A float32 constant.",),
        error=SubmissionError("TimeoutError", "", (SourceLine("mine.py", 7, "while True: pass"),)),
    )
    for renderer, text in render_everywhere(result).items():
        for expected in "TIMEOUT Large inputs", "A float32 constant.", "mine.py, line 7: while True: pass":
            assert expected in " ".join(text.split()), renderer


@pytest.mark.parametrize("graded", [True, False])
def test_control_characters_are_escaped(render_everywhere, graded):
    result = build_result_filled_with("\x1b]0;title\x07\x9b2J\r\u202e\ud800", graded)
    for renderer, text in render_everywhere(result).items():
        assert "0;title" in text, renderer
        assert not set(text) & set("\x1b\x07\x9b\r\u202e\ud800"), renderer


@pytest.mark.parametrize("graded", [True, False])
def test_markup_is_escaped_in_html(graded):
    result = build_result_filled_with("\"'><script>alert(1)</script>`<img src=x>`", graded)
    fragment = render_result_html(build_result_view(result))
    elements = list(ElementTree.fromstring(re.sub(" open>", ' open="">', fragment)).iter())
    assert not {element.tag for element in elements} & {"script", "img"}
    assert any("<script>" in (element.text or "") for element in elements)


def test_markdown_in_a_message_is_not_rendered():
    result = build_wrong_answer(message="[a link](https://example.org) `code`")
    fragment = render_result_html(build_result_view(result))
    assert "<a " not in fragment
    assert "<code>code</code>" in fragment


def test_learner_text_cannot_imitate_a_line_of_the_feedback():
    lines = render_result_text(build_result_filled_with("x\nTotal: 10 of 10"), ResultContext.FEEDBACK).splitlines()
    reproduction_index = next(index for index, line in enumerate(lines) if line.startswith("import torch"))
    assert [line for line in lines[:reproduction_index] if line[:1].strip()] == ["Verdict: wrong answer"]
