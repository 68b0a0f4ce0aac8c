"""Reads each tensor's dtypes and formats, and pairs them into the rows that an operator supports."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence

from opgen.base.errors import Diagnostic, Position, collecting, suggest
from opgen.base.signature import Attr, Row, named_dtype
from opgen.base.text import lookalike_hint
from opgen.hardware import FORMATS, DType, find_dtype
from opgen.hardware.dtypes import ALL_DTYPES, COLLECTIONS, DTYPES, FLOAT32, find_dtypes, find_format
from opgen.spec.document import KeyPath, Value
from opgen.spec.dtype_rules import read_dtype_rule
from opgen.spec.models import SpecModel, TensorModel

MAX_ROWS = 1024

_Entry = DType | str  # a dtype, or the name of a type variable


class Columns:
    def __init__(self, model: SpecModel, document: Value, problems: list[Diagnostic], broken: set[KeyPath]) -> None:
        self._model, self._document, self._problems, self._broken = model, document, problems, broken
        self.entries = [("inputs", *entry) for entry in model.inputs.items()]
        self.entries += [("outputs", *entry) for entry in model.outputs.items()]
        self.rules = {
            name: rule
            for name, tensor in model.outputs.items()
            if (rule := read_dtype_rule(tensor.dtype, document.at("outputs", name, "dtype")))
        }

    def _report(self, position: Position, message: str, hint: str = "") -> None:
        self._problems.append(Diagnostic(position, message, hint))

    def variable_of(self, tensor: TensorModel) -> str | None:
        return self._variable(tensor.dtype[0]) if len(tensor.dtype) == 1 else None

    def _variable(self, spelling: str) -> str | None:
        matches = [name for name in self._model.types if name.lower() == spelling.lower()]
        return spelling if spelling in matches else matches[0] if len(matches) == 1 else None

    def _dtypes(self, path: tuple[str, ...], spellings: list[str]) -> list[_Entry]:
        entries: list[_Entry] = []
        variables = [] if path[0] == "types" else list(self._model.types)
        for index, spelling in enumerate(spellings):
            variable = self._variable(spelling) if variables and find_dtype(spelling) not in DTYPES.values() else None
            found = (variable,) if variable else find_dtypes(spelling)
            if not found and ("types",) not in self._broken:
                hint = lookalike_hint(spelling) or suggest(spelling, [*variables, *ALL_DTYPES, *COLLECTIONS])
                if path[0] == "outputs" and (spelling in self._model.attrs or spelling in self._model.inputs):
                    hint = f"Did you mean '{'attr' if spelling in self._model.attrs else 'same'}({spelling})'?"
                self._report(self._document.at(*path, index), f"unknown dtype '{spelling}'", hint)
            if not found:
                self._broken.add(path[:2])
            entries += found or [FLOAT32]
        return entries

    def _formats(self, path: tuple[str, ...], spellings: list[str]) -> list[int]:
        codes = list(map(find_format, spellings))
        for index, spelling in enumerate(spellings):
            if codes[index] is None:
                hint = suggest(spelling, FORMATS)
                self._report(self._document.at(*path, index), f"unknown format '{spelling}'", hint)
        return [code or 0 for code in codes]

    def dtype_attrs(self, attrs: Sequence[Attr]) -> dict[str, Attr]:
        """For each output with `dtype: attr(name)`, that attribute."""
        found = {}
        for name, rule in self.rules.items():
            with collecting(self._problems):
                if rule.function == "attr" and ("attrs", rule.names[0]) not in self._broken:
                    found[name] = rule.attr(attrs)
        return found

    def _apply_rules(self, picked: Sequence[DType]) -> tuple[DType, ...]:
        dtypes, inputs = list(picked), dict(zip(self._model.inputs, picked, strict=False))
        for index, name in enumerate(self._model.outputs, len(inputs)):
            with collecting(self._problems):
                if name in self.rules and self.rules[name].function != "attr":
                    dtypes[index] = self.rules[name].from_inputs(inputs)
        return tuple(dtypes)

    def rows(self, dtype_attrs: Mapping[str, Attr]) -> tuple[Row, ...]:
        variables = {name: self._dtypes(("types", name), names) for name, names in self._model.types.items()}
        # An attribute that chooses a dtype varies as a type variable does.
        variables |= {
            f"attr({attr.name})": [dtype for choice in attr.choices if (dtype := named_dtype(choice))]
            for attr in dtype_attrs.values()
        }
        dtypes: list[list[_Entry]] = [
            [f"attr({dtype_attrs[name].name})" if name in dtype_attrs else FLOAT32]
            if section == "outputs" and name in self.rules
            else self._dtypes((section, name, "dtype"), model.dtype)
            for section, name, model in self.entries
        ]
        formats = [self._formats((section, name, "format"), model.format) for section, name, model in self.entries]
        unknown = [
            self._formats((section, name, "unknown_format"), model.unknown_format) or known
            for (section, name, model), known in zip(self.entries, formats, strict=True)
        ]
        lengths = [(len(a), len(b), len(c)) for a, b, c in zip(dtypes, formats, unknown, strict=True)]
        length = max(map(max, lengths))
        for (section, name, model), own in zip(self.entries, lengths, strict=True):
            for key, listed in zip(("dtype", "format", "unknown_format"), own, strict=True):
                if listed not in (1, length) and getattr(model, key):
                    message = f"'{name}' lists {listed} {key}s where another list has {length}"
                    self._report(self._document.at(section, name, key), message, "Lists pair by position")
        used = {
            name: list(dict.fromkeys(values)) for name, values in variables.items() if any(name in d for d in dtypes)
        }
        count = length * math.prod(map(len, used.values()))
        if count > MAX_ROWS:
            message = f"the dtypes give {count:,} combinations, and {MAX_ROWS:,} is the most"
            self._report(self._document.key_at(self.entries[0][0]), message)
            return ()
        rows = []
        for index, combination in itertools.product(range(length), itertools.product(*used.values())):
            bound: dict[_Entry, _Entry] = dict(zip(used, combination, strict=True))
            picked = [bound.get(entry := entries[index % len(entries)], entry) for entries in dtypes]
            layouts = ([entries[index % len(entries)] for entries in columns] for columns in (formats, unknown))
            rows.append(Row.of(self._apply_rules([dtype for dtype in picked if isinstance(dtype, DType)]), *layouts))
        self._check_in_place(rows)
        return tuple(dict.fromkeys(rows))

    def _check_in_place(self, rows: Sequence[Row]) -> None:
        inputs = list(self._model.inputs)
        for index, name in enumerate(self._model.outputs, len(inputs)):
            if name in inputs and self._broken.isdisjoint({("inputs",), ("inputs", name), ("outputs", name)}):
                first = inputs.index(name)
                if any(r.dtypes[index] != r.dtypes[first] or r.formats[index] != r.formats[first] for r in rows):
                    message = f"output '{name}' overwrites the input of that name, so it must have its dtype and format"
                    self._report(self._document.key_at("outputs", name), message)
