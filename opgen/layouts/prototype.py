"""An operator's REG_OP, by which a graph knows it."""

from __future__ import annotations

from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.emit.opdef import attr_method
from opgen.vector.plan import Plan


def prototype_links(plan: Plan) -> list[str]:
    """The chain of a REG_OP, which has no optional outputs."""
    op, links = plan.op, []
    for index, tensor in enumerate(op.tensors):
        role = "INPUT" if index < len(op.inputs) else "OUTPUT"
        kind = "DYNAMIC_" if tensor.is_list else "OPTIONAL_" if tensor.optional and role == "INPUT" else ""
        dtypes = ", ".join(dict.fromkeys(row.dtypes[index].enum for row in plan.variants))
        links.append(f"{kind}{role}({tensor.declared}, TensorType({{{dtypes}}}))")
    for attr in op.attrs:
        head = f"ATTR({attr.name}, {attr_method(attr)}"
        links.append(f"REQUIRED_{head})" if attr.default is None else f"{head}, {_default(attr)})")
    return links


def _default(attr: Attr) -> str:
    if attr.type == "list_list_int":  # nested braces alone can be read as sizes
        return "{" + ", ".join(f"OpListInt{cpp.attr_value('list_int', each)}" for each in attr.default) + "}"
    return cpp.attr_value(attr.type, attr.default)
