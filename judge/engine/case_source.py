"""Generates Python source for a case."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from judge.protocol.cases import Action, ActionReference, SerializedCase, SerializedTensor
from judge.protocol.outputs import CaseOutput, Container, FieldRole
from judge.util.nested import format_subscripts, iterate_children, iterate_leaves


class CaseSource(NamedTuple):
    """A case as source code."""

    statements: tuple[str, ...]  # simple statements that run it and print what is compared, given `torch`
    outline: tuple[str, ...]  # only its inputs and calls, with tensors written as nested lists


def generate_case_source(case: SerializedCase, expected: CaseOutput, prints_inputs: bool = False) -> CaseSource:
    """Return the source of `case`. With `prints_inputs`, the statements end by printing the inputs."""
    writer, outline_writer = _SourceWriter(case, is_outline=False), _SourceWriter(case, is_outline=True)
    statements = writer.write_case(expected)
    if prints_inputs:
        statements += (f"print({', '.join(writer.input_names)})",)
    return CaseSource(statements, outline_writer.write_case(expected))


class _SourceWriter:
    def __init__(self, case: SerializedCase, is_outline: bool) -> None:
        self.input_names: list[str] = []
        self._case, self._is_outline = case, is_outline
        self._lines: list[str] = []
        self._variables: dict[int, str] = {}  # by the id of the serialized value
        self._result_names: dict[int, str] = {}  # by action index
        self._used_names = {"torch", "print", "float", *(action.target for action in case if not action.on)}
        self._use_counts: Counter[int] = Counter()
        self._referenced_actions: set[int] = set()
        for action in case:
            self._count_uses((action.on, *(action.arguments or {}).values()))

    def write_case(self, expected: CaseOutput) -> tuple[str, ...]:
        for index, action in enumerate(self._case):
            result_types = {
                field.location: array_type
                for field, array_type in zip(expected.fields, expected.array_types, strict=True)
                if field.action_index == index and field.role is FieldRole.RESULT
            }
            float_outputs = [
                location
                for location, array_type in result_types.items()
                if array_type and array_type.container is Container.TENSOR and array_type.dtype.startswith("float")
            ]
            self._write_action(index, action, bool(result_types), float_outputs)
        return tuple(self._lines)

    def _write_action(self, index: int, action: Action, has_result: bool, float_outputs: list[str]) -> None:
        arguments = action.arguments or {}
        names = {name: self._format_argument(name, value) for name, value in arguments.items()}
        gradient_names = () if self._is_outline else action.grad
        leaves = [names[name] + path for name in gradient_names for path in _find_float_tensors(arguments[name])]
        self._lines += [f"{leaf}.requires_grad_()" for leaf in leaves]
        expression = f"{self._result_names[action.on.action]}.{action.target}" if action.on else action.target
        if action.arguments is not None:
            texts = [
                text if position < action.positional else f"{name}={text}"
                for position, (name, text) in enumerate(names.items())
            ]
            expression += f"({', '.join(texts)})"
        is_assigned = bool(leaves) or index in self._referenced_actions or not has_result
        if is_assigned:
            variable = "result" if has_result else action.target.lower()
            expression = self._result_names[index] = self._assign_variable(variable, expression)
        if self._is_outline:
            call = self._lines.pop() if is_assigned else expression
            self._lines.append(f"{call}  # call {index + 1}" if len(self._case) > 1 else call)
            return
        printed_expressions = [expression] if has_result else []
        self._lines += [f"print({name})" for name in (*printed_expressions, *(names[name] for name in action.updates))]
        if leaves and float_outputs:
            self._write_gradients([expression + location for location in float_outputs], leaves)

    def _write_gradients(self, outputs: list[str], leaves: list[str]) -> None:
        """Write the weighting that `judge.execution.executor` differentiates."""
        terms = [
            f"({output}.flatten() * (torch.arange({output}.numel()) + {number}).double().sin()).sum()"
            for number, output in enumerate(outputs, 1)
        ]
        loss = self._assign_variable("loss", " + ".join(terms))
        self._lines.append(f"print(torch.autograd.grad({loss}, [{', '.join(leaves)}], materialize_grads=True))")

    def _count_uses(self, values: Iterable[Any]) -> None:
        for value in values:
            if isinstance(value, ActionReference):
                self._referenced_actions.add(value.action)
            elif isinstance(value, SerializedTensor | list | dict | tuple):
                self._use_counts[id(value)] += 1
                if self._use_counts[id(value)] == 1:
                    self._count_uses(item for _, item in iterate_children(value))

    def _format_argument(self, name: str, value: Any) -> str:
        needs_variable = isinstance(value, SerializedTensor | list | dict) or _find_float_tensors(value)
        if needs_variable and id(value) not in self._variables:
            self._variables[id(value)] = self._assign_variable(name, self._format_literal(value))
            self.input_names.append(self._variables[id(value)])
        return self._variables.get(id(value)) or self._format_literal(value)

    def _assign_variable(self, name: str, expression: str) -> str:
        variable, suffix = name, 1
        while variable in self._used_names:
            suffix += 1
            variable = f"{name}_{suffix}"
        self._used_names.add(variable)
        self._lines.append(f"{variable} = {expression}")
        return variable

    def _format_literal(self, value: Any) -> str:
        if isinstance(value, SerializedTensor):
            return self._format_tensor(value)
        if isinstance(value, ActionReference):
            return self._result_names[value.action]
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key!r}: {self._format_item(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            items = ", ".join(map(self._format_item, value))
            return f"[{items}]" if isinstance(value, list) else f"({items}{',' if len(value) == 1 else ''})"
        is_special = isinstance(value, float) and not math.isfinite(value)
        return f"float('{value}')" if is_special and not self._is_outline else repr(value)

    def _format_item(self, item: Any) -> str:
        return self._format_argument("shared", item) if self._use_counts[id(item)] > 1 else self._format_literal(item)

    def _format_tensor(self, tensor: SerializedTensor) -> str:
        array = np.frombuffer(tensor.data, tensor.dtype).reshape(tensor.shape)
        if not array.size:
            return f"torch.zeros({tensor.shape}, dtype=torch.{tensor.dtype})"
        elements = self._format_elements(array.tolist())
        return elements if self._is_outline else f"torch.tensor({elements}, dtype=torch.{tensor.dtype})"

    def _format_elements(self, value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(self._format_elements, value))}]"
        return self._format_literal(value or type(value)()).removesuffix(".0")  # a negative zero loses its sign


def _find_float_tensors(value: Any) -> list[str]:
    """Return the subscripts of the floating-point tensors in `value`, in the order of their gradients."""
    return [
        format_subscripts(keys)
        for keys, leaf in iterate_leaves(value)
        if isinstance(leaf, SerializedTensor) and leaf.dtype.startswith("float")
    ]
