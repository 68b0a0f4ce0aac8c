"""One operator on PyTorch's tensors: it allocates the outputs as the Meta function does, and launches on the model."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.errors import RefusalError
from opgen.base.signature import instances
from opgen.hardware import DTYPES, DType
from opgen.ir.inference.output_terms import output_terms
from opgen.ir.inference.symbolic import SymbolicCall
from opgen.layouts.calling.dtypes import ByAttr, Fixed, Like, dtype_rule
from opgen.model import Project
from opgen.schedules.schedule import Schedule

Arguments = Mapping[str, Any]  # by the spec's names: tensors, lists of them, None, attributes and constant inputs


class TorchRefusalError(RefusalError, RuntimeError):
    """PyTorch's own operators refuse with a RuntimeError, and so do the bindings."""


def _members(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


class ModelOperator:
    def __init__(self, torch: Any, project: Project, schedule: Schedule, soc: str | None, strict: bool) -> None:
        self._torch, self._project, self._op, self._strict = torch, project, schedule.op, strict
        self._opdef = project.operator(self._op.name)
        self._chip = project.chip(self._opdef, soc)
        self._terms = output_terms(self._op) or {}
        self._dtypes = {name: dtype_rule(schedule.plan, name) for name in self._terms}
        self._first_row = self._op.dtypes(schedule.plan.rows[self._chip.family][0])

    def with_defaults(self, given: Arguments) -> dict[str, Any]:
        """For what a schema lacks, or gives as None."""
        attrs = {attr.name: attr.default for attr in self._op.attrs if given.get(attr.name) is None}
        return dict.fromkeys(self._op.tensor_names) | dict(given) | attrs

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except RefusalError as error:
            reason = str(error).removeprefix("refused: ")
            raise TorchRefusalError(reason if self._op.name in reason else f"[{self._op.name}] {reason}") from None

    def allocate(self, arguments: Arguments) -> dict[str, Any]:
        op = self._op
        with self._refusing():
            if not op.is_foreach:
                return self._allocate(arguments)
            lengths = [len(arguments[name]) for name in op.lists]
            if len(set(lengths)) > 1 or not lengths[0]:
                raise RefusalError(f"the lists must have one length above 0, and have {', '.join(map(str, lengths))}")
            each = [
                self._allocate({**arguments, **{name: arguments[name][at] for name in op.lists}})
                for at in range(lengths[0])
            ]
            return {name: [member[name] for member in each] for name in self._terms}

    def _allocate(self, arguments: Arguments) -> dict[str, Any]:
        tensors = {t.name: _members(arguments[t.name]) for t in self._op.inputs if not t.constant}
        shapes = {name: [list(member.shape) for member in members] for name, members in tensors.items()}
        call = SymbolicCall(shapes | {name: [[len(arguments[name])]] for name in self._op.constants}, arguments)
        first = next((member for members in tensors.values() for member in members), None)
        if first is None:
            raise RefusalError("it was given no tensor")
        outputs = {}
        for name, term in self._terms.items():
            if any(dim < 0 for dim in call[term]):
                raise RefusalError(f"{name} would have the shape {call[term]}")
            outputs[name] = first.new_empty(call[term], dtype=self._dtype(name, tensors, arguments))
        return outputs

    def _dtype(self, output: str, tensors: Mapping[str, list[Any]], arguments: Arguments) -> Any:
        rule, found = self._dtypes[output], list[DType]()
        assert rule is not None
        if isinstance(rule, Like):
            return tensors[rule.source][0].dtype
        if isinstance(rule, Fixed):
            found = [rule.dtype]
        elif isinstance(rule, ByAttr):
            found = [dtype for choice, dtype in rule.choices.items() if choice == arguments[rule.attr.name]]
        else:
            given = [{_dtype_name(member) for member in tensors[name]} for name in rule.sources]
            fits = (row for row in rule.rows if all(own <= {d.name} for own, d in zip(given, row, strict=True)))
            found = [rule.rows[row] for row in fits]
        if not found:
            raise RefusalError(f"no row of its dtypes gives {output} for these arguments")
        return getattr(self._torch, found[0].name)

    def launch(self, arguments: Arguments) -> None:
        """Writes into the outputs among the arguments."""
        op = self._op
        tensors = {t.declared: _members(arguments[t.declared]) for t in op.tensors if not t.constant}
        written = {
            name: member
            for tensor in op.outputs
            for name, member in zip(
                instances(tensor.declared, tensor.is_list, len(tensors[tensor.declared])),
                tensors[tensor.declared],
                strict=True,
            )
        }
        with self._refusing():
            if not all(member.is_contiguous() for member in written.values()):
                raise RefusalError("an output must be contiguous")
            dtypes = self._row(tensors)
            result = self._project.run(
                self._opdef,
                self._chip,
                self._inputs(tensors, arguments),
                dtypes,
                {attr.name: arguments[attr.name] for attr in op.attrs},
                strict=self._strict,
                counts={t.declared: len(tensors[t.declared]) for t in op.outputs if t.is_list or t.optional},
                output_shapes={name: tuple(member.shape) for name, member in written.items()},
            )
        print(result.printed, end="")
        for finding in result.warnings:
            warnings.warn(f"{op.name}: {finding}", stacklevel=1)
        with self._torch.no_grad():
            for name, member in written.items():
                values = self._torch.tensor(result.outputs[name]).reshape(-1)
                member.view(-1)[: values.numel()] = values  # fewer, where the kernel decides the shape

    def _row(self, tensors: Mapping[str, list[Any]]) -> dict[str, DType]:
        """Refuses dtypes that the operator does not list, before any tensor is converted."""
        dtypes: dict[str, DType] = {}
        for name, members in tensors.items():
            for own in map(_dtype_name, members):
                if own not in DTYPES:
                    raise RefusalError(f"it does not take {name} as {own}")
                if dtypes.setdefault(name, DTYPES[own]) != DTYPES[own]:
                    raise RefusalError(f"the members of {name} differ in dtype")
        if not self._op.selection:
            self._project.choose_row(self._opdef, self._chip, dtypes)
        return dtypes

    def _inputs(self, tensors: Mapping[str, list[Any]], arguments: Arguments) -> dict[str, Any]:
        arrays: dict[str, Any] = {
            name: convert(np.array(arguments[name]), self._first_row[name]) for name in self._op.constants
        }
        for tensor in (tensor for tensor in self._op.inputs if tensors.get(tensor.name)):
            members = list(map(self._array, tensors[tensor.name]))
            arrays[tensor.name] = members if tensor.is_list else members[0]
        return arrays

    def _array(self, tensor: Any) -> Array:
        """NumPy has no bfloat16, so such values travel as float32."""
        array: Array = (tensor.float() if tensor.dtype == self._torch.bfloat16 else tensor).numpy(force=True)
        return array
