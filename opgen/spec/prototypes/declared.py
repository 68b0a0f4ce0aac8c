"""Turns what a compiled OpDef declares into a prototype. What a spec cannot say becomes a comment in it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import Position, problem
from opgen.base.signature import Attr, Row
from opgen.hardware import DEFAULT_FAMILY, FAMILIES
from opgen.hardware.dtypes import FORMAT_NAMES
from opgen.ir.names import camel_case, operator_problem, parameter_problem
from opgen.spec.models import FLAGS
from opgen.spec.prototypes.prototype import (
    AttrEntry,
    ChipEntry,
    Found,
    Prototype,
    TensorEntry,
    Word,
    require_within_limits,
)

_OWN_EXTRAS = ("opFile.value", "opInterface.value")  # they name a kernel, which is not carried over


class DeclaredTensor(NamedTuple):
    name: str
    optional: bool
    is_list: bool
    value_depend: str
    shape_of: str | None


class DeclaredChip(NamedTuple):
    rows: Sequence[Row]
    flags: Mapping[str, bool]  # by setter
    extras: Mapping[str, str]


class Declared(NamedTuple):
    name: str
    inputs: Sequence[DeclaredTensor]
    outputs: Sequence[DeclaredTensor]
    attrs: Sequence[Attr]
    chips: Mapping[str, DeclaredChip]
    lost: Sequence[str]  # what the reader knows that it could not carry
    file: str
    text: str  # of that file, in which names are looked up for their lines


class _Translation:
    def __init__(self, declared: Declared) -> None:
        self._op, self._lost = declared, list(declared.lost)
        self._taken: set[str] = set()
        self.start = self._find(rf"\b(?:class|struct)\s+{re.escape(declared.name)}\b", Position(declared.file))

    def prototype(self) -> Prototype:
        op = self._op
        name = Word(self._operator_name(), self.start)
        require_within_limits(name, len(op.inputs) + len(op.outputs), len(op.attrs))
        chips = self._chips()
        rows = list(dict.fromkeys(row for chip in chips.values() for row in chip.rows))
        if not rows:
            raise problem(self.start, f"{op.name} lists no dtypes that opgen knows")
        inputs = {tensor.name: self._name(tensor.name, "input") for tensor in op.inputs}
        names = [*inputs.values(), *(inputs.get(t.name) or self._name(t.name, "output") for t in op.outputs)]
        tensors = [
            self._tensor(t, names[index], rows, index, inputs) for index, t in enumerate([*op.inputs, *op.outputs])
        ]
        tensors = _factored(tensors)
        self._taken = {word.text.upper() for word in inputs.values()}  # an attribute may be named as an output
        attrs = tuple(self._attr(attr) for attr in op.attrs)
        entries = tuple(self._chip(chip, config, rows, tensors) for chip, config in chips.items())
        split = len(op.inputs)
        lost = tuple(dict.fromkeys(self._lost))
        return Prototype(name, tuple(tensors[:split]), tuple(tensors[split:]), attrs, None, entries, lost)

    def _find(self, pattern: str, otherwise: Position) -> Position:
        found = re.search(pattern, self._op.text)
        return Position(self._op.file, self._op.text.count("\n", 0, found.start()) + 1) if found else otherwise

    def _operator_name(self) -> str:
        name = self._op.name
        better = next(
            (n for n in (name, camel_case(name), f"{camel_case(name)}Custom") if not operator_problem(n)), name
        )
        if better != name:
            self._lost.append(f"the name {name}, which an operator of a spec cannot have")
        return better

    def _name(self, name: str, role: str) -> Word:
        plain = "_".join(re.findall(r"[A-Za-z0-9]+", name))
        choices = (name, plain, f"{plain}_value", f"{role}_{plain}")
        better = next((n for n in choices if not parameter_problem(n, role) and n.upper() not in self._taken), name)
        if better != name:
            self._lost.append(f"the name of {role} '{name}', which is {better} here")
        self._taken.add(better.upper())
        return Word(better, self._find(rf'\(\s*"{re.escape(name)}"', self.start))

    def _chips(self) -> dict[str, DeclaredChip]:
        """Those that opgen generates for. Without one, the default chip takes the first one's place."""
        chips = self._op.chips
        if not chips:
            raise problem(self.start, f"{self._op.name} is configured for no chip: AddConfig is missing")
        known = {name: chip for name, chip in chips.items() if name in FAMILIES and chip.rows}
        if others := [name for name in chips if name not in known]:
            instead = "" if known else f"; {DEFAULT_FAMILY.name} stands in"
            self._lost.append(f"the configuration for {', '.join(others)}{instead}")
        return known or {DEFAULT_FAMILY.name: next(iter(chips.values()))}

    def _tensor(
        self, tensor: DeclaredTensor, name: Word, rows: Sequence[Row], index: int, inputs: Mapping[str, Word]
    ) -> TensorEntry:
        def words(texts: Sequence[object]) -> tuple[Word, ...]:
            return tuple(Word(str(text), name.position) for text in texts)

        op, is_output = self._op, index >= len(self._op.inputs)
        in_place = tensor.name in inputs and any(output.name == tensor.name for output in op.outputs)
        kind = "dynamic" if tensor.is_list else "optional" if tensor.optional else "required"
        if in_place and kind != "required":
            self._lost.append(f"that {tensor.name}, which is updated in place, is {kind}")
            kind = "required"
        keys = []
        if tensor.value_depend and not is_output:
            dtypes = {row.dtypes[index] for row in rows}
            readable = {str(d) for d in dtypes} in ({"float32"}, {"bool"}) or all(d.kind == "int" for d in dtypes)
            if readable and not in_place and not tensor.is_list:
                keys.append(f"value_depend: {tensor.value_depend}")
            else:
                self._lost.append(f"that the host reads the value of {tensor.name}")
        if is_output and not in_place:
            plain = {t.name for t in op.inputs if not t.optional and not t.is_list}
            if tensor.shape_of in plain:
                keys.append(f"shape: same({inputs[tensor.shape_of].text})")
            elif op.inputs and op.inputs[0].optional:
                keys.append("shape: custom")
        unknown = [(row.unknown_formats or row.formats)[index] for row in rows]
        formats = [row.formats[index] for row in rows]
        return TensorEntry(
            name,
            words([row.dtypes[index] for row in rows]),
            words([FORMAT_NAMES[code] for code in formats]),
            kind,
            unknown_formats=() if unknown == formats else words([FORMAT_NAMES[code] for code in unknown]),
            keys=tuple(keys),
        )

    def _attr(self, attr: Attr) -> AttrEntry:
        name = self._name(attr.name, "attribute")
        return AttrEntry(name, Word(attr.type, name.position), attr.default, name.position)

    def _chip(self, name: str, chip: DeclaredChip, rows: Sequence[Row], tensors: Sequence[TensorEntry]) -> ChipEntry:
        """A spec narrows the rows for a chip tensor by tensor, which does not give every subset."""
        filters: dict[str, dict[str, list[str]]] = {}
        kept = list(rows)
        for side, key in enumerate(("dtypes", "formats")):
            for index, tensor in enumerate(tensors):
                cells = dict.fromkeys(row[side][index] for row in chip.rows)
                if len(narrowed := [row for row in kept if row[side][index] in cells]) < len(kept):
                    kept = narrowed
                    spelt = [FORMAT_NAMES[cell] if isinstance(cell, int) else str(cell) for cell in cells]
                    filters.setdefault(key, {})[tensor.name.text] = spelt
        if len(kept) > len(chip.rows):
            self._lost.append(
                f"that {name} has only {len(chip.rows)} of the {len(kept)} combinations that it gets here"
            )
        flags = [
            key for key, setter in FLAGS.items() if chip.flags.get(setter) is False and key != "need_check_support"
        ]
        extras = {key: text for key, text in chip.extras.items() if key not in _OWN_EXTRAS}
        return ChipEntry(Word(name, self.start), filters, tuple(flags), extras)


