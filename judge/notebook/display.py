"""Values that a notebook displays as HTML, and any other Python prompt as text."""

import functools
import html
from pathlib import Path
from typing import Self

import jinja2

from judge.practice.progress import Progress
from judge.rendering.html import STATIC_DIRECTORY, render_result_html
from judge.rendering.markdown import render_html
from judge.rendering.result_view import ResultContext, build_result_view
from judge.rendering.text import render_result_text
from judge.results.model import Result

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


class RichText(str):
    """A string that also has an HTML representation."""

    _html_fragment: str

    def __new__(cls, text: str, html_fragment: str = "") -> Self:
        """Create the string `text`, displayed as `html_fragment` in a notebook."""
        instance = super().__new__(cls, text)
        instance._html_fragment = html_fragment
        return instance

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return _wrap_fragment(self._html_fragment)


class NotebookResult(Result, frozen=True, kw_only=True):
    """The result of `judge.check`, with text and HTML representations."""

    def __repr__(self) -> str:
        return render_result_text(self, ResultContext.NOTEBOOK_CHECK)

    def _repr_html_(self) -> str:
        return _wrap_fragment(render_result_html(build_result_view(self, ResultContext.NOTEBOOK_CHECK)))


def render_markdown(markdown: str) -> RichText:
    """Return `markdown`, displayed with its formulas typeset."""
    return RichText(markdown, render_html(markdown))


def render_source(source: str) -> RichText:
    """Return `source`, displayed as preformatted text."""
    return RichText(source, f"<pre>{html.escape(source)}</pre>")


def render_progress(progress: Progress) -> RichText:
    """Return `progress` as Markdown with one table for each track."""
    template_source = (_TEMPLATE_DIRECTORY / "progress.md").read_text(encoding="utf-8")
    template = jinja2.Template(template_source, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return render_markdown(template.render(progress=progress).strip())


def _wrap_fragment(html_fragment: str) -> str:
    """Add the stylesheets. Formulas are already MathML, so MathJax is told to ignore dollar signs."""
    return f'<div class="layerjudge tex2jax_ignore mathjax_ignore"><style>{_read_css()}</style>{html_fragment}</div>'


@functools.cache
def _read_css() -> str:
    paths = STATIC_DIRECTORY / "result.css", _TEMPLATE_DIRECTORY / "notebook.css"
    return "".join(path.read_text(encoding="utf-8") for path in paths)
