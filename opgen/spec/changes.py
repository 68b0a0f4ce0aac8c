"""What differs between two versions of a spec, and which of that breaks the operator's callers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.signature import Attr, format_attr_value
from opgen.spec.operator import Operator


class SpecChange(NamedTuple):
    text: str
    breaks: str = ""  # which callers it breaks, if any


def compare_specs(old: Operator, new: Operator) -> Iterator[SpecChange]:
    if old.name != new.name:
        yield SpecChange(f"renamed from {old.name}", "callers that use the old name")
    yield from _compare_names("input", [t.name for t in old.inputs], [t.name for t in new.inputs])
    yield from _compare_names("output", [t.name for t in old.outputs], [t.name for t in new.outputs])
    optional = [attr.name for attr in new.attrs if attr.default is not None]
    yield from _compare_names("attribute", [a.name for a in old.attrs], [a.name for a in new.attrs], optional)
    for before in old.attrs:
        for after in new.attrs:
            if before.name == after.name:
                yield from _compare_attr(before, after)
    yield from _compare_rows(old, new)
    chips_before, chips_after = ([family.name for family in op.families] for op in (old, new))
    yield from (SpecChange(f"chip {chip} added") for chip in chips_after if chip not in chips_before)
    yield from (
        SpecChange(f"chip {chip} dropped", "callers on that chip") for chip in chips_before if chip not in chips_after
    )
    rules = {tensor.name: tensor.shape for tensor in old.tensors}
    for tensor in new.tensors:
        if rules.get(tensor.name, tensor.shape) != tensor.shape:
            stricter = tensor in new.inputs and tensor.shape is not None
            yield SpecChange(
                f"the shape rule of {tensor.name} changed", "callers whose shapes do not fit it" * stricter
            )
    before_tensors = {tensor.name: tensor for tensor in old.tensors}
    for tensor in new.tensors:
        role = "input" if tensor in new.inputs else "output"
        former = before_tensors.get(tensor.name, tensor)
        if former.optional != tensor.optional:
            text = f"{role} {tensor.name} is now {'optional' if tensor.optional else 'required'}"
            yield SpecChange(text, "callers that leave it out" * former.optional)
        for what, was, now in (
            ("list", former.is_list, tensor.is_list),
            ("constant", former.constant, tensor.constant),
        ):
            if was != now:
                text = f"{role} {tensor.name} is {'now' if now else 'no longer'} a {what}"
                yield SpecChange(text, "callers that pass it")
    for key, before_rules, after_rules in (
        ("support", old.support, new.support),
        ("select", old.selection, new.selection),
    ):
        if before_rules != after_rules:
            stricter = not {rule[0] for rule in after_rules} <= {rule[0] for rule in before_rules} or key == "select"
            yield SpecChange(
                f"{key} changed", "callers whose inputs no longer qualify" * (stricter and bool(after_rules))
            )
    if any(old.configs.get(family.name) != new.configs.get(family.name) for family in new.families):
        yield SpecChange("config changed")
    formulas = [op.formula.lines if op.formula else () for op in (old, new)]
    if formulas[0] != formulas[1]:
        yield SpecChange(f"the formula {'changed' if all(formulas) else 'was added' if formulas[1] else 'was removed'}")
    for key, first, second in (
        ("description", old.description, new.description),
        ("workspace", old.workspace, new.workspace),
        ("legacy", old.legacy, new.legacy),
        ("callers", old.callers, new.callers),
        ("unknown_dims", old.resolve_unknown_dims, new.resolve_unknown_dims),
        ("empty_axes", old.empty_axes_reduce_all, new.empty_axes_reduce_all),
    ):
        if first != second:
            yield SpecChange(f"{key} changed")


def _compare_names(
    role: str, old: Sequence[str], new: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[SpecChange]:
    yield from (SpecChange(f"{role} {name} removed", "callers that pass it") for name in old if name not in new)
    for name in new:
        if name not in old:
            callers = "aclnn callers, which pass every attribute" if name in optional else "callers that do not pass it"
            yield SpecChange(f"{role} {name} added", callers)
    if [name for name in old if name in new] != [name for name in new if name in old]:
        yield SpecChange(f"{role}s reordered to {', '.join(new)}", "callers that pass them by position")


def _compare_attr(old: Attr, new: Attr) -> Iterator[SpecChange]:
    if old.type != new.type:
        yield SpecChange(f"attribute {new.name} is now {new.type}, not {old.type}", "callers that pass it")
    elif repr(old.default) != repr(new.default):
        now = "is now required" if new.default is None else f"now defaults to {format_attr_value(new.default)}"
        yield SpecChange(f"attribute {new.name} {now}", "callers that leave it out" * (old.default is not None))
    if set(old.choices) != set(new.choices):
        narrower = bool(new.choices) and not (old.choices and set(old.choices) <= set(new.choices))
        yield SpecChange(f"the choices of {new.name} changed", "callers that pass another value" * narrower)


def _compare_rows(old: Operator, new: Operator) -> Iterator[SpecChange]:
    shared = [name for name in new.tensor_names if name in old.tensor_names]

    def rows(op: Operator, with_formats: bool) -> dict[str, None]:
        columns = [op.tensor_names.index(name) for name in shared]
        cells = ([f"{row.dtypes[c]}{f' {row.formats[c]}' * with_formats}" for c in columns] for row in op.rows)
        return dict.fromkeys(row[0] if len(set(row)) == 1 else f"({', '.join(row)})" for row in cells)

    before, after = rows(old, False), rows(new, False)
    if added := [row for row in after if row not in before]:
        yield SpecChange(f"dtypes added: {', '.join(added)}")
    if dropped := [row for row in before if row not in after]:
        yield SpecChange(f"dtypes dropped: {', '.join(dropped)}", "callers that use them")
    if not added and not dropped and rows(old, True).keys() != rows(new, True).keys():
        lost = not rows(old, True).keys() <= rows(new, True).keys()
        yield SpecChange("the formats changed", "callers that use the old ones" * lost)
