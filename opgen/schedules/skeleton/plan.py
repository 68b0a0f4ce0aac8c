"""What the spec of an operator without a formula says of its tensors' lengths."""

from __future__ import annotations

from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Broadcast, Dims, Same, is_computed


def has_own_lengths(op: Operator) -> bool:
    """False where the spec gives all tensors one shape, and where it says nothing that would tell them apart."""
    if op.formula is not None:
        return False
    if not op.inputs or not op.outputs or any(t.is_list or t.optional or t.in_place for t in op.tensors):
        return True
    if op.constants or not all(isinstance(rule, Same | Broadcast) for rule in op.rules):
        return True
    if any(not isinstance(each, str) for rule in op.rules if isinstance(rule, Broadcast) for each in rule.sources):
        return True
    rules = {tensor.name: tensor.shape for tensor in op.inputs}
    kinds: set[object] = set()
    for name in rules:
        for _ in rules:  # to the end of a chain of same()
            name = same.source if isinstance(same := rules[name], Same) else name
        pattern = rules[name]
        kinds.add(pattern if isinstance(pattern, Dims) and -1 not in pattern.dims else name)
    if len({rule.leading for rule in rules.values() if isinstance(rule, Dims)}) > 1:
        return True
    patterns = [rule.dims for rule in rules.values() if isinstance(rule, Dims)]
    fixed = [{dim for dim in column if isinstance(dim, int) and dim >= 0} for column in zip(*patterns, strict=False)]
    if len(set(map(len, patterns))) > 1 or any(len(sizes) > 1 for sizes in fixed):
        return True
    if any(is_computed(dim) for dims in patterns for dim in dims):
        return True
    return len(kinds) > 1 and any(tensor.has_own_rule for tensor in op.outputs)


def goes_member_by_member(op: Operator) -> bool:
    """Whether each output could have a member for each of the inputs'."""
    alike = (t.is_list and isinstance(t.shape, Same) and t.shape.source in op.lists for t in op.outputs)
    return bool(op.outputs) and all(alike)
