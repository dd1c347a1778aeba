"""Renders a result view as styled lines for a terminal, or as plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from textwrap import shorten

from judge.rendering.result_view import CheckStatus, ExampleView, ResultContext, ResultView, Severity, build_result_view
from judge.rendering.tensor_diff import FieldComparison, ValueExcerpt
from judge.results.model import Result, SubmissionError
from judge.util.text import escape_control_characters

_MAX_OUTLINE_LENGTH = 220


class TextStyle(StrEnum):
    """The style of a span. The value is a style definition of the `rich` library."""

    PLAIN = ""
    HEADING = "bold"
    MUTED = "dim"
    CODE = "cyan"
    SUCCESS = "green"
    WARNING = "yellow"
    FAILURE = "red"


_SEVERITY_STYLES = {
    Severity.SUCCESS: TextStyle.SUCCESS,
    Severity.WARNING: TextStyle.WARNING,
    Severity.FAILURE: TextStyle.FAILURE,
}

type Span = tuple[str, str]  # text and style


@dataclass(frozen=True)
class TextLine:
    """One paragraph of output, with control characters escaped. A terminal may wrap it if `can_wrap` is set."""

    indent: int = 0
    spans: tuple[Span, ...] = ()
    can_wrap: bool = True

    def __str__(self) -> str:
        """Return the text without styles, with every line of it indented."""
        text = "".join(span_text for span_text, _ in self.spans)
        return "\n".join((" " * self.indent + line).rstrip() for line in text.splitlines())


def render_result_text(result: Result, context: ResultContext = ResultContext.SUBMISSION) -> str:
    """Return `result` as plain text, with no trailing newline."""
    return "\n".join(map(str, render_result_lines(build_result_view(result, context))))


def render_result_lines(view: ResultView, *, abbreviate_inputs: bool = False) -> Iterator[TextLine]:
    """Yield the lines of `view`. With `abbreviate_inputs`, public examples show an outline, not runnable code."""
    title_style = f"{TextStyle.HEADING} {_SEVERITY_STYLES[view.severity]}"
    yield _build_line(0, (view.title, title_style), f"  {view.subtitle}")
    for block in _render_blocks(view, abbreviate_inputs):
        if block:
            yield TextLine()
            yield from block


def _render_blocks(view: ResultView, abbreviate_inputs: bool) -> Iterator[list[TextLine]]:
    """Yield the blocks that blank lines separate. A block may be empty."""
    for mistake in view.mistakes:
        yield [_build_line(2, (mistake.id, TextStyle.HEADING)), _render_prose(mistake.explanation)]
    yield [_render_prose(text) for text in (view.message, *(f"- {text}" for text in view.observations)) if text]
    yield [_render_prose(f"Note: {note}") for note in view.notes]
    yield _render_error(view.error, 2)
    for error in view.skipped:
        yield [
            _build_line(2, ("This top-level code failed and was skipped:", TextStyle.WARNING)),
            *_render_error(error, 2),
        ]
    yield [_render_status(group.status, group.label) for group in view.groups]
    for example in view.examples:
        if not example.is_redundant:
            yield _render_example(example, abbreviate_inputs)
    if view.counterexample:
        yield from _render_counterexample(view.counterexample)
    if view.footer:
        yield [_build_line(2, (view.footer, TextStyle.MUTED))]


def _render_example(view: ExampleView, abbreviate_inputs: bool) -> list[TextLine]:
    if abbreviate_inputs:
        inputs = [_build_line(4, (shorten(line, _MAX_OUTLINE_LENGTH), TextStyle.MUTED)) for line in view.outline]
    else:
        inputs = [_build_line(4, line, can_wrap=False) for line in view.example.code]
    return [_render_status(view.status, f"{view.title}: {view.example.label}"), *inputs, *_render_outputs(view)]


def _render_counterexample(view: ExampleView) -> Iterator[list[TextLine]]:
    inputs = [_build_line(4, line) for line in (*view.outline, view.gradient_note) if line]
    yield [_build_line(2, (view.title, TextStyle.HEADING)), *inputs]
    yield _render_outputs(view)
    yield [
        _build_line(2, ("To reproduce it, run this line after your code:", TextStyle.MUTED)),
        _build_line(0, view.reproduction, can_wrap=False),  # unindented and unwrapped, so that it can be copied
    ]


def _render_outputs(view: ExampleView) -> list[TextLine]:
    lines = []
    if view.example.printed:
        lines += [_build_line(4, "printed:"), _build_line(6, view.example.printed.removesuffix("\n"))]
    for comparison in view.comparisons:
        lines += _render_comparison(comparison)
    if view.comparison_note:
        lines.append(_build_line(4, (view.comparison_note, TextStyle.MUTED)))
    return lines + _render_error(view.error, 4)


def _render_comparison(comparison: FieldComparison) -> Iterator[TextLine]:
    for excerpt in comparison.excerpts:
        yield from _render_excerpt(excerpt)
    if comparison.summary:
        legend = " Each is marked x:" if comparison.mismatch_map else ""
        yield _build_line(4, comparison.summary + legend)
    for line in comparison.mismatch_map:
        yield _build_line(6, *_highlight_matches(line, "x+", TextStyle.FAILURE), can_wrap=False)


def _render_excerpt(excerpt: ValueExcerpt) -> Iterator[TextLine]:
    """Yield a value's rows. An asterisk marks each wrong number, for output without color."""
    yield _build_line(4, f"{excerpt.label}: {excerpt.description}")
    marker, style = ("*", TextStyle.FAILURE) if excerpt.is_actual else (" ", TextStyle.SUCCESS)
    subscript_width = max((len(row.subscript) + 1 for row in excerpt.rows if row.subscript), default=0)
    for row in excerpt.rows:
        spans: list[Span] = [(row.subscript.ljust(subscript_width), TextStyle.MUTED)]
        for cell in row.cells:
            text = cell.text.rjust(excerpt.cell_width)
            spans.append((f"{text}{marker} ", style) if cell.heat_level else (f"{text}  ", TextStyle.PLAIN))
        yield _build_line(6, *spans)
    if excerpt.omitted_count:
        yield _build_line(6, (f"and {excerpt.omitted_count} more", TextStyle.MUTED))


def _render_error(error: SubmissionError | None, indent: int) -> list[TextLine]:
    if not error:
        return []
    lines = []
    for source_line in error.lines:
        lines.append(_build_line(indent, (f"{source_line.file}, line {source_line.number}:", TextStyle.MUTED)))
        lines.append(_build_line(indent + 2, source_line.text))
    summary = ": ".join(filter(None, (error.exception, error.message)))
    return [*lines, _build_line(indent, (summary, TextStyle.FAILURE))]


def _render_status(status: CheckStatus, label: str) -> TextLine:
    return _build_line(2, (status.label, _SEVERITY_STYLES[status.severity]), f"  {label}")


def _render_prose(text: str) -> TextLine:
    return _build_line(2, *_highlight_matches(text, "`[^`]+`", TextStyle.CODE))


def _highlight_matches(text: str, pattern: str, style: TextStyle) -> list[Span]:
    parts = re.split(f"({pattern})", text)
    return [(part, style if index % 2 else TextStyle.PLAIN) for index, part in enumerate(parts)]


def _build_line(indent: int, *parts: Span | str, can_wrap: bool = True) -> TextLine:
    """Return a line of `parts`. All text passes through here, so none can send escape codes to a terminal."""
    spans = ((part, TextStyle.PLAIN) if isinstance(part, str) else part for part in parts)
    return TextLine(indent, tuple((escape_control_characters(text), style) for text, style in spans), can_wrap)
