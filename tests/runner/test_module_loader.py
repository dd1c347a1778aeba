"""Tests that a file means what Python makes of it, and that unrelated top-level code never fails it."""

import pytest

from judge.protocol.messages import MAX_PRINTED_LENGTH
from judge.submission.reader import read_submission
from tests.runner.sources import CORRECT, HEADER, MISSING_BIAS, NEEDS_SCALE, build_notebook, insert_statement

UNRELATED_CODE = [
    "print(dense_layer(torch.ones(1, 2), torch.ones(5), None))",
    "assert dense_layer(1, 2, 3) == 4",
    "name = input('Who? ')",
    "while True:\n    try:\n        x = int(input())\n    except Exception:\n        pass",
    "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
    "import seaborn, torch",
    "lazy import seaborn, torch",
    "from google.colab import drive\ndrive.mount('/content')",
    "from no_such_package import *",
    "import torch.utils.tensorboard",
    "!pip install torch \\\n    numpy",
    "%matplotlib inline\n%load_ext autoreload",
    "pip install torch",
    "if True:\n    !ls -l\nfiles = !ls",
    "torch.relu?",
    "for epoch in range(10**12):\n    weight = epoch",
    "import time\ntime.sleep(1000)",
    "from time import sleep\ndef main():\n    torch.set_default_dtype(torch.float64)\n    sleep(1000)\nmain()",
    "import sys, os\nsys.exit(1)\nos._exit(1)",
    "big = torch.ones(10**10)",
    "if __name__ == '__main__':\n    import unittest\n    unittest.main()\n    while True: pass",
    "x = (1,\ny = 2",
    "def scratch(:\n    pass",
    "def unfinished():",
    "try:\n    1 / 0",
    "print 'hello'",
    "Some notes, pasted here by mistake. It's fine.",
    "s = '''never closed",
    "await something()",
    "def test():\n    while True: dense_layer(1, 2, 3)\ntest()",
    "class Net(nn.Module):\n    def __init__(self): pass",
    "data = torch.load('weights.pt')\ntorch.save(data, 'out.pt')",
]

# The slice omits the last line, so these files are accepted only when they are loaded whole.
ALIASED_SETUP = "TABLE = {}\nalias = TABLE\nalias['scale'] = 1\n"
NEEDS_TABLE = NEEDS_SCALE.replace("SCALE", "TABLE['scale']")


def get_verdict(judge, source):
    return judge.submit(source, "dense-layer", seed=1).verdict


@pytest.mark.parametrize("code", UNRELATED_CODE)
def test_unrelated_code_is_skipped(judge, code):
    sources = [f"{CORRECT}\n{code}\n", f"{code}\n{CORRECT}", build_notebook(code, CORRECT, code)]
    assert [result.verdict for result in judge.map(sources, "dense-layer", seed=1)] == ["accepted"] * 3


@pytest.mark.parametrize("code", [code for code in UNRELATED_CODE if "os._exit" not in code])
def test_unrelated_code_is_tolerated_when_the_whole_file_runs(judge, code):
    assert get_verdict(judge, f"{NEEDS_TABLE}\n{code}\n{ALIASED_SETUP}") == "accepted"


