"""The mistakes that every problem diagnoses, with no authoring."""

from enum import StrEnum


class GeneralMistake(StrEnum):
    """The id of a general mistake, with its default deduction and its hint."""

    deduction: float
    hint: str

    NOT_IMPLEMENTED = "not-implemented", 1.0
    NOT_A_TENSOR = "not-a-tensor", 0.1
    WRONG_DTYPE = "wrong-dtype", 0.1
    FLOAT32_PRECISION = "float32-precision", 0.1
    MUTATES_INPUT = "mutates-input", 0.1
    CHANGED_DEFAULT = "changed-default", 0.1, "Compare your function's first line with the starter's."
    MISSING_DEFAULT = "missing-default", 0.1, "Compare your function's first line with the starter's."
    WRONG_SIGNATURE = "wrong-signature", 0.2, "Compare your function's first line with the starter's."
    WRONG_SHAPE = "wrong-shape", 0.1, "Print the shape after each step, for the smallest input that is allowed."
    ROUNDED_OUTPUT = "rounded-output", 0.1
    UNSUPPORTED_DIMENSIONS = "unsupported-dimensions", 0.1, "Count dimensions from the end: -1 is always the last."
    NUMPY_ON_TENSORS = "numpy-on-tensors", 0.2, "Most NumPy functions have a torch function of the same name."

    def __new__(cls, mistake_id: str, deduction: float, hint: str = "") -> GeneralMistake:
        """Create a member whose value is `mistake_id`."""
        member = str.__new__(cls, mistake_id)
        member._value_, member.deduction, member.hint = mistake_id, deduction, hint
        return member
