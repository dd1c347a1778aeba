import pytest

from judge.errors import ProblemError
from judge.problem.pitfalls import defaults, replaces, wraps
from judge.problem.reference import Reference


def load_reference(directory, **sources):
    for name, source in sources.items():
        (directory / f"{name}.py").write_text(source)
    return Reference(directory / "main.py")


@pytest.mark.parametrize(
    ("import_line", "name"),
    [
        ("from other import double", "double"),
        ("from other import double as twice", "twice"),
        ("from other import *", "double"),
    ],
)
def test_imported_step_is_inlined(tmp_path, import_line, name):
    reference = load_reference(
        tmp_path,
        main=f"{import_line}\n\ndef solve(x):\n    return {name}(x) + 1\n",
        other="FACTOR = 2\n\ndef double(x):\n    return FACTOR * x\n",
    )
    assert reference.namespace["solve"](3) == 7
    assert reference.apply_variants([replaces(name, lambda steps, x: 0)])["solve"](3) == 1


def test_circular_import_is_rejected(tmp_path):
    with pytest.raises(ProblemError, match="main -> other -> main"):
        load_reference(tmp_path, main="from other import a", other="from main import b")


def test_defaults_variant_changes_positional_and_keyword_only_parameters(tmp_path):
    reference = load_reference(tmp_path, main="def solve(a=1, b=2, *, c=3):\n    return a, b, c\n")
    assert reference.apply_variants([defaults("solve", b=5, c=6)])["solve"]() == (1, 5, 6)
    assert reference.namespace["solve"]() == (1, 2, 3)


def test_wrapper_combines_with_replacement_and_receives_defaults(tmp_path):
    reference = load_reference(tmp_path, main="def solve(x, scale=2):\n    return x * scale\n")
    variants = [
        wraps("solve", lambda step, x, scale: -step(x, scale)),
        replaces("solve", lambda steps, x, scale: x + scale),
    ]
    assert reference.apply_variants(variants)["solve"](5) == -7
