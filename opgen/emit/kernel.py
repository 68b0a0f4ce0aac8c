"""What the templates of a kernel and of its tiling data are given."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.emit import cpp
from opgen.emit.code import Code, TilingField
from opgen.emit.conditions import Alias, Block, RowTypes, TypeParameter
from opgen.emit.formulas import Formula, FormulaWriter
from opgen.emit.names import Names
from opgen.emit.placeholders import Placeholder
from opgen.emit.routine import counts_of
from opgen.hardware import Family
from opgen.ir.operator import Operator
from opgen.vector.buffers import WORK_ROLES, Buffer
from opgen.vector.compose import rounds_floats
from opgen.vector.maths import with_dependencies
from opgen.vector.plan import Plan
from opgen.vector.steps import calls
from opgen.vector.variants import Variant

_SIZES = {4: "* sizeof(float)", 8: "* sizeof(int64_t)"}


class Tensor(NamedTuple):
    id: str
    type: str
    reduced: bool
    tiles: int  # one for each piece of an input that is split
    pieces: Sequence[tuple[str, int]]  # the id and the index of each that the formula uses


class Queue(NamedTuple):
    id: str
    local: str
    tensors: Sequence[Tensor]
    length: str  # of each tensor in it

    @property
    def packed(self) -> bool:
        return len(self.tensors) > 1

    @property
    def offsets(self) -> list[str]:
        return [_bytes(self.tensors[:index]) for index in range(len(self.tensors))]

    @property
    def element_bytes(self) -> str:
        total = _bytes(self.tensors)
        return f"({total})" if " + " in total else total


@dataclass(frozen=True)
class KernelContext:
    op: Operator
    schedule: Code
    heading: Sequence[str]
    headers: Sequence[str]
    namespaces: Sequence[str]
    helpers: Sequence[str]  # the maths functions in use
    type_parameters: Sequence[TypeParameter]
    type_aliases: Sequence[Alias]
    bool_parameters: Sequence[TypeParameter]  # those that may be bool
    template_parameters: Sequence[str]  # of its class
    type_arguments: Sequence[str]
    kernel_instance: str  # its class with those arguments
    inputs: Sequence[Tensor]  # those that it moves
    outputs: Sequence[Tensor]
    tensors: Sequence[Tensor]
    addresses: Sequence[str]  # that Init takes
    entry_parameters: Sequence[str]
    shapes_parameter: str
    workspace_field: str
    in_queues: Sequence[Queue]
    out_queues: Sequence[Queue]
    buffers: Sequence[str]  # each TBuf
    buffer_groups: Sequence[Block]  # their InitBuffer calls
    early_groups: int  # how many of those come before the queues
    formulas: Sequence[Formula]
    branches: Sequence[Block]  # that call the formulas
    placeholders: Sequence[str]
    reduces: bool
    folds_integers: bool
    uses_results: bool  # some call works on the results of a tile
    pads_count: bool  # to whole repeats, for comparisons
    kernel_type: str  # `plain`, `guarded` or empty
    kernel_type_guard: str
    padded_copies: str  # whether the chips have DataCopyPad: `always`, `guarded` or `never`
    simpler_classes: Sequence[str] = ()  # those of the schedules that tiling tries first
    outline: str = "kernel/outline.cpp.j2"
    key_test: str = "TILING_KEY_IS({})"


class TilingDataContext(NamedTuple):
    op: Operator
    schedule: Code
    fields: Sequence[TilingField]
    reduces: bool


def kernel_context(
    plan: Plan,
    names: Names,
    types: RowTypes,
    code: Code,
    writer: FormulaWriter,
    placeholders: Sequence[Placeholder],
    others: Sequence[Plan] = (),
    tiling_header: str = "",
) -> KernelContext:
    """`others` are the plans of the other schedules in the same file."""
    op = plan.op
    tensors = {name: _tensor(plan, names, types, name) for name in plan.moved}
    helpers = with_dependencies(name for each in (plan, *others) for name in _helpers(each, placeholders))
    headers = ["kernel_operator.h", tiling_header or f"{op.snake}_tiling.h"]
    headers += [f"lib/{name}" for name in code.kernel_headers]
    headers += [f"{op.snake}_math.h"] if helpers else []
    headers += ["kernel_operator_list_tensor_intf.h"] if any(tensor.is_list for tensor in op.tensors) else []
    workspace = ["workspace"] if code.syncs or op.workspace is not None else []
    entry = [names.tensors[name] if name in tensors else f"/* {names.tensors[name]} */" for name in op.tensor_names]
    entry += [names.local("output_shapes")] if code.reported_shapes else []
    macros = [parameter.macro for parameter in types.parameters]
    work_buffers = [buffer for buffer in plan.buffers if not buffer.is_queue]
    untyped = [family for family in op.families if "separate_cores" not in family.traits]
    pads = {family.pads for family in op.families}

    def queues(role: str) -> list[Queue]:
        return [
            Queue(names.buffer(queue), names.view(queue), [tensors[n] for n in queue.tensors], _length(code, queue))
            for queue in plan.buffers
            if queue.role == role
        ]

    return KernelContext(
        op=op,
        schedule=code,
        heading=cpp.comment_lines(f"{op.name}: {op.description}" if op.description else f"The kernel of {op.name}."),
        headers=sorted(headers),
        namespaces=["AscendC", *code.namespaces, *([f"{op.snake}_math"] if helpers else [])],
        helpers=helpers,
        type_parameters=types.parameters,
        type_aliases=types.aliases,
        bool_parameters=[parameter for parameter in types.parameters if parameter.stored != parameter.id],
        template_parameters=[*(f"typename {each.id}" for each in types.parameters), *code.template_parameters],
        type_arguments=macros,
        kernel_instance=types.instance(op.kernel_class),
        inputs=[tensors[name] for name in plan.loaded],
        outputs=[tensors[name] for name in plan.stored],
        tensors=list(tensors.values()),
        addresses=[tensor.id for tensor in tensors.values()] + workspace,
        entry_parameters=[*entry, *(workspace or ["/* workspace */"]), "tiling"],
        shapes_parameter=names.local("output_shapes"),
        workspace_field="" if op.workspace is None else names.local("workspace_bytes"),
        in_queues=queues("input"),
        out_queues=queues("output"),
        buffers=list(map(names.buffer, sorted(work_buffers, key=_declaration_order))),
        buffer_groups=init_buffers(work_buffers, plan.variants, names, types, code),
        early_groups=sum(buffer.gap > 0 for buffer in work_buffers),
        formulas=writer.formulas(),
        branches=writer.branches(types),
        placeholders=[placeholder.code for placeholder in placeholders],
        reduces=plan.reduces,
        folds_integers=plan.folds_integers,
        uses_results=any("results" in counts_of(routine) for routine in plan.routines),
        pads_count=not plan.form.strided and any(buffer.role == "mask" for buffer in work_buffers),
        kernel_type="" if len(untyped) == len(op.families) else "guarded" if untyped else "plain",
        kernel_type_guard=_guard(op.families, untyped),
        padded_copies="always" if pads == {True} else "guarded" if True in pads else "never",
    )


def tiling_data_context(plan: Plan, names: Names, code: Code) -> TilingDataContext:
    op = plan.op
    fields = [TilingField("uint64_t", field, f"the dim {dim}") for dim, field in names.dims.items()]
    fields += code.fields
    if op.workspace is not None:
        fields.append(TilingField("uint64_t", names.local("workspace_bytes"), "without the system's share"))
    for field in plan.fields:
        node = op.formula.nodes[field.source] if op.formula and isinstance(field.source, int) else None
        note = cpp.comment(node.text) if node and node.op != "attr" else ""
        fields.append(TilingField(field.type, names.field(field), note))
    return TilingDataContext(op, code, fields, plan.reduces)


def _tensor(plan: Plan, names: Names, types: RowTypes, name: str) -> Tensor:
    pieces = [(names.access(access), access.piece) for access in plan.stage.accesses(name) if access.split]
    return Tensor(names.tensors[name], types.of_tensor[name], name in plan.reduced, plan.pieces(name), pieces)


def _bytes(tensors: Sequence[Tensor]) -> str:
    counts = Counter(tensor.type for tensor in tensors for _ in range(tensor.tiles))
    return " + ".join(f"{n} * sizeof({name})" if n > 1 else f"sizeof({name})" for name, n in counts.items()) or "0"


def _length(code: Code, buffer: Buffer) -> str:
    return code.result_length if buffer.on_results else code.tile_length


def _helpers(plan: Plan, placeholders: Sequence[Placeholder]) -> list[str]:
    used = [call.api for routine in plan.routines for each in (routine, *routine.passes) for call in calls(each.steps)]
    if not {"VecPow", "VecRemainder"}.isdisjoint(used) and not rounds_floats(plan.op.families):
        used.append("VecRound")
    return used + [placeholder.api for placeholder in placeholders if placeholder.in_maths_header]


def _declaration_order(buffer: Buffer) -> tuple[int, int]:
    return ("kept", *WORK_ROLES, "wide").index(buffer.role), buffer.number


def init_buffers(
    buffers: Sequence[Buffer], variants: Mapping[Row, Variant], names: Names, types: RowTypes, code: Code
) -> list[Block]:
    blocks = []
    for _, group in itertools.groupby(buffers, key=lambda buffer: (buffer.variants, buffer.gap)):
        own = list(group)
        rows = {row for row, variant in variants.items() if own[0].serves(variant)}
        sizes = (f"{_length(code, each)} {'/ 8' if each.role == 'mask' else _SIZES[each.size]}" for each in own)
        lines = [
            f"pipe.InitBuffer({names.buffer(each)}, {size}"
            + (f" + {each.gap}); // the gap puts the rest in other banks" if each.gap else ");")
            for each, size in zip(own, sizes, strict=True)
        ]
        blocks.append(Block(types.condition(rows, types.rows), lines))
    return blocks


def _guard(families: Sequence[Family], untyped: Sequence[Family]) -> str:
    typed = dict.fromkeys(f"__CCE_AICORE__ == {family.arch}" for family in families if family not in untyped)
    return (
        f"{' || '.join(typed)} // the build for {' and '.join(family.name for family in untyped)} takes no kernel type"
    )
