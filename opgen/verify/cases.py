"""Chooses what to try: chips, attribute values and shapes. Everything is seeded, so a run repeats exactly."""

from __future__ import annotations

import itertools
import random
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from opgen.base.inputs import (
    GivenShapes,
    default_counts,
    read_counts,
    read_ranges,
    read_values,
    require_fitting,
    with_constants,
)
from opgen.base.signature import (
    AttrValue,
    Row,
    Shape,
    bind_attrs,
    instances,
    members,
    named_dtype,
    require_inputs,
)
from opgen.cases.case import Case as Case
from opgen.hardware import CHIPS, DTYPES, Chip
from opgen.ir.shapes.rules import Dims
from opgen.schedules.flat.tiling import largest_tile, split
from opgen.schedules.limits import ALIGN_LENGTH, MIN_CORE_LENGTH
from opgen.spec import Operator
from opgen.vector.plan import Plan
from opgen.verify.attributes import AXES_TO_TRY as AXES_TO_TRY
from opgen.verify.attributes import MAX_ATTR_SETS as MAX_ATTR_SETS
from opgen.verify.attributes import choose_attrs

_ODD_VALUES: dict[str, tuple[AttrValue, ...]] = {"int": (2**31, -(2**31) - 1, 77), "float": (7.25,), "str": ("?",)}


def chips_of(plan: Plan) -> list[Chip]:
    """One chip for each core count of each family."""
    distinct: dict[tuple[str, int], Chip] = {}
    for chip in CHIPS.values():
        if chip.family in plan.rows:
            distinct.setdefault((chip.family.name, chip.cores), chip)
    return list(distinct.values())


def attr_sets(op: Operator) -> list[dict[str, AttrValue]]:
    """The defaults first. Then each other branch, and in each branch the attributes vary."""
    return list(choose_attrs(op).sets)


def attrs_for(op: Operator, row: Row, attrs: Mapping[str, AttrValue]) -> dict[str, AttrValue]:
    """The same attributes, but for those that choose a dtype: they name the row's."""
    return dict(attrs) | {
        attr.name: choice
        for tensor, dtype in zip(op.tensors, row.dtypes, strict=True)
        if (attr := tensor.dtype_attr)
        for choice in attr.choices
        if named_dtype(choice) == dtype != named_dtype(attrs[attr.name])
    }


