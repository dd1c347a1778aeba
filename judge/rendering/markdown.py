"""Converts Markdown with TeX to HTML that is safe to embed in a page and needs no script."""

import functools
import html
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Only layout attributes are kept, which prevents TeX from adding a link, a style, a class or an id.
_ALLOWED_MATHML_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "columnlines", "columnspacing", "depth", "display", "displaystyle"),
    *("fence", "form", "height", "largeop", "linethickness", "lspace", "mathcolor", "mathsize", "mathvariant"),
    *("maxsize", "minsize", "movablelimits", "notation", "rowlines", "rowspacing", "rspace", "scriptlevel"),
    *("separator", "stretchy", "voffset", "width"),
}


@functools.lru_cache(maxsize=256)
def render_html(markdown: str) -> str:
    """Render `markdown` as HTML. Raw HTML is escaped, `javascript:` links are rejected, and TeX becomes MathML."""
    return _create_parser().render(markdown)


@functools.lru_cache(maxsize=1024)
def render_inline_html(markdown: str) -> str:
    """Render inline `markdown` as `render_html` does, without an enclosing paragraph."""
    return _create_parser().renderInline(markdown)


@functools.cache
def _create_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_render_mathml)


def _render_mathml(tex: str, options: dict[str, Any]) -> str:
    """Render one formula as MathML, or as code if it is not valid TeX."""
    try:
        root = convert_to_element(tex, display="block" if options["display_mode"] else "inline")
    except Exception:  # latex2mathml's exceptions have no common base class
        return f"<code>{html.escape(tex)}</code>"
    # latex2mathml's own serializer unescapes all text, which would let \text{<script>} through.
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {name: value for name, value in element.attrib.items() if name in _ALLOWED_MATHML_ATTRIBUTES}
        # MathML stretches a bracket to the height of its row by default; TeX does so only after \left or \right.
        if element.tag == "mo" and element.text in ("(", ")", "[", "]", "|") and "fence" not in element.attrib:
            element.attrib.setdefault("stretchy", "false")
    return tostring(root, encoding="unicode", short_empty_elements=False)
