"""The lines of a formula: what each name stands for after each of them."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from opgen.base.errors import Diagnostic, InputError, collecting
from opgen.spec.formula import lists
from opgen.spec.formula.builder import Term
from opgen.spec.formula.conditions import choose
from opgen.spec.formula.expressions import Expressions
from opgen.spec.formula.values import Listing, Value

_REPORTED = InputError([])


class Statements:
    def __init__(self, reader: Expressions, problems: list[Diagnostic]) -> None:
        self._reader, self._scope, self._problems = reader, reader.scope, problems
        self._malformed = False  # some line may have been meant to assign an output

    def outputs(self, statements: Sequence[ast.stmt]) -> dict[str, int]:
        """Those that are sound."""
        reader, scope = self._reader, self._scope
        self._block([self._returned(each) if each is statements[-1] else each for each in statements])
        for name, statement in reader.unread.items() if not self._problems else ():
            if name in scope.inputs or name in scope.attrs:
                role = "input" if name in scope.inputs else "attribute"
                hint = "To update it in place, declare an output of that name" if role == "input" else ""
                message = f"nothing uses the value that this line assigns to {role} '{name}'"
                self._problems += reader.error(message, hint, statement).diagnostics
        unused = [name for name in reader.bound if name not in scope.outputs]
        for name in scope.outputs:
            if isinstance(value := reader.bound.get(name), InputError):
                self._problems += value.diagnostics
            elif name not in reader.bound and not self._malformed:
                hint = f"Add a line `{name} = ...`" + (f"; it assigns {', '.join(unused[:5])}" if unused else "")
                message = f"the formula never assigns output '{name}'"
                self._problems.append(Diagnostic(reader.source.place(), message, hint))
        return {name: value.index for name in scope.outputs if isinstance(value := reader.bound.get(name), Term)}

    def _returned(self, statement: ast.stmt) -> ast.stmt:
        """A last line `return a, b` assigns the outputs in order."""
        if not isinstance(statement, ast.Return) or statement.value is None:
            return statement
        names: list[ast.expr] = [ast.Name(name, ast.Store()) for name in self._scope.outputs]
        target = names[0] if len(names) == 1 else ast.Tuple(names, ast.Store())
        return ast.copy_location(ast.Assign([target], statement.value), statement)

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._reader.tree = statement
            try:
                self._statement(statement)
            except (InputError, RecursionError) as error:
                reported = error if isinstance(error, InputError) else self._reader.too_deep(statement)
                self._problems += reported.diagnostics
                for tree in ast.walk(statement):
                    if isinstance(tree, ast.Name) and isinstance(tree.ctx, ast.Store):
                        self._reader.bound[tree.id] = _REPORTED

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, value):
                self._assign(statement, targets, value)
            case ast.AugAssign(ast.Name(name) as target, operator, right):
                left = ast.copy_location(ast.Name(name, ast.Load()), target)
                self._assign(statement, [target], ast.copy_location(ast.BinOp(left, operator, right), statement))
            case ast.AugAssign(target):
                raise self._not_a_name(target)
            case ast.If():
                self._branch(statement)
            case _:
                raise self._not_a_name(statement)

    def _not_a_name(self, tree: ast.expr | ast.stmt) -> InputError:
        self._malformed = True
        message, hint = "each line of a formula is `name = expression`", f"For example `{self._scope.outputs[0]} = ...`"
        if isinstance(tree, ast.Subscript):
            message += ", so it cannot assign to a part of a tensor"
            hint = "Join the parts, as in concat([a, b], axis=-1), or choose elements, as in where(c, a, b)"
        elif isinstance(tree, ast.Return):
            hint = "Assign the outputs on each side. Only the last line may be a `return`"
        elif isinstance(tree, ast.Assert):
            hint = "What a call must meet goes in the inputs' `shape`, or under `support`"
        elif isinstance(tree, ast.For | ast.While):
            hint = "Write it on whole tensors, as in sum(x * w, axis=0), or write each round out"
        return self._reader.error(message, hint, tree)

    def _assign(self, statement: ast.stmt, targets: Sequence[ast.expr], tree: ast.expr) -> None:
        for target in targets:
            for item in target.elts if isinstance(target, ast.Tuple | ast.List) else [target]:
                if not isinstance(item, ast.Name):
                    raise self._not_a_name(item)
        counts = [len(target.elts) for target in targets if isinstance(target, ast.Tuple | ast.List)]
        value = self._reader.value(tree, counts[0] if counts else None)
        for target in targets:
            items = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
            values = [value] if isinstance(target, ast.Name) else self._unpacked(value, len(items), tree)
            for item, each in zip(items, values, strict=True):
                assert isinstance(item, ast.Name)
                self._bind(statement, item.id, each, tree)

    def _unpacked(self, value: Value, count: int, tree: ast.expr) -> list[Value]:
        reader = self._reader
        if not isinstance(value, Listing):
            is_extreme = isinstance(value, Term) and value.node.op in ("max", "min")
            hint = "Write torch.max or torch.min for the indices too" if is_extreme else "Give each name a line"
            raise reader.error(f"{reader.quoted(tree)} gives one value, and there are {count} names", hint)
        values = lists.entries(reader, value, tree, count)
        if len(values) != count:
            raise self._miscounted(value, len(values), tree)
        return values

    def _miscounted(self, value: Listing, count: int, tree: ast.expr) -> InputError:
        noun = "pieces" if value.of == "pieces" else "values"
        listed = isinstance(tree, ast.Call) and any(isinstance(arg, ast.List | ast.Tuple) for arg in tree.args[1:])
        hint = "np.split takes the places to cut at, and torch.split the sizes" if listed and value.of else ""
        return self._reader.error(f"{self._reader.quoted(tree)} gives {count} {noun}, so it needs as many names", hint)

    def _bind(self, statement: ast.stmt, name: str, value: Value, tree: ast.expr) -> None:
        reader = self._reader
        if name in self._scope.outputs and isinstance(value, Listing) and value.of == "pieces":
            raise self._miscounted(value, len(value.entries), tree)
        if name in self._scope.outputs:
            reader.as_term(value, tree)
        reader.bound[name], reader.unread[name] = value, statement
        if isinstance(value, Term):
            reader.table.variables.setdefault(value.index, name)

    def _branch(self, statement: ast.If) -> None:
        """Both sides are read, and each name that they leave different becomes a choice."""
        reader, scope = self._reader, self._scope
        test, before = reader.condition(statement.test), dict(reader.bound)
        sides = []
        for block in (statement.body, statement.orelse):
            reader.bound = dict(before)
            self._block(block)
            sides.append(reader.bound)
        reader.bound, reader.tree = dict(before), statement
        for name in sides[0] | sides[1]:
            values = [side[name] for side in sides if name in side]
            if len(values) == 1 and (reader.input_named(name) or name in scope.attrs):
                declared = ast.copy_location(ast.Name(name, ast.Load()), statement.test)
                values.insert(name in sides[0], reader.value(declared))
            a, b = values[0], values[-1]
            if len(values) == 1 and name in scope.outputs and name not in scope.optional:
                reader.bound[name] = reader.error(f"output '{name}' is assigned on one side of this `if` alone")
            elif isinstance(a, InputError) or isinstance(b, InputError):
                reader.bound[name] = a if isinstance(a, InputError) else b
            elif a == b:
                reader.bound[name] = a
            else:
                self._merge(name, test, a, b)

    def _merge(self, name: str, test: Term, a: Value, b: Value) -> None:
        """Two values that cannot be chosen between are a problem only where the name is used."""
        reader, problems = self._reader, list[Diagnostic]()
        with collecting(problems):
            reader.bound[name] = value = choose(test, a, b)
            if isinstance(value, Term):
                reader.table.variables.setdefault(value.index, name)
                reader.nodes[value.index] = value.node._replace(text=name)
        if problems:
            reader.bound[name] = InputError(problems)
