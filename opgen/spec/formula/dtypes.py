"""`x.dtype`, and the scalars that fill a tensor of that dtype."""

from __future__ import annotations

from opgen.hardware import DType
from opgen.ir.formula.kinds import widest
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.views import Sizes
from opgen.spec.formula.builder import Term


def find_dtype_of(term: Term) -> DType | str | None:
    """A dtype, a type variable or a tensor's name. None where a value is made of several, or changes its kind."""
    builder = term.builder
    holders, seen, waiting = dict[DType | str, Term](), {term.index}, [term.index]
    while waiting:
        each = Term(builder, waiting.pop())
        node = each.node
        if node.op in ("input", "cast"):
            holder = node.value.tensor if node.op == "input" else node.value
            holders.setdefault(builder.scope.type_variables.get(holder, holder), each)
        elif node.op in OPERATIONS and OPERATIONS[node.op].typing not in ("compare", "test", "logic"):
            waiting += [arg for arg in node.operands if arg not in seen and not builder.nodes[arg].on_host]
            seen.update(node.operands)
    alike = [holder for holder, source in holders.items() if builder.kinds(source) == builder.kinds(term)]
    return alike[0] if len(alike) == 1 else None


def dtype_of(term: Term) -> DType | str:
    if (dtype := find_dtype_of(term)) is None:
        message = f"no one tensor gives `{term.label}` its dtype"
        raise term.builder.error(message, "Take the dtype of an input or an output, or name it")
    return dtype


def filled_like(like: Term, value: Term, dims: Sizes, *, alone: bool = True) -> Term:
    """A tensor of these dims with the kind of `like`. Unless it stands `alone`, it may be narrower than that."""
    kinds, own = like.builder.kinds(like), like.builder.kinds(value)
    if value.node.op == "const" and own != {"str"} and kinds in ({"float"}, {"bool"}):
        value = like.builder.term(float(value.node.value) if "float" in kinds else bool(value.node.value))
        own = like.builder.kinds(value)
    filled = value.view("broadcast_to", dims)
    narrower = "str" not in own | kinds and all(widest([a, b]) == b for a in own for b in kinds)
    dtype = None if (own == kinds and len(own) == 1) or (narrower and not alone) else find_dtype_of(like)
    return like.builder.apply("cast", filled, value=dtype) if dtype else filled
