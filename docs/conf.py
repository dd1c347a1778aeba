"""The Sphinx configuration of the manual. `make docs` builds it."""

import re

from sphinx.application import Sphinx

import judge

project = html_title = "layerjudge"
release = judge.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
default_role = "literal"  # docstrings mark code with single backticks
myst_heading_anchors = 4
highlight_language = "none"
smartquotes = False  # it would turn the `--` of an option in a help text into a dash

autodoc_member_order = "bysource"
napoleon_use_ivar = True

html_theme = "furo"
html_show_copyright = False

_FILE_FENCE = re.compile(r"^(`{3,})(\w+) file=(\S+)$", re.MULTILINE)


def add_file_captions(app: Sphinx, page_name: str, source: list[str]) -> None:
    """Show the path of each block that is fenced with `file=` as its caption."""
    source[0] = _FILE_FENCE.sub(r"\1{code-block} \2\n:caption: \3\n", source[0])


def setup(app: Sphinx) -> None:
    """Register the hooks. Sphinx calls this function."""
    app.connect("source-read", add_file_captions)
