"""The gtest files of an operator, for the repository's own fakers of the toolkit's contexts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.signature import Row, Shape
from opgen.cases.facts import unless_refused
from opgen.emit import cpp
from opgen.emit.templates import Templates
from opgen.hardware import FORMATS, Chip
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import kernel_decides
from opgen.layouts.calling.cases import Example, choose_examples
from opgen.layouts.calling.cpp_case import ATTR_TYPES, CppCase
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule
from opgen.schedules.tiler import Tiling

_TEMPLATES = "layouts/ops_repo/tests/"
_FORMAT_NAMES = {code: name for name, code in reversed(FORMATS.items())}
_SIZES = ("Small", "Large", "WithoutOptionalTensors")


class Context(NamedTuple):
    """One call, as the fakers take it."""

    name: str
    constants: list[str]  # statements
    inputs: list[str]
    outputs: list[str]
    blank_outputs: list[str]  # for inference to fill
    attrs: list[str]
    counts: list[str]  # of the inputs and of the outputs, where a tensor is a list or is left out
    shapes: list[str]  # that the outputs must get
    tiling: Tiling | None


class _Tests(NamedTuple):
    op: Operator
    chip: Chip
    contexts: list[Context]
    macros: list[str]  # that the kernel is compiled with
    addresses: list[str]  # of the kernel's tensors


def unit_test_files(schedule: Schedule, case: CppCase, templates: Templates) -> dict[Role, str]:
    op, examples = schedule.op, choose_examples(schedule)
    row, ids = case.example.launch.row, schedule.names().tensors
    own = [each for each in examples if each.launch.row == row]
    others = list({each.launch.row: each for each in reversed(examples) if each.launch.row != row}.values())
    contexts = [_context(schedule, name, each) for name, each in zip(_SIZES, own, strict=False)]
    contexts += [_context(schedule, f"OtherDtypes{number}", each) for number, each in enumerate(others[::-1][:3], 1)]
    addresses = [f"memory.Upload(data.{ids[tensor.declared]})" for tensor in op.tensors]
    addresses += ["memory.Allocate(1024)"] * any(kernel_decides(tensor.shape) for tensor in op.outputs)
    tests = _Tests(op, case.example.launch.chip, contexts, _macros(op, row), addresses)
    roles = {
        "inference_test": "infershape.cpp",
        "tiling_test": "tiling.cpp",
        "kernel_test": "kernel.cpp",
        "kernel_test_tiling": "tiling_data.h",
    }
    files = {Role(role, op.name): templates.render(_TEMPLATES + name, tests) for role, name in roles.items()}
    shared = {
        Role(f"tests/ut/op_kernel/{n}"): templates.render(_TEMPLATES + n, tests) for n in ("CMakeLists.txt", "gm.h")
    }
    return files | shared


def _macros(op: Operator, row: Row) -> list[str]:
    return [f"-DDTYPE_{tensor.name.upper()}={dtype.cpp}" for tensor, dtype in zip(op.tensors, row.dtypes, strict=True)]


def _context(schedule: Schedule, name: str, example: Example) -> Context:
    op, row, ids = schedule.op, example.launch.row, schedule.names().tensors

    def describe(tensor: Tensor, shape: Shape) -> str:
        index = op.tensors.index(tensor)
        value = f", true, {ids[tensor.name]}.data()" * tensor.constant
        types = f"ge::{row.dtypes[index].enum}, ge::FORMAT_{_FORMAT_NAMES[row.formats[index]]}"
        return f"{{{{{cpp.braced(shape)}, {cpp.braced(shape)}}}, {types}{value}}}"

    def each(tensors: Sequence[Tensor]) -> list[tuple[Tensor, Shape]]:
        return [(tensor, shape) for tensor in tensors for shape in example.tensors(tensor)]

    counts = [[len(example.tensors(tensor)) for tensor in side] for side in (op.inputs, op.outputs)]
    decided = any(kernel_decides(tensor.shape) for tensor in op.outputs)
    return Context(
        name=name,
        constants=[
            f"std::vector<{op.dtypes(row)[constant].cpp}> {ids[constant]} = {cpp.braced(example.values[constant])};"
            for constant in op.constants
        ],
        inputs=[describe(tensor, shape) for tensor, shape in each(op.inputs)],
        outputs=[describe(tensor, shape) for tensor, shape in each(op.outputs)],
        blank_outputs=[describe(tensor, ()) for tensor, _ in each(op.outputs)],
        attrs=[
            f'{{"{attr.name}", AnyValue::CreateFrom<{ATTR_TYPES[attr.type]}>({value})}}'
            for attr in op.attrs
            for value in [cpp.attr_value(attr.type, example.values[attr.name])]
        ],
        counts=list(map(cpp.braced, counts)) if any(count != 1 for side in counts for count in side) else [],
        shapes=[] if decided else [cpp.braced(shape) for _, shape in each(op.outputs)],
        tiling=unless_refused(schedule.tiler().tile, example.launch),
    )
