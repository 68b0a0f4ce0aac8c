"""The C++ identifier of everything that a spec names, kept apart from the templates' own."""

from __future__ import annotations

import itertools
import re
from collections.abc import Container, Iterable, Iterator

from opgen.base.signature import Attr
from opgen.emit.dims import named_dims
from opgen.ir.formula.access import Access
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.views import Measured, Present
from opgen.ir.names import CPP_KEYWORDS, camel_case
from opgen.vector.buffers import Buffer
from opgen.vector.fields import Field
from opgen.vector.plan import Plan

# The templates' own variables, and what compilers and the C library define as macros or types.
_LANGUAGE = CPP_KEYWORDS | {"errno", "half", "i386", "linux", "stderr", "stdin", "stdout", "typeof", "unix"}
_RESERVED = _LANGUAGE | frozenset(
    """attrs check chipCores chosen context coreLength cores count elementBytes fits found inputs inputsLocal kernel
    launch length maxTileLength minTiles offset other outputs outputsLocal pipe platform rest row shape start
    tileLength tiles tiling tilingData totalLength ubBytes ubBytesPerElement work workspace""".split()  # noqa: SIM905
)
_WORK_NAME = re.compile(r"(tmp|mask|total|result|(?:row|column)(?:Sum|Max|Min))\d+.*")
_SUFFIXES = ("", "Local", "Wide", "Kept", "Attr")
_TAKEN_TYPES = ("I", "TBuf", "TPipe", "TPosition", "TQue", "Tile", "TileType")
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


def _lower_camel(name: str) -> str:
    camel = camel_case(name) or "Value"
    head = re.match(r"[A-Z]+(?![a-z])|.", camel)
    return head[0].lower() + camel[head.end() :] if head else camel


def free_identifier(name: str, taken: Container[str]) -> str:
    """For a member of a struct, where only its other members and the language's own words are in the way."""
    base = _lower_camel(name)
    base = base if base[0].isalpha() else f"value{base}"
    candidates = itertools.chain([base], (f"{base}{number}" for number in itertools.count(2)))
    return next(each for each in candidates if each not in taken and each not in _LANGUAGE)


def measured_attrs(graph: Graph) -> list[Attr]:
    """What the shapes of a call give the formula, and the host treats as attributes."""
    return list(dict.fromkeys(node.value for node in graph.nodes if isinstance(node.value, Measured | Present)))


def work_view(role: str, number: Access | int) -> str:
    return f"{'tmp' if role == 'work' else role}{number}"


class Names:
    def __init__(self, plan: Plan, reserved: Iterable[str] = ()) -> None:
        """`reserved` are the variables of the schedule's templates."""
        self._plan = plan
        self._taken = {*_RESERVED, *reserved}
        self._taken.update(("i", "op") if plan.op.legacy else ())
        self._taken.update(("shapes", "failure") if plan.op.is_strided else ())
        self._scalars: dict[int, str] = {}
        self._locals: dict[str, str] = {}
        op = plan.op
        self.tensors = {name: self._claim(name, "Tensor") for name in op.tensor_names}
        self.attrs = {attr.name: self._claim(attr.name, "Value") for attr in op.attrs}
        for attr in measured_attrs(op.formula) if op.formula else ():
            self.attrs[attr.name] = self._claim(attr.name, "Value")
        self._pieces = dict(self._name_pieces(op.formula)) if op.formula else {}
        for field in plan.fields:
            self.field(field)
        self.dims: dict[str, str] = {}
        for dim in named_dims(plan):
            self.dims[dim] = self._dim_field(dim)

    def _dim_field(self, dim: str) -> str:
        """A field may be called as a tensor is, unless the tensors have fields too. So a new input renames none."""
        plain, local = _lower_camel(dim), self.local(dim)
        have_fields = self._plan.stage.inputs or self._plan.op.is_strided
        shared = plain in self.tensors.values() and plain not in self.dims.values() and not have_fields
        return plain if shared else local

    def _name_pieces(self, graph: Graph) -> Iterator[tuple[Access, str]]:
        for index in graph.pieces():
            access, name = graph.nodes[index].value, graph.variables.get(index)
            if name is None or name in self.tensors:
                name = f"{access.tensor}_piece{access.piece}"
            yield access, self._claim(name, "Piece")

    def access(self, access: Access) -> str:
        return self._pieces[access] if access.split else self.tensors.get(access.tensor) or self.local(access.tensor)

    def _claim(self, name: str, fallback: str) -> str:
        camel, base = camel_case(name) or "Value", _lower_camel(name)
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

    def view(self, buffer: Buffer) -> str:
        """The LocalTensor that a kernel takes from a buffer."""
        if buffer.is_queue:
            return f"{self._queue(buffer)}Local"
        if buffer.access:
            return self.access(buffer.access) + buffer.role.title()
        return work_view(buffer.role, buffer.number)

    def buffer(self, buffer: Buffer) -> str:
        """The TQue or TBuf."""
        return f"{self._queue(buffer)}Queue_" if buffer.is_queue else f"{self.view(buffer)}Buf_"

    def _queue(self, queue: Buffer) -> str:
        return self.tensors[queue.tensors[0]] if len(queue.tensors) == 1 else f"{queue.role}s"

    def type_parameter(self, wanted: str) -> str:
        """A template parameter must not hide a type or a call that the kernel uses."""
        plain = re.fullmatch(r"[A-Z]\d*|T[A-Za-z0-9]{1,12}", wanted) and wanted not in _TAKEN_TYPES
        name = wanted if plain else f"Type{camel_case(wanted)}"
        while name in self._taken:
            name += "x"
        self._taken.add(name)
        return name
