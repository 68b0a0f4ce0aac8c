"""What differs between two versions of a spec, and which of that breaks the operator's callers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass
from typing import NamedTuple

from opgen.base.signature import Attr, Row, format_attr_value
from opgen.ir.operator import ChipConfig, Operator, Tensor, ValueRange
from opgen.ir.shapes.rules import FromFormula, Rule


class SpecChange(NamedTuple):
    text: str
    breaks: str = ""  # which callers it breaks, if any


def compare_specs(old: Operator, new: Operator) -> Iterator[SpecChange]:
    if old.name != new.name:
        yield SpecChange(f"renamed from {old.name}", "callers that use the old name")
    sides = (("input", old.inputs, new.inputs), ("output", old.outputs, new.outputs))
    for role, before, after in sides:
        optional = [tensor.declared for tensor in after if tensor.optional]
        yield from _compare_names(role, [t.declared for t in before], [t.declared for t in after], optional)
    optional = [attr.name for attr in new.attrs if attr.default is not None]
    yield from _compare_names("attribute", [a.name for a in old.attrs], [a.name for a in new.attrs], optional)
    for pair in ((a, b) for a in old.attrs for b in new.attrs if a.name == b.name):
        yield from _compare_attr(*pair)
    rows = _Rows(old, new)
    yield from _compare_rows(old, new, rows)
    yield from _compare_chips(old, new, rows)
    for role, before, after in sides:
        for tensors in ((a, b) for a in before for b in after if a.declared == b.declared):
            yield from _compare_tensor(role, *tensors)
    yield from _compare_conditions(old, new, rows)
    formulas = [op.formula.lines if op.formula else () for op in (old, new)]
    if formulas[0] != formulas[1]:
        yield SpecChange(f"the formula {'changed' if all(formulas) else 'was added' if formulas[1] else 'was removed'}")
    for key, first, second in (
        ("description", old.description, new.description),
        ("workspace", _form(old.workspace), _form(new.workspace)),
        ("work_buffers", _form(old.work_buffers), _form(new.work_buffers)),
        ("schedule", old.schedule, new.schedule),
        ("legacy", old.legacy, new.legacy),
        ("callers", old.callers, new.callers),
        ("gradient", old.gradient and old.gradient.name, new.gradient and new.gradient.name),
        ("task", *(each and (each.name, each.arguments) for each in (old.task, new.task))),
        ("unknown_dims", old.resolve_unknown_dims, new.resolve_unknown_dims),
        ("empty_axes", old.empty_axes_reduce_all, new.empty_axes_reduce_all),
    ):
        if first != second:
            yield SpecChange(f"{key} changed")


def _form(rule: object) -> object:
    """A rule, size or condition with its attributes by name, so that a new default does not make it another."""
    if isinstance(rule, Attr):
        return rule.name
    if is_dataclass(rule):
        return (type(rule), *map(_form, vars(rule).values()))
    return tuple(map(_form, rule)) if isinstance(rule, tuple) else rule


class _Rows:
    """Makes the rows of two versions comparable, by keeping only the tensors that both have."""

    def __init__(self, old: Operator, new: Operator) -> None:
        self._names = [name for name in new.tensor_names if name in old.tensor_names]
        self._common = set(self.of(old, old.rows)) & set(self.of(new, new.rows))

    def of(self, op: Operator, rows: Iterable[Row]) -> list[Row]:
        columns = [op.tensor_names.index(name) for name in self._names]
        return [
            Row.of(
                (row.dtypes[column] for column in columns),
                (row.formats[column] for column in columns),
                ((row.unknown_formats or row.formats)[column] for column in columns),
            )
            for row in rows
        ]

    def common(self, op: Operator, rows: Iterable[Row]) -> set[Row]:
        """Those that both versions declare. The others are a change of dtypes or formats."""
        return self._common.intersection(self.of(op, rows))


def _compare_names(role: str, old: Sequence[str], new: Sequence[str], optional: Sequence[str]) -> Iterator[SpecChange]:
    yield from (SpecChange(f"{role} {name} removed", "callers that pass it") for name in old if name not in new)
    for name in new:
        if name not in old:
            callers = f"aclnn callers, which pass every {role}" if name in optional else "callers that do not pass it"
            yield SpecChange(f"{role} {name} added", callers)
    if [name for name in old if name in new] != [name for name in new if name in old]:
        yield SpecChange(f"{role}s reordered to {', '.join(new)}", "callers that pass them by position")


def _compare_attr(old: Attr, new: Attr) -> Iterator[SpecChange]:
    if old.type != new.type:
        yield SpecChange(f"attribute {new.name} is now {new.type}, not {old.type}", "callers that pass it")
    elif repr(old.default) != repr(new.default):
        default = format_attr_value(new.default) or "''"
        now = "is now required" if new.default is None else f"now defaults to {default}"
        yield SpecChange(f"attribute {new.name} {now}", "callers that leave it out" if old.default is not None else "")
    if set(old.choices) != set(new.choices):
        narrower = bool(new.choices) and not (old.choices and set(old.choices) <= set(new.choices))
        yield SpecChange(f"the choices of {new.name} changed", "callers that pass another value" if narrower else "")


def _compare_tensor(role: str, old: Tensor, new: Tensor) -> Iterator[SpecChange]:
    name = new.declared
    # What a strided formula gives changes with that formula, which is reported itself.
    from_formula = any(isinstance(each.shape, FromFormula) for each in (old, new))
    before, after = (_stated(each) if from_formula else each.shape for each in (old, new))
    if _form(before) != _form(after):
        stricter = role == "input" and new.shape is not None
        yield SpecChange(f"the shape rule of {name} changed", "callers whose shapes do not fit it" if stricter else "")
    if _form(old.values) != _form(new.values):
        text = f"the values of {name} are {f'now {new.values}' if new.values else 'no longer bounded'}"
        yield SpecChange(text, "" if _covers(new.values, old.values) else "callers whose data lies outside them")
    if old.optional != new.optional:
        text = f"{role} {name} is now {'optional' if new.optional else 'required'}"
        yield SpecChange(text, "callers that leave it out" if old.optional else "")
    for what, was, now in (
        ("list", old.is_list, new.is_list),
        ("constant", bool(old.value_depend), bool(new.value_depend)),
    ):
        if was != now:
            yield SpecChange(f"{role} {name} is {'now' if now else 'no longer'} a {what}", "callers that pass it")
    if old.value_depend and new.value_depend and old.value_depend != new.value_depend:
        text = f"the value_depend of {name} is now {new.value_depend}"
        yield SpecChange(text, "graphs in which it is not a constant" if new.value_depend == "required" else "")


def _stated(tensor: Tensor) -> Rule | None:
    rule = tensor.shape.stated if isinstance(tensor.shape, FromFormula) else tensor.shape
    return rule if tensor.has_own_rule else None


def _covers(new: ValueRange | None, old: ValueRange | None) -> bool:
    """Whether the new range surely holds the old one."""
    if new is None or old is None:
        return new is None
    return all(
        a <= b if isinstance(a, int | float) and isinstance(b, int | float) else _form(a) == _form(b)
        for a, b in ((new.least, old.least), (old.most, new.most))
    )


def _compare_rows(old: Operator, new: Operator, rows: _Rows) -> Iterator[SpecChange]:
    def label(row: Row) -> str:
        return str(row.dtypes[0]) if len(set(row.dtypes)) == 1 else f"({', '.join(map(str, row.dtypes))})"

    before, after = rows.of(old, old.rows), rows.of(new, new.rows)
    kept = {row.dtypes for row in before} & {row.dtypes for row in after}
    for word, own, breaks in (("added", after, ""), ("dropped", before, "callers that use them")):
        if labels := dict.fromkeys(label(row) for row in own if row.dtypes not in kept):
            yield SpecChange(f"dtypes {word}: {', '.join(labels)}", breaks)
    was, now = ({row for row in own if row.dtypes in kept} for own in (before, after))
    if was != now:
        yield SpecChange("the formats changed", "callers that use the old ones" if was - now else "")


def _compare_chips(old: Operator, new: Operator, rows: _Rows) -> Iterator[SpecChange]:
    before, after = ([family.name for family in op.families] for op in (old, new))
    yield from (SpecChange(f"chip {chip} added") for chip in after if chip not in before)
    yield from (SpecChange(f"chip {chip} dropped", "callers on that chip") for chip in before if chip not in after)
    changed, narrowed = False, []
    for chip in (chip for chip in after if chip in before):
        was, now = (op.configs.get(chip, ChipConfig(op.rows, {}, {})) for op in (old, new))
        had, has = rows.common(old, was.rows), rows.common(new, now.rows)
        changed |= (had, was.flags, was.extras) != (has, now.flags, now.extras)
        if had - has:
            narrowed.append(chip)
    if changed:
        callers = f"callers on {', '.join(narrowed)} that use the dtypes or formats that it leaves out"
        yield SpecChange("config changed", callers if narrowed else "")


def _compare_conditions(old: Operator, new: Operator, rows: _Rows) -> Iterator[SpecChange]:
    callers = "callers whose inputs no longer qualify"
    if _form(old.support) != _form(new.support):
        had, has = ({_form(demand.condition) for demand in op.support} for op in (old, new))
        yield SpecChange("support changed", callers if has - had else "")
    was, now = ([(_form(rule.condition), rows.common(op, rule.rows)) for rule in op.selection] for op in (old, new))
    if was != now:
        yield SpecChange("select changed", callers if now else "")