@pytest.mark.parametrize(
    "setup",
    [
        "SCALE = 1",
        "SCALE = 5\nSCALE -= 4",
        "A, SCALE = 0, 1",
        "lazy from math import cos\nSCALE = cos(0)",
        "type Row[T] = list[T]\ndef first[T](row: Row[T]) -> T: return row[0]\nSCALE = first([1])",
        "ROWS = [[1], []]\nSCALE = len([*row for row in ROWS])",
        "ONE = 1\nSCALE = t'{ONE}'.values[0]",
        "for SCALE in range(2): pass",
        "try:\n    from config import SCALE\nexcept ImportError:\n    SCALE = 1",
        "try:\n    import seaborn\n    from os import SEEK_CUR as SCALE\nexcept ImportError:\n    exit('Install them')",
        "SCALE = 1\nSCALE = float(input())",
        "def set_up():\n    global SCALE\n    SCALE = 1\nset_up()",
        "TABLE = {}\nTABLE.update(a=1)\nSCALE = TABLE['a']",
        "TABLE = []\ndef fill(table): table.append(1)\nfill(TABLE)\nSCALE = TABLE[0]",
        "class Config:\n    pass\nConfig.scale = 1\nSCALE = Config.scale",
        "import torch\ntorch.set_default_dtype(torch.float64)\n"
        "SCALE = torch.tensor(0.1) * 10 + (torch.tensor(0.1).item() - 0.1)",
        "from math import *\nSCALE = cos(0)",
        "def one(): return 1\nSCALE = globals()['one']()",
        "ONE = 1\ndef f(ONE=ONE): return ONE\nSCALE = f()",
        "def one() -> Missing: return 1\nSCALE: Unknown = one()",
        "%time SCALE = 1",
        "if __name__ == '__main__':\n    SCALE = 1\n    while True: pass",
        "SCALE = 1\nif __name__ == '__main__':\n    SCALE = 2",
        "SCALE = (7\n% 2)",
        "globals()['SCALE'] = 1",
        pytest.param("SCALE = 1" + " + 0" * 1000, id="deep expression"),
        "try:\n    import cupy\n    from math import pi\nexcept ImportError: pass\nSCALE = 'pi' not in globals()",
        "try:\n    import seaborn\n    import math\nexcept ImportError: pass\nglobals()['SCALE'] = math.cos(0)",
        "exec('SCALE = 1')",
        "import sys\nsetattr(sys.modules[__name__], 'SCALE', 1)",
        "import builtins\nbuiltins.SCALE = 1",
        "import os\nos.environ['SCALE'] = '1'\nSCALE = int(os.getenv('SCALE'))",
        "import random\nrandom.seed(3)\nSCALE = float(random.random() == random.Random(3).random())",
        "import math\nmath.one = 1\nfrom math import one as SCALE",
        "values = iter([5, 1])\n_ = next(values)\nSCALE = next(values)",
        "match [1]:\n    case [SCALE]: pass",
        "_ = [SCALE := value for value in (3, 1)]",
        "SCALE = len(__file__) > 0 and __name__ != '__main__'",
        "import sys\nSCALE = len(sys.argv)",
        '"""One"""\n"Other text"\nSCALE = len(__doc__) - 2',
        "from __future__ import annotations\ndef f(a: Missing): pass\nSCALE = f.__annotations__['a'] == 'Missing'",
        "def f(a: int): pass\nSCALE = f.__annotations__['a'](1.5)",
        "import functools\n@functools.singledispatch\ndef f(a): return 0\n"
        "@f.register\ndef _(a: int): return 1\nSCALE = f(2)",
        "class Base: pass\nclass Derived(Base): pass\nSCALE = len(Base.__subclasses__())",
        "import pickle\nclass One:\n    value = 1\nSCALE = pickle.loads(pickle.dumps(One())).value",
        "import inspect\nclass One: pass\nSCALE = inspect.getsource(One).count('One')",
        "if __name__ == 'other':\n    SCALE = 2\nelse:\n    SCALE = 1",
        "if __name__ == '__main__':\n    SCALE = 2\nelse:\n    SCALE = 1",
        "if __name__ == '__main__':\n    globals()['SCALE'] = 1",
        "import time\nstart = time.process_time()\nwhile time.process_time() < start + 1.5: SCALE = 0\nelse: SCALE = 1",
    ],
)
def test_setup_code_runs(judge, setup):
    assert get_verdict(judge, f"{setup}\n{NEEDS_SCALE}") == "accepted"


@pytest.mark.parametrize(
    ("setup", "verdict", "exception"),
    [
        ("SCALE = float(input())", "runtime_error", "EOFError"),
        ("from scipy.constants import SCALE", "runtime_error", "ModuleNotFoundError"),
        ("A = 1 / 0\nSCALE = A", "runtime_error", "ZeroDivisionError"),
        ("SCALE = 1 +", "invalid", "SyntaxError"),
        ("SCALE = sum(1 for _ in iter(int, 1))", "time_limit", "SetupTimeoutError"),
        ("SCALE = len(bytearray(2**32))", "memory_limit", "MemoryError"),
        ("import torch; SCALE = torch.ones(10**10)", "memory_limit", "RuntimeError"),
    ],
)
def test_failed_setup_code_is_reported_with_its_line(judge, setup, verdict, exception):
    result = judge.submit(f"# homework\n{setup}\n{NEEDS_SCALE}", "dense-layer", seed=1)
    assert (result.verdict, result.error.exception, result.error.lines[0].number) == (verdict, exception, 2)


