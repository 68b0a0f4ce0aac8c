"""Reads the `shape` key of each tensor, and gives each output its rule."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import Diagnostic, Position, collecting, problem
from opgen.base.signature import MAX_KERNEL_RANK, Attr
from opgen.ir.formula.graph import Graph
from opgen.ir.inference.any_call import certain_failures
from opgen.ir.inference.program import ShapeProgram
from opgen.ir.operator import Tensor
from opgen.ir.shapes.derive import FormulaShapes
from opgen.ir.shapes.rules import (
    Broadcast,
    Custom,
    Dims,
    FromFormula,
    Measure,
    Reduce,
    Rule,
    Same,
    arguments,
    is_computed,
    kernel_decides,
    terms,
    walk,
)
from opgen.spec.document import Value
from opgen.spec.formula.in_place import output_name
from opgen.spec.models import SpecModel
from opgen.spec.rule_parser import RuleParser, RuleScope, dim_names, has_leading


class Shapes(NamedTuple):
    rules: dict[str, Rule]
    axis_checks: tuple[Reduce, ...]

    @property
    def constants(self) -> set[str]:
        """The inputs whose values the rules read."""
        rules = walk([*self.rules.values(), *self.axis_checks])
        return {argument for rule in rules for argument in arguments(rule) if isinstance(argument, str)}


def read_rules(
    model: SpecModel,
    attrs: Sequence[Attr],
    formula: Graph | None,
    document: Value,
    problems: list[Diagnostic],
    *,
    simplify: bool,
) -> Shapes:
    inputs = list(model.inputs)
    names = dict.fromkeys(name for tensor in model.inputs.values() for name in dim_names(tensor.shape))
    lists = [name for name in inputs if model.inputs[name].is_list]
    foreach = lists if model.compute is not None else []  # then every rule speaks of one member
    scope = RuleScope(inputs, [] if foreach else lists, {a.name: a for a in attrs}, names)
    rules: dict[str, Rule] = {}
    required = [name for name in inputs if not model.inputs[name].optional]
    derived = None
    strided = formula is not None and formula.strided
    for section, tensors in (("inputs", model.inputs), ("outputs", model.outputs)):
        if section == "outputs" and formula is not None and not strided:
            with collecting(problems):
                derived = FormulaShapes(formula, inputs, rules, simplify=simplify and model.unknown_dims == "keep")
        for name, tensor in tensors.items():
            position = document.at(section, name, "shape")
            with collecting(problems):
                rule = None if tensor.shape is None else RuleParser(scope, position).parse(tensor.shape)
                _require_present(rule, section, model, position)
                rule = _member_rule(name, rule, foreach, position) if foreach and section == "inputs" else rule
                if section == "inputs" and rule is not None:
                    rules[name] = _input_rule(name, rule, scope, position)
                elif section == "outputs":
                    _require_leading_input(rule, model, position)
                    rule = _output_rule(rule, required, rules, position)
                    if kernel_decides(rule) and (tensor.optional or tensor.is_list):
                        raise problem(position, f"'{name}' is optional or a list, so it cannot use at_most()")
                    if name in inputs:
                        rules[output_name(name, inputs)] = _in_place_rule(name, rule, rules, position)
                    elif strided:
                        rules[name] = FromFormula(_checkable(rule, position))
                    elif derived:
                        rules[name] = _with_formula(name, rule, derived, inputs, position)
                    else:
                        rules[name] = rule or (Same(required[0]) if required else Custom())
    outputs = [output_name(name, inputs) for name in model.outputs]
    if formula is not None and strided and not problems:
        rules |= _strided_rules(model, formula, rules, document, problems)
    checks = derived.axis_checks([rules[name] for name in outputs if name in rules]) if derived else ()
    return Shapes(rules, checks)


def _checkable(rule: Rule | None, position: Position) -> Rule | None:
    if any(
        isinstance(part, Custom) or (isinstance(part, Dims) and kernel_decides(part))
        for part in walk([rule] if rule else [])
    ):
        hint = "Leave `shape` out. Or leave `compute` out, for a skeleton with this rule"
        raise problem(
            position, "the formula gives each output its shape, so that is neither custom nor at_most()", hint
        )
    return rule


def _strided_rules(
    model: SpecModel, formula: Graph, rules: Mapping[str, Rule], document: Value, problems: list[Diagnostic]
) -> dict[str, Rule]:
    """Those of the outputs. Reports the shapes that no call could make."""
    inputs = [
        Tensor(name, rules.get(name), None, document.at("inputs", name), optional=tensor.optional)
        for name, tensor in model.inputs.items()
    ]
    stated = {}
    outputs = []
    for declared, tensor in model.outputs.items():
        name = output_name(declared, model.inputs)
        stated[name] = rule.stated if isinstance(rule := rules[name], FromFormula) else rule
        place, in_place = document.at("outputs", declared, "shape"), declared if name != declared else None
        outputs.append(
            Tensor(name, FromFormula(stated[name]), None, place, optional=tensor.optional, in_place=in_place)
        )
    empty_is_all, simplify = model.empty_axes == "all", model.unknown_dims == "keep"
    program = ShapeProgram(formula, inputs, outputs, empty_is_all=empty_is_all, simplify=simplify)
    problems += certain_failures(program, rules)
    sources, given = tuple(program.operands("Input")), (*program.operands("Attr"), *program.operands("Constant"))
    return {name: FromFormula(rule, sources, given) for name, rule in stated.items()}


def _require_present(rule: Rule | None, section: str, model: SpecModel, position: Position) -> None:
    """An optional input may have to fit the others, but nothing can follow from it."""
    sources: list[str] = []
    for part in walk([rule] if rule else []):
        sources += [part] if isinstance(part, str) else []
        dims = [dim for dim in part.dims if section == "outputs" or is_computed(dim)] if isinstance(part, Dims) else []
        for term in terms(dims):
            sources += [term.source] if isinstance(term, Measure) else []
            having = [name for name, tensor in model.inputs.items() if term in dim_names(tensor.shape)]
            sources += sorted(having, key=lambda name: model.inputs[name].optional)[:1]
    for name in sources:
        if model.inputs[name].optional:
            raise problem(position, f"'{name}' is optional, so no other shape can follow from it")


def _require_leading_input(rule: Rule | None, model: SpecModel, position: Position) -> None:
    if not any(isinstance(part, Dims) and part.leading for part in walk([rule] if rule else [])):
        return
    having = [name for name, tensor in model.inputs.items() if has_leading(tensor.shape)]
    if not having:
        hint = "Write it in an input's shape too, as in `shape: [..., C]`"
        raise problem(position, "no input's shape says what `...` stands for", hint)
    if all(model.inputs[name].optional for name in having):
        raise problem(position, f"'{having[0]}' is optional, so no other shape can follow from it")


def _member_rule(name: str, rule: Rule | None, lists: Sequence[str], position: Position) -> Rule | None:
    """The lists of a formula agree in shape, member by member."""
    if name not in lists and not (rule is None or (isinstance(rule, Dims) and set(rule.written_out(1)) <= {1})):
        raise problem(position, f"all members of the lists share '{name}', so it has one element", "Write [] or [1]")
    if name in lists and not (rule is None or (isinstance(rule, Same) and rule.source in lists)):
        raise problem(position, "the members of a list have shapes of their own", "Leave `shape` out")
    return rule if name not in lists else None if name == lists[0] else Same(lists[0])


def _in_place_rule(name: str, rule: Rule | None, rules: Mapping[str, Rule], position: Position) -> Rule:
    if rule not in (None, Same(name), rules.get(name)) and not (
        isinstance(rule, Same) and rules.get(rule.source) in (Same(name), rules.get(name, Same(name)))
    ):
        raise problem(position, f"output '{name}' overwrites the input of that name, so it has that input's shape")
    return Same(name)


def _input_rule(name: str, rule: Rule, scope: RuleScope, position: Position) -> Rule:
    if name in scope.lists or (isinstance(rule, Same) and rule.source in scope.lists):
        raise problem(
            position, "the members of a list have shapes of their own, so an input's shape cannot involve one"
        )
    if not isinstance(rule, Same | Dims) or rule == Same(name) or kernel_decides(rule):
        raise problem(position, f"the shape of input '{name}' can be same(another input), or dims")
    for term in terms(rule.dims if isinstance(rule, Dims) else ()):
        if isinstance(term, Attr):
            raise problem(position, f"the dims of an input cannot depend on attribute '{term.name}'")
    return rule


def _output_rule(rule: Rule | None, inputs: list[str], rules: Mapping[str, Rule], position: Position) -> Rule | None:
    for source in inputs if isinstance(rule, Dims) else ():
        if rules.get(source) == rule:
            return Same(source)
    for part in walk([rule] if rule else []):
        if isinstance(part, Dims) and any(isinstance(dim, int) and dim < 0 for dim in part.dims):
            hint = "For a size that depends on the data, write at_most(N). For the rest of the elements, use reshape()"
            raise problem(position, "an output's dims cannot leave a size open", hint)
    if isinstance(rule, Dims) and kernel_decides(rule) and rule.leading:
        raise problem(position, "a shape that the kernel decides has a fixed rank, so it cannot have `...`")
    if isinstance(rule, Dims) and kernel_decides(rule) and len(rule.dims) > MAX_KERNEL_RANK:
        raise problem(position, f"a shape that the kernel decides has at most {MAX_KERNEL_RANK} dims")
    return rule


def _with_formula(name: str, rule: Rule | None, derived: FormulaShapes, inputs: list[str], position: Position) -> Rule:
    own = derived.rule(name)
    plain = isinstance(rule, Same) or (isinstance(rule, Broadcast) and all(isinstance(s, str) for s in rule.sources))
    if rule is not None and plain and not derived.reduces(name):
        return rule
    if own is None:
        hint = f"Give it `shape: same({inputs[0]})`"
        raise problem(position, f"output '{name}' depends on no input, so the formula does not give it a shape", hint)
    if rule is not None and not derived.agrees(name, rule):
        hint = "Leave `shape` out. Or leave `compute` out, for a skeleton with this rule"
        raise problem(position, f"the formula gives output '{name}' its shape, and this rule is not that one", hint)
    return own
