"""Plans the work on one tile: which dtype rows each chip gets, what runs for each row, and what UB it takes."""

from __future__ import annotations

import functools
import operator
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from opgen.base.division import ceil_div
from opgen.base.errors import Diagnostic, InputError, problem
from opgen.base.signature import Row
from opgen.hardware import DType, Family
from opgen.ir.build_notes import build_notes
from opgen.ir.formula.access import Access
from opgen.ir.formula.drafts import Table
from opgen.ir.operator import Operator
from opgen.stages.stage import Stage
from opgen.vector.banks import staggered
from opgen.vector.buffers import WORK_ELEMENT_BYTES, Buffer, list_queues, list_work_buffers
from opgen.vector.fields import Field, HostScalars, host_scalars
from opgen.vector.form import TileForm
from opgen.vector.lower import COMPUTABLE
from opgen.vector.routine import Routine
from opgen.vector.steps import FLOAT, INT, LONG, SHORT, calls
from opgen.vector.variants import Variant, formula_variants

_SKELETON_FIELDS = {"int": "int64_t", "float": "float", "bool": "bool"}


@dataclass(frozen=True, eq=False)
class Plan:
    op: Operator
    stage: Stage
    rows: Mapping[Family, tuple[Row, ...]]
    variants: Mapping[Row, Variant]
    loaded: tuple[str, ...]  # the inputs that the kernel reads
    scalars: HostScalars
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    form: TileForm
    staggers: bool = False  # its TBufs are placed for the banks
    stage_routines: tuple[Routine, ...] = ()  # of a formula in stages, whose own variants have none

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.scalars.fields

    @property
    def stored(self) -> tuple[str, ...]:
        return tuple(tensor.name for tensor in self.op.outputs)

    @property
    def moved(self) -> tuple[str, ...]:
        return self.loaded + self.stored

    def pieces(self, name: str) -> int:
        return self.stage.pieces(name)

    @property
    def reduced(self) -> tuple[str, ...]:
        return tuple(name for name in self.stored if name in self.form.results)

    @functools.cached_property
    def kept(self) -> dict[str, str]:
        """The inputs that stay in UB, each with the one whose queue it comes in through: any that is as wide."""
        sizes = {name: [self.op.dtypes(row)[name].size for row in self.variants] for name in self.loaded}
        lenders = [name for name in self.loaded if name not in self.form.results | self.form.kept]
        return {
            name: next((other for other in lenders if all(map(operator.ge, sizes[other], sizes[name]))), name)
            for name in self.loaded
            if name in self.form.kept
        }

    @property
    def reduces(self) -> bool:
        return self.stage.reduces

    @functools.cached_property
    def routines(self) -> list[Routine]:
        own = (variant.routine for variant in self.variants.values() if variant.routine)
        return list(dict.fromkeys([*own, *self.stage_routines]))

    @functools.cached_property
    def folds_integers(self) -> bool:
        """Or a product, which no call reduces either."""
        integers = any(tile.role == "total" and tile.type != FLOAT for each in self.routines for tile in each.tiles())
        return integers or self.folds_products

    @functools.cached_property
    def folds_products(self) -> bool:
        return any(call.mode == "PROD" for routine in self.routines for call in calls(routine.steps))

    @property
    def totals(self) -> int:
        return max(variant.count("total") for variant in self.variants.values())

    @functools.cached_property
    def _widest_optional(self) -> dict[str, DType]:
        """Tiling cannot see which dtype an absent tensor was built for, so it leaves room for any."""
        return {
            tensor.name: max((row.dtypes[index] for row in self.variants), key=lambda dtype: dtype.size)
            for index, tensor in enumerate(self.op.tensors)
            if tensor.optional
        }

    def runs(self, row: Row) -> bool:
        """False for a row that is declared, but whose elements the kernel cannot count."""
        return all(dtype.fits_cpp for dtype in self.op.moved_dtypes(row))

    @functools.cached_property
    def buffers(self) -> list[Buffer]:
        """What InitBuffer allocates, tiling budgets for and `explain` draws."""
        queued = [name for name in self.loaded if self.kept.get(name, name) == name]
        sides = {"input": queued, "output": self.stored}
        queues = [queue for role, names in sides.items() for queue in list_queues(role, names, self.stage, self.form)]
        sizes = {name: max(self.op.dtypes(row)[name].size for row in self.variants) for name in self.kept}
        kept = [Buffer("kept", False, access=Access(n), size=max(sizes[n], WORK_ELEMENT_BYTES)) for n in self.kept]
        buffers = queues + kept + list_work_buffers(self.variants, self.form)
        if self.staggers:  # for the rows that are cast to float32, which have the most calls for each byte moved
            return staggered(buffers, max(self.variants.values(), key=lambda variant: len(variant.widened)))
        return buffers

    def buffers_for(self, row: Row) -> list[Buffer]:
        variant = self.variants[row]
        return [buffer for buffer in self.buffers if buffer.serves(variant)]

    def buffer_bits(self, row: Row, on_results: bool = False) -> list[int]:
        """For each copy of a buffer, the bits that one element of a tile, or one of its results, takes in it."""
        dtypes = self.op.dtypes(row) | self._widest_optional
        own = (buffer for buffer in self.buffers_for(row) if buffer.on_results == on_results)
        return [bits for buffer in own for bits in [buffer.bits(dtypes)] * buffer.copies]

    @functools.cached_property
    def ub_bytes_per_result(self) -> int:
        return max(sum(self.buffer_bits(row, on_results=True)) for row in self.variants) // 8

    def ub_bytes_per_element(self, row: Row) -> int:
        """A tile of 512 elements pays for a gap with half a byte of each. A shorter one is far from filling UB."""
        gaps = sum(buffer.gap > 0 for buffer in self.buffers_for(row))
        return ceil_div(sum(self.buffer_bits(row)) + 4 * gaps, 8)


