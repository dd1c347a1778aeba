"""Prints to the terminal, with control characters escaped."""

import functools

import click
lazy from rich.console import Console
lazy from rich.markdown import Markdown
lazy from rich.syntax import Syntax
lazy from rich.text import Text

from judge.util.text import escape_control_characters
lazy from judge.rendering.result_view import build_result_view
lazy from judge.rendering.tex import convert_tex_to_unicode
lazy from judge.rendering.text import render_result_lines
lazy from judge.results.model import Result

_CODE_THEME = "ansi_dark"
_MIN_WRAP_WIDTH = 20


@functools.cache
def get_console() -> Console:
    """Return the console for stdout. It interprets no markup."""
    return Console(markup=False, emoji=False, highlight=False)


def create_text(text: str, style: str = "") -> Text:
    """Return `text` with its control characters escaped, for a table or for the console."""
    return Text(escape_control_characters(text), style)


def print_line(text: str, *, to_stderr: bool = False) -> None:
    """Print `text` with no style and no wrapping."""
    click.echo(escape_control_characters(text), err=to_stderr)


def print_warning(message: str) -> None:
    """Print a warning to stderr."""
    print_line(f"Warning: {message}", to_stderr=True)


def print_markdown(markdown: str) -> None:
    """Print Markdown, with its TeX formulas converted to Unicode."""
    get_console().print(Markdown(escape_control_characters(convert_tex_to_unicode(markdown)), code_theme=_CODE_THEME))


def print_source(source: str) -> None:
    """Print Python source: highlighted and escaped on a terminal, and verbatim to a file or a pipe."""
    if get_console().is_terminal:
        highlighted_text = Syntax("", "python", theme=_CODE_THEME).highlight(escape_control_characters(source))
        get_console().print(highlighted_text, soft_wrap=True, end="")
    else:
        click.echo(source.removesuffix("\n"), color=True)  # without color=True, click strips escape sequences


def print_result(result: Result) -> None:
    """Print `result`. Inputs are abbreviated on a terminal, and are runnable code in a file or a pipe."""
    console = get_console()
    for line in render_result_lines(build_result_view(result), abbreviate_inputs=console.is_terminal):
        text = Text.assemble(*line.spans)
        width = max(console.width - line.indent, _MIN_WRAP_WIDTH)
        for segment in text.wrap(console, width) if line.can_wrap else text.split(allow_blank=True):
            segment.rstrip()
            console.print(Text.assemble(" " * line.indent, segment), soft_wrap=True)
