"""The schedule of a stage that multiplies matrices."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from opgen.base.division import ceil_div
from opgen.emit.names import Names
from opgen.ir.formula.anchors import MATMUL
from opgen.schedules.matmul import tiling as reference
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.host_code import HostWriter
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.marks import weight_of_a_tile
from opgen.schedules.strided.sided_schedule import RESULT, SidedSchedule
from opgen.schedules.strided.sides import Side
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Fields, Tiling
from opgen.stages.guards import within
from opgen.stages.strided import Operand

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch

_PRODUCTS_PER_TILE = 2**18  # that the model multiplies while it would run one plain tile
_LARGEST_PITCH = 65535  # that one copy takes


class Matmul(SidedSchedule):
    name = "matmul"
    operations = (MATMUL,)
    host_header, tiling_header, kernel_header = "product_plan.h", "product_data.h", "fractals.h"
    struct, members = "ProductTiling", reference.MEMBERS
    trait, lacking = "a2_cube", "matrix products"
    own_buffers = 2
    takes_cubes = True
    aims = (  # M, N, K and a batch. Random calls seldom have all three longer than a fractal
        (40, 50, 0, 1),
        (1, 70, 100, 1),
        (35, 45, 75, 2),
        (48, 64, 96, 1),
        (37, 41, 300, 1),  # several tiles in L0
        (37, 41, 2100, 1),  # and in L1
        (3, 2, 70_000, 1),  # rows further apart than one copy takes
        (600, 300, 3, 1),  # several bands of blocks
        (18, 20, 22, 75),  # more turns than the ring has slots
    )

    @property
    def takes_workspace(self) -> bool:
        """Unless the cube cores write the result themselves."""
        return bool(self.planned.variants)

    @property
    def matrices(self) -> Sequence[Sequence[Operand]]:
        assert self.planned.stage.fused is not None
        return self.planned.stage.fused.matrices

    def host_plan(self, host: HostWriter, start: str, sides: Mapping[str, str]) -> list[str]:
        accesses = []
        for *others, last in self.matrices:
            choices = (
                f"{host.condition(within(w.guard, self.planned.stage.guard))} ? {host.access(w.path)}" for w in others
            )
            accesses.append(" : ".join([*choices, host.access(last.path)]))
        shapes = map(host.shapes.dims, self.anchor.args)
        factors = ", ".join([*accesses, *shapes, self.size_of(host, self.matrices[0][0].name, "elementBytes")])
        direct = str(not self.takes_workspace).lower()
        return [f"PlanProduct({start}, {{{factors}}}, {sides[RESULT]}, /* direct: */ {direct});"]

    def kernel_stage(self, kernel: KernelWriter, names: Names, comment: str) -> KernelStage:
        stage, (a, b) = super().kernel_stage(kernel, names, comment), (ways[0].name for ways in self.matrices)
        output = None if stage.name else self.planned.stage.outputs[0].path.tensor
        paths = [way.path for ways in self.matrices for way in ways]
        own = stage.own | {"cube": kernel.class_name(self.planned, "Cube"), "element": kernel.element(a)}
        own |= {"a": kernel.address(a), "b": kernel.address(b), "output": output and kernel.element(output)}
        own["addresses"] = kernel.addresses(paths, True) if stage.name else stage.addresses
        run = [*kernel.run(own["cube"], own["addresses"]), "kernel.Process();"]
        if stage.name:
            addresses = kernel.addresses((operand.path for operand in self.planned.stage.operands), True)
            on_vectors = [*kernel.run(stage.name, addresses), "kernel.Process();"]
            run = ["if ASCEND_IS_AIC {", *_indented(run), "} else {", *_indented(on_vectors), "}"]
            stage = stage._replace(addresses=addresses)
        elif len(self.strided.stages) > 1:
            run = ["if ASCEND_IS_AIC {", *_indented(run), "}"]
        return stage._replace(own=own, run=run, on_cubes=True)

    def plan(self, call: StagedCall, sources: Mapping[str, Side], result: Side) -> reference.ProductTiling:
        ways = [next(way for way in own if call.holds(way.guard)) for own in self.matrices]
        shapes = map(call.shapes.shape, self.anchor.args)
        a, b = (reference.Matrix(call.access(way.path), shape) for way, shape in zip(ways, shapes, strict=True))
        return reference.plan_product(call, a, b, result, call.dtypes[ways[0].name].size, not self.takes_workspace)

    def broken_rules(self, given: Mapping[str, Fields], cut: Tiled, actual: Fields) -> Iterator[str]:
        return reference.broken_rules(
            given[self.name], given[RESULT], cut.own, cut.dtypes[self.matrices[0][0].name].size
        )

    def own_bytes(self, given: Mapping[str, Fields], cut: Tiled) -> int:
        return reference.own_bytes(given[RESULT]["tileLength"])

    def marks(self, cut: Tiled, launched: int) -> Iterator[Hashable]:
        yield from super().marks(cut, launched)
        product, (n, m, *_) = cut.own, (dim.size for dim in cut.space.dims)
        layout, k = (product.a_along_k, product.b_along_k), product.k
        yield "layout", layout, min(m, n, k) > 32 and all(size % 16 for size in (m, n, k))
        yield from (("size", name, min(size, 2)) for name, size in zip("mnk", (m, n, k), strict=True))
        yield "one row", layout, m == 1 and min(n, k) > 32
        yield "no depth", layout, k == 0 and min(m, n) > 32
        yield "whole fractals", m % 16 == 0, n % 16 == 0 == k % 16
        yield "stretches of K", layout, min(m, n) > 16 and (k > product.base_k) + (k > product.depth_k)
        yield "turns", min(ceil_div(product.blocks, product.cores), reference.RING_SLOTS + 1)
        yield "bands", m > reference.BAND * product.base_m and n > product.base_n
        yield "small sums", product.base_m * product.base_n < 10 * 256, k > product.base_k
        yield "row by row", max(product.a_pitch, product.b_pitch) > _LARGEST_PITCH and m * n * k > 2 * _LARGEST_PITCH
        yield "batches", any(product.a_strides[3:]), any(product.b_strides[3:])

    def aimed_sizes(self, call: StagedCall) -> tuple[int, ...]:
        a, b = map(call.shapes.shape, self.anchor.args)
        return (a[-2], b[-1], a[-1]) if min(len(a), len(b)) > 1 else ()

    def tiles(self, cut: Tiled) -> float:
        product = cut.own
        on_cubes = product.base_m * product.base_n * product.k / _PRODUCTS_PER_TILE
        on_vectors = weight_of_a_tile(cut) * 2 * self.takes_workspace
        return float(product.blocks * (1 + on_cubes + on_vectors))

    def explain(self, launch: Launch, tiling: Tiling, cut: Tiled) -> tuple[Launch, Account]:
        from opgen.schedules.matmul.explanation import explain_product

        own, account = super().explain(launch, tiling, cut)
        tensors, sums = [ways[0].name for ways in self.matrices], next(iter(self.planned.stage.held))
        return own, explain_product(own, account, cut, tensors, sums, not self.takes_workspace)


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]
