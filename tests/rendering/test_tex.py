import pytest

from judge.rendering.tex import convert_tex_to_unicode


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (r"$\frac{a + b}{c}$", "(a + b) / c"),
        (r"$x^{i + 1} \cdot \sigma^2$", "x^(i + 1) · σ²"),
        (r"$x_{ij}$", r"x\_ij"),
        (r"$$W^T x$$", "\n```text\nWᵀ x\n```\n"),
        ("`$HOME $PATH`", "`$HOME $PATH`"),
    ],
)
def test_formulas_outside_code_are_converted(markdown, expected):
    assert convert_tex_to_unicode(markdown) == expected
