"""Reads a spec file and checks what it means, reporting every problem in one run."""

from __future__ import annotations

import itertools
import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from opgen.errors import Diagnostic, InputError, Position, problem, suggest
from opgen.formula.graph import Graph
from opgen.formula.kinds import find_kinds
from opgen.formula.parse import Scope, parse_formula
from opgen.hardware import DTYPES, FAMILIES, FORMATS, DType, Family, find_chip, find_dtype
from opgen.hardware.dtypes import FLOAT32, INT32, INT64
from opgen.signature import ATTR_TYPES, Attr, Row, format_attr_value, named_dtype, read_attr_value
from opgen.spec.document import Value, read_yaml
from opgen.spec.dtype_rules import read_dtype_rule
from opgen.spec.models import AttrModel, TensorModel
from opgen.spec.names import operator_problem, parameter_problem
from opgen.spec.operator import Operator, Tensor
from opgen.spec.shape_text import read_shapes
from opgen.spec.structure import read_structure
from opgen.text import decode, lookalike_hint

MAX_FILE_BYTES = 1 << 20
MAX_TENSORS = 64
MAX_ATTRS = 256
MAX_ROWS = 1024
SUPPORTED_FAMILIES = tuple(FAMILIES)
_OTHER_CHIPS = re.compile(r"(ai_core-)?ascend(910(a|p.*)?|310)", re.IGNORECASE)
_ATTR_SPELLINGS = {name.replace("_", ""): name for name in ATTR_TYPES} | {"string": "str"}