def _factored(tensors: Sequence[TensorEntry]) -> list[TensorEntry]:
    """Tensors whose dtypes combine freely with all the rest become a group, so that no product is written out."""
    columns = {
        (index, key): [word.text for word in words]
        for index, tensor in enumerate(tensors)
        for key in ("dtypes", "formats", "unknown_formats")
        if (words := getattr(tensor, key))
    }
    result = list(tensors)
    for index, tensor in enumerate(tensors):
        if len(set(own := columns.get((index, "dtypes"), []))) < 2:
            continue
        rest = {place: column for place, column in columns.items() if place[1] != "dtypes" or column != own}
        rows = list(dict.fromkeys(zip(*rest.values(), strict=True)))
        if len(rows) * len(set(own)) == len(own):
            for member, _ in columns.keys() - rest.keys():
                result[member] = result[member]._replace(group=tensor.name.text)
            columns = {place: list(column) for place, column in zip(rest, zip(*rows, strict=True), strict=True)}
    for (index, key), column in columns.items():
        words = tuple(Word(text, result[index].name.position) for text in column)
        result[index] = result[index]._replace(**{key: words})  # type: ignore[arg-type]
    return result


def find_declared(declared: Declared) -> Found:
    translation = _Translation(declared)
    return Found(Word(declared.name, translation.start), lambda _: translation.prototype())
