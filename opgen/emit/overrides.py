"""What a team's own templates must cover for an operator to come out right."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from opgen.emit.host import has_plain_inference
from opgen.errors import problem
from opgen.spec.operator import Operator


def require_current_parts(op: Operator, host: Mapping[str, Any], text: str) -> None:
    """An override that predates a feature would leave it out in silence. `text` is the rendered host file."""
    missing = []
    if not host["written"].shape_steps and not has_plain_inference(op):
        missing.append(("infer", "its shape and dtype rules"))
    calls = [f".{call}" for tensor in host["declarations"] for call in tensor["calls"] if call != "AutoContiguous()"]
    calls += ["DYNAMIC"] * bool(op.lists)
    missing += [("opdef", call.lstrip(".")) for call in calls if call not in text]
    for part, feature in missing:
        message = f"the project's own templates cannot write {feature}, which {op.name} needs"
        hint = f"Take `opgen template op_host/parts/{part}.j2` afresh, and repeat your changes in it"
        raise problem(op.position, message, hint)
