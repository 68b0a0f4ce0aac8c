"""Which tensors' dtype a value has in NumPy, where the kernel computes in a wider type."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from opgen.hardware import DType
from opgen.hardware.dtypes import BFLOAT16, FLOAT16
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.operations import OPERATIONS, ROUNDINGS, SELECTIONS
from opgen.ir.formula.rounding import round_to
from opgen.ir.formula.views import VIEWS

Holder = DType | str  # an input, or what a cast names
Holders = tuple[Holder, ...]

_NEVER_ROUND = (*SELECTIONS, *VIEWS, *ROUNDINGS, "neg", "abs", "relu", "sign")
_KEEP_DTYPE = (*SELECTIONS, *(name for name, row in OPERATIONS.items() if row.typing in ("number", "bits", "view")))


def dtype_of(holder: Holder, dtypes: Mapping[str, DType]) -> DType:
    return dtypes[holder] if isinstance(holder, str) else holder


def fits_16_bits(value: float) -> bool:
    return round_to(value, FLOAT16) == value == round_to(value, BFLOAT16)


def unrounded_holders(graph: Graph) -> dict[int, Holders]:
    """For each value that no step has rounded since it was loaded or cast, where it comes from."""

    def is_exact_literal(node: Node) -> bool:
        return node.op == "const" and not isinstance(node.value, str) and fits_16_bits(node.value)

    return _trace(graph, is_exact_literal, _NEVER_ROUND)


def integer_holders(graph: Graph) -> dict[int, Holders]:
    """For each value, the tensors that give it its dtype if they are integers. Scalars and conditions give none."""

    def is_untyped(node: Node) -> bool:
        return node.on_host or OPERATIONS[node.op].typing in ("compare", "test", "logic")

    return _trace(graph, is_untyped, _KEEP_DTYPE)


def _trace(graph: Graph, has_none: Callable[[Node], bool], through: Collection[str]) -> dict[int, Holders]:
    """Follows inputs and casts through these operations. A value that any other has touched is left out."""
    found: dict[int, Holders] = {}
    for index in graph.live():
        node = graph.nodes[index]
        if node.op in ("input", "cast") and not node.on_host:
            found[index] = (node.value.tensor if node.op == "input" else node.value,)
        elif has_none(node):
            found[index] = ()
        elif node.op in through and all(arg in found for arg in node.operands):
            found[index] = tuple(dict.fromkeys(holder for arg in node.operands for holder in found[arg]))
    return found


def common_holder(holders: Holders, dtypes: Mapping[str, DType]) -> Holder | None:
    """The first that is no bool, if all those have one dtype."""
    own = {holder: dtype_of(holder, dtypes) for holder in holders}
    numbers = {holder: dtype for holder, dtype in own.items() if dtype.kind != "bool"}
    return next(iter(numbers)) if len(set(numbers.values())) == 1 else None
