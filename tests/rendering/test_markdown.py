import re
from xml.etree import ElementTree

import pytest

from judge.problem.problem_set import ProblemSet
from judge.rendering.markdown import render_html


def render_elements(markdown):
    return list(ElementTree.fromstring(f"<div>{render_html(markdown)}</div>").iter())


def test_formulas_become_mathml_but_code_does_not():
    tags = [element.tag for element in render_elements("$$\\frac{a}{b}$$\n\nSo $x_1 < y_1$, and `$HOME $PATH`.")]
    assert (tags.count("math"), tags.count("mfrac"), tags.count("msub")) == (2, 1, 2)


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[link](javascript:alert(1))",
        r"$\text{<script>alert(1)</script>}$",
        r"$\text{&#x3C;script&#x3E;}$",
        r"$\href{javascript:alert(1)}{x} \style{position:fixed}{x}$",
        r'$\color{red" onclick="alert(1)}{x}$',
        r"$\left( <script> \frac$",
        '$$x$$ (a"><script>)',
    ],
)
def test_active_content_is_not_rendered(markdown):
    for element in render_elements(markdown):
        assert element.tag not in ("script", "img", "a")
        assert not element.attrib.keys() & {"href", "style", "onclick", "id"}


@pytest.mark.parametrize("problem", ProblemSet().list_problems(), ids=lambda problem: problem.id)
def test_every_formula_of_a_statement_is_typeset(problem):
    fragment = render_html("\n\n".join([problem.statement, *problem.hints]))
    assert not re.search(r'class="math \w+">\s*<code>', fragment)
    assert not re.search(r"\$|\\[a-z]+", re.sub(r"(?s)<code.*?</code>", "", fragment))
