"""A property test: a generated file that plain Python runs correctly is accepted."""

import contextlib
import io
import math
import os
import random
import sys
import types

from judge.engine.case_result import compare_outputs
from judge.execution.executor import execute_case
from judge.submission.reader import read_submission
from tests.runner.sources import CORRECT, CountingSandbox, build_notebook

FILE_COUNT = int(os.environ.get("JUDGE_GENERATED_FILES", 150))

# Each kind of state: its definition, an expression that reads it, and statements that change it. `@` becomes a unique
# suffix and `#` a random integer.
STATES = [
    ("n@ = 1", "n@", ["n@ += #", "globals()['n@'] = #", "exec('n@ *= #')", "vars().update(n@=#)", "(n@ := #)"]),
    ("d@ = {}", "sum(d@.values())", ["d@[#] = #", "a@ = d@\na@[#] = #", "_ = d@.setdefault(#, #)", "[d@][0][#] = #"]),
    (
        "l@ = [1]",
        "sum(l@)",
        [
            "l@.append(#)",
            "_ = [l@.append(i) for i in range(#)]",
            "add@ = l@.append\nadd@(#)",
            "assert not l@.append(#)",
        ],
    ),
    (
        "class C@:\n    value = 1\n    def __init__(self): type(self).value += 1",
        "C@.value",
        ["C@.value = #", "setattr(C@, 'value', #)", "instance = C@()", "for c in [C@]:\n    c.value += #"],
    ),
    (
        "r@ = []\nclass B@:\n    def __init_subclass__(cls): r@.append(cls.weight)",
        "sum(r@)",
        ["class S#(B@):\n    weight = #", "type('T', (B@,), {'weight': #})"],
    ),
    (
        "t@ = []\ndef register@(f): t@.append(f); return f",
        "sum(f() for f in t@)",
        ["\\register@\ndef f#(): return #", "g = register@(lambda: #)", "def h(k=register@(lambda: #)): pass"],
    ),
    (
        "def count@(step=0, total=[1]):\n    total[0] += step\n    return total[0]",
        "count@()",
        ["count@(#)", "print(count@(#))", "try:\n    count@(#) / 0\nexcept ZeroDivisionError:\n    pass"],
    ),
    (
        "import math\nmath.patched@ = 1",
        "math.patched@",
        ["import math as m\nm.patched@ += #", "vars(math)['patched@'] = #", "__import__('math').patched@ = #"],
    ),
    (
        "import torch\nv@ = torch.ones(2)",
        "int(v@.sum())",
        [
            "w = v@[:1]\nw += #",
            "_ = v@.add_(#)",
            "torch.full((2,), #., out=v@)",
            "with torch.no_grad():\n    v@[0] = #",
        ],
    ),
    (
        "import dataclasses, typing\n\\dataclasses.dataclass\nclass D@:\n    total: typing.ClassVar[int] = 1\n"
        "    step: int\n    def __post_init__(self): D@.total += self.step",
        "D@.total",
        ["D@(#)", "record = D@(step=#)"],
    ),
    (
        "import random\nq@ = random.Random(1)",
        "hash(q@.getstate()[1]) % 1000",
        ["q@.seed(#)", "sample = q@.random()", "if q@.random() > 2: print('never')"],
    ),
]
# Python's `import` runs none of the guarded changes, and Jupyter runs them all.
WRAPPERS = ["{}"] * 6 + ["if True:\n{}", "def setup():\n{}\nsetup()", "if __name__ == '__main__':\n{}"]


def generate_blocks(generator, public_count):
    """Return top-level blocks that end with a solution. It is correct only if `read_state()` equals `EXPECTED`."""
    definitions, changes, expressions = [], [], []
    for index in range(generator.randint(1, 4)):
        definition, expression, statements = generator.choice(STATES)

        def expand(template, index=index):
            return template.replace("@", f"_{index}").replace("#", str(generator.randint(2, 9))).replace("\\", "@")

        definitions.append(expand(definition))
        expressions.append(expand(expression))
        for statement in map(expand, generator.choices(statements, k=generator.randint(0, 3))):
            wrapper = generator.choice(WRAPPERS)
            changes.append(wrapper.format(statement if wrapper == "{}" else "    " + statement.replace("\n", "\n    ")))
    # In half of the files the state matters only after the public examples.
    first_call = generator.choice((0, public_count))
    solution = CORRECT.replace("+ bias", f"+ bias * (next(calls) < {first_call} or read_state() == EXPECTED)")
    reader = f"calls = iter(range(10**6))\ndef read_state(): return [{', '.join(expressions)}]"
    blocks = [*changes, reader, solution]
    generator.shuffle(blocks)
    return definitions + blocks


def run_in_python(source, module_name):
    """Run `source` as a module in this process, and return its globals."""
    module = types.ModuleType(module_name)
    previous = sys.modules.get(module_name)
    sys.modules[module_name] = module
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(compile(source, module_name, "exec"), vars(module))
    finally:
        sys.modules.update({module_name: previous}) if previous else sys.modules.pop(module_name)
    return vars(module)


def test_file_that_python_runs_correctly_is_accepted(judge, monkeypatch):
    for index in range(4):
        monkeypatch.setattr(math, f"patched_{index}", 0, raising=False)
    evaluator = judge.get_evaluator("dense-layer")
    hidden = evaluator.get_seeded_suite(1)
    generator, runner_counts = random.Random(0), []
    while len(runner_counts) < FILE_COUNT:
        blocks = generate_blocks(generator, len(evaluator.public.cases))
        is_notebook = generator.random() < 0.3
        module_name = "__main__" if is_notebook else "generated"
        try:
            state = run_in_python("\n".join(blocks), module_name)["read_state"]()
        except UnboundLocalError:  # a wrapper moved an augmented assignment into a function
            continue
        blocks.append(f"EXPECTED = {state}")
        namespace = run_in_python("\n".join(blocks), module_name)
        for suite in evaluator.public, hidden:
            outputs = [execute_case(namespace, case)[0] for case in suite.cases]
            assert all(result.passed for result in compare_outputs(suite, outputs))

        sandbox = CountingSandbox(judge.sandbox)
        source = build_notebook(*blocks) if is_notebook else "\n".join(blocks)
        assert evaluator.evaluate_submission(sandbox, read_submission(source), hidden).verdict == "accepted", source
        runner_counts.append(sandbox.runner_count)
    # Both paths were exercised: the slice was enough for some files, and others had to be loaded whole.
    assert min(runner_counts.count(1), runner_counts.count(2)) > FILE_COUNT / 10
