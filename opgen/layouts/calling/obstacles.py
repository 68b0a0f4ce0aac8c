"""Why an operator cannot be called through aclnn."""

from __future__ import annotations

from opgen.layouts.calling.schemas import torch_obstacle
from opgen.schedules.schedule import Schedule


def aclnn_obstacle(schedule: Schedule, caller: str) -> str:
    """For the caller `aclnn` or `pytorch`. Empty if there is none."""
    op = schedule.op
    if op.graph_only:
        return op.graph_only
    for tensor in (tensor for tensor in op.inputs if tensor.value_depend and not tensor.constant):
        return f"aclnn takes '{tensor.name}' as an array on the host, and the formula reads it as a tensor"
    return torch_obstacle(schedule) if caller == "pytorch" else ""
