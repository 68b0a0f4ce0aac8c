"""Explains a launch in the flat mode or in the broadcast mode."""

from __future__ import annotations

from dataclasses import replace

from opgen.schedules.explaining import Account, Launch
from opgen.schedules.flat.explanation import FlatWalk, about_scalars, explain_flat
from opgen.schedules.general.explanation import expansions, explain_boxes
from opgen.schedules.general.tiling import BoxTiling

_BOX = "walk_.Current()"


def explain_broadcast(launch: Launch, tiling: BoxTiling) -> Account:
    say = launch.wording("broadcast")
    partial = [tensor.name for tensor in tiling.space.tensors if tensor.spans != tiling.space.all]
    if tiling.flat is None:
        reason = say("why-broadcast", names=say.listed(partial))
        return explain_boxes(launch, tiling, say("name-broadcast"), [reason], _BOX)
    return replace(
        explain_flat(FlatWalk(launch, tiling, tiling.flat, partial)),
        reasons=[say("why-equal"), *about_scalars(launch, partial)],
        before=list(expansions(launch, tiling, _BOX)),
    )