def load_spec(path: str | os.PathLike[str]) -> Operator:
    """Raises InputError with every problem in the file."""
    place = Position(os.fspath(path))
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise problem(place, f"a spec is at most {MAX_FILE_BYTES >> 20} MiB")
        return parse_spec(decode(data), place.file)
    except OSError as error:
        raise problem(place, f"cannot read the spec: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise problem(place._replace(line=line), "this is not text in UTF-8, UTF-16 or GBK") from None


def parse_spec(text: str, file: str = "<spec>") -> Operator:
    problems: list[Diagnostic] = []
    operator = _Reader(text, read_yaml(text, file, problems), problems).read()
    if problems:
        raise InputError(problems)
    return operator


class _Reader:
    def __init__(self, text: str, document: Value, problems: list[Diagnostic]) -> None:
        self.text = text
        self.document = document
        self.problems = problems
        structure = read_structure(document, problems)
        self.model = structure.model
        self.broken = set(structure.broken)
        self.entries = [("inputs", *entry) for entry in self.model.inputs.items()]
        self.entries += [("outputs", *entry) for entry in self.model.outputs.items()]
        self.dtype_rules = {
            name: rule
            for name, tensor in self.model.outputs.items()
            if (rule := read_dtype_rule(tensor.dtype, document.at("outputs", name, "dtype")))
        }

    def report(self, position: Position, message: str, hint: str = "") -> None:
        self.problems.append(Diagnostic(position, message, hint))

    def read(self) -> Operator:
        model = self.model
        for section, count, most in (
            ("inputs", len(self.entries), MAX_TENSORS),
            ("attrs", len(model.attrs), MAX_ATTRS),
        ):
            if count > most:
                noun = "tensors" if section == "inputs" else "attributes"
                raise problem(self.document.key_at(section), f"an operator has at most {most} {noun}, not {count}")
        self._check_names()
        attrs = tuple(self._attr(name, attr) for name, attr in model.attrs.items())
        variables = {name: self._dtypes(("types", name), names) for name, names in model.types.items()}
        tensors = [self._tensor(*entry) for entry in self.entries]
        dtype_attrs = self._dtype_attrs(attrs)
        rows = self._rows(variables, dtype_attrs)
        formula = self._formula(attrs, [tensor.type_variable for tensor in tensors if tensor.type_variable])
        shapes = read_shapes(model, attrs, formula, self.document, self.problems)
        constants = shapes.constants
        tensors = [
            t._replace(shape=shapes.rules.get(t.name), constant=t.name in constants, dtype_attr=dtype_attrs.get(t.name))
            for t in tensors
        ]
        self._check_constants(tensors, rows)
        operator = Operator(
            name=model.op,
            description=model.description.strip(),
            renamed_from=model.renamed_from,
            families=self._families(),
            inputs=tuple(tensors[: len(model.inputs)]),
            outputs=tuple(tensors[len(model.inputs) :]),
            attrs=attrs,
            rows=rows,
            formula=formula,
            resolve_unknown_dims=model.unknown_dims == "resolve",
            empty_axes_reduce_all=model.empty_axes == "all",
            text=self.text,
            position=self.document.at("op"),
            soc_position=self.document.at("soc" if "soc" in model.model_fields_set else "op"),
            axis_checks=shapes.axis_checks,
        )
        if formula is not None and not any(path[0] in ("inputs", "attrs", "types") for path in self.broken):
            for kinds in {tuple((name, d.kind) for name, d in operator.dtypes(row).items()) for row in rows}:
                find_kinds(formula, dict(kinds), self.problems)
        return operator

    def _check_constants(self, tensors: Sequence[Tensor], rows: Sequence[Row]) -> None:
        for index, tensor in enumerate(tensors):
            wrong = [row.dtypes[index] for row in rows if tensor.constant and row.dtypes[index] not in (INT32, INT64)]
            if tensor.constant and tensor.is_list:
                self.report(tensor.position, f"the list '{tensor.name}' cannot give axes")
            elif wrong and ("inputs", tensor.name) not in self.broken:
                message = f"the value of '{tensor.name}' decides a shape, so it must be int64 or int32, not {wrong[0]}"
                self.report(tensor.position, message)

    def _check_names(self) -> None:
        for key, name in (("op", self.model.op), ("renamed_from", self.model.renamed_from)):
            if name is not None and (wrong := operator_problem(name)):
                self.report(self.document.at(key), *wrong)
        seen: dict[str, tuple[str, str]] = {}
        for section, role in (("inputs", "input"), ("outputs", "output"), ("attrs", "attribute")):
            for name in () if (section,) in self.broken else getattr(self.model, section):
                position = self.document.key_at(section, name)
                other, other_role = seen.setdefault(name.upper(), (name, role))
                if wrong := parameter_problem(name, role):
                    self.report(position, *wrong)
                elif (other, other_role) != (name, role):
                    hint = (
                        "" if other == name else "The build writes names in capitals, so case does not tell them apart"
                    )
                    self.report(position, f"{role} '{name}' has the name of {other_role} '{other}'", hint)
        for name in self.model.types:
            if (
                not (name.isascii() and name.isidentifier())
                or find_dtype(name)
                or name in self.model.inputs | self.model.outputs
            ):
                hint = "Give it a name of its own, such as T"
                self.report(self.document.key_at("types", name), f"'{name}' cannot name a type variable", hint)

    def _families(self) -> tuple[Family, ...]:
        families = []
        for index, name in enumerate(self.model.soc):
            chip = find_chip(name)
            position = self.document.at("soc", index)
            if chip is not None:
                families.append(chip.family)
            elif _OTHER_CHIPS.fullmatch(name):
                self.report(position, f"opgen does not generate for {name}", f"Chips: {', '.join(SUPPORTED_FAMILIES)}")
            else:
                self.report(
                    position, f"unknown chip '{name}'", lookalike_hint(name) or suggest(name, SUPPORTED_FAMILIES)
                )
        return tuple(dict.fromkeys(families)) or (FAMILIES[SUPPORTED_FAMILIES[0]],)

    def _attr(self, name: str, model: AttrModel) -> Attr:
        path = ("attrs", name)
        attr_type = _ATTR_SPELLINGS.get(model.type.lower().replace("_", ""))
        if attr_type is None:
            self.report(
                self.document.at(*path, "type"),
                f"unknown attribute type '{model.type}'",
                suggest(model.type, ATTR_TYPES),
            )
            self.broken.add(path)
            return Attr(name, "float")

        numbers_dtypes = attr_type == "int" and any(rule.names == (name,) for rule in self.dtype_rules.values())

        def typed(value: object, *keys: str | int) -> object:
            try:
                dtype = find_dtype(value) if numbers_dtypes and isinstance(value, str) else None
                return dtype.code if dtype else read_attr_value(attr_type, value)
            except ValueError as error:
                self.report(self.document.at(*path, *keys), f"attribute '{name}': {error}", lookalike_hint(str(value)))
                return None

        choices = [typed(choice, "choices", index) for index, choice in enumerate(model.choices)]
        default = None if model.default is None else typed(model.default, "default")
        if choices and attr_type.startswith("list_"):
            self.report(self.document.key_at(*path, "choices"), "a list attribute cannot have choices")
        elif choices and default is not None and None not in choices and default not in choices:
            hint = suggest(format_attr_value(default), map(format_attr_value, choices))
            self.report(self.document.at(*path, "default"), f"the default of '{name}' is not among its choices", hint)
        return Attr(name, attr_type, default, tuple(choice for choice in choices if choice is not None))

    def _variable(self, spelling: str) -> str | None:
        matches = [name for name in self.model.types if name.lower() == spelling.lower()]
        return spelling if spelling in matches else matches[0] if len(matches) == 1 else None

    def _dtypes(self, path: tuple[str, ...], spellings: list[str]) -> list[DType | str]:
        """Each entry as a dtype or, on a tensor, as the name of a type variable."""
        entries: list[DType | str] = []
        variables = [] if path[0] == "types" else list(self.model.types)
        for index, spelling in enumerate(spellings):
            entry = find_dtype(spelling) or (self._variable(spelling) if variables else None)
            if entry is None and ("types",) not in self.broken:
                hint = lookalike_hint(spelling) or suggest(spelling, [*variables, *DTYPES])
                if path[0] == "outputs" and (spelling in self.model.attrs or spelling in self.model.inputs):
                    hint = f"Did you mean '{'attr' if spelling in self.model.attrs else 'same'}({spelling})'?"
                self.report(self.document.at(*path, index), f"unknown dtype '{spelling}'", hint)
            if entry is None:
                self.broken.add(path[:2])
            entries.append(entry or DTYPES["float32"])
        return entries

    def _tensor(self, section: str, name: str, model: TensorModel) -> Tensor:
        for key, asked, feature in (
            ("optional", model.optional, "optional tensors"),
            ("list", model.is_list and section == "outputs", "lists of outputs"),
            ("list", model.is_list and section == "inputs" and self.model.compute is not None, "lists in formulas"),
        ):
            if asked:
                self.report(self.document.key_at(section, name, key), f"{feature} are not supported yet")
        variable = self._variable(model.dtype[0]) if len(model.dtype) == 1 else None
        position = self.document.key_at(section, name)
        return Tensor(name, None, variable, position, model.is_list, has_own_rule=model.shape is not None)

    def _dtype_attrs(self, attrs: Sequence[Attr]) -> dict[str, Attr]:
        """For each output with `dtype: attr(name)`, that attribute."""
        found = {}
        for name, rule in self.dtype_rules.items():
            try:
                if rule.function == "attr" and ("attrs", rule.names[0]) not in self.broken:
                    found[name] = rule.attr(attrs)
            except InputError as error:
                self.problems.extend(error.diagnostics)
        return found

    def _apply_dtype_rules(self, picked: Sequence[DType]) -> tuple[DType, ...]:
        dtypes, inputs = list(picked), dict(zip(self.model.inputs, picked, strict=False))
        for index, name in enumerate(self.model.outputs, len(inputs)):
            try:
                if name in self.dtype_rules and self.dtype_rules[name].function != "attr":
                    dtypes[index] = self.dtype_rules[name].from_inputs(inputs)
            except InputError as error:
                self.problems.extend(error.diagnostics)
        return tuple(dtypes)

    def _formats(self, path: tuple[str, ...], spellings: list[str]) -> list[int]:
        by_upper = {name.upper(): code for name, code in FORMATS.items()}
        codes = [by_upper.get(spelling.upper().removeprefix("FORMAT_")) for spelling in spellings]
        for index, spelling in enumerate(spellings):
            if codes[index] is None:
                self.report(self.document.at(*path, index), f"unknown format '{spelling}'", suggest(spelling, FORMATS))
        return [code or 0 for code in codes]

    def _rows(self, variables: Mapping[str, list[DType | str]], dtype_attrs: Mapping[str, Attr]) -> tuple[Row, ...]:
        # An attribute that chooses a dtype varies as a type variable does.
        variables = dict(variables) | {
            f"attr({attr.name})": [dtype for choice in attr.choices if (dtype := named_dtype(choice))]
            for attr in dtype_attrs.values()
        }
        dtypes: list[list[DType | str]] = [
            [f"attr({dtype_attrs[name].name})" if name in dtype_attrs else FLOAT32]
            if section == "outputs" and name in self.dtype_rules
            else self._dtypes((section, name, "dtype"), model.dtype)
            for section, name, model in self.entries
        ]
        formats = [self._formats((section, name, "format"), model.format) for section, name, model in self.entries]
        length = max(max(len(model.dtype), len(model.format)) for _, _, model in self.entries)
        for section, name, model in self.entries:
            for key, listed in (("dtype", len(model.dtype)), ("format", len(model.format))):
                if listed not in (1, length):
                    message = f"'{name}' lists {listed} {key}s where another list has {length}"
                    self.report(self.document.at(section, name, key), message, "Lists pair by position")
        used = {
            name: list(dict.fromkeys(values)) for name, values in variables.items() if any(name in d for d in dtypes)
        }
        count = length * math.prod(map(len, used.values()))
        if count > MAX_ROWS:
            self.report(
                self.document.key_at("inputs"), f"the dtypes give {count:,} combinations, and {MAX_ROWS:,} is the most"
            )
            return ()
        rows = []
        for index, combination in itertools.product(range(length), itertools.product(*used.values())):
            bound: dict[DType | str, DType | str] = dict(zip(used, combination, strict=True))
            picked = [bound.get(entry := entries[index % len(entries)], entry) for entries in dtypes]
            layouts = tuple(entries[index % len(entries)] for entries in formats)
            rows.append(Row(self._apply_dtype_rules([dtype for dtype in picked if isinstance(dtype, DType)]), layouts))
        return tuple(dict.fromkeys(rows))

    def _formula(self, attrs: tuple[Attr, ...], variables: list[str]) -> Graph | None:
        if self.model.compute is None or self.broken & {("inputs",), ("outputs",), ("attrs",)}:
            return None
        scope = Scope(
            tuple(self.model.inputs), tuple(self.model.outputs), {a.name: a for a in attrs}, frozenset(variables)
        )
        return parse_formula(self.model.compute, scope, self._line_starts(self.model.compute), self.problems)

    def _line_starts(self, formula: str) -> list[Position]:
        """Where each line of the formula stands in the file, whichever way YAML quotes or indents it."""
        start = self.document.at("compute")
        lines = self.text.split("\n")
        starts, row, column = [], start.line - 1, start.column - 1
        if lines[row : row + 1] and lines[row][column : column + 1] in ("|", ">"):
            row, column = row + 1, 0
        for line in formula.split("\n"):
            found = -1
            for ahead, candidate in enumerate(lines[row : row + 3]):
                if (found := candidate.find(line, 0 if ahead else column)) >= 0:
                    row += ahead
                    break
            starts.append(Position(start.file, row + 1, found + 1) if found >= 0 else start._replace(column=0))
            row, column = row + (found >= 0), 0
        return starts
