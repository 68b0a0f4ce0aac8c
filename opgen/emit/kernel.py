"""What the kernel's templates are given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from opgen.base.signature import Row
from opgen.emit import cpp
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names, work_view
from opgen.emit.placeholders import placeholders as list_placeholders
from opgen.emit.routine import BARRIER, RoutineWriter, counts_of, type_label
from opgen.hardware import Family
from opgen.schedules.general.code import kernel_schedule
from opgen.schedules.lists.code import foreach_context
from opgen.schedules.skeleton.code import Length, own_lengths
from opgen.vector.buffers import MAX_QUEUES, WORK_ROLES
from opgen.vector.compose import nearest_mode, rounds_floats
from opgen.vector.maths import with_dependencies
from opgen.vector.plan import Plan
from opgen.vector.routine import Routine
from opgen.vector.steps import GENERIC, calls
from opgen.vector.variants import Variant


class _Tensor(NamedTuple):
    id: str
    type: str
    tiles: int = 1


class _Queue(NamedTuple):
    id: str
    local: str
    tensors: Sequence[_Tensor]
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


class _Branch(NamedTuple):
    condition: str
    lines: Sequence[str]


def _bytes(tensors: Sequence[_Tensor]) -> str:
    counts = Counter(tensor.type for tensor in tensors for _ in range(tensor.tiles))
    return " + ".join(f"{count} * " * (count > 1) + f"sizeof({name})" for name, count in counts.items()) or "0"


def _length(plan: Plan, reduced: bool) -> str:
    return "tiling.tileLength" if not reduced else "RESULT_LENGTH" if plan.foreach else "tiling.boxes.resultLength"


def _queues(plan: Plan, tensors: Mapping[str, _Tensor], group: str) -> list[_Queue]:
    if len(tensors) > MAX_QUEUES:
        return [_Queue(f"{group}Queue_", f"{group}Local", list(tensors.values()), _length(plan, False))]
    return [
        _Queue(f"{t.id}Queue_", f"{t.id}Local", [t], _length(plan, name in plan.reduced)) for name, t in tensors.items()
    ]


def kernel_template(plan: Plan) -> str:
    if plan.foreach:
        return "op_kernel/foreach.cpp"
    return "op_kernel/boxed.cpp" if plan.schedule and plan.schedule.needs_boxes else "op_kernel/op.cpp"


def kernel_context(plan: Plan, names: Names) -> dict[str, Any]:
    op = plan.op
    types = RowTypes(plan, names)
    tensors = {n: _Tensor(names.tensors[n], types.of_tensor[n], plan.pieces(n)) for n in plan.loaded + plan.stored}
    groups: dict[Variant, list[Row]] = {}
    for row, variant in plan.variants.items():
        groups.setdefault(variant, []).append(row)
    functions = _function_names([variant.routine for variant in groups if variant.routine])
    placeholders = [] if functions else [each.code for each in list_placeholders(plan, names, not plan.own_lengths)]
    used = [call.api for routine in functions for call in calls(routine.steps)]
    used += ["VecRound"] * (not {"VecPow", "VecRemainder"}.isdisjoint(used) and not rounds_floats(op.families))
    helpers = with_dependencies(used + [line.partition("(")[0] for line in placeholders])
    buffers = _buffers(plan, names)
    untyped = [family for family in op.families if "hard_sync" not in family.traits]  # they have no vector cores apart
    pads = {family.pads for family in op.families}
    lengths, schedule = own_lengths(plan, names), kernel_schedule(plan, names, types)
    headers = ["kernel_operator.h", f"{op.snake}_tiling.h"] + [f"{op.snake}_math.h"] * bool(helpers)
    foreach = foreach_context(plan, names)
    shared_headers = schedule.headers if schedule else foreach.kernel_headers if foreach else ()
    headers += shared_headers
    return {
        "op": op,
        "schedule": schedule,
        "foreach": foreach,
        "shared_headers": [*shared_headers, *["foreach.h"] * bool(foreach)],
        "heading": cpp.comment_lines(f"{op.name}: {op.description}" if op.description else f"The kernel of {op.name}."),
        "headers": sorted(headers + ["kernel_operator_list_tensor_intf.h"] * any(t.is_list for t in op.tensors)),
        "helpers": helpers,
        "math": {"rounds_floats": rounds_floats(op.families), "nearest": nearest_mode(op.families)},
        "type_parameters": types.parameters,
        "type_aliases": types.aliases,
        "may_be_bool": any(parameter.stored != parameter.id for parameter in types.parameters),
        "tensors": list(tensors.values()),
        "entry_parameters": [
            names.tensors[n] if n in tensors else f"/* {names.tensors[n]} */" for n in op.tensor_names
        ],
        "in_queues": _queues(plan, {name: tensors[name] for name in plan.loaded}, "inputs"),
        "out_queues": _queues(plan, {name: tensors[name] for name in plan.stored}, "outputs"),
        "buffers": list(buffers),
        "buffer_groups": _buffer_groups(buffers, types),
        "pads_count": any(variant.count("mask") for variant in groups),
        "formulas": [_formula(routine, name, groups, plan, names) for routine, name in functions.items()],
        "branches": _branches(groups, functions, types, names, nearest_mode(op.families)),
        "placeholders": placeholders,
        "own_lengths": lengths,
        "reported_shapes": _reported_shapes(plan, lengths, tensors),
        "workspace_field": "" if op.workspace is None else names.local("workspace_bytes"),
        "shapes_parameter": names.local("output_shapes"),
        "kernel_type": "" if len(untyped) == len(op.families) else "guarded" if untyped else "plain",
        "kernel_type_guard": _guard(op.families, untyped),
        "padded_copies": "always" if pads == {True} else "guarded" if True in pads else "never",
    }


def _guard(families: Sequence[Family], untyped: Sequence[Family]) -> str:
    typed = dict.fromkeys(f"__CCE_AICORE__ == {family.arch}" for family in families if family not in untyped)
    return (
        f"{' || '.join(typed)} // the build for {' and '.join(family.name for family in untyped)} takes no kernel type"
    )


def _function_names(routines: Sequence[Routine]) -> dict[Routine, str]:
    distinct = list(dict.fromkeys(routines))
    labels = [type_label(routine).removeprefix("Num") if len(distinct) > 1 else "" for routine in distinct]
    return {
        routine: f"Formula{label}{labels[: index + 1].count(label) if labels.count(label) > 1 else ''}"
        for index, (routine, label) in enumerate(zip(distinct, labels, strict=True))
    }


def _formula(routine: Routine, name: str, variants: Iterable[Variant], plan: Plan, names: Names) -> dict[str, Any]:
    assert plan.op.formula is not None
    writer = RoutineWriter(routine, plan, names)
    remarks = []
    overwritten = dict.fromkeys(
        t.access for c in calls(routine.steps) for t in (c.dst, *c.scratch) if t.role == "input"
    )
    if overwritten:
        reused = " or ".join(map(names.access, overwritten))
        remarks.append(f"After its last use, {reused} serves as a work buffer.")
    for variant in variants:
        if variant.routine is routine:
            pairs = [(a, b) for a, b in variant.wide_buffers.items() if a != b]
            remarks += [
                f"Compute may pass one buffer as both {names.access(a)} and {names.access(b)}." for a, b in pairs
            ]
    return {
        "name": name,
        "comment": cpp.comment_lines("\n".join([*plan.op.formula.lines, *dict.fromkeys(remarks)])),
        "generic": any(tile.type == GENERIC for tile in (*routine.inputs, *routine.tiles())),
        "parameters": writer.parameters(),
        "counts": counts_of(routine),
        "lines": writer.lines(),
    }


def _branches(
    groups: dict[Variant, list[Row]], functions: dict[Routine, str], types: RowTypes, names: Names, rounding: str
) -> list[_Branch]:
    branches = []
    remaining = list(types.rows)
    for variant, rows in sorted(groups.items(), key=lambda group: len(group[0].widened)):
        if variant.routine is not None:
            branches.append(
                _Branch(types.condition(rows, remaining), _invoke(variant, variant.routine, functions, names, rounding))
            )
            remaining = [row for row in remaining if row not in rows]
    return branches


def _invoke(
    variant: Variant, routine: Routine, functions: dict[Routine, str], names: Names, rounding: str
) -> list[str]:
    """Widens 16-bit floats, calls the formula, and rounds its results once."""
    ids = {tile.access: names.access(tile.access) for tile in routine.inputs + routine.outputs}
    wide = {name: f"{ids[owner]}Wide" for name, owner in variant.wide_buffers.items()}
    inputs, outputs = ([tile.access for tile in tiles] for tiles in (routine.inputs, routine.outputs))
    reduced = [tile.key for tile in routine.outputs if tile.reduced]
    widen = [f"Cast({wide[name]}, {ids[name]}Local, RoundMode::CAST_NONE, count);" for name in inputs if name in wide]
    narrow = [
        f"Cast({ids[name]}Local, {wide[name]}, {rounding}, {'results' if name in reduced else 'count'});"
        for name in outputs
        if name in wide
    ]
    arguments = ", ".join([wide.get(name, f"{ids[name]}Local") for name in outputs + inputs] + counts_of(routine))
    lines = [f"const LocalTensor<float> {view} = {view}Buf_.Get<float>();" for view in dict.fromkeys(wide.values())]
    lines += [
        *widen,
        *[BARRIER] * bool(widen),
        f"{functions[routine]}({arguments});",
        *[BARRIER] * bool(narrow),
        *narrow,
    ]
    if wide or any(map(variant.count, WORK_ROLES)):
        lines.append(f"{BARRIER} // the next tile reuses the work buffers")
    return lines


def _buffers(plan: Plan, names: Names) -> dict[str, tuple[str, list[Row]]]:
    """Each TBuf, with its size and the rows that need it."""
    buffers: dict[str, tuple[str, list[Row]]] = {}
    reduced = [f"{names.tensors[name]}Wide" for name in plan.reduced]
    for role in (*WORK_ROLES, "wide"):
        needs = {
            variant: [f"{names.access(owner)}Wide" for owner in dict.fromkeys(variant.wide_buffers.values())]
            if role == "wide"
            else [work_view(role, number) for number in range(variant.count(role))]
            for variant in dict.fromkeys(plan.variants.values())
        }
        for row, variant in plan.variants.items():
            for name in needs[variant]:
                length = _length(plan, role in ("total", "result") or name in reduced)
                size = f"{length} / 8" if role == "mask" else f"{length} * sizeof(float)"
                buffers.setdefault(f"{name}Buf_", (size, []))[1].append(row)
    return buffers


def _buffer_groups(buffers: dict[str, tuple[str, list[Row]]], types: RowTypes) -> list[_Branch]:
    lines: dict[str, list[str]] = {}
    for name, (size, rows) in buffers.items():
        lines.setdefault(types.condition(set(rows), types.rows), []).append(f"pipe.InitBuffer({name}, {size});")
    return [_Branch(condition, lines[condition]) for condition in sorted(lines, key=bool)]


def _reported_shapes(plan: Plan, lengths: dict[str, Length], tensors: dict[str, _Tensor]) -> list[list[str]]:
    """For each output whose shape the kernel decides, the words of its slot."""
    slots = []
    for tensor in (length for length in lengths.values() if length.shape):
        wide = [plan.op.dtypes(row)[tensor.name].name == "uint64" for row in plan.variants]
        flag = (
            "0x80000000"
            if all(wide)
            else f"(IsSameType<{tensors[tensor.name].type}, uint64_t>::value ? 0x80000000 : 0)"
        )
        rank = f"{tensor.rank} | {flag}" if any(wide) else str(tensor.rank)
        slots.append([rank, *(f"tiling_.{tensor.shape}[{axis}]" for axis in range(tensor.rank))])
    return slots