@pytest.mark.parametrize(
    "statement",
    [
        "import torch.nn as nn; nn.Linear(2, 2)(torch.ones(2)).sum().backward()",
        "p = torch.ones(2, requires_grad=True); (p * p).backward(torch.ones(2)); torch.optim.Adam([p]).step()",
        "torch.set_num_threads(8); torch.ones(200, 200) @ torch.ones(200, 200)",
        "import warnings; warnings.warn('careful'); torch.tensor(x)",
        "print('x' * 10**6, '\\ud800'); import sys; sys.stderr.write('y'); sys.stdout.flush()",
        "import logging; logging.basicConfig(level=1); logging.info('%s', x)",
        "import numpy as np; np.linalg.inv(np.eye(2)); np.random.default_rng().random(); np.fft.fft([1])",
        "import bz2, csv, ctypes, datetime, decimal, fractions, hashlib, sqlite3, ssl, statistics, zlib",
        "'é'.encode('cp1252')",
        "import contextlib, os\n    with open(os.devnull, 'w') as f, contextlib.redirect_stdout(f): print(1)",
        "from concurrent.futures import ThreadPoolExecutor\n"
        "    with ThreadPoolExecutor(4) as p: list(p.map(abs, [1, 2]))",
        "torch.testing.assert_close(x, x); torch.broadcast_shapes(x.shape, x.shape); torch.manual_seed(0)",
        "torch.func.grad(lambda v: v.sum())(x); breakpoint(); display(x)",
    ],
)
def test_common_library_calls_work_in_a_solution(judge, statement):
    result = judge.submit(insert_statement(statement), seed=1)
    assert result.verdict == "accepted", result


@pytest.mark.parametrize(
    "decorator", ["torch.no_grad()", "torch.inference_mode()", "torch.compile", "torch.compile(mode=None)"]
)
def test_decorated_solution_is_accepted(judge, decorator):
    assert get_verdict(judge, CORRECT.replace("def ", f"@{decorator}\ndef ")) == "accepted"


def test_long_output_is_truncated_without_failing(judge):
    result = judge.run(insert_statement("print('x' * 10**7)"))
    assert result.verdict == "accepted"
    assert len(result.examples[0].printed.splitlines()[0]) == MAX_PRINTED_LENGTH


@pytest.mark.parametrize(
    "test_line",
    [
        "dense_layer = dense_layer(torch.ones(1, 2), torch.ones(3, 2), torch.ones(3))",
        "dense_layer = torch.nn.Linear(2, 3)",
        "from functools import partial\ndense_layer = partial(dense_layer, weight=torch.ones(3, 2))",
        "dense_layer = torch.nn.functional.linear",
        "from torch.nn.functional import linear as dense_layer",
        "for dense_layer in range(3): pass",
        "del dense_layer",
    ],
)
def test_reusing_the_function_name_keeps_the_definition(judge, test_line):
    assert get_verdict(judge, f"{CORRECT}{test_line}") == "accepted"
    assert get_verdict(judge, f"{ALIASED_SETUP}{NEEDS_TABLE}{test_line}") == "accepted"
    assert judge.submit(f"{MISSING_BIAS}{test_line}", seed=1).pitfalls == ["missing-bias"]


def test_module_instance_can_replace_an_earlier_definition(judge):
    module = "class Layer(torch.nn.Module):\n    forward = staticmethod(solve)\ndense_layer = Layer()\n"
    assert get_verdict(judge, MISSING_BIAS + CORRECT.replace("dense_layer", "solve") + module) == "accepted"


def test_last_definition_counts(judge):
    assert get_verdict(judge, MISSING_BIAS + CORRECT) == "accepted"
    assert judge.submit(build_notebook(CORRECT, MISSING_BIAS)).pitfalls == ["missing-bias"]
    reassigned_source = CORRECT + MISSING_BIAS.replace("dense_layer", "other") + "dense_layer = other"
    assert judge.submit(reassigned_source).pitfalls == ["missing-bias"]


def test_syntax_error_in_the_last_definition_is_invalid_only_in_a_script(judge):
    broken, stub = CORRECT.replace("+ bias", "+ + ("), f"{HEADER}    pass\n"
    assert get_verdict(judge, CORRECT + broken) == "invalid"
    assert get_verdict(judge, broken + CORRECT) == "accepted"
    assert get_verdict(judge, build_notebook(stub, broken)) == "invalid"
    result = judge.submit(read_submission(build_notebook(CORRECT, broken), "hw.ipynb"))
    assert (result.verdict, result.skipped[0].lines[0].file) == ("accepted", "hw.ipynb, cell 3")


def test_indented_file_is_accepted(judge):
    assert judge.submit(CORRECT.replace("\n", "\n  ").replace("import", "  import")).verdict == "accepted"


def test_spaces_pasted_from_a_web_page_are_repaired(judge):
    assert get_verdict(judge, CORRECT.replace(" ", "\N{NO-BREAK SPACE}") + "\N{ZERO WIDTH SPACE}") == "accepted"


def test_hundreds_of_unparsable_lines_are_skipped(judge):
    assert get_verdict(judge, "First we consider the shapes.\n" * 500 + CORRECT) == "accepted"


def test_notebook_runs_as_main(judge):
    setup = "TABLE = {}\nif __name__ == '__main__':\n    alias = TABLE\n    alias['scale'] = 1"
    assert (
        get_verdict(judge, build_notebook("TABLE = {}", setup, NEEDS_TABLE.replace("['scale']", ".get('scale', 0)")))
        == "accepted"
    )
