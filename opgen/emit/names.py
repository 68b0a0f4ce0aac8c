"""The C++ identifier of everything that a spec names, kept apart from the templates' own."""

from __future__ import annotations

import re

from opgen.base.signature import Attr
from opgen.ir.names import CPP_KEYWORDS, camel_case
from opgen.vector.fields import Field
from opgen.vector.plan import Plan

# The templates' own variables, and what compilers and the C library define as macros or types.
_RESERVED = CPP_KEYWORDS | frozenset(
    """attrs check chipCores chosen context coreLength cores count elementBytes fits found inputs inputsLocal kernel
    length maxTileLength minTiles offset other outputs outputsLocal pipe platform rest row shape start tileLength tiles
    tiling tilingData totalLength ubBytes ubBytesPerElement work workspace
    errno half i386 linux stderr stdin stdout typeof unix""".split()  # noqa: SIM905
)
_BOX_WORDS = frozenset(
    "blocks box boxes budget buffers cut needs results shared slots space worthwhile".split()  # noqa: SIM905
)
_LIST_WORDS = frozenset(
    "extents fixedBytes lengths member members owners resultBytes scratchLength".split()  # noqa: SIM905
)
_WORK_NAME = re.compile(r"(tmp|mask|total|result)\d+.*")
_SUFFIXES = ("", "Local", "Wide", "Attr")
_TAKEN_TYPES = ("I", "TBuf", "TPipe", "TPosition", "TQue")
_MAX_SPOKEN = 40
# fmt: off
_WORDS = {
    "+": "plus", "-": "minus", "*": "times", "/": "over", "**": "pow", "&": "and", "|": "or", "~": "not",
    "//": "div", "%": "mod", "^": "xor", "<<": "shl", ">>": "shr",
    "==": "is", "!=": "is not", "<": "below", "<=": "at most", ">": "above", ">=": "at least",
    "0": "zero", "1": "one", "2": "two",
}
# fmt: on


def _spoken(expression: str) -> str:
    """`1 - beta` gives `one minus beta`. Unlike a number, such a name keeps its meaning when the formula changes."""
    tokens = re.findall(r"[A-Za-z0-9_.]+|\*\*|//|<<|>>|[=!<>]=|\S", expression)
    return " ".join(_WORDS.get(token) or token.replace(".", "p") for token in tokens)[:_MAX_SPOKEN]


class Names:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._taken = set(_RESERVED | _BOX_WORDS if plan.schedule or plan.foreach else _RESERVED)
        self._taken.update(_LIST_WORDS if plan.foreach else ())
        self._taken.update(("i", "op") if plan.op.legacy else ())
        self._scalars: dict[int, str] = {}
        self._locals: dict[str, str] = {}
        op = plan.op
        self.tensors = {name: self._claim(name, "Tensor") for name in op.tensor_names}
        self.attrs = {attr.name: self._claim(attr.name, "Value") for attr in op.attrs}
        if op.formula and op.formula.splits:
            given = {op.formula.nodes[index].value: name for index, name in op.formula.variables.items()}
            for piece in op.formula.pieces():
                plain = given.get(piece, "") not in ("", *op.tensor_names)
                self.tensors[piece] = self._claim(given[piece] if plain else piece.replace(":", "_piece"), "Piece")
        for field in plan.fields:
            self.field(field)

    def _claim(self, name: str, fallback: str) -> str:
        camel = camel_case(name) or "Value"
        head = re.match(r"[A-Z]+(?![a-z])|.", camel)
        base = head[0].lower() + camel[head.end() :] if head else camel
        if not base[0].isalpha() or _WORK_NAME.fullmatch(base):
            base = fallback.lower() + camel
        number = 1
        candidate = base
        while any(candidate + suffix in self._taken for suffix in _SUFFIXES):
            candidate = base + fallback + (str(number) if number > 1 else "")
            number += 1
        self._taken.update(candidate + suffix for suffix in _SUFFIXES)
        return candidate

    def local(self, name: str) -> str:
        """For anything else that is named after the spec, such as a dim. One name always gives one identifier."""
        if name not in self._locals:
            self._locals[name] = self._claim(name, "Value")
        return self._locals[name]

    def scalar(self, index: int) -> str:
        """For a node that the host computes: its attribute's name, its variable's, or its expression in words."""
        graph = self._plan.op.formula
        assert graph is not None
        node = graph.nodes[index]
        if node.op == "attr":
            return self.attrs[node.value.name]
        if index not in self._scalars:
            self._scalars[index] = self._claim(graph.variables.get(index) or _spoken(node.text), "Value")
        return self._scalars[index]

    def field(self, field: Field) -> str:
        return self.attrs[field.source.name] if isinstance(field.source, Attr) else self.scalar(field.source)

    def type_parameter(self, wanted: str) -> str:
        """A template parameter must not hide a type or a call that the kernel uses."""
        plain = re.fullmatch(r"[A-Z]\d*|T[A-Za-z0-9]{1,12}", wanted) and wanted not in _TAKEN_TYPES
        name = wanted if plain else f"Type{camel_case(wanted)}"
        while name in self._taken:
            name += "x"
        self._taken.add(name)
        return name
