"""Puts the facts in words and tables. The terminal and the page both show these sections."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from opgen.plan.planner import ALIGN_LENGTH, MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.signature import format_attr_value, format_shape
from opgen.teach.explain.estimate import FITTED_FAMILY, TIMELINE_STEPS, basic_calls
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.lineup import line_up
from opgen.teach.explain.program import Line, formula_slot
from opgen.teach.explain.walk import FlatWalk
from opgen.teach.explain.wording import Wording, duration, printable, span, volume
from opgen.tiling.box_cut import SCALAR, Cut
from opgen.tiling.elementwise import largest_tile


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Collection[int] = ()  # the columns that are set to the right
    code: Collection[int] = ()


class Figure(NamedTuple):
    name: str  # tiles, ub or timeline


Block = str | Table | Figure


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Story:
    def __init__(self, facts: Facts, language: str) -> None:
        self.facts, self.say = facts, Wording(language)
        self._launch, op = facts.launch, facts.launch.plan.op
        self.title = self.say("title", op=op.name, chip=facts.launch.chip.name)
        self.description = printable(op.description)
        given = {**facts.launch.attrs, **{name: tuple(value) for name, value in facts.launch.values.items()}}
        settings = ", ".join(f"{name} = {format_attr_value(value)}" for name, value in given.items())
        formula = [*(op.formula.lines if op.formula else ()), *[f"# {settings}"] * bool(settings)]
        self.formula = [printable(line) for line in formula]

    def summary(self) -> list[tuple[str, str]]:
        say, launch, estimate = self.say, self._launch, self.facts.estimate
        return [
            (say("schedule"), say("keyed", schedule=say(f"name-{launch.schedule}"), key=launch.tiling_key)),
            (say("block-dim"), f"{launch.block_dim} / {launch.chip.cores}"),
            (say("all-tiles"), f"{self.facts.walk.tiles:,}"),
            (say("ub-bytes"), f"{self.facts.ub_bytes:,} B"),
            (say("estimated"), duration(estimate.time(launch.queue_depth))),
        ]

    def sections(self) -> list[Section]:
        parts = {
            "shapes": self._shapes(),
            "schedule": iter([self.say.joined(self.reasons())]),
            "split": self._split(),
            "calls": self._calls(),
            "ub": self._ub(),
            "time": self._time(),
        }
        return [Section(self.say(f"section-{name}"), list(blocks)) for name, blocks in parts.items()]

    def _shapes(self) -> Iterator[Block]:
        say, launch = self.say, self._launch
        lineup, schedule = line_up(launch), launch.plan.schedule

        def cell(name: str, axis: int) -> str:
            size, full = lineup.dims[name].get(axis), lineup.sizes.get(axis)
            if full is not None and size != full and schedule and name in schedule.inputs:
                return f"{size or ''} -> {full:,}".strip()
            return "" if size is None else f"{size:,}"

        head = [say("reduced-axis" if axis in lineup.reduced else "axis", axis=axis) for axis in lineup.axes]
        rows = [
            [name, launch.dtype_of(name).name, *(cell(name, axis) for axis in lineup.axes), f"{math.prod(shape):,}"]
            for name, shape in launch.shapes.items()
        ]
        head = [say("tensor"), say("dtype"), *head, say("element-count")]
        yield Table(head, rows, range(2, len(head)), (0, 1))
        if any("->" in text for row in rows for text in row):
            yield say("broadcast-dims")
        if isinstance(cut := launch.tiling, Cut):
            yield say("merged", dims=format_shape(cut.dims[::-1]))
        else:
            yield say(
                "longest" if launch.plan.own_lengths else "one-run", elements=say.count(cut.total_length, "element")
            )

    def reasons(self) -> list[str]:
        """Why tiling chose this schedule, and this form of it."""
        say, launch, cut = self.say, self._launch, self._launch.tiling
        if not isinstance(cut, Cut):
            scalars = [name for name, placed in launch.placed.items() if placed.route == SCALAR]
            kind = "skeleton" if launch.variant.routine is None else "equal" if launch.boxes else "one-shape"
            return [say(f"why-{kind}"), *[say("why-scalars", names=say.listed(scalars))] * bool(scalars)]
        if not launch.reduces:
            partial = [name for name, placed in launch.placed.items() if placed.spans != (1 << len(cut.dims)) - 1]
            return [say("why-broadcast", names=say.listed(partial))]
        if not cut.reduced_dims:
            return [say("why-nothing-reduced")]
        last_reduced = bool(cut.reduced_dims & 1)
        kind = "rows" if cut.by_rows else "columns"
        reasons = [say(f"why-{kind}" if cut.by_rows == last_reduced else f"why-turned-{kind}", width=cut.dims[0])]
        if cut.members > 1:
            reasons.append(say("why-shared", groups=say.count(cut.groups, "group"), members=cut.members))
        if cut.parts == cut.members:
            reasons.append(say("why-one-visit"))
        else:
            reasons.append(say("why-passes" if cut.passes > 1 else "why-one-pass", parts=cut.parts, passes=cut.passes))
        return reasons + [say("why-single")] * (cut.buffers == 1)

    def _split(self) -> Iterator[Block]:
        say, launch, walk = self.say, self._launch, self.facts.walk
        cores = say.count(launch.block_dim, "core")
        yield say("why-cores", least=MIN_CORE_LENGTH, chip=launch.chip.name, most=launch.chip.cores, cores=cores)
        if isinstance(walk, FlatWalk):
            yield from self._flat_split(walk)
        elif isinstance(launch.tiling, Cut):
            yield from self._box_split(launch.tiling)
        if walk.tiles:
            yield Figure("tiles")

    def _flat_split(self, walk: FlatWalk) -> Iterator[Block]:
        say, launch, split = self.say, self._launch, walk.split
        if not split.total_length:
            yield say("empty")
            return
        most = largest_tile(launch.plan, launch.row, launch.chip)
        sentences = [say("flat-split", share=split.core_length, align=ALIGN_LENGTH, most=most, tile=split.tile_length)]
        yield say.joined(sentences + [say("two-tiles")] * (split.tile_length < split.core_length <= most))
        rows = []
        for length, run in itertools.groupby(range(launch.block_dim), walk.length_on):
            cores = list(run)
            tiles = walk.tiles_on(cores[0])
            last = walk.visit(cores[0], tiles - 1).tile.size[0]
            rows.append([span(cores[0], cores[-1]), f"{length:,}", f"{tiles:,}", f"{last:,}"])
        yield Table([say(key) for key in ("which-cores", "elements-each", "tiles-each", "last-tile")], rows, (1, 2, 3))

    def _box_split(self, cut: Cut) -> Iterator[Block]:
        say, launch, walk = self.say, self._launch, self.facts.walk
        dims = list(reversed(range(len(cut.dims))))
        sentences = [say("box-split", box=format_shape(cut.extents[::-1]), tiles=say.count(walk.tiles, "tile"))]
        if cut.reduced_dims:
            sentences.append(
                say("groups-split", groups=say.count(cut.groups, "group"), parts=say.count(cut.parts, "tile"))
            )
        yield say.joined(sentences)
        rows = [
            [
                say("reduced-dim" if cut.reduced_dims >> k & 1 else "dim", axis=-1 - k),
                *(f"{number:,}" for number in (cut.dims[k], cut.extents[k], cut.boxes_along(k))),
                f"{cut.dims[k] - (cut.boxes_along(k) - 1) * cut.extents[k]:,}",
                say.listed(name for name, placed in launch.placed.items() if placed.spans >> k & 1),
            ]
            for k in dims
        ]
        head = ("merged-dim", "size", "in-a-box", "boxes-along", "last-box", "spanned-by")
        yield Table([say(key) for key in head], rows, (1, 2, 3, 4), (5,))
        rows = [[span(s.first_core, s.last_core), f"{s.tiles:,}", f"{s.steps:,}"] for s in walk.shares()]
        merged: dict[tuple[str, ...], list[str]] = {}
        for cores, *work in rows:
            merged.setdefault(tuple(work), []).append(cores)
        rows = [[", ".join([*cores[:6], *["..."] * (len(cores) > 6)]), *work] for work, cores in merged.items()]
        yield Table([say(key) for key in ("which-cores", "tiles-each", "steps-each")], rows, (1, 2))
        rows = [
            [name, say.joined([say(f"route-{launch.route_of(name)}"), *[say("route-kept")] * placed.reused])]
            for name, placed in launch.placed.items()
        ]
        yield Table([say("tensor"), say("route")], rows, (), (0,))

    def _calls(self) -> Iterator[Block]:
        say, launch = self.say, self._launch
        if not self.facts.program:
            yield say("no-calls")
            return
        yield say("calls" if launch.variant.routine else "placeholders")
        rows, before, after = [], "", 0
        for number, line in enumerate(self.facts.program, 1):
            if line.after > after:
                rows.append(["", say("gate", number=line.after), f"if (!reducer_.Completed({line.after - 1})) return;"])
            purpose, calls = self._purpose(line), basic_calls(line.api)
            code = line.code + f" // {say('basic-calls', n=calls)}" * (calls > 1)
            rows.append([str(number), purpose * (purpose != before), code])
            before, after = purpose, line.after
        yield Table(["#", say("piece"), say("call")], rows, (0,), (2,))
        if launch.variant.routine:
            slots = [f"{launch.names.tensors[name]} = {formula_slot(launch, name)}" for name in launch.placed]
            yield say("parameters", slots=say.listed(slots))

    def _purpose(self, line: Line) -> str:
        return (
            printable(line.subject) if line.purpose == "formula" else self.say(f"do-{line.purpose}", name=line.subject)
        )

    def _ub(self) -> Iterator[Block]:
        say, launch, used = self.say, self._launch, self.facts.ub_bytes
        reported = launch.chip.family.ub_reported_bytes
        room = reported - RESERVED_UB_BYTES
        yield say("ub", reported=reported, reserved=RESERVED_UB_BYTES, room=room, used=used, share=used / room)
        rows = [
            [
                buffer.name,
                say(f"role-{buffer.role}", names=say.listed(buffer.tensors)),
                f"{buffer.copies} x {buffer.size:,}" * (buffer.copies > 1),
                f"{buffer.total:,}",
            ]
            for buffer in self.facts.buffers
        ]
        rows.append(["", say("sum"), "", f"{used:,}"])
        yield Table([say("buffer"), say("holds"), "", say("bytes")], rows, (2, 3), (0,))
        yield Figure("ub")

    def _time(self) -> Iterator[Block]:
        say, launch, estimate = self.say, self._launch, self.facts.estimate
        single, double = (duration(estimate.time(depth)) for depth in (1, 2))
        yield say.joined([say("caveat"), *[say("other-chip")] * (launch.chip.family.name != FITTED_FAMILY)])
        read, written, rate = map(volume, (estimate.read_bytes, estimate.written_bytes, estimate.bytes_per_us * 1e6))
        calls = say.count(estimate.vector_calls, "vector-call")
        rows = [
            [say("part-launch"), duration(estimate.launch), say.count(launch.block_dim, "core")],
            [say("part-memory"), duration(estimate.memory), say("traffic", read=read, written=written, rate=rate)],
            [say("part-vector"), duration(estimate.vector), say("busiest", calls=calls, core=estimate.core)],
        ]
        yield Table([say("part"), say("estimated"), say("from")], rows, (1,))
        overlap = "no-overlap" if estimate.steps < 2 else "overlap" if launch.queue_depth > 1 else "overlap-unused"
        yield say.joined([say(f"bottleneck-{estimate.bottleneck}"), say(overlap, single=single, double=double)])
        if self.facts.timelines[1]:
            writes = any(bar.stage == "CopyOut" for bar in self.facts.timelines[1])
            steps = say.count(estimate.steps, "step")
            yield say.joined(
                [
                    say("timeline", core=estimate.core, shown=TIMELINE_STEPS, steps=steps),
                    *[say("no-copy-out")] * (not writes),
                ]
            )
            yield Figure("timeline")
