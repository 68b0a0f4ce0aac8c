"""The `Formula` functions of a grid's kernel, and the statements of Compute that call them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from opgen.emit import cpp
from opgen.emit.conditions import RowTypes
from opgen.emit.formulas import Formula, FormulaWriter
from opgen.emit.names import Names
from opgen.emit.routine import BARRIER, RoutineWriter
from opgen.ir.formula.access import Access
from opgen.schedules.grid.operands import ANY
from opgen.schedules.grid.plan import GridPlan
from opgen.vector.buffers import WORK_ROLES
from opgen.vector.routine import Routine
from opgen.vector.steps import ACCUMULATE, FOLD, NUMBER, Call, Tile, calls
from opgen.vector.variants import Variant

_OPS = {"SUM": "Op::ADD", "PROD": "Op::MUL", "MAX": "Op::MAX", "MIN": "Op::MIN"}


class GridWriter(RoutineWriter):
    def __init__(self, routine: Routine, grid: GridPlan, names: Names, types: RowTypes) -> None:
        super().__init__(routine, grid.plan, names, "tiling_.grid.reducedCount")
        self._direction, self._operands_by_name, self._elements = grid.direction, grid.placing.operands, types.of_tensor
        # A total goes by what it is in every pass, as in `rowMax`.
        whole = next(each for each in grid.plan.routines if routine in (each, *each.passes))
        folds = {c.dst.key: c.mode.title() for c in calls(whole.steps) if c.api == FOLD}
        kinds = list(folds.values())
        prefix = grid.direction.result
        self._totals = {key: f"{prefix}{kind}{key if kinds.count(kind) > 1 else ''}" for key, kind in folds.items()}

    def count(self, tile: Tile) -> str:
        return "tile.results" if tile.reduced else "tile.count"

    def expands(self, tile: Tile) -> bool:
        return self._operands_by_name[tile.access.tensor].kind == ANY

    def widen(self, tile: Tile, wide: str) -> str:
        if self.expands(tile):
            return super().widen(tile, wide)
        return f"Widen<{self._elements[tile.access.tensor]}>({wide}, {self._tile(tile)}Queue_, {self.count(tile)});"

    def narrow(self, tile: Tile, wide: str) -> str:
        return f"Narrow<{self._elements[tile.access.tensor]}>({self._tile(tile)}Queue_, {wide}, {self.count(tile)});"

    def call(self, call: Call) -> str:
        if not call.takes_tile:
            return super().call(call)
        word, operands = self._direction.result.title(), ", ".join(self._operands(call))
        if call.api == FOLD:
            return f"{word}{call.mode.title()}({operands}, tile);"
        if call.api == ACCUMULATE:
            return f"Accumulate<{_OPS[call.mode]}>({operands}, exchange_, tile);"
        if call.api == NUMBER:
            return f"Number({operands}, tile.{self._direction.position}, tile.{self._direction.along}, tile);"
        return f"{call.api}{word}s({operands}, tile);"

    def _tile(self, tile: Tile) -> str:
        return self._totals[tile.key] if tile.role == "total" else super()._tile(tile)


class GridFormulas(FormulaWriter):
    """For whole rows or columns, or for one pass over long ones."""

    def __init__(self, grid: GridPlan, names: Names, types: RowTypes, number: int | None = None) -> None:
        plan = grid.plan
        variants = None if number is None else {row: own.passes[number] for row, own in plan.variants.items()}
        function = "Formula" if number is None else f"Pass{number + 1}"
        super().__init__(plan, names, lambda own, _: GridWriter(own, grid, names, types), variants, function)
        self._grid, self._types, self._number = grid, types, number

    def _heading(self) -> Sequence[str]:
        if self._number is None:
            return super()._heading()
        graph, own = self._plan.op.formula, self._plan.form.passes[self._number]
        assert graph is not None
        gives = dict.fromkeys([*(graph.nodes[index].text for index in own.reductions), *own.outputs])
        return [f"Pass {self._number + 1} gives {' and '.join(gives)}."]

    def _formula(self, routine: Routine, name: str) -> Formula:
        formula = super()._formula(routine, name)
        comment = formula.comment if self._number is None else cpp.comment_lines(self._heading()[0])
        tile = f"const {self._grid.tile_type}& tile"
        return formula._replace(comment=comment, parameters=[*formula.parameters, tile], counts=[])

    def _invoke(self, variant: Variant, routine: Routine) -> list[str]:
        """A 16-bit float is in its queue for one Cast only. Any other tensor is worked on there."""
        id_of, types = self._names.access, self._types.of_tensor
        writer = GridWriter(routine, self._grid, self._names, self._types)
        kept = [tile.access for tile in routine.inputs if tile.role == "kept"]
        wide = {access: f"{id_of(owner)}Wide" for access, owner in variant.wide_buffers.items() if access not in kept}
        taken = [line for tile in routine.inputs if tile.access not in kept for line in self._take(tile, wide, writer)]
        views = [f"const LocalTensor<float> {view} = {view}Buf_.Get<float>();" for view in dict.fromkeys(wide.values())]
        own = [id_of(tile.access) for tile in routine.outputs if tile.access not in wide]
        held = [id_of(tile.access) for tile in routine.inputs if tile.access not in (*wide, *kept)]

        def argument(access: Access) -> str:
            if access in kept:
                return (
                    f"{id_of(access)}KeptBuf_.Get<{'float' if access in variant.widened else types[access.tensor]}>()"
                )
            return wide.get(access, f"{id_of(access)}Local")

        arguments = [argument(tile.access) for tile in routine.outputs + routine.inputs]
        narrowed = [writer.narrow(tile, wide[tile.access]) for tile in routine.outputs if tile.access in wide]
        ended = isinstance(last := routine.steps[-1], Call) and last.takes_tile
        reused = bool(wide or kept) or any(map(routine.count, WORK_ROLES))
        return [
            *views,
            *taken,
            *([BARRIER] if any(tile.access in wide for tile in routine.inputs) else []),
            *(self._from_queue(tile.access, "AllocTensor") for tile in routine.outputs if tile.access not in wide),
            f"{self._functions[routine]}({', '.join(arguments)}, tile);",
            *([BARRIER] if narrowed and not ended else []),
            *narrowed,
            *([f"{BARRIER} // the next tile reuses the work buffers"] if narrowed or (reused and not ended) else []),
            *(f"{name}Queue_.EnQue({name}Local);" for name in own),
            *(f"{name}Queue_.FreeTensor({name}Local);" for name in held),
        ]

    def _from_queue(self, access: Access, method: str) -> str:
        name, element = self._names.access(access), self._types.of_tensor[access.tensor]
        return f"LocalTensor<{element}> {name}Local = {name}Queue_.{method}<{element}>();"

    def _take(self, tile: Tile, wide: Mapping[Access, str], writer: GridWriter) -> Iterator[str]:
        access, name = tile.access, self._names.access(tile.access)
        if writer.expands(tile) or access not in wide:
            yield self._from_queue(access, "DeQue")
        if writer.expands(tile):
            yield expansion(self._names, access.tensor)
        if access in wide:
            yield writer.widen(tile, wide[access])
            yield from [f"{name}Queue_.FreeTensor({name}Local);"] if writer.expands(tile) else []


def expansion(names: Names, tensor: str) -> str:
    own = names.tensors[tensor]
    return f"Expand({own}Local, {own}Gm_, tiling_.{strides_field(names, tensor)}, tile);"


def strides_field(names: Names, tensor: str) -> str:
    return names.local(f"{tensor}_strides")
