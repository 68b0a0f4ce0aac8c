"""Explains a launch of a strided kernel, stage by stage."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from opgen.base.signature import format_shape
from opgen.cases.facts import formula_call
from opgen.ir.formula.anchors import Anchor
from opgen.ir.formula.graph import Reduction
from opgen.schedules.explaining import Account, Block, Chapter, Launch, Table
from opgen.schedules.strided.plan import PlannedStage, StridedPlan
from opgen.schedules.strided.stage_schedule import StageSchedule
from opgen.schedules.strided.tiling import StridedTiling
from opgen.schedules.strided.walk import StagesInTurn
from opgen.stages.strided import StridedStage


def explain_strided(
    launch: Launch, strided: StridedPlan, stages: Sequence[StageSchedule], tiling: StridedTiling
) -> Account:
    say, reasons = launch.wording("strided"), _Reasons(launch, strided)
    chapters = []
    for each, planned, cut in zip(stages, strided.stages, tiling.cuts, strict=True):
        why = [each.purpose(launch), *(reasons.of(planned) if cut else [say("idle")])]
        own, account = each.explain(launch, tiling, cut) if cut else (launch, None)
        chapters.append(Chapter(say("stage", number=planned.number, what=reasons.gives(planned)), why, own, account))
    accounts = [chapter.account for chapter in chapters if chapter.account]
    figures = [
        {
            "stage": planned.number,
            "level": planned.stage.level,
            "schedule": stages[planned.number - 1].name,
            "writes": _written(planned.stage),
            "why": list(each.why),
        }
        | dict(each.account.figures if each.account else {"cores": 0})
        for planned, each in zip(strided.stages, chapters, strict=True)
    ]
    anchors = dict.fromkeys(launch.wording(each.name)("noun") for each in stages if each.planned.stage.fused)
    whole = [say("why-anchored", what=say.listed(anchors)) if anchors else say("why-strided")]
    whole += [say("stages-in-turn", n=len(chapters))] if len(chapters) > 1 else [say("one-stage")] * (not anchors)
    whole += [say("workspace", size=tiling.workspace_bytes)] if tiling.workspace_bytes else []
    return Account(
        StagesInTurn(launch, tiling, [account.walk for account in accounts]),
        say("name"),
        whole,
        0,
        queue_depth=max((account.queue_depth for account in accounts), default=2),
        tensors=list(_tensors(launch, strided, tiling)),
        figures={"workspace_bytes": tiling.workspace_bytes, "stages": figures},
        chapters=chapters,
        launches_cubes=any(each.takes_cubes for each in stages),
    )


def _written(stage: StridedStage) -> list[str]:
    return list(dict.fromkeys(operand.path.tensor for operand in stage.outputs))


def _tensors(launch: Launch, strided: StridedPlan, tiling: StridedTiling) -> Iterator[Block]:
    say, op = launch.wording("strided"), launch.plan.op
    call, dtypes = formula_call(op, launch.case), strided.dtypes[launch.case.row]
    written = {
        name
        for planned, cut in zip(strided.stages, tiling.cuts, strict=True)
        if cut
        for name in _written(planned.stage)
    }
    shapes = {name: launch.shapes.get(name) for name in op.tensor_names}
    shapes |= {name: call.shape(value.node) for name, value in strided.stored.items() if name in written}
    places = {tensor.name: say("is-input") for tensor in op.inputs} | dict.fromkeys(op.constants, say("is-constant"))
    places |= {t.name: say("is-in-place", name=t.in_place) if t.in_place else say("is-output") for t in op.outputs}
    rows = [
        [name, places.get(name, say("is-stored")), dtypes[name].name]
        + ([say("is-absent"), ""] if shape is None else [format_shape(shape), f"{math.prod(shape):,}"])
        for name, shape in shapes.items()
    ]
    yield Table(say.head("tensor", "what", "dtype", "shape", "element-count"), rows, (4,), (0, 2))


class _Reasons:
    """Why each stage is one of its own. They follow from the spec, whatever the call."""

    def __init__(self, launch: Launch, strided: StridedPlan) -> None:
        self._say, self._strided, self._op = launch.wording("strided"), strided, strided.plan.op

    def gives(self, planned: PlannedStage) -> str:
        declared, written = {tensor.name: tensor.declared for tensor in self._op.outputs}, []
        for path in (operand.path for operand in planned.stage.outputs):
            name = declared.get(path.tensor, path.tensor)
            for number in (step.arguments[2] for step in path.steps if step.method in ("part", "piece")):
                name = self._say("part-of", number=number, name=name)
            written.append(name)
        return self._say.listed(written)

    def of(self, planned: PlannedStage) -> Iterator[str]:
        say, stage, stored = self._say, planned.stage, self._strided.stored
        yield from (say(self._why_stored(name), name=name) for name in _written(stage) if name in stored)
        earlier = self._strided.stages[: planned.number - 1]
        if read := list(dict.fromkeys(path.tensor for path, _ in stage.reads() if path.tensor in stored)):
            writers = [each for each in earlier if set(read) & set(_written(each.stage))]
            yield say("why-waits", names=say.listed(read), stages=say.listed(each.number for each in writers))
        elif stage.level > min(each.stage.level for each in self._strided.stages):
            updated = [t.in_place for t in self._op.outputs if t.in_place and t.name in _written(stage)]
            yield say("why-updates", names=say.listed(updated))
        beside = [each for each in self._strided.stages if each.stage.level == stage.level and each is not planned]
        if beside:
            yield say(self._why_apart(planned, beside), stages=say.listed(each.number for each in beside))

    def _why_stored(self, name: str) -> str:
        assert self._op.formula is not None
        graph, index = self._op.formula, self._strided.stored[name].node
        if graph.nodes[index].op == "copy":
            return "stored-as-asked"
        if any(tensor.in_place and graph.outputs[tensor.name] == index for tensor in self._op.outputs):
            return "stored-for-update"
        matrices = (each.stage.fused.matrices for each in self._strided.stages if each.stage.fused)
        if any(way.path.tensor == name for own in matrices for ways in own for way in ways):
            return "stored-for-cube"
        others, pending, seen = {value.node for value in self._strided.stored.values()} - {index}, [index], set[int]()
        while pending:
            if isinstance((node := graph.nodes[pending.pop()]).value, Reduction | Anchor):
                return "stored-results" if isinstance(node.value, Reduction) else "stored-anchor"
            pending += (arg for arg in node.args if arg not in others and arg not in seen)
            seen.update(node.args)
        return "stored-for-view"

    def _why_apart(self, planned: PlannedStage, beside: Sequence[PlannedStage]) -> str:
        stage = planned.stage
        sharing = [each.stage for each in beside if set(_written(each.stage)) & set(_written(stage))]
        if sharing:
            return "apart-part" if any(other.guard == stage.guard for other in sharing) else "apart-branch"
        if stage.fused or any(each.stage.fused for each in beside):
            return "apart-anchor"
        if stage.reduced and all(each.stage.reduced for each in beside):
            return "apart-axes"
        return "apart-copy" if not planned.variants or not any(each.variants for each in beside) else "apart-space"
