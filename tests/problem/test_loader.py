import pytest

from judge.errors import ProblemError, UnsupportedFormatError
from judge.problem.draw import SeededDraw

DEFAULT_CALL = "return call(x=draw_matrix(draw))"


@pytest.mark.parametrize(
    ("file_name", "old_text", "new_text", "message_pattern"),
    [
        ("problem.toml", "difficulty", "dificulty", r"problem.toml: unknown key .* 'difficulty'"),
        ("problem.toml", '"easy"', '"Simple"', r"problem.toml: .* easy, medium, hard"),
        ("problem.toml", '["rows"]', '["row"]', r"rows.py: .* 'row'.* 'rows'"),
        ("problem.toml", "format = 1", "format = 1\ntolerance = inf", r"problem.toml: .*tolerance"),
        ("problem.toml", "format = 1", "format = 1\nseconds = 601", r"problem.toml: .*600.*seconds"),
        ("pitfalls.py", '"apply_scale"', '"aply_scale"', r"pitfalls.py:\d+: .* 'aply_scale'.* 'apply_scale'"),
        ("pitfalls.py", "PITFALLS", "pitfalls", r"pitfalls.py: .*PITFALLS = \["),
        ("pitfalls.py", "deduction=0.2", "deducton=0.2", r"pitfalls.py, line \d+: .*'deducton'.* 'deduction'"),
        ("pitfalls.py", "deduction=0.2", "deduction=20", r"pitfalls.py: .*scale-ignored.* 20"),
        ("pitfalls.py", "Pitfall, replaces", "Pitfall, replace", r"pitfalls.py, line 3: .* 'replaces'"),
        ("cases.py", "(cases=15)", "(case=15)", r"cases.py, line \d+: .*'case'.* 'cases'"),
        ("cases.py", "(cases=15)", "(cases=10_001)", r"cases.py, line \d+: .*10,000.* 10001"),
        ("cases.py", "(cases=15)", "(weight=float('nan'))", r"cases.py, line \d+: `weight`.* nan"),
        ("cases.py", "@group(cases=15)", "@group", r"cases.py, line \d+: .*@group\(\)"),
        ("cases.py", "def draw_matrix", "def draw_matrix(", r"cases.py, line 8: SyntaxError"),
    ],
)
def test_load_error_names_file_and_value(load_edited_template, file_name, old_text, new_text, message_pattern):
    with pytest.raises(ProblemError, match=message_pattern):
        load_edited_template(file_name, old_text, new_text)


@pytest.mark.parametrize(
    ("statement", "message_pattern"),
    [
        ("return call(x=1, scael=2)", r"cases.py: .* 'scael'.* 'scale'"),
        ("return call(x=draw.tensr(2))", r"cases.py, line \d+: .*'tensr'.* 'tensor'"),
        ("return call(x=draw.tensor(2).half())", r"cases.py: .*float16.*float64"),
        ("return call(x=draw.tensor(*[1] * 17))", r"cases.py: .* 17 dimensions.* 16"),
        ("return call(x={1})", r"cases.py: .* type set"),
        ("return call(x=1).gradients('scale')", r"cases.py: gradients\('scale'\)"),
        ("x = []; x += [x, x]; return call(x=x)", r"cases.py: .* 32 levels"),
        (f"return call(x={'[' * 33}{']' * 33})", r"cases.py: .* 32 levels"),
    ],
)
def test_invalid_case_names_file_and_value(load_edited_template, statement, message_pattern):
    problem = load_edited_template("cases.py", DEFAULT_CALL, statement)
    with pytest.raises(ProblemError, match=message_pattern):
        problem.draw_case(problem.groups[0], SeededDraw(0, "group", 0))


def test_shared_argument_stays_one_object(load_edited_template):
    problem = load_edited_template("cases.py", DEFAULT_CALL, "x = draw.tensor(2); return call(scale={'a': [x]}, x=x)")
    (action,) = problem.draw_case(problem.groups[0], SeededDraw(0, "group", 0))
    assert list(action.arguments) == ["x", "scale"]
    assert action.arguments["scale"]["a"][0] is action.arguments["x"]


def test_later_format_is_rejected_before_unknown_keys(load_edited_template):
    with pytest.raises(UnsupportedFormatError, match=r"problem.toml has format 2"):
        load_edited_template("problem.toml", "format = 1", "format = 2\nnew_key = true")


def test_difficulty_ignores_letter_case(load_edited_template):
    assert load_edited_template("problem.toml", '"easy"', '"Hard"').config.difficulty == "hard"
