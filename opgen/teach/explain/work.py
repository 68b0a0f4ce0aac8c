"""Tells the tiles, the calls and the buffers of a kernel, or of one of its stages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Block, Figure, Launch, Table
from opgen.schedules.limits import MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.program import formula_view
from opgen.vector.maths import MATH_FUNCTIONS
from opgen.vector.steps import Gate


class Work:
    def __init__(self, facts: Facts, stage: int = 0) -> None:
        self.facts, self.say, self._stage = facts, facts.launch.wording(), stage
        self._launch, self._account, self._walk = facts.launch, facts.account, facts.account.walk
        self._chip = facts.launch.case.chip

    def split(self) -> Iterator[Block]:
        say, chip, cores = self.say, self._chip, self.say.count(len(self._walk.cores), "core")
        yield self._account.why_cores or say(
            "why-cores", least=MIN_CORE_LENGTH // self._account.weight, chip=chip.name, most=chip.cores, cores=cores
        )
        if self._walk.tiles:
            yield from self._account.split or [self._walk.table_of_cores()]
            yield Figure("tiles", self._stage)
        else:
            yield say("empty")

    def cube(self) -> Iterator[Block]:
        say, rows = self.say, []
        for memory in self._account.memories:
            used = memory.copies * sum(tile.size for tile in memory.tiles)
            rows.append([memory.name, say.listed(memory.tiles), str(memory.copies), f"{used:,}", f"{memory.size:,}"])
        if rows:
            yield Table(say.head("memory", "holds", "copies", "bytes", "capacity"), rows, (2, 3, 4), (0, 1))
            yield Figure("cube", self._stage)

    def calls(self) -> Iterator[Block]:
        say, launch = self.say, self._launch
        if not self.facts.program:
            yield say("no-calls")
            return
        calls_text = "calls-in-passes" if self._account.in_passes else "calls"
        moves = self._account.only_moves
        yield self._account.about_calls or say(
            calls_text
            if launch.variant.routine or self._account.sides
            else "calls-of-a-move"
            if moves
            else "placeholders"
        )
        rows, before, after = [], "", 0
        for number, line in enumerate(self.facts.program, 1):
            if line.after > after:
                rows.append(["", say("gate", number=line.after), self._gate(line.after - 1)])
            calls = _basic_calls(line.api)
            code = f"{line.code} // {say('basic-calls', n=calls)}" if calls > 1 else line.code
            rows.append([str(number), "" if line.caption == before else line.caption, code])
            before, after = line.caption, line.after
        yield Table(["#", say("for-what"), say("call")], rows, (0,), (2,))
        if launch.variant.routine:
            if any(line.code.endswith(" tile);") for line in self.facts.program):
                yield say("tile-calls")
            yield from () if self._stage else self._parameters()
            if any(launch.dtypes[access.tensor].size == 8 for access in launch.accesses):
                yield say("words")

    def _gate(self, number: int) -> str:
        if writer := self._account.writer:
            return f"if ({writer.gate(Gate(number))}) return;"
        return "" if self._account.in_passes else f"if (!reducer_.Completed({number})) return;"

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

    def ub(self) -> Iterator[Block]:
        say, used = self.say, self.facts.ub_bytes
        if self._account.memories and not used:
            return
        reported = self._chip.family.ub_reported_bytes
        room = reported - RESERVED_UB_BYTES
        yield say("ub", reported=reported, reserved=RESERVED_UB_BYTES, room=room, used=used, share=used / room)
        rows = [
            [each.name, each.holds, f"{each.copies} x {each.size:,}" if each.copies > 1 else "", f"{each.total:,}"]
            for each in self.facts.regions
        ]
        rows.append(["", say("sum"), "", f"{used:,}"])
        yield Table([say("buffer"), say("holds"), "", say("bytes")], rows, (2, 3), (0,))
        yield Figure("ub", self._stage)


def _basic_calls(api: str) -> int:
    helper = MATH_FUNCTIONS.get(api)
    return helper.calls if helper else 1
