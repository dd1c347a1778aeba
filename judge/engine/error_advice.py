"""Fixed advice for the exceptions that learners meet most."""

import re

from judge.results.model import SubmissionError

# Each entry is a pattern for "ExceptionName: message", and its advice. The first match applies.
_ADVICE = (
    (
        r"(?i:cuda|nvidia|'mps' backend|support for mps)",
        "The judge has no GPU. Remove `.cuda()` and `device=...`: the inputs are on the CPU.",
    ),
    (
        r"^RuntimeError: (?i:(?=.*double)(?=.*float))",
        "A float32 module or tensor was combined with the float64 inputs. Create it with `dtype=x.dtype`, or call "
        "`.double()` on a module before you copy the weights into it.",
    ),
    (
        r"^TypeError: .*invalid combination of arguments - got \([^)]*\b(out=NoneType|axis=)"
        r"|^TypeError: (mean|sum|prod|cumsum|any|all|std|var|(arg)?m(ax|in))\(\):? "
        r"(got an unexpected keyword argument '(axis|out)'|argument 'dim' must be int, not NoneType)"
        r"|^AttributeError: 'Tensor' object has no attribute '(astype|copy)'"
        r"|Can't call numpy\(\) on Tensor that requires grad|Cannot interpret 'torch\.\w+' as a data type",
        "The inputs are torch tensors, not NumPy arrays. Use torch's own operations on them, such as "
        "`x.mean(dim, keepdim=True)`.",
    ),
    (r"^EOFError", "There is no standard input, so `input()` fails. Take what you need from the arguments."),
    (r"^PermissionError", "A submission cannot use files, the network or other processes."),
)


def get_error_advice(error: SubmissionError) -> str:
    """Return advice for `error`, or an empty string. It never affects a verdict or a score."""
    text = f"{error.exception}: {error.message}"
    return next((advice for pattern, advice in _ADVICE if re.search(pattern, text, re.DOTALL)), "")