def make_plan(op: Operator, stage: Stage, form: TileForm | None = None) -> Plan:
    """Raises InputError for what a chip cannot do. Without a form, every input fills a whole tile."""
    plan, graph = bare_plan(op, stage, form or TileForm(frozenset(stage.reduced))), op.formula
    if graph is None:
        return replace(plan, scalars=HostScalars(attribute_fields(op)))
    accesses, table = [access for name in plan.loaded for access in stage.accesses(name)], Table(graph)
    dtypes, declared = {row: op.dtypes(row) for row in plan.variants}, {t.name: t.declared for t in op.outputs}
    variants, groups, warnings = formula_variants(graph, accesses, dtypes, plan.rows, plan.form, table, declared)
    graph = table.holding(graph)
    scalars = host_scalars(graph, groups)
    return replace(plan, op=replace(op, formula=graph), variants=variants, scalars=scalars, warnings=warnings)


def attribute_fields(op: Operator) -> tuple[Field, ...]:
    """Those that a skeleton's kernel gets."""
    return tuple(Field(_SKELETON_FIELDS[attr.type], attr) for attr in op.attrs if attr.type in _SKELETON_FIELDS)


def bare_plan(op: Operator, stage: Stage, form: TileForm, measured: Collection[str] = ()) -> Plan:
    """Its rows and what it reads, with no routines yet. `measured` are inputs whose shapes alone the formula uses."""
    graph = op.formula
    used = graph.inputs_of(graph.outputs.values()) if graph else set(op.tensor_names) - set(op.constants)
    loaded = tuple(tensor.name for tensor in op.inputs if tensor.name in used)
    notes = [
        f"the formula does not use input '{tensor.name}'"
        for tensor in op.inputs
        if tensor.name not in (*used, *measured) and not tensor.constant
    ]
    notes += build_notes(op)
    if unsized := dict.fromkeys(d.name for row in op.rows for d in op.moved_dtypes(row) if not d.fits_cpp):
        notes.append(f"no C++ type holds one {' or '.join(unsized)}, so tiling refuses that until you write its copies")
    if graph is not None:
        _require_computable(op, loaded)
    if not loaded and not op.outputs:
        raise problem(op.position, f"{op.name} has no output and no input but constants, so its kernel has no work")
    by_family = {family: _rows_for(op, family, notes) for family in op.families}
    rows = [row for row in op.rows if any(row in supported for supported in by_family.values())]
    return Plan(op, stage, by_family, dict.fromkeys(rows, Variant(None)), loaded, HostScalars(), tuple(notes), (), form)


def _require_computable(op: Operator, loaded: Sequence[str]) -> None:
    hint = f"It can with {', '.join(map(str, COMPUTABLE))}; a spec without `compute` takes any dtype"
    problems = [
        Diagnostic(tensor.position, f"a formula cannot compute with {dtype}, which '{tensor.name}' has", hint)
        for row in op.rows
        for tensor, dtype in zip(op.tensors, row.dtypes, strict=True)
        if dtype not in COMPUTABLE and (tensor.name in loaded or tensor in op.outputs)
    ]
    if problems:
        raise InputError(problems)


def _rows_for(op: Operator, family: Family, notes: list[str]) -> tuple[Row, ...]:
    for tensor in op.tensors:
        if tensor.is_list and "tensor_lists" not in family.traits:
            raise problem(op.soc_position, f"{family.name} has no tensor lists, and '{tensor.name}' is one")
    wanted = op.config(family).rows

    def has(dtype: DType) -> bool:
        cast = {LONG: (INT, LONG), SHORT: (SHORT, FLOAT)}.get(dtype.cpp)
        return family.moves(dtype) and not (op.formula and cast and cast not in family.casts)

    rows = tuple(row for row in wanted if all(map(has, op.moved_dtypes(row))))
    lacking = " or ".join(dict.fromkeys(d.name for row in wanted for d in op.moved_dtypes(row) if not has(d)))
    if op.selection and rows != op.rows:
        cause = f"{family.name} has no {lacking}" if lacking else f"`config` narrows the dtypes of {family.name}"
        raise problem(op.soc_position, f"{cause}, and `select` cannot tell which chip asks", "Give each chip a spec")
    if not rows:
        raise problem(op.soc_position, f"{family.name} has no {lacking}, which leaves {op.name} no dtypes on it")
    if lacking:
        notes.append(f"{family.name} has no {lacking}, so that is left out for this chip")
    return rows
