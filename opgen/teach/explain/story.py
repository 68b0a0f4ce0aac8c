"""Puts the facts in words and tables. The terminal and the page both show these sections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from opgen.base.signature import format_attr_value
from opgen.hardware.costs import FITTED_FAMILY
from opgen.schedules.explaining import Block, Figure, Table
from opgen.schedules.limits import MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.teach.explain.estimate import TIMELINE_STEPS, basic_calls
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.formats import duration, printable, volume
from opgen.teach.explain.lineup import line_up
from opgen.teach.explain.program import formula_view


class Story:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.say = facts, facts.launch.wording()
        self._launch, self._account, self._walk = facts.launch, facts.account, facts.account.walk
        op, case = facts.launch.plan.op, facts.launch.case
        self._chip = case.chip
        self.title = self.say("title", op=op.name, chip=case.chip.name)
        self.description = printable(op.description)
        self.formula = [printable(line) for line in op.formula.lines] if op.formula else []
        if given := {**case.attrs, **{name: tuple(value) for name, value in case.values.items()}}:
            settings = ", ".join(f"{name} = {format_attr_value(value)}" for name, value in given.items())
            self.formula.append(printable(f"# {settings}"))

    def summary(self) -> list[tuple[str, str]]:
        say, account, tiling = self.say, self._account, self._walk.tiling
        return [
            (say("schedule"), say("keyed", mode=account.mode_name, key=tiling.key)),
            (say("block-dim"), f"{tiling.block_dim} / {self._chip.cores}"),
            (say("all-tiles"), f"{self._walk.tiles:,}"),
            (say("ub-bytes"), f"{self.facts.ub_bytes:,} B"),
            (say("estimated"), duration(self.facts.estimate.time(account.queue_depth))),
        ]

    def sections(self) -> dict[str, list[Block]]:
        """By title."""
        parts: dict[str, Iterable[Block]] = {
            "shapes": self._shapes(),
            "schedule": [self.say.joined(self._account.reasons)],
            "split": self._split(),
            "calls": self._calls(),
            "ub": self._ub(),
            "time": self._time(),
        }
        return {self.say(f"section-{name}"): list(blocks) for name, blocks in parts.items()}

    def _shapes(self) -> Iterator[Block]:
        yield from self._account.tensors or line_up(self._launch)
        if self._account.space:
            yield self._account.space

    def _split(self) -> Iterator[Block]:
        say, chip, cores = self.say, self._chip, self.say.count(len(self._walk.cores), "core")
        yield say("why-cores", least=MIN_CORE_LENGTH, chip=chip.name, most=chip.cores, cores=cores)
        if self._walk.tiles:
            yield from self._account.split or [self._walk.table_of_cores()]
            yield Figure("tiles")
        else:
            yield say("empty")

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
            calls = basic_calls(line.api)
            code = f"{line.code} // {say('basic-calls', n=calls)}" if calls > 1 else line.code
            rows.append([str(number), "" if line.caption == before else line.caption, code])
            before, after = line.caption, line.after
        yield Table(["#", say("purpose"), say("call")], rows, (0,), (2,))
        if launch.variant.routine:
            views = [f"{launch.names.access(access)} = {formula_view(launch, access)}" for access in launch.accesses]
            yield say("parameters", views=say.listed(views))
            if any(launch.dtypes[name].size == 8 for name in launch.plan.moved):
                yield say("words")

    def _ub(self) -> Iterator[Block]:
        say, used = self.say, self.facts.ub_bytes
        reported = self._chip.family.ub_reported_bytes
        room = reported - RESERVED_UB_BYTES
        yield say("ub", reported=reported, reserved=RESERVED_UB_BYTES, room=room, used=used, share=used / room)
        rows = [
            [each.name, each.holds, f"{each.copies} x {each.size:,}" if each.copies > 1 else "", f"{each.total:,}"]
            for each in self.facts.regions
        ]
        rows.append(["", say("sum"), "", f"{used:,}"])
        yield Table([say("buffer"), say("holds"), "", say("bytes")], rows, (2, 3), (0,))
        yield Figure("ub")

    def _time(self) -> Iterator[Block]:
        say, estimate, overlaps = self.say, self.facts.estimate, self._account.queue_depth > 1
        single, double = (duration(estimate.time(depth)) for depth in (1, 2))
        fitted = self._chip.family.name == FITTED_FAMILY
        yield say("caveat") if fitted else say.joined([say("caveat"), say("other-chip")])
        read, written, rate = map(volume, (estimate.read_bytes, estimate.written_bytes, estimate.bytes_per_us * 1e6))
        calls = say.count(estimate.vector_calls, "vector-call")
        rows = [
            [say("part-launch"), duration(estimate.launch), say.count(len(self._walk.cores), "core")],
            [say("part-memory"), duration(estimate.memory), say("traffic", read=read, written=written, rate=rate)],
            [say("part-vector"), duration(estimate.vector), say("busiest", calls=calls, core=estimate.core)],
        ]
        yield Table(say.head("part", "estimated", "from"), rows, (1,))
        overlap = "no-overlap" if estimate.steps < 2 else "overlap" if overlaps else "overlap-unused"
        yield say.joined([say(f"bottleneck-{estimate.bottleneck}"), say(overlap, single=single, double=double)])
        if self.facts.timelines[1]:
            steps = say.count(estimate.steps, "step")
            sentence = say("timeline", core=estimate.core, shown=TIMELINE_STEPS, steps=steps)
            writes = any(bar.stage == "CopyOut" for bar in self.facts.timelines[1])
            yield sentence if writes else say.joined([sentence, say("no-copy-out")])
            yield Figure("timeline")