def boundary_lengths(plan: Plan, row: Row, chip: Chip) -> tuple[list[int], list[int]]:
    """Lengths on and beside each boundary of the tiling: those that take a few cores, and those that fill the chip."""
    units = {unit // dtype.size for dtype in row.dtypes for unit in (32, 256)} | {ALIGN_LENGTH, 2 * MIN_CORE_LENGTH}
    tile = largest_tile(plan, row, chip)
    # Past two full tiles, each core reuses a buffer. With one more element, the last core gets the least.
    full = {
        chip.cores * MIN_CORE_LENGTH,
        chip.cores * max(tile, MIN_CORE_LENGTH),
        chip.cores * max(2 * tile, MIN_CORE_LENGTH),
    }
    small, large = (sorted({edge + step for edge in edges for step in (-1, 0, 1)}) for edges in (units | {1}, full))
    return small, large


def deep_length(plan: Plan, row: Row, chip: Chip) -> int:
    """A length at which cores take three tiles each, so that a buffer meets what an earlier tile left in it."""
    few = 3 * MIN_CORE_LENGTH - 1
    cut = split(plan, row, chip, few)
    return few if cut.core_length > 2 * cut.tile_length else boundary_lengths(plan, row, chip)[1][-1]


def fit_shape(op: Operator, length: int, rng: random.Random, only: Container[str] = ()) -> Shape:
    """A shape that every input's rule accepts, with `length` elements or, where fixed dims forbid that, a few more."""
    patterns = [
        tensor.shape.dims
        for tensor in op.inputs
        if isinstance(tensor.shape, Dims) and (not only or tensor.name in only)
    ]
    if not patterns:
        return _factor(length, rng.randint(0 if length == 1 else 1, 4), rng)
    rank = len(patterns[0])
    # Axes that share a name share a size. Each group is named by its first axis.
    group, fixed = list(range(rank)), {}
    first: dict[str, int] = {}
    for axis, dim in (pair for dims in patterns for pair in enumerate(dims[:rank])):
        if isinstance(dim, str):
            old, new = group[axis], group[first.setdefault(dim, axis)]
            group = [new if member == old else member for member in group]
        elif isinstance(dim, int) and dim >= 0:
            fixed[axis] = dim
    sizes = {group[axis]: size for axis, size in fixed.items()}
    free = [member for member in dict.fromkeys(group) if member not in sizes]
    for member in group:
        length = -(-length // max(sizes.get(member, 1), 1))
    single = [member for member in free if group.count(member) == 1]
    if single:
        sizes |= dict(zip(single, _factor(length, len(single), rng), strict=True))
    elif free:
        sizes[free[0]] = round(length ** (1 / group.count(free[0])))
    return tuple(sizes.get(member, 1) for member in group)


def _factor(length: int, rank: int, rng: random.Random) -> Shape:
    dims = []
    for _ in range(rank - 1):
        divisor = rng.choice([d for d in (1, 2, 3, 4, 5, 7, 8, 16) if length % d == 0])
        dims.append(divisor)
        length //= divisor
    return (*dims, length) if rank else ()


def same_for_all(op: Operator, shape: Shape) -> dict[str, Shape]:
    return {tensor.name: shape for tensor in op.inputs}


def given_case(
    op: Operator,
    chip: Chip,
    row: Row,
    shapes: GivenShapes,
    attrs: Mapping[str, Any],
    values: Mapping[str, Any],
    counts: Mapping[str, Any] | None = None,
) -> Case:
    """The one case that a user asks for. Raises InputError."""
    numbers = read_values(op.name, values, {name: op.dtypes(row)[name] for name in op.constants})
    require_fitting(numbers, op.dtypes(row))
    given = {name: each.shape for name, each in with_constants(read_ranges(op.name, shapes, op.lists), numbers).items()}
    require_inputs(op.name, given, {tensor.name: tensor.optional for tensor in op.inputs})
    ordered = {name: given[name] for tensor in op.inputs for name in members(tensor.name, given)}
    bound = bind_attrs(op.name, op.attrs, {**attrs_for(op, row, attr_sets(op)[0]), **attrs})
    usual = default_counts(ordered, op.lists, op.counted_outputs[0])
    counted = usual | read_counts(op.name, counts or {}, *op.counted_outputs)
    return Case(chip, row, ordered, bound, numbers, counted, given=True)


def tiling_cases(plan: Plan, chip: Chip, count: int) -> Iterator[Case]:
    """Every boundary up to 2^59, random lengths up to 2^40, and inputs that tiling must refuse."""
    op, rng = plan.op, random.Random(f"{chip.family.name} {chip.cores}")
    rows, sets = plan.rows[chip.family], attr_sets(op)
    lengths = [(row, n) for row in rows[:32] for group in boundary_lengths(plan, row, chip) for n in group]
    lengths += [(row, 2**power + step) for row in rows[:3] for power in (31, 32, 40, 52, 59) for step in (-1, 0, 1)]
    for row in itertools.islice(itertools.cycle(rows), count):
        length = int(2 ** rng.uniform(0, rng.choice([24, 40])))
        unit = rng.choice([ALIGN_LENGTH, MIN_CORE_LENGTH, chip.cores * ALIGN_LENGTH, largest_tile(plan, row, chip)])
        lengths.append((row, rng.choice([length, max(length // unit * unit + rng.randint(-1, 1), 0)])))
    for row, length in lengths:
        yield Case(chip, row, same_for_all(op, fit_shape(op, length, rng)), attrs_for(op, row, rng.choice(sets)))

    row, good = rows[0], same_for_all(op, fit_shape(op, 600, rng))
    sets = [attrs_for(op, row, sets[0])]
    for shape in ((-1, 4), (-1, -1), (-2,), (2**32, 2**32), (2**61,), (2**62, 4, 0), (3, 0, 2**62)):
        yield Case(chip, row, same_for_all(op, shape), sets[0])
    for tensor, other in itertools.product(op.inputs[1:], ((), (600, 1), (7,))):
        yield Case(chip, row, good | {tensor.name: other}, sets[0])
    yield from foreign_cases(plan, Case(chip, row, good, sets[0]))


def output_names(op: Operator, case: Case) -> list[str]:
    """Of the case's output tensors, with the members of a list `y` as `y[0]`, `y[1]` and so on."""
    return [name for t in op.outputs for name in instances(t.name, t.is_list, case.counts.get(t.name, 1))]


def is_complete(op: Operator, case: Case) -> bool:
    return all(case.counts.values()) and all(tensor.name in case.shapes for tensor in op.inputs if tensor.optional)


def foreign_cases(plan: Plan, good: Case) -> Iterator[Case]:
    """A good case with a dtype that no row has, or with an odd value of an attribute."""
    op, row = plan.op, good.row
    for index, dtype in itertools.product(range(len(row.dtypes)), DTYPES.values()):
        dtypes = (*row.dtypes[:index], dtype, *row.dtypes[index + 1 :])
        if all(dtypes != known.dtypes for known in plan.variants):
            yield good._replace(row=row._replace(dtypes=dtypes))
    for attr in op.attrs:
        is_dtype = any(tensor.dtype_attr == attr for tensor in op.outputs)
        for value in (*_ODD_VALUES.get(attr.type, ()), *(attr.choices if is_dtype else ())):
            yield good._replace(attrs={**good.attrs, attr.name: value})


def shape_cases(plan: Plan, chip: Chip, count: int) -> Iterator[Case]:
    from opgen.verify import rule_cases  # which imports this module

    return rule_cases.shape_cases(plan, chip, count)


def value_lengths(plan: Plan, chips: Sequence[Chip]) -> Iterator[tuple[Chip, Row, list[int]]]:
    """What runs for each chip and row. Chips that run the same code differ only in how many cores they fill."""
    seen: set[object] = set()
    for chip in chips:
        for row in plan.rows[chip.family]:
            small, large = boundary_lengths(plan, row, chip)
            layout = (chip.family.arch, tuple(dtype.size for dtype in row.dtypes), plan.ub_bytes_per_element(row))
            lengths = {0, small[-1]}
            lengths.update(() if layout in seen else small, () if (layout, chip.cores) in seen else large)
            seen |= {layout, (layout, chip.cores)}
            yield chip, row, sorted(lengths)
