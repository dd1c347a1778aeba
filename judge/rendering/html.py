"""Renders a result view as an HTML fragment, for the site and for notebooks.

The fragment needs no script. Its stylesheet is `static/result.css`.
"""

import functools
from pathlib import Path

import jinja2
from markupsafe import Markup

from judge.rendering.markdown import render_inline_html
from judge.rendering.result_view import ExampleView, ResultView, format_identifier
from judge.util.text import escape_control_characters

STATIC_DIRECTORY = Path(__file__).with_name("static")


def render_result_html(view: ResultView) -> Markup:
    """Return `view` as HTML in which all of a learner's text is escaped."""
    return _render_template("result.html", view)


def render_counterexample_html(view: ExampleView) -> Markup:
    """Return a counterexample alone, for a page that requests it after the result."""
    return _render_template("counterexample.html", view)


def _render_template(template_name: str, view: ResultView | ExampleView) -> Markup:
    fragment = _create_environment().get_template(template_name).render(view=view)
    return Markup(escape_control_characters(fragment))  # a lone surrogate would make the page unencodable


def render_code_spans(text: str) -> Markup:
    """Escape `text` and convert its backticks to `<code>`. It may quote a learner, so no other Markdown applies."""
    parts = text.split("`") if text.count("`") % 2 == 0 else [text]
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in enumerate(parts)
    )


@functools.cache
def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "code_spans": render_code_spans,
        "identifier_title": format_identifier,
        "inline_markdown": lambda text: Markup(render_inline_html(text)),
    }
    return environment
