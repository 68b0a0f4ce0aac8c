"""Puts the facts in words and tables. The terminal and the page both show these sections."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.base.signature import format_attr_value
from opgen.hardware.clock import CALIBRATION
from opgen.schedules.explaining import Block, Figure, Table
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.formats import duration, printable, volume
from opgen.teach.explain.lineup import line_up
from opgen.teach.explain.timing import CUBE_STEPS, TIMELINE_STEPS, Timed
from opgen.teach.explain.work import Work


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
        cores, most = ("cube-dim", self._chip.cube_cores) if account.launches_cubes else ("block-dim", self._chip.cores)
        return [
            (say("schedule"), say("keyed", mode=account.mode_name, key=tiling.key)),
            (say(cores), f"{tiling.block_dim} / {most}"),
            (say("all-tiles"), f"{self._walk.tiles:,}"),
            (say("ub-bytes"), f"{self.facts.ub_bytes:,} B"),
            (say("estimated"), "-" if isinstance(self.timed, str) else duration(self.timed.estimate.time_us)),
        ]

    def sections(self) -> dict[str, list[Block]]:
        """By title."""
        say, work = self.say, Work(self.facts)
        parts = {"shapes": self._shapes(), "schedule": iter([say.joined(self._account.reasons)])}
        parts |= {} if self._account.chapters else {"split": work.split(), "calls": work.calls(), "ub": work.ub()}
        sections = {say(f"section-{name}"): list(blocks) for name, blocks in parts.items()}
        return sections | dict(self._stages()) | {say("section-time"): list(self._time())}

    def _shapes(self) -> Iterator[Block]:
        yield from self._account.tensors or line_up(self._launch)
        if self._account.space:
            yield self._account.space

    def _stages(self) -> Iterator[tuple[str, list[Block]]]:
        for number, chapter in enumerate(self._account.chapters, 1):
            blocks: list[Block] = [self.say.joined(chapter.why)]
            if facts := self.facts.stages.get(number):
                work = Work(facts, number)
                blocks += [*facts.account.tensors, self.say.joined(facts.account.reasons)]
                blocks += [*work.split(), *work.cube(), *work.calls(), *work.ub()]
            yield chapter.title, blocks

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
        alone = single == double and max(map(self._walk.steps_on, self._walk.cores)) < 2
        overlap = "no-overlap" if alone else "overlap" if self._account.queue_depth > 1 else "overlap-unused"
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
            sentence = say("timeline-of-cube", shown=CUBE_STEPS) if timed.on_cubes else sentence
            uneven = any(stage.account.result_length or stage.account.sides for stage in self.facts.stages.values())
            shifted = [say("timeline-first-stage")] * (len(self.facts.stages) > 1)
            shifted += [say("timeline-shifted")] * bool(self._launch.plan.kept or self._account.in_passes or uneven)
            silent = [say("no-copy-out")] * all(bar.stage != "CopyOut" for bar in bars)
            yield say.joined([sentence, *shifted, *silent])
            yield Figure("timeline")
