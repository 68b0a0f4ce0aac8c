"""Calls that no graph would infer, but that a caller with tensors of its own can make. Tiling must refuse them."""

from __future__ import annotations

import math
from collections.abc import Iterator

from opgen.cases.case import Case
from opgen.hardware.dtypes import FLOAT32, INT32
from opgen.model import Call
from opgen.verify.report import Failure
from opgen.verify.subject import Subject


def check_malformed(subject: Subject, good: Case) -> list[Failure]:
    """`good` is a case that tiling accepts."""
    flaws = dict(_flawed(subject.calls_with_outputs([good])[0]))
    replies = subject.project.host.tile(list(flaws.values()))
    return [
        Failure(f"{good.chip.name}, {call}: tiling accepts {flaw}")
        for (flaw, call), reply in zip(flaws.items(), replies, strict=True)
        if reply.value is not None
    ]


def _flawed(call: Call) -> Iterator[tuple[str, Call]]:
    for index, (name, tensor) in enumerate(zip(call.output_names, call.outputs, strict=True)):
        longer = tensor._replace(shape=(math.prod(tensor.shape) + 1,))
        outputs = (*call.outputs[:index], longer, *call.outputs[index + 1 :])
        yield f"an output {name} with one element too many", call._replace(outputs=outputs)
    for index, (parameter, members) in enumerate(zip(call.op.inputs, call.inputs, strict=True)):
        if len(members) > 1:
            stray = members[-1]._replace(dtype=INT32 if members[-1].dtype == FLOAT32 else FLOAT32)
            inputs = (*call.inputs[:index], (*members[:-1], stray), *call.inputs[index + 1 :])
            yield f"a list {parameter.name} whose members differ in dtype", call._replace(inputs=inputs)
