"""Puts the facts in words and tables. The terminal and the page both show these sections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from opgen.base.signature import format_attr_value
from opgen.hardware.clock import CALIBRATION
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Block, Figure, Launch, Table
from opgen.schedules.limits import MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.formats import duration, printable, volume
from opgen.teach.explain.lineup import line_up
from opgen.teach.explain.program import formula_view
from opgen.teach.explain.timing import TIMELINE_STEPS, Timed
from opgen.vector.maths import MATH_FUNCTIONS


class Story:
    def __init__(self, facts: Facts, timed: Timed | str) -> None:
        """In place of its time, `timed` may say why the launch has none."""
        self.facts, self.timed, self.say = facts, timed, facts.launch.wording()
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
            (say("estimated"), "-" if isinstance(self.timed, str) else duration(self.timed.estimate.time_us)),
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
        yield say(
            "why-cores", least=MIN_CORE_LENGTH // self._account.weight, chip=chip.name, most=chip.cores, cores=cores
        )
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
        calls_text = "calls-in-passes" if self._account.in_passes else "calls"
        yield say(calls_text if launch.variant.routine else "placeholders")
        rows, before, after = [], "", 0
        for number, line in enumerate(self.facts.program, 1):
            if line.after > after:
                gate = "" if self._account.in_passes else f"if (!reducer_.Completed({line.after - 1})) return;"
                rows.append(["", say("gate", number=line.after), gate])
            calls = _basic_calls(line.api)
            code = f"{line.code} // {say('basic-calls', n=calls)}" if calls > 1 else line.code
            rows.append([str(number), "" if line.caption == before else line.caption, code])
            before, after = line.caption, line.after
        yield Table(["#", say("purpose"), say("call")], rows, (0,), (2,))
        if launch.variant.routine:
            if any(line.code.endswith(" tile);") for line in self.facts.program):
                yield say("tile-calls")
            yield from self._parameters()
            if any(launch.dtypes[name].size == 8 for name in launch.plan.moved):
                yield say("words")

    def _parameters(self) -> Iterator[str]:
        say, launch = self.say, self._launch

        def views(launch: Launch, accesses: Iterable[Access]) -> str:
            return say.listed([f"{launch.names.access(each)} = {formula_view(launch, each)}" for each in accesses])

        if not self._account.in_passes:
            yield say("parameters", function="Formula", views=views(launch, launch.accesses))
            return
        for number, each in enumerate(launch.plan.form.passes):
            own = [access for access in launch.accesses if access.tensor in (*each.inputs, *each.outputs)]
            text = "parameters-again" if number else "parameters"
            yield say(text, function=f"Pass{number + 1}", views=views(replace(launch, in_pass=number), own))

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
        say, timed = self.say, self.timed
        if isinstance(timed, str):
            yield timed
            return
        estimate, counts = timed.estimate, timed.counts
        caveats = [say("caveat", within=CALIBRATION.within, rows=CALIBRATION.rows)]
        if estimate.unsupported:
            caveats.append(say("unsupported", names=say.listed(estimate.unsupported)))
        yield say.joined(caveats)
        rows = [[say(f"part-{part}"), duration(us)] for part, us in estimate.path_us.items() if us >= 0.05]
        yield Table(say.head("part", "estimated"), rows, (1,))
        single, double = (duration(each.time_us) for each in timed.by_buffers.values())
        steps = self._walk.steps_on(estimate.busiest_core)
        overlap = "no-overlap" if steps < 2 else "overlap" if self._account.queue_depth > 1 else "overlap-unused"
        yield say.joined(
            [
                say(f"bottleneck-{estimate.cause}"),
                say("traffic", read=volume(counts.gm_read_bytes), written=volume(counts.gm_write_bytes)),
                say(overlap, single=single, double=double),
            ]
        )
        waits = [[f"{each.file}:{each.line}", each.call, each.pipe, duration(each.us)] for each in estimate.waits[:3]]
        if waits:
            yield Table(say.head("longest-waits", "call", "pipe", "estimated"), waits, (3,), (0, 1, 2))
        if bars := timed.timeline(1):
            sentence = say("timeline", shown=TIMELINE_STEPS, steps=say.count(self._walk.steps_on(0), "step"))
            shifted = [say("timeline-shifted")] * bool(self._launch.plan.kept or self._account.in_passes)
            silent = [say("no-copy-out")] * all(bar.stage != "CopyOut" for bar in bars)
            yield say.joined([sentence, *shifted, *silent])
            yield Figure("timeline")


def _basic_calls(api: str) -> int:
    helper = MATH_FUNCTIONS.get(api)
    return helper.calls if helper else 1
