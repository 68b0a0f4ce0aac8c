"""Reads a spec and checks what it means, reporting every problem in one run."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from opgen.base.errors import Diagnostic, InputError, Position, collecting, problem, suggest
from opgen.base.signature import ATTR_TYPES, Attr, Row, format_attr_value, read_attr_value
from opgen.base.text import lookalike_hint
from opgen.hardware import DEFAULT_FAMILY, DTYPES, FAMILIES, Family, find_chip, find_dtype
from opgen.hardware.dtypes import INT32, INT64
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.kinds import kind_of
from opgen.ir.formula.resolve import check_types
from opgen.ir.names import operator_problem, parameter_problem
from opgen.ir.operator import STRIDED_NAMES, Operator, Tensor
from opgen.ir.shapes.rules import Dims, Rule, Same
from opgen.spec.columns import Columns
from opgen.spec.dispatch import with_dispatch
from opgen.spec.document import KeyPath, Value, read_yaml
from opgen.spec.formula.in_place import output_name
from opgen.spec.formula.parser import parse_formula
from opgen.spec.formula.scope import Scope
from opgen.spec.links import read_gradient, read_task
from opgen.spec.models import CALLERS, AttrModel, TensorModel
from opgen.spec.rule_parser import RuleParser, RuleScope, dim_names
from opgen.spec.shape_text import read_rules
from opgen.spec.structure import read_structure
from opgen.spec.value_text import with_value_ranges

MAX_TENSORS = 64
MAX_ATTRS = 256
_SKELETON_HINT = "Leave `compute` out, for a skeleton"
_CALLER_SPELLINGS = {"tf": "tensorflow", "torch": "pytorch"}
_VALUE_NEEDS = ("required", "optional", "tiling")
_OTHER_CHIPS = re.compile(r"(ai_core-)?ascend(910(a|p.*)?|310)", re.IGNORECASE)
_ATTR_SPELLINGS = {name.replace("_", ""): name for name in ATTR_TYPES} | {"string": "str"}


def parse_spec(text: str, file: str = "<spec>") -> Operator:
    return read_spec(text, file, simplify=True)


def read_spec(text: str, file: str, *, simplify: bool, flat: bool = False, one_space: bool = False) -> Operator:
    """Without `simplify`, a formula's shape rules keep each broadcast, even one whose result the inputs' dims tell.

    With `flat`, as with `schedule: flat`, the inputs of a formula that updates in place have one shape.
    With `one_space`, as with any schedule but the strided one, all inputs must broadcast together.
    """
    problems: list[Diagnostic] = []
    operator = _Reader(text, read_yaml(text, file, problems), problems, flat, one_space).read(simplify)
    if problems:
        raise InputError(problems)
    return operator


def with_flat_updates(op: Operator) -> Operator:
    """As release 0.1.0 read a formula that updates in place."""
    return read_spec(op.text, op.position.file, simplify=True, flat=True) if op.formula and op.updates else op


def in_one_space(op: Operator) -> Operator:
    """As release 0.1.0 read a formula on tensors of unrelated shapes."""
    return read_spec(op.text, op.position.file, simplify=True, one_space=True) if op.is_strided else op


class _Reader:
    def __init__(self, text: str, document: Value, problems: list[Diagnostic], flat: bool, one_space: bool) -> None:
        self.text = text
        self.document = document
        self.problems = problems
        self.model, self.broken = read_structure(document, problems)
        self.columns = Columns(self.model, document, problems, self.broken)
        self.flat = flat or self.model.schedule == "flat"
        self.one_space = one_space or self.model.schedule not in (None, "auto") or bool(self.model.legacy)

    def report(self, position: Position, message: str, hint: str = "") -> None:
        self.problems.append(Diagnostic(position, message, hint))

    def read(self, simplify: bool) -> Operator:
        model = self.model
        for section, count, most in (
            ("inputs", len(self.columns.entries), MAX_TENSORS),
            ("attrs", len(model.attrs), MAX_ATTRS),
        ):
            if count > most:
                noun = "tensors" if section == "inputs" else "attributes"
                raise problem(self.document.key_at(section), f"an operator has at most {most} {noun}, not {count}")
        if not self.columns.entries:
            raise InputError([*self.problems, Diagnostic(self.document.position, "the spec has no inputs or outputs")])
        self._check_names()
        attrs = tuple(self._attr(name, attr) for name, attr in model.attrs.items())
        tensors = [self._tensor(*entry, self.columns.variable_of(entry[2])) for entry in self.columns.entries]
        dtype_attrs = self.columns.dtype_attrs(attrs)
        rows = self.columns.rows(dtype_attrs)
        families = self._families()
        self.one_space |= not all(family.pads for family in families)
        formula = self._formula(attrs, tensors, rows)
        shapes = read_rules(model, attrs, formula, self.document, self.problems, simplify=simplify)
        constants = shapes.constants
        tensors = [
            t._replace(
                shape=shapes.rules.get(t.name),
                constant=t.name in constants or (bool(t.value_depend) and formula is None),
                value_depend=t.value_depend or ("required" if t.name in constants else ""),
                dtype_attr=dtype_attrs.get(t.declared) if index >= len(model.inputs) else None,
            )
            for index, t in enumerate(tensors)
        ]
        self._check_constants(tensors, rows, constants)
        operator = Operator(
            name=model.op,
            description=model.description.strip(),
            renamed_from=model.renamed_from,
            families=families,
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
            callers=self._callers(),
            gradient=read_gradient(model.gradient, self.document, self.problems),
            task=read_task(model.task, self.document, self.problems),
            legacy=self._word(("legacy",), model.legacy, ("typed", "common")),
            schedule=model.schedule,
            updates_flat=self.flat and any(tensor.in_place for tensor in tensors),
            schedule_position=self.document.at("schedule") if model.schedule is not None else None,
        )
        if operator.legacy and operator.is_strided:
            message = "`legacy` cannot infer the shapes of a formula with views, optional tensors or several stages"
            self.report(self.document.key_at("legacy"), message, "Leave it out: the OpDef's InferShape does that")
        sound = not self.problems
        if not self.broken:
            operator = with_value_ranges(operator, model, self.document, self.problems)
        if sound:
            operator = with_dispatch(operator, self.document, self.problems)
            self._check_flags(operator)
        for caller in ("aclnn", "pytorch"):
            if caller in operator.callers and not self.problems and operator.beyond_aclnn:
                message = f"{operator.name} cannot have the caller {caller}: {operator.beyond_aclnn}"
                self.report(self.document.key_at("callers"), message)
        if formula is not None and not any(path[0] in ("inputs", "attrs", "types") for path in self.broken):
            check_types(formula, map(operator.dtypes, rows), self.problems)
        return operator

    def _check_constants(self, tensors: Sequence[Tensor], rows: Sequence[Row], in_rules: Collection[str]) -> None:
        for index, tensor in enumerate(tensors):
            name, dtypes = tensor.name, dict.fromkeys(row.dtypes[index] for row in rows)
            wrong = [dtype for dtype in dtypes if dtype not in (INT32, INT64)]
            if not tensor.value_depend or ("inputs", name) in self.broken:
                continue
            if index >= len(self.model.inputs):
                message = f"'{tensor.declared}' is an output, so the host cannot read its value"
            elif name in in_rules and tensor.optional:
                message = f"'{name}' is optional, so its value cannot decide a shape"
            elif tensor.is_list:
                message = f"the list '{name}' cannot give {'axes' if name in in_rules else 'the host its values'}"
            elif name in in_rules and tensor.value_depend == "tiling":
                message = f"the value of '{name}' decides a shape, so it is not for tiling alone"
            elif name in in_rules and wrong:
                message = f"the value of '{name}' decides a shape, so it must be int64 or int32, not {wrong[0]}"
            elif name in self.model.outputs:
                message = f"'{name}' is updated in place, so the host cannot read its value"
            elif list(map(str, dtypes)) not in (["float32"], ["bool"]) and any(d.kind != "int" for d in dtypes):
                message = f"the host reads '{name}', so it must be always float32, always bool, or always an integer"
            else:
                continue
            self.report(tensor.position, message)

    def _check_names(self) -> None:
        for key, name in (("op", self.model.op), ("renamed_from", self.model.renamed_from)):
            if name is not None and (wrong := operator_problem(name)):
                self.report(self.document.at(key), *wrong)
        inputs, seen = self.model.inputs, dict[str, tuple[str, str]]()
        for section, role in (("inputs", "input"), ("outputs", "output"), ("attrs", "attribute")):
            if role == "attribute" and self.model.compute is None:  # only a formula would confuse it with an output
                seen = {key: entry for key, entry in seen.items() if entry[1] == "input"}
            for name in () if (section,) in self.broken else getattr(self.model, section):
                position = self.document.key_at(section, name)
                own = output_name(name, inputs) if role == "output" else name
                other, other_role = seen.setdefault(own.upper(), (name, role))
                if wrong := parameter_problem(name, role):
                    self.report(position, *wrong)
                elif (other, other_role) != (name, role) and name.upper() != other.upper():
                    message = f"the build calls an output in place '{own}', which leaves no room for both '{other}'"
                    self.report(position, f"{message} and '{name}'")
                elif (other, other_role) != (name, role):
                    hint = "The build writes names in capitals, so case does not tell them apart"
                    message = f"{role} '{name}' has the name of {other_role} '{other}'"
                    self.report(position, message, hint if other != name else "")
        for name in self.model.types:
            taken = find_dtype(name) in DTYPES.values() or name in inputs | self.model.outputs
            if taken or not (name.isascii() and name.isidentifier()):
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
                self.report(position, f"opgen does not generate for {name}", f"Chips: {', '.join(FAMILIES)}")
            else:
                self.report(position, f"unknown chip '{name}'", lookalike_hint(name) or suggest(name, FAMILIES))
        return tuple(dict.fromkeys(families)) or (DEFAULT_FAMILY,)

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

        numbers_dtypes = attr_type == "int" and any(rule.names == (name,) for rule in self.columns.rules.values())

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

    def _tensor(self, section: str, name: str, model: TensorModel, variable: str | None) -> Tensor:
        position = self.document.key_at(section, name)
        in_place = name if section == "outputs" and name in self.model.inputs else None
        for key, asked, what in (("optional", model.optional, "optional"), ("list", model.is_list, "a list")):
            place = self.document.key_at(section, name, key)
            on_lists = self.model.compute is not None and any(each.is_list for each in self.model.inputs.values())
            updates_list = on_lists and self.model.inputs.get(name, model).is_list
            if asked and key == "optional" and on_lists:
                self.report(place, f"a formula on lists cannot have '{name}', which is {what}", _SKELETON_HINT)
            elif asked and name in self.model.inputs and name in self.model.outputs and not updates_list:
                self.report(place, f"'{name}' is updated in place, so it cannot be {what}")
        if section == "outputs" and self.model.compute is not None:
            lists = [each for each, tensor in self.model.inputs.items() if tensor.is_list]
            is_shared = in_place is not None and name not in lists
            if lists and not model.is_list and not is_shared:
                message = f"the formula applies to each member of '{lists[0]}', so output '{name}' must be a list too"
                self.report(position, message, "Add `list: true`")
            elif model.is_list and not lists:
                self.report(position, f"output '{name}' is a list, and the formula has no list to go through")
        if model.optional and model.is_list:
            self.report(position, f"'{name}' is optional and a list, and an OpDef takes only one of the two")
        return Tensor(
            output_name(name, self.model.inputs) if in_place else name,
            None,
            variable,
            position,
            model.is_list,
            has_own_rule=model.shape is not None,
            optional=model.optional,
            in_place=in_place,
            value_depend=self._word((section, name, "value_depend"), model.value_depend, _VALUE_NEEDS),
        )

    def _word(self, path: KeyPath, given: str, words: Sequence[str]) -> str:
        """One of the words, of which `true` is the first; or nothing."""
        try:
            return given if not given or given in words else words[0] if read_attr_value("bool", given) else ""
        except ValueError:
            self.report(self.document.at(*path), f"'{path[-1]}' cannot be '{given}'", suggest(given, [*words, "false"]))
            return ""

    def _check_flags(self, op: Operator) -> None:
        for flags in (op.config(family).flags for family in op.families):
            if op.selection and not flags["DynamicFormatFlag"]:
                self.report(self.document.key_at("config"), "`select` needs dynamic_format, which this turns off")
            if flags.get("NeedCheckSupportFlag") and not op.support:
                self.report(self.document.key_at("config"), "need_check_support needs conditions under `support`")

    def _callers(self) -> tuple[str, ...]:
        callers = [_CALLER_SPELLINGS.get(name.lower(), name.lower()) for name in self.model.callers]
        for index, name in enumerate(callers):
            if name not in CALLERS:
                self.report(self.document.at("callers", index), f"unknown caller '{name}'", suggest(name, CALLERS))
        return tuple(dict.fromkeys(callers))

    def _formula(self, attrs: tuple[Attr, ...], tensors: Sequence[Tensor], rows: Sequence[Row]) -> Graph | None:
        if self.model.compute is None or self.broken & {("inputs",), ("outputs",), ("attrs",)}:
            return None
        inputs, text = tuple(self.model.inputs), self.model.compute
        if not inputs or not self.model.outputs:
            message = f"a formula needs {'an output' if inputs else 'an input'}, and the spec has none"
            self.report(self.document.key_at("compute"), message, _SKELETON_HINT)
            return None
        variables = {tensor.name: tensor.type_variable for tensor in tensors if tensor.type_variable}
        names = [tensor.name for tensor in tensors]
        kinds = [dict(zip(names, row, strict=False)) for row in {tuple(map(kind_of, row.dtypes)) for row in rows}]
        dtypes = {name: [row.dtypes[at] for row in rows] for at, name in enumerate(names)}
        scope = Scope(
            inputs=inputs,
            outputs=tuple(names[len(inputs) :]),
            attrs={attr.name: attr for attr in attrs},
            type_variables=variables,
            kinds=[
                row | {variable: row[name] for name, variable in variables.items()}
                for row in kinds
                if "other" not in row.values()
            ],
            dtypes=dtypes | {variable: dtypes[name] for name, variable in variables.items()},
            overwritten=[name for name in inputs if name in self.model.outputs],
            optional=[tensor.name for tensor in tensors if tensor.optional],
            lists=[tensor.name for tensor in tensors if tensor.is_list],
            rules=self._declared_shapes(attrs),
            strided=self.model.schedule in STRIDED_NAMES and not any(tensor.is_list for tensor in tensors),
            flat=self.flat,
            one_space=self.one_space,
        )
        return parse_formula(text, scope, self._line_starts(text), self.problems)

    def _declared_shapes(self, attrs: Sequence[Attr]) -> dict[str, Rule]:
        """Those of the inputs that are sound. `read_rules` reports the others."""
        inputs = self.model.inputs
        names = dict.fromkeys(name for tensor in inputs.values() for name in dim_names(tensor.shape))
        parser = RuleParser(RuleScope(list(inputs), [], {attr.name: attr for attr in attrs}, names), Position())
        rules: dict[str, Rule] = {}
        for name, tensor in inputs.items():
            with collecting([]):
                if tensor.shape is not None and isinstance(rule := parser.parse(tensor.shape), Dims | Same):
                    rules[name] = rule
        return rules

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
