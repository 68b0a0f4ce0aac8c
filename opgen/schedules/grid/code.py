"""What a grid's kernel adds to an operator's sources."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit.code import Code, Entry, TilingField, UbColumn
from opgen.emit.conditions import Block, RowTypes
from opgen.emit.formulas import Formula
from opgen.emit.names import Names
from opgen.emit.streaming import bypass_l2
from opgen.schedules.grid.compute import GridFormulas, strides_field
from opgen.schedules.grid.measure import Measure, measure
from opgen.schedules.grid.operands import ANY, ELEMENTS, POSITIONS, RESULTS, SCALAR
from opgen.schedules.grid.plan import GridPlan
from opgen.schedules.weight import weight_of
from opgen.vector.form import Pass
from opgen.vector.steps import FOLD, GENERIC, INT, NUMBER, SPREAD, calls


class Step(NamedTuple):
    """What the kernel does with one tile."""

    compute: str  # the name of the method
    keeps: Sequence[str]
    copies_in: Sequence[str]
    copies_out: Sequence[str]
    formulas: Sequence[Formula]
    branches: Sequence[Block]
    has_elements: bool  # unless it only works on the results


class Cut(NamedTuple):
    function: str
    key: int


@dataclass(frozen=True, kw_only=True)
class GridCode(Code):
    name: str
    along: str
    tile_type: str
    packed_type: str  # empty if no tile is packed
    whole: Step | None
    passes: Sequence[Step]
    keeps_again: str  # the test for a further tile at which what is kept changes, if there is any
    measure: Measure
    tables: str  # the further arguments of BuildTables
    most_buffers: int
    cuts: Sequence[Cut]  # in the order in which tiling tries them
    counts_terms: bool


def grid_code(grid: GridPlan, names: Names, types: RowTypes) -> GridCode:
    plan, direction, operands = grid.plan, grid.direction, grid.placing.operands
    open_inputs = [name for name in plan.loaded if operands[name].kind == ANY]
    cells = tuple("{" + ", ".join(map(str, grid.ub_bytes(row))) + "}" for row in plan.variants)
    whole = Pass(plan.loaded, plan.stored, ())
    packs = any(mode.packed for mode in grid.keyed_modes)
    return GridCode(
        shapes=[name for name in plan.op.tensor_names if name in (*plan.stage.inputs, *plan.stored)],
        arguments=[plan.stage.axes] if isinstance(plan.stage.axes, Attr) else [],
        fields=[
            TilingField("Grid", "grid"),
            *(TilingField("GridStrides", strides_field(names, n)) for n in open_inputs),
        ],
        host_headers=[
            *(mode.header for mode in grid.modes),
            *(["row_stack_tiling.h"] if grid.stacks else []),
            *([] if grid.placing.sizes else ["grid_view.h"]),
        ],
        kernel_headers=list(dict.fromkeys(_kernel_headers(grid))),
        tiling_headers=["grid.h", *([] if grid.placing.sizes else ["grid_strides.h"])],
        namespaces=["op_tiles"],
        template_parameters=["typename TileType"] if packs else [],
        queue_depth="buffers",
        tile_length="grid.tileLength",
        result_length="grid.resultLength",
        class_suffix=direction.name.title(),
        ub_columns=[UbColumn(f"UbBytes {direction.name}; // under the {direction.name} schedule", cells)],
        sizes_by_element=False,
        entries=list(_entries(grid, names, types)),
        weight=weight_of(plan.op),
        bypass_l2=_bypass_l2(grid, names, types),
        syncs=bool(plan.form.passes),
        name=direction.name,
        along=direction.along,
        tile_type=grid.tile_type,
        packed_type=direction.packed_type if packs else "",
        whole=_step(grid, names, types, whole, None) if not all(mode.in_passes for mode in grid.modes) else None,
        passes=[_step(grid, names, types, each, number) for number, each in enumerate(plan.form.passes)],
        keeps_again=_keeps_again(grid),
        measure=measure(grid, names),
        tables="" if direction.name == "rows" else _tables(grid),
        most_buffers=grid.most_buffers,
        cuts=[Cut(mode.function, grid.key_of(mode)) for mode in grid.tried_modes],
        counts_terms=grid.counts_terms,
    )


def _entries(grid: GridPlan, names: Names, types: RowTypes) -> Iterator[Entry]:
    plan, direction = grid.plan, grid.direction
    addresses = (*(names.tensors[name] for name in plan.moved), *(["workspace"] if plan.form.passes else []))
    for mode in grid.keyed_modes:
        tile = [direction.packed_type if mode.packed else direction.tile_type] if grid.tile_type == "TileType" else []
        kernel = types.instance(plan.op.kernel_class + direction.name.title(), *tile)
        yield Entry(grid.key_of(mode), kernel, addresses, "ProcessInPasses" if mode.in_passes else "Process", mode.name)


def _keeps_again(grid: GridPlan) -> str:
    """What is kept changes at the top of each batch if it differs between batches, and else of each strip."""
    sizes = grid.placing.sizes
    if any(grid.placing.operands[name].batched for name in grid.plan.kept):
        return "tile.row == 0"
    if grid.plan.reduces:
        return ""
    return "(tile.batch == 0 && tile.row == 0)" if sizes and sizes.batches else "tile.row == 0"


def _bypass_l2(grid: GridPlan, names: Names, types: RowTypes) -> list[str]:
    """What a later pass or batch reads again stays in L2."""
    plan, operands = grid.plan, grid.placing.operands
    batches = grid.placing.sizes is None or grid.placing.sizes.batches is not None
    once = [name for name in plan.moved if operands[name].kind == ELEMENTS and (operands[name].batched or not batches)]
    again = sum(map(grid.has_elements, plan.form.passes)) > 1
    if again and all(mode.in_passes for mode in grid.modes):
        return []
    return bypass_l2(plan, names, types, "grid.batches * grid.rows * grid.columns", once, ["grid.parts == 1"] * again)


def _tables(grid: GridPlan) -> str:
    own = (call for routine in grid.plan.routines for call in calls(routine.steps) if not call.dst.reduced)
    needed = {
        "results": any(s.reduced for call in own for s in call.sources),
        "positions": bool(grid.plan.kept) or grid.plan.stage.indexes,
    }
    return "".join(f", /* {name}: */ {str(wanted).lower()}" for name, wanted in needed.items())


def _kernel_headers(grid: GridPlan) -> Iterator[str]:
    plan, own = grid.plan, grid.direction.result
    yield f"{own}_tile.h"
    for call in (call for routine in plan.routines for call in calls(routine.steps) if call.takes_tile):
        yield {FOLD: f"{own}_reduce.h", SPREAD: f"{own}_spread.h", NUMBER: "number.h"}.get(
            call.api, f"{own}_broadcast.h"
        )
        if call.api == FOLD and own == "row" and (call.dst.type in (INT, GENERIC) or call.mode == "PROD"):
            yield "row_reduce_integers.h"
    filled = {name: kind for name in plan.loaded if (kind := grid.placing.operands[name].kind) in (ANY, SCALAR)}
    wanted = {
        "keep.h": plan.kept,
        "passes.h": plan.form.passes,
        f"{own}_repeat.h": plan.kept or plan.stage.indexes,
        f"packed_{grid.direction.name}.h": any(mode.packed for mode in grid.keyed_modes),
        "row_stack.h": grid.repeated,
        "any_input.h": ANY in filled.values(),
        "scalar_results.h": SCALAR in filled.values(),
        "scalar_long.h": any(plan.op.dtypes(row)[name].size == 8 for row in plan.variants for name in filled),
    }
    yield from (name for name in wanted if wanted[name])


def _step(grid: GridPlan, names: Names, types: RowTypes, own: Pass, number: int | None) -> Step:
    plan, ids, formulas = grid.plan, names.tensors, GridFormulas(grid, names, types, number)
    position = grid.direction.position
    keeps = [
        f"Keep({ids[name]}KeptBuf_, {ids[lender]}Queue_, {_gm(grid, names, name)}, tile.{position}s, tile);"
        for name, lender in plan.kept.items()
        if name in own.inputs
    ]
    copies_out = []
    for name in own.outputs:
        once = number is not None and name in plan.form.results  # though every part computes them
        bursts = f"tile.part == 0 ? {_bursts(grid, name)} : Bursts{{0}}" if once else _bursts(grid, name)
        copies_out.append(f"CopyOut({_gm(grid, names, name)}, {names.tensors[name]}Queue_, {bursts});")
    return Step(
        "Compute" if number is None else f"ComputePass{number + 1}",
        keeps,
        [_copy_in(grid, names, name) for name in own.inputs if name not in plan.kept],
        copies_out,
        formulas.formulas(),
        formulas.branches(types),
        grid.has_elements(own),
    )


def _copy_in(grid: GridPlan, names: Names, name: str) -> str:
    own, kind = names.tensors[name], grid.placing.operands[name].kind
    if kind == ANY:
        return f"CopyIn({own}Queue_, {own}Gm_, tiling_.{strides_field(names, name)}, tile);"
    if name in grid.repeated:
        function = "CopyInSharedRows" if kind == RESULTS else "CopyInSharedElements"
        return f"{function}({own}Queue_, {_gm(grid, names, name)}, tile);"
    if kind == SCALAR:
        return f"CopyInScalar({own}Queue_, {_gm(grid, names, name)}, tile);"
    return f"CopyIn({own}Queue_, {_gm(grid, names, name)}, {_bursts(grid, name)});"


def _bursts(grid: GridPlan, name: str) -> str:
    if name not in grid.plan.form.results:
        return "tile.Elements()"
    return "Bursts{tile.rows}" if grid.direction.name == "rows" else "tile.Results()"


def _gm(grid: GridPlan, names: Names, name: str) -> str:
    """A tensor, from where a tile starts in it."""
    (kind, batched), sizes = grid.placing.operands[name], grid.placing.sizes
    repeats = not batched and sizes is not None and sizes.batches is not None
    position = f"tile.{grid.direction.position}"
    offset = {
        ELEMENTS: "tile.row * grid.columns + tile.column" if repeats else "tile.offset",
        RESULTS: "tile.row" if repeats else "tile.firstResult",
        POSITIONS: f"tile.batch * grid.columns + {position}" if batched else position,
        SCALAR: "tile.batch" if batched else "",
    }[kind]
    return f"{names.tensors[name]}Gm_" + (offset and f"[{offset}]")
