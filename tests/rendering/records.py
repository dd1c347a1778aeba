"""Builds result records for tests that need no judge."""

from judge.results.model import Example, GroupResult, Mistake, OutputValue, Result, SourceLine, SubmissionError


def build_value_pair(expected_numbers, actual_numbers, shape=None, path="result"):
    """Return an expected and an actual float64 value, with every unequal element marked as wrong."""
    shape = (len(expected_numbers),) if shape is None else shape
    pairs = enumerate(zip(expected_numbers, actual_numbers, strict=True))
    wrong_indices = tuple(index for index, (expected, actual) in pairs if expected != actual)
    return tuple(
        OutputValue(path, "", "float64", shape, tuple(numbers), wrong_indices)
        for numbers in (expected_numbers, actual_numbers)
    )


def build_failing_example(*value_pairs, **fields):
    """Return a failing example with one output field for each (expected, actual) pair."""
    expected, actual = zip(*value_pairs, strict=True)
    return Example("A group", ("print(f())",), False, expected, actual, **fields)


def build_wrong_answer(**fields):
    """Return a graded wrong answer with one passed and one failed group, and with `fields` overridden."""
    groups = GroupResult("small", "Small inputs", 1, True), GroupResult("large", "Large inputs", 1, False)
    defaults = {"problem": "softmax", "verdict": "wrong_answer", "score": 0.5, "sandbox": "native", "groups": groups}
    return Result(**defaults | fields)


def build_result_filled_with(text, graded=True):
    """Return a result that has `text` in every string field."""
    error = SubmissionError(text, text, (SourceLine(text, 1, text),))
    expected = OutputValue(text, "", text, (2,), (1.0, text), (0,)), OutputValue(f"{text}2", text, text, (), ())
    actual = OutputValue(text, "", text, (2,), (2.0, text), (0,)), OutputValue(f"{text}2", f"{text}2", text, (), ())
    example = Example(text, (text,), False, expected, actual, text, error, outline=(text,))
    return Result(
        problem=text,
        verdict="wrong_answer",
        pitfalls=[text],
        sandbox=text,
        message=text,
        graded=graded,
        mistakes=(Mistake(text, text, 0.1, text),),
        groups=(GroupResult(text, text, 1, False),),
        observations=(text,),
        notes=(text,),
        error=error,
        skipped=(SubmissionError(text, text, ()),),
        examples=(example,),
        counterexample=example,
    )
