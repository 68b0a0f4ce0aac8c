"""The paths through the kernel that a cut into boxes takes. The cases that run are picked to cover them."""

from __future__ import annotations

from opgen.schedules.general.cut import BRCB, GATHER, REPEAT, Cut, calls_to_repeat
from opgen.schedules.general.reduce import (
    MAX_ROWS,
    MAX_STRIP_ROWS,
    columns_by_row,
    worth_strips,
)
from opgen.schedules.general.space import MAX_DIMS, dims_in
from opgen.schedules.general.tiling import BoxTiling
from opgen.schedules.limits import LANES, MAX_STRIP_PITCH


def loops(tiling: BoxTiling) -> tuple[bool, bool, bool]:
    """Whether cores share a group, whether a core takes several boxes of one, and whether it takes several groups."""
    return tiling.cut.members > 1, tiling.cut.steps > 2, tiling.cut.rounds > 1


def is_deep(tiling: BoxTiling) -> bool:
    """Whether several cores take three boxes each, so that a buffer meets what an earlier box left in it."""
    return tiling.block_dim > 1 and tiling.cut.rounds * tiling.cut.steps > 2


def _kept_for_a_longer_box(cut: Cut, spans: int) -> bool:
    """Whether a core starts with a short box, and its next one needs the same part of a tensor with these dims."""

    def place(group: int) -> dict[int, int]:
        indices = {}
        for k in (k for k in cut.order if not cut.reduced_dims >> k & 1):
            group, indices[k] = divmod(group, cut.boxes_along(k))
        return indices

    for share in range(cut.parallel_groups if cut.rounds > 1 else 0):
        first, second = (place(cut.groups * share // cut.parallel_groups + step) for step in (0, 1))
        moved = [k for k in first if first[k] != second[k]]
        if not any(spans >> k & 1 for k in moved) and any((first[k] + 1) * cut.extents[k] > cut.dims[k] for k in moved):
            return True
    return False


def paths_taken(tiling: BoxTiling) -> set[object]:
    """The branches of the kernel that a tiling takes."""
    cut, space = tiling.cut, tiling.space
    short = sum(1 << k for k, dim in enumerate(cut.dims) if dim % cut.extents[k])
    results, width = cut.reach(cut.result_strides), cut.count(space.reduced)
    by_row = cut.by_rows and columns_by_row(results, width, cut.pitch) > 0
    paths: set[object] = {
        ("loops", loops(tiling)),
        ("layout", cut.packed, cut.steps > 1, cut.members > 1),
        ("buffers", cut.buffers),
        ("joined runs", cut.by_rows and not cut.packed and width > cut.extents[0]),
        ("deep", is_deep(tiling)),
        ("no padding after the results", results % LANES == 0 and bool(space.reduced), cut.steps > 1),
        ("uneven shares", cut.members > 1 and cut.groups % cut.parallel_groups > 0),
        ("short boxes", cut.packed, bool(short & space.reduced), bool(short & ~space.reduced)),
        ("wide rows", by_row, by_row and cut.pitch > MAX_STRIP_PITCH, results > 1),
        (
            "strips",
            not cut.by_rows and worth_strips(min(width // 2, MAX_STRIP_ROWS), cut.pitch),
            width > MAX_STRIP_ROWS,
        ),
    }
    for tensor, placed in zip(space.tensors, cut.tensors, strict=True):
        loop_dims = tensor.spans & ~placed.run_dims & ~placed.burst_dim
        calls = cut.count(loop_dims)
        paths.add(("loops of copies", tensor.is_output, min(sum(cut.extents[k] > 1 for k in dims_in(loop_dims)), 2)))
        paths.add(("kept", placed.route, placed.reused and _kept_for_a_longer_box(cut, tensor.spans)))
        paths.add(("gathers", placed.route == GATHER, placed.reused, bool(short), len(cut.dims) == MAX_DIMS))
        paths.add((tensor.size, tensor.is_output, placed.route == GATHER, bool(placed.burst_dim), calls > 1))
        if placed.route in (REPEAT, BRCB):
            own, others = cut.count(tensor.spans), cut.count(space.all & ~tensor.spans)
            several = calls_to_repeat(cut, space, tensor) > others.bit_length()
            shape = (several,) if placed.route == REPEAT else (own > MAX_ROWS, own < others * tensor.size // 256)
            paths.add(("broadcasts", placed.route, bool(short), *shape))
        paths.add((tensor.name, placed.route, placed.reused, tensor.spans == space.all))
        paths.add((tensor.name, placed.route, placed.reused, cut.count(tensor.outer) > 1, placed.piece_stride > 0))
    return {(tiling.key, path) for path in paths}
