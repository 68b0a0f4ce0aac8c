"""Puts the facts in words and tables. The terminal and the page both show these sections."""

from __future__ import annotations

import math
from collections.abc import Iterator

from opgen.base.signature import format_attr_value, format_shape
from opgen.schedules.flat.tiling import Split
from opgen.schedules.general.cut import SCALAR, Cut
from opgen.schedules.limits import RESERVED_UB_BYTES
from opgen.schedules.lists.plan import Foreach
from opgen.teach.explain.blocks import Block, Figure, Section, Table, abridged
from opgen.teach.explain.estimate import FITTED_FAMILY, TIMELINE_STEPS, basic_calls
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.lineup import line_up
from opgen.teach.explain.program import Line, formula_slot
from opgen.teach.explain.split_story import tell_split
from opgen.teach.explain.wording import Wording, duration, printable, volume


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
            "shapes": self._members(foreach) if (foreach := self._launch.plan.foreach) else self._shapes(),
            "schedule": iter([self.say.joined(self.reasons())]),
            "split": tell_split(self.facts.walk, self.say),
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
            pieces = f"{launch.plan.pieces(name)} x " * (lineup.splits.get(name) == axis)
            if full is not None and size != full and schedule and name in schedule.inputs:
                return f"{pieces}{size or ''} -> {full:,}".strip()
            return "" if size is None else f"{pieces}{size:,}"

        head = [say("reduced-axis" if axis in lineup.reduced else "axis", axis=axis) for axis in lineup.axes]
        rows = [
            [name, launch.dtype_of(name).name, *(cell(name, axis) for axis in lineup.axes), f"{math.prod(shape):,}"]
            for name, shape in launch.shapes.items()
        ]
        head = [say("tensor"), say("dtype"), *head, say("element-count")]
        yield Table(head, rows, range(2, len(head)), (0, 1))
        if any("->" in text for row in rows for text in row):
            yield say("broadcast-dims")
        if lineup.splits:
            yield say("split-dims", names=say.listed(lineup.splits))
        if isinstance(cut := launch.tiling, Cut):
            yield say("merged", dims=format_shape(cut.dims[::-1]))
        elif isinstance(cut, Split):
            yield say(
                "longest" if launch.plan.own_lengths else "one-run", elements=say.count(cut.total_length, "element")
            )

    def _members(self, foreach: Foreach) -> Iterator[Block]:
        say, launch, lists = self.say, self._launch, self._launch.plan.op.lists
        roles = dict.fromkeys(foreach.shared, "holds-shared") | dict.fromkeys(foreach.results, "holds-results")
        rows = [[name, launch.dtype_of(name).name, say(roles.get(name, "holds-list"))] for name in launch.placed]
        yield Table([say("tensor"), say("dtype"), say("holds")], rows, (), (0, 1))
        rows = [
            [str(member), format_shape(launch.shapes[f"{lists[0]}[{member}]"]), f"{length:,}"]
            for member, length in enumerate(launch.lengths)
        ]
        yield Table([say("list-member"), say("shape"), say("element-count")], abridged(rows), (0, 2))
        members, elements = say.count(len(rows), "member"), say.count(sum(launch.lengths), "element")
        yield say("member-runs", members=members, elements=elements)

    def reasons(self) -> list[str]:
        """Why tiling chose this schedule, and this form of it."""
        say, launch, cut = self.say, self._launch, self._launch.tiling
        if not isinstance(cut, Cut):
            scalars = [name for name, placed in launch.placed.items() if placed.route == SCALAR]
            kind = "skeleton" if launch.variant.routine is None else "equal" if launch.boxes else "one-shape"
            kind = "reduced-lists" if launch.reduces else "lists" if launch.plan.foreach else kind
            return [say(f"why-{kind}"), *[say("why-scalars", names=say.listed(scalars))] * bool(scalars)]
        if launch.schedule == "pieces":
            return [say("why-pieces", names=say.listed(n for n in launch.placed if launch.plan.pieces(n) > 1))]
        if not launch.reduces:
            partial = [name for name, placed in launch.placed.items() if placed.spans != (1 << len(cut.dims)) - 1]
            return [say("why-broadcast", names=say.listed(partial))]
        if not cut.reduced_dims:
            return [say("why-nothing-reduced")]
        last_reduced = bool(cut.reduced_dims & 1)
        kind = "rows" if cut.by_rows else "columns"
        reasons = [say(f"why-{kind}" if cut.by_rows == last_reduced else f"why-turned-{kind}", width=cut.dims[0])]
        if cut.team_size > 1:
            reasons.append(say("why-shared", groups=say.count(cut.groups, "group"), members=cut.team_size))
        if cut.parts == cut.team_size:
            reasons.append(say("why-one-visit"))
        else:
            reasons.append(say("why-passes" if cut.passes > 1 else "why-one-pass", parts=cut.parts, passes=cut.passes))
        return reasons + [say("why-single")] * (cut.buffers == 1)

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
            names = [each for name in launch.placed for each in launch.plan.stage.accesses(name)]
            slots = [f"{launch.names.access(name)} = {formula_slot(launch, name)}" for name in names]
            yield say("parameters", slots=say.listed(slots))
            if any(launch.dtypes[name].size == 8 for name in launch.placed):
                yield say("words")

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
