"""Converts the TeX formulas in Markdown to Unicode text, for a terminal."""

import re

from pylatexenc.latex2text import LatexNodes2Text

_CODE_OR_FORMULA = re.compile(
    r"```.*?```|`[^`\n]*`|\$\$(?P<block>.+?)\$\$|\$(?P<inline>(?:[^$\n]|\n(?!\n))+?)\$", re.DOTALL
)
_SUBSCRIPT_OR_SUPERSCRIPT = re.compile(r"([_^])\{([^{}]*)\}")
_BRACED_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_FRACTION = re.compile(rf"\\[dt]?frac{_BRACED_GROUP}{_BRACED_GROUP}")
_SINGLE_TERM = re.compile(r"[\w\\.^]+|\\\w+\{[^{}]*\}")
_MARKDOWN_SPECIAL = re.compile(r"([\\*_\[<|])")
_SUPERSCRIPTS = {"^2": "²", "^3": "³", "^T": "ᵀ"}


def convert_tex_to_unicode(markdown: str) -> str:
    """Return `markdown` with each formula outside code converted to Unicode text."""
    return _CODE_OR_FORMULA.sub(_convert_match, markdown)


def _convert_match(match: re.Match[str]) -> str:
    if match["block"]:
        return f"\n```text\n{_convert_formula(match['block'])}\n```\n"
    if match["inline"]:
        return _MARKDOWN_SPECIAL.sub(r"\\\1", _convert_formula(match["inline"]))
    return match[0]


def _convert_formula(tex: str) -> str:
    """Convert one formula. pylatexenc drops braces, so compound terms are parenthesized first."""
    while _FRACTION.search(tex):
        tex = _FRACTION.sub(lambda match: f"{_parenthesize_term(match[1])} / {_parenthesize_term(match[2])}", tex)
    tex = _SUBSCRIPT_OR_SUPERSCRIPT.sub(lambda match: f"{match[1]}{{{_parenthesize_term(match[2])}}}", tex)
    tex = re.sub(r"(\\[A-Za-z]+) (?![{_^\]),])", r"\1{} ", tex)  # TeX discards the space after a command
    text = LatexNodes2Text(strict_latex_spaces=True).latex_to_text(tex)
    text = re.sub(r"\^[23T](?![A-Za-z0-9.])", lambda match: _SUPERSCRIPTS[match[0]], text)
    return " ".join(text.split())


def _parenthesize_term(term: str) -> str:
    return term if _SINGLE_TERM.fullmatch(term) else f"({term})"
