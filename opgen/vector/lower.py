"""Lowers the nodes of a formula to an instruction list, for one combination of kinds."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from opgen.base.errors import problem
from opgen.hardware import DTYPES, DType, Family
from opgen.hardware.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT16, INT32
from opgen.ir.formula.anchors import SCANS
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.holders import dtype_of
from opgen.ir.formula.kinds import WHOLE, find_kinds, kind_of, kinds_of, widest
from opgen.ir.formula.operations import OPERATIONS, MathFunction
from opgen.ir.shapes.values import value_shapes
from opgen.vector.analysis import (
    Guard,
    common_guard,
    find_due_passes,
    find_guards,
    find_results,
    find_twins,
    scan_depths,
    whole_numbers,
    zero_sign_matters,
)
from opgen.vector.bits import Bits
from opgen.vector.compose import MIRRORED, Condition, Vector
from opgen.vector.division import Division
from opgen.vector.folds import Folds
from opgen.vector.form import TileForm
from opgen.vector.idioms import find_one_plus
from opgen.vector.longs import Long, Longs
from opgen.vector.steps import (
    BYTE,
    FLOAT,
    INT,
    LONG,
    MASK,
    REDUCED_COUNT,
    SCAN,
    SPREAD,
    Branch,
    Call,
    Gate,
    Operand,
    Scalar,
    Step,
    Tile,
    calls,
    rewrite,
    with_tiles,
)

COMPUTABLE = (FLOAT16, FLOAT32, BFLOAT16, INT32, BOOL, DTYPES["int8"], DTYPES["uint8"], INT16, DTYPES["int64"])
ELEMENTS = {"float": FLOAT, "int": INT, "bool": BYTE}

Lowered = Operand | Condition | Long

_ROUNDINGS = {"floor": "FLOOR", "ceil": "CEIL", "round": "RINT"}


def element_of(dtype: DType) -> str:
    """The type of a tensor's tile in the routine."""
    return dtype.cpp if dtype.kind == "int" else ELEMENTS[dtype.kind]


def lower(
    graph: Graph, dtypes: Mapping[str, DType], families: Sequence[Family], form: TileForm, folds: type[Folds]
) -> tuple[tuple[Step, ...], dict[str, Tile]]:
    """The steps, and the distinct intermediate tile that ends up holding each output. All floats are float32."""
    return _Lowering(graph, dtypes, families, form, folds).run()


def _renamed(steps: tuple[Step, ...], old: Operand, new: Tile) -> tuple[Step, ...]:
    return rewrite(steps, lambda call: with_tiles(call, lambda tile: new if tile == old else tile))


