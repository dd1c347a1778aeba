"""Fixtures that build records and render them."""

import html
import re

import pytest
from msgspec.structs import asdict

from judge.cli.terminal import get_console, print_result
from judge.notebook.display import NotebookResult
from judge.rendering.html import render_result_html
from judge.rendering.result_view import ResultContext, build_result_view
from judge.rendering.text import render_result_text


def extract_text(fragment):
    return html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", fragment))


@pytest.fixture
def render_everywhere():
    """Return a function that maps each renderer's name to the visible text that it makes of a result."""

    def render(result):
        notebook_result = NotebookResult(**asdict(result))
        with get_console().capture() as capture:
            print_result(result)
        return {
            "terminal": capture.get(),
            "notebook text": repr(notebook_result),
            "notebook HTML": extract_text(notebook_result._repr_html_()),
            "feedback": render_result_text(result, ResultContext.FEEDBACK),
            "site": extract_text(render_result_html(build_result_view(result))),
        }

    return render
