"""From the text of a prototype or a header to operators, whose positions point into that text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from opgen.base.errors import Diagnostic, InputError, Position, collecting, problem, suggest
from opgen.base.text import lookalike_hint
from opgen.ir.names import MAX_NAME_LENGTH, camel_case
from opgen.spec import Operator, parse_spec
from opgen.spec.document import MAX_VALUES
from opgen.spec.prototypes import headers, json_prototypes
from opgen.spec.prototypes.prototype import Found, Options, Prototype, Remarks, Word
from opgen.spec.prototypes.scanning import ascii_controls
from opgen.spec.prototypes.spec_writer import write_spec

MAX_OPERATORS = 256
MAX_CELLS = 1 << 18  # tensors times dtype combinations, over all operators of a file
MAX_PROBLEMS = 20


class Loaded(NamedTuple):
    operators: tuple[Operator, ...]
    notes: tuple[str, ...] = ()  # what was assumed
    warnings: tuple[str, ...] = ()  # what was not taken as it is written
    converted: bool = False  # the file is not a spec


def convert(text: str, file: str, options: Options, *, is_header: bool) -> Loaded:
    if text.count(",") > MAX_VALUES:  # a default may hold a whole list in one string
        raise problem(Position(file, 1), f"the file exceeds {MAX_VALUES:,} values")
    return convert_found((headers if is_header else json_prototypes).find_prototypes(text, file), file, options)


def convert_found(found: list[Found], file: str, options: Options) -> Loaded:
    found = _wanted(found, file, options)
    remarks = Remarks()
    operators: dict[str, Operator] = {}
    problems: list[Diagnostic] = []
    cells = 0
    for entry in found:
        with collecting(problems):
            op = _operator(entry.read(remarks), options, remarks)
            if operators.setdefault(op.name, op) is not op:
                first = operators[op.name].position.line
                raise problem(op.position, f"{op.name} is defined twice, here and on line {first}")
            cells += len(op.rows) * len(op.tensors)
        if cells > MAX_CELLS:
            message = f"the operators list more than {MAX_CELLS:,} dtypes, with all combinations written out"
            raise problem(entry.name.position, message, "Pick one operator with --op")
        if len(problems) >= MAX_PROBLEMS:
            break
    if problems:
        raise InputError(problems[:MAX_PROBLEMS])
    notes, warnings = (tuple(dict.fromkeys(lines)) for lines in (remarks.notes, remarks.warnings))
    return Loaded(tuple(operators.values()), notes, warnings, converted=True)


def _wanted(found: list[Found], file: str, options: Options) -> list[Found]:
    if options.op:
        names = [entry.name.text for entry in found]
        found = [entry for entry in found if options.op in (entry.name.text, camel_case(entry.name.text))]
        if not found:
            hint = suggest(options.op, names[:MAX_OPERATORS], "Its operators")
            raise problem(Position(file), f"this file has no operator '{options.op}'", hint)
    if len(found) > MAX_OPERATORS:
        message = f"opgen reads at most {MAX_OPERATORS} operators of a file at once, not {len(found):,}"
        raise problem(found[MAX_OPERATORS].name.position, message, "Pick one with --op")
    if options.compute is not None and len(found) > 1:
        raise problem(
            found[1].name.position, "--compute is for one operator, and here is another", "Pick one with --op"
        )
    return found


def _operator(prototype: Prototype, options: Options, remarks: Remarks) -> Operator:
    name = prototype.name
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name.text) and (camel := camel_case(name.text)) != name.text:
        remarks.warn(name.position, f"an operator type is in CamelCase, so {name.text} is read as {camel}")
        prototype = prototype._replace(name=Word(camel, name.position))
    for entries in (prototype.inputs, prototype.outputs, prototype.attrs):
        _require_distinct([entry.name for entry in entries])
    spec = write_spec(prototype, options, remarks)
    try:
        return _relocated(parse_spec(str(spec), name.position.file), spec.origin)
    except InputError as error:
        raise InputError(
            Diagnostic(spec.origin(position), ascii_controls(message), lookalike_hint(message) or hint)
            for position, message, hint in error.diagnostics
        ) from None


def _require_distinct(names: Sequence[Word]) -> None:
    seen: dict[str, Word] = {}
    for name in names:
        if len(name.text) > MAX_NAME_LENGTH:
            raise problem(name.position, f"a name has at most {MAX_NAME_LENGTH} characters")
        if (first := seen.setdefault(name.text, name)) is not name:
            raise problem(name.position, f"{name.text!r} is given twice, here and on line {first.position.line}")


def _relocated(op: Operator, origin: Callable[[Position], Position]) -> Operator:
    """So that later stages, too, point at what the user wrote."""
    graph = op.formula
    return replace(
        op,
        position=origin(op.position),
        soc_position=origin(op.soc_position),
        inputs=tuple(tensor._replace(position=origin(tensor.position)) for tensor in op.inputs),
        outputs=tuple(tensor._replace(position=origin(tensor.position)) for tensor in op.outputs),
        formula=graph and replace(graph, nodes=tuple(n._replace(position=origin(n.position)) for n in graph.nodes)),
    )