class _Lowering:
    def __init__(
        self, graph: Graph, dtypes: Mapping[str, DType], families: Sequence[Family], form: TileForm, folds: type[Folds]
    ) -> None:
        self.graph, self.form = graph, form
        self.results = find_results(graph, form.results)
        self.dtypes = dtypes
        self.kinds = find_kinds(graph, kinds_of(dtypes))
        self.vector = Vector(families)
        self.signed_zeros = zero_sign_matters(graph)
        self.values: dict[tuple[int, str], Lowered] = {}  # by node, and the kind that it was converted to
        self.shapes = dict(value_shapes(graph))
        self.totals: dict[tuple[str, int, str], Tile | Long] = {}  # by reduction, operand and kind
        self.folds = folds(self.vector)
        self.longs = Longs(self.vector)
        self.bits = Bits(self.vector)
        self.division = Division(self.vector, self.longs, self.bits)
        self.blocks: dict[Guard, list[int]] = {}
        self.twins, self.whole = find_twins(graph, self.kinds), whole_numbers(graph)
        self.one_plus = find_one_plus(graph, self.kinds, kinds_of(dtypes))
        # A reduction comes a pass before the branch that uses it, so it gets a branch of its own.
        for index, guard in sorted(find_guards(graph, graph.reductions()).items()):
            if graph.nodes[index].op != "input" and not graph.nodes[index].on_host:
                self.blocks.setdefault(guard, []).append(index)

    def run(self) -> tuple[tuple[Step, ...], dict[str, Tile]]:
        graph, shapes = self.graph, self.shapes
        passes, due = max(shape.after for shape in shapes.values()), find_due_passes(graph, shapes)
        results: dict[str, Tile] = {}
        for number in range(passes + 1):
            self._block((), [index for index in self.blocks.get((), ()) if due[index] == number])
            for index in graph.reductions():
                if shapes[index].after == number + 1:
                    self._reduce(index, number)
            for name, index in graph.outputs.items():
                if shapes[index].after == number:
                    self.vector.node, self.vector.reduced = index, name in self.form.results
                    results[name] = self._output(index, self.dtypes[name], list(results.values()))
            if number < passes:
                self.vector.steps.append(Gate(number))
        return tuple(self.vector.steps), {name: results[name] for name in graph.outputs}

    def _output(self, index: int, dtype: DType, taken: Sequence[Tile]) -> Tile:
        vector = self.vector
        if dtype == BOOL:
            tile = vector.to_bytes(self._condition(index), BYTE)
        elif dtype.size == 1 or dtype == INT16:
            tile = self._narrowed(index, dtype)
        elif dtype.size < 8:
            tile = vector.tile(self._number(self._unrounded(index, dtype), dtype.kind))
        elif self.kinds[index] == "long":
            tile = self.longs.join(self._long(index), LONG)
        elif self.kinds[index] == "float":
            tile = vector.cast(self._number(index, "float"), LONG, "TRUNC")
        else:
            tile = vector.cast(self._number(index, "int"), LONG, "NONE")
        return vector.copy(tile) if tile.role != "value" or tile in taken else tile

    def _unrounded(self, index: int, dtype: DType) -> int:
        """An output is rounded as it leaves, so a last cast to its own float dtype changes nothing."""
        node = self.graph.nodes[index]
        rounds = node.op == "cast" and dtype.kind == "float" and dtype_of(node.value, self.dtypes) == dtype
        return node.args[0] if rounds and not node.on_host else index

    def _narrowed(self, index: int, dtype: DType) -> Tile:
        value = self._number(index, "int" if self.kinds[index] in WHOLE else "float")
        return self.vector.narrow(value, dtype.cpp, index in self.whole)

    def _total_key(self, index: int) -> tuple[str, int, str]:
        """Reductions that differ only in keepdims share a total, and so do a sum and a mean."""
        node = self.graph.nodes[index]
        kind = self.kinds[node.args[0] if node.op.startswith("arg") else index]
        return "sum" if node.op == "mean" else node.op, node.args[0], kind if kind in WHOLE else "float"

    def _reduce(self, index: int, number: int) -> None:
        key = op, operand, kind = self._total_key(index)
        if key not in self.totals:
            node, vector = self.graph.nodes[index], self.vector
            if (op, kind) == ("prod", "long"):
                message = f"`{node.text}` is a product in int64, and the vector unit folds products in 32 bits"
                hint = "Write cast(prod(...), int32), which wraps; or cast its operand to float32"
                raise problem(node.position, message, hint)
            vector.node, vector.reduced = index, False
            note = f"the sum for {node.text}" if node.op == "mean" else self.graph.variables.get(index, node.text)
            source, start = self._value(operand, kind), len(vector.steps)
            self.totals[key] = self.folds.reduce(op, source, number, note)
            guards = find_guards(self.graph)
            sharing = (guards[other] for other in self.graph.reductions() if self._total_key(other) == key)
            for choice, side in reversed(functools.reduce(common_guard, sharing)):
                own, flag = tuple(vector.steps[start:]), self._scalar(self.graph.nodes[choice].args[0], "bool")
                vector.steps[start:] = [Branch(flag, own, ()) if side == 1 else Branch(flag, (), own)]

    def _finish_reduction(self, index: int, node: Node) -> Lowered:
        total = self.totals[self._total_key(index)]
        if isinstance(total, Long):
            return total
        if self.kinds[index] == "bool":
            return self.vector.compare("NE", total, Scalar(FLOAT, 0))
        return self.vector.divide(total, Scalar(FLOAT, node=REDUCED_COUNT)) if node.op == "mean" else total

    def _scan(self, index: int, node: Node) -> Lowered:
        depths, x = scan_depths(self.graph), self._value(node.args[0], self.kinds[index])
        tile = self.longs.join(x, LONG) if isinstance(x, Long) else self.vector.tile(x)
        numbers = (Scalar("pass", number) for number in (list(depths).index(index), depths[index]))
        result = self.vector.call(SCAN, tile, *numbers, mode=SCANS[node.op][:3].upper())
        return self.longs.split(result) if isinstance(x, Long) else result

    def _spread(self, index: int, kind: str) -> Tile:
        """A result, repeated for each element that it belongs to."""
        key = (index, f"spread {kind}")
        if key not in self.values:
            with self.vector.on_results():
                result = self._number(index, kind)
            self.values[key] = self.vector.call(SPREAD, result)
        value = self.values[key]
        assert isinstance(value, Tile)
        return value

    def _needs_spreading(self, index: int) -> bool:
        return index in self.results and not self.vector.reduced

    def _block(self, guard: Guard, indices: Sequence[int]) -> None:
        for index in indices:
            node, steps = self.graph.nodes[index], self.vector.steps
            self.vector.node, self.vector.reduced, before = index, index in self.results, len(steps)
            value = self.values.get((self.twins[index], self.kinds[index]))
            value = value or (self._choose(index, guard) if node.op == "choose" else self._node(index, node))
            self.values[index, self.kinds[index]] = value
            if len(steps) > before and isinstance(last := steps[-1], Call):
                name = self.graph.variables.get(index, "")
                stored = name in self.graph.outputs and self.dtypes[name].kind == self.kinds[index] != "bool"
                note = "" if stored else name or node.text
                inverted = isinstance(value, Condition) and value.inverted
                steps[-1] = replace(last, note=f"~({name or node.text})" if inverted else note)

    def _choose(self, index: int, guard: Guard) -> Lowered:
        node, kind, vector = self.graph.nodes[index], self.kinds[index], self.vector
        elements = [INT, INT] if kind == "long" else [MASK if kind == "bool" else ELEMENTS[kind]]
        results = list(map(vector.fresh, elements))
        outer_steps, outer_values, sides = vector.steps, self.values, []
        for side in (1, 2):
            vector.steps, self.values = [], dict(outer_values)
            inner = (*guard, (index, side))
            self._block(inner, self.blocks.get(inner, ()))
            vector.node, vector.reduced, arg = index, results[0].reduced, node.args[side]
            value = vector.mask(self._condition(arg)) if kind == "bool" else self._value(arg, kind)
            for word, result in zip(value if isinstance(value, Long) else [value], results, strict=True):
                last = vector.steps[-1] if vector.steps else None
                if kind != "long" and isinstance(last, Branch) and any(call.dst == word for call in calls((last,))):
                    vector.steps[-1:] = _renamed((last,), word, result)
                    continue
                if kind == "long" or not (isinstance(last, Call) and last.dst == word):
                    vector.copy(word)
                vector.redirect(result)
            sides.append(tuple(vector.steps))
        vector.steps, self.values = outer_steps, outer_values
        vector.steps.append(Branch(self._scalar(node.args[0], "bool"), *sides))
        return Long(*results) if kind == "long" else Condition(results[0]) if kind == "bool" else results[0]

    def _scalar(self, index: int, element: str) -> Scalar:
        node = self.graph.nodes[index]
        if node.op != "const":
            return Scalar(element, node=index)
        if element == INT and not -(2**31) <= node.value < 2**31:
            raise problem(
                node.position, f"{node.text} does not fit int32", "Write it as a float, or cast the tensor to int64"
            )
        return Scalar(element, {FLOAT: float, INT: int}.get(element, bool)(node.value))

    def _loaded(self, index: int) -> Tile | None:
        """An input's tile, as it comes from GM."""
        node = self.graph.nodes[index]
        return self.form.tile(node.value, element_of(self.dtypes[node.value.tensor])) if node.op == "input" else None

    def _own(self, index: int) -> Lowered:
        """A tensor node in its own kind."""
        kind = self.kinds[index]
        if (index, kind) not in self.values and (tile := self._loaded(index)):
            with self.vector.on_results(tile.reduced):
                tile = self.vector.widen(tile, INT) if kind == "int" and tile.type != INT else tile
                own = self.vector.from_bytes(tile) if kind == "bool" else tile
                self.values[index, kind] = self.longs.split(tile) if kind == "long" else own
        return self.values[index, kind]

    def _value(self, index: int, kind: str) -> Operand | Long:
        return self._long(index) if kind == "long" else self._number(index, kind)

    def _long(self, index: int) -> Long:
        node, kind, vector = self.graph.nodes[index], self.kinds[index], self.vector
        if node.op == "cast" and node.on_host and kind == "long" and self.kinds[node.args[0]] != "float":
            return self._long(node.args[0])
        if node.op == "const" and kind != "float":
            if not -(2**63) <= node.value < 2**63:
                raise problem(node.position, f"{node.text} does not fit int64", "Write it as a float")
            return Long.of(int(node.value))
        if node.on_host and kind in WHOLE:
            return Long(*(Scalar(INT, node=index, word=word) for word in Long._fields))
        if kind != "long":
            number = self._number(index, "float" if kind == "float" else "int")
            return self.longs.split(vector.tile(number)) if kind == "float" else self.longs.extend(number)
        value = self._own(index)
        assert isinstance(value, Long)
        if self._needs_spreading(index) and (index, "spread long") not in self.values:
            words = (vector.call(SPREAD, word) if isinstance(word, Tile) else word for word in value)
            self.values[index, "spread long"] = Long(*words)
        value = self.values[index, "spread long"] if self._needs_spreading(index) else value
        assert isinstance(value, Long)
        return value

    def _number(self, index: int, kind: str) -> Operand:
        element = ELEMENTS[kind]
        node = self.graph.nodes[index]
        if node.on_host and (kind, self.kinds[index]) != ("int", "float"):
            return self._scalar(index, element)
        if node.on_host:  # afresh, since one user may work on results and another on elements
            return self.vector.cast(self._scalar(index, FLOAT), INT, "TRUNC")
        if self._needs_spreading(index):
            return self._spread(index, kind)
        loaded = self._loaded(index) if kind == "float" and self.kinds[index] in WHOLE else None
        if (index, kind) not in self.values and loaded and loaded.type != INT:  # with no detour through int32
            vector, long = self.vector, loaded.type == LONG
            self.values[index, kind] = vector.cast(loaded, FLOAT, "RINT") if long else vector.widen(loaded, FLOAT)
        if (index, kind) not in self.values:
            own = self._own(index)
            if isinstance(own, Condition):
                own = self.vector.select(own, Scalar(element, 1), Scalar(element, 0))
            elif isinstance(own, Long):
                own = own.low if kind == "int" else self.longs.join(own, FLOAT)
            elif own.type != element:
                own = self.vector.cast(own, element, "TRUNC" if kind == "int" else "RINT")
            self.values[index, kind] = own
        value = self.values[index, kind]
        assert not isinstance(value, Condition | Long)
        return value

    def _condition(self, index: int) -> Condition:
        if self.graph.nodes[index].on_host:
            return Condition(self.vector.call("MaskFill", self._scalar(index, "bool"), to=MASK))
        if self.kinds[index] == "long":
            return self.longs.compare("NE", self._long(index), Long.of(0))
        if self._needs_spreading(index):
            spread = self._spread(index, "int" if self.kinds[index] == "int" else "float")
            return self.vector.compare("NE", spread, Scalar(spread.type, 0))
        value = self.values.get((index, "bool")) or self._own(index)
        assert not isinstance(value, Long)
        if not isinstance(value, Condition):
            value = self.values[index, "bool"] = self.vector.compare("NE", value, Scalar(value.type, 0))
        return value

    def _node(self, index: int, node: Node) -> Lowered:
        operation, kind, vector = OPERATIONS[node.op], self.kinds[index], self.vector
        if operation.typing == "reduce":
            return self._finish_reduction(index, node)
        if node.op in SCANS:
            return self._scan(index, node)
        if idiom := self.one_plus.get(index):
            return vector.call(idiom.function, vector.tile(self._number(idiom.x, "float")), Scalar(FLOAT, idiom.scale))
        op = operation.on_bools if kind == "bool" and operation.on_bools else node.op
        if op == "not":
            return ~self._condition(node.args[0])
        if op in ("and", "or"):
            return vector.combine(op, self._condition(node.args[0]), self._condition(node.args[1]))
        if node.op == "xor" and kind == "bool":
            a, b = map(self._condition, node.args)
            return vector.combine("and", vector.combine("or", a, b), ~vector.combine("and", a, b))
        if op == "cast":
            return self._cast(node)
        if op == "where" and kind == "bool":
            test, a, b = map(self._condition, node.args)
            return vector.combine("or", vector.combine("and", test, a), vector.combine("and", ~test, b))
        if op == "where" and kind == "long":
            return self.longs.select(self._condition(node.args[0]), *map(self._long, node.args[1:]))
        if op == "where":
            return vector.select(self._condition(node.args[0]), *(self._number(arg, kind) for arg in node.args[1:]))
        common = widest([self.kinds[arg] for arg in node.args])
        common = "float" if operation.typing in ("real", "test") or common == "bool" else common
        if op in ("floordiv", "mod"):
            return self._divide(node, common)
        if op == "gcd":
            return self._gcd(node, common)
        if common == "long":
            return self._long_node(node)
        if operation.typing == "compare" and common == "float" and (exact := self._compare_with_float(node)):
            return exact
        args = [self._number(arg, common) for arg in node.args]
        if operation.typing == "bits":
            return vector.tile(self.bits.word(op, *args))
        if operation.typing == "compare":
            return vector.compare(op.upper(), *args)
        if len(args) == 2:
            return self._binary(op, *args)
        x = vector.tile(args[0])
        result = vector.call(operation.call, x) if operation.call else self._compose_unary(op, x)
        if isinstance(result, Tile) and kind == "float" and index in self.signed_zeros:
            if operation.loses_zero_sign:
                return vector.call("VecCopySign", result, x)
            if op == "sign":  # NumPy's sign of -0 is +0
                return vector.call("Adds", result, Scalar(FLOAT, 0.0))
        return result

    def _divide(self, node: Node, kind: str) -> Lowered:
        """`a // b` and `a % b` share their work."""
        keys = [(node.args[0], f"{op} {node.args[1]}") for op in ("floordiv", "mod")]
        if keys[0] not in self.values:
            results: Sequence[Lowered]
            if kind == "long":
                results = self.division.of_longs(*map(self._long, node.args))
            else:
                divide = self.division.of_floats if kind == "float" else self.division.of_ints
                results = divide(*(self._number(arg, kind) for arg in node.args))
            self.values.update(zip(keys, results, strict=True))
        result = self.values[keys[node.op == "mod"]]
        return self.vector.tile(result) if isinstance(result, Scalar) else result

    def _gcd(self, node: Node, kind: str) -> Lowered:
        if kind == "long":
            return self.longs.gcd(*map(self._long, node.args))
        a, b = (self.vector.tile(self._number(arg, kind)) for arg in node.args)
        operands = (self.graph.nodes[arg] for arg in node.args)
        sizes = [self.dtypes[each.value.tensor].size if each.op == "input" else 4 for each in operands]
        return self.vector.call("VecGcd", a, b, mode=f"/* bits: */ {8 * max(sizes)}")

    def _compare_with_float(self, node: Node) -> Condition | None:
        """None unless one side is an integer tensor whose rounding to float32 could change the answer."""
        nodes, vector, relation = self.graph.nodes, self.vector, node.op.upper()
        whole, real = node.args
        if self.kinds[real] in WHOLE:
            whole, real, relation = real, whole, MIRRORED[relation]
        loaded = self._loaded(whole)
        if self.kinds[whole] not in WHOLE or nodes[whole].on_host:
            return None
        if loaded and loaded.type not in (INT, LONG):
            return None
        if nodes[real].op == "const" and abs(nodes[real].value) < 2**24:
            return None
        other = self._number(real, "float")
        if self.kinds[whole] == "int":
            return vector.compare_with_float(relation, vector.tile(self._number(whole, "int")), other)
        if loaded and not self._needs_spreading(whole):
            return vector.compare_with_float(relation, loaded, other)
        return vector.compare_rounded(relation, functools.partial(self.longs.join, self._long(whole), FLOAT), other)

    def _long_node(self, node: Node) -> Lowered:
        if node.op == "pow":
            return self.longs.power(self._long(node.args[0]), int(self.graph.nodes[node.args[1]].value))
        args = list(map(self._long, node.args))
        if OPERATIONS[node.op].typing == "bits":
            return self.bits.long(node.op, *args)
        if OPERATIONS[node.op].typing == "compare":
            return self.longs.compare(node.op.upper(), *args)
        return self.longs.binary(node.op, *args) if len(args) == 2 else self.longs.unary(node.op, *args)

    def _binary(self, op: str, a: Operand, b: Operand) -> Tile:
        operation, vector = OPERATIONS[op], self.vector
        if isinstance(operation.vector, MathFunction):
            return vector.call(operation.call, vector.tile(a), vector.tile(b))
        if operation.commutes:
            return vector.commutative(operation.call, a, b)
        return {"sub": vector.subtract, "div": vector.divide, "pow": vector.power}[op](a, b)

    def _compose_unary(self, op: str, x: Tile) -> Lowered:
        vector = self.vector
        if op in _ROUNDINGS:
            return vector.cast(x, FLOAT, _ROUNDINGS[op]) if x.type == FLOAT else x
        if op == "rsqrt":  # the chip's Rsqrt is only an estimate
            root = vector.call("Sqrt", x)
            return vector.divide(Scalar(FLOAT, 1), root)
        if op == "isnan":
            return vector.is_nan(x)
        if op == "isinf":
            return vector.compare("EQ", vector.absolute(x), Scalar(FLOAT, float("inf")))
        return {"neg": vector.negate, "abs": vector.absolute, "sign": vector.sign}[op](x)

    def _cast(self, node: Node) -> Lowered:
        dtype = dtype_of(node.value, self.dtypes)
        if dtype not in COMPUTABLE:
            raise problem(
                node.position,
                f"a formula cannot compute with {dtype}",
                f"It can with {', '.join(map(str, COMPUTABLE))}",
            )
        if dtype == BOOL:
            return self._condition(node.args[0])
        if dtype == INT16 and self.kinds[node.args[0]] in WHOLE:
            return self.vector.wrap_short(self._number(node.args[0], "int"))
        if dtype.size == 1 or dtype == INT16:
            return self.vector.widen(self._narrowed(node.args[0], dtype), INT)
        if kind_of(dtype) == "long":
            return self._long(node.args[0])
        value = self._number(node.args[0], dtype.kind)
        if dtype.size >= 4:
            return self.vector.tile(value)
        return self.vector.cast(self.vector.cast(value, dtype.cpp, "RINT"), FLOAT, "NONE")
