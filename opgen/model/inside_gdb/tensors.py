"""Prints a LocalTensor or a GlobalTensor as its values, and evaluates `[]`, GetValue and GetSize on one."""

from __future__ import annotations

import itertools
import re
import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gdb
import gdb.xmethod

from .numbers import ScalarPrinter, number, spell

_TENSOR = re.compile(r"AscendC::(Local|Global)Tensor<.*>")
_GARBAGE = 0xCD  # what memory holds before anything writes it
_CHUNK = 4096  # elements that are read at once


class Memory(NamedTuple):
    """One memory of a core, or one tensor in GM. A set bit of the shadow, if it has one, marks a bit with a value."""

    name: str
    data: int
    shadow: int
    size: int

    @staticmethod
    def read(name: str, *numbers: int) -> Memory:
        return Memory(name.partition(" (")[0], *numbers)  # a name may go on with a remark for faults


class Core(NamedTuple):
    number: int
    gm: list[Memory]
    local: list[Memory]  # they lie in one space, which starts with the first


cores: dict[int, Core] = {}  # by gdb's number for the thread


def selected_core() -> Core | None:
    thread = gdb.selected_thread()
    return cores.get(thread.global_num) if thread else None


def _plain(type_: Any) -> Any:
    type_ = type_.strip_typedefs()
    is_reference = type_.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
    return (type_.target().strip_typedefs() if is_reference else type_).unqualified()


def _read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


class Tensor:
    """`memory` is None for one that points nowhere, as does a variable whose line has not run yet."""

    def __init__(self, value: Any) -> None:
        self._type = _plain(value.type)
        self._value = value.dereference() if self._type.code == gdb.TYPE_CODE_PTR else value
        self._type = _plain(self._value.type)
        self.is_local = self._type.name.startswith("AscendC::Local")
        self.element = _plain(self._type.template_argument(0))
        if (self.element.name or "").startswith("AscendC::TensorTrait<"):
            self.element = _plain(self.element.template_argument(0))
        self.bits = 4 if self.element.name == "int4b_t" else 8 * self.element.sizeof
        self.memory: Memory | None = None
        self.address = self.length = 0
        if core := selected_core():
            self._locate(core)

    def _locate(self, core: Core) -> None:
        at = self._value["at"]
        if self.is_local:
            self.address, end = (core.local[0].data + int(at[field]) for field in ("address", "end"))
            candidates = core.local if int(at["buffer"]) >= 0 else []
            inside = (each for each in candidates if each.data <= self.address and end <= each.data + each.size)
            self.memory = next(inside, None)
        elif 0 <= int(at["region"]) < len(core.gm):
            self.memory = core.gm[int(at["region"])]
            self.address, end = int(at["address"]), self.memory.data + self.memory.size
        if self.memory and self.address >= self.memory.data:
            self.length = max(end - self.address, 0) * 8 // self.bits
            self.length = min(self.length, self.size() or self.length)

    def size(self) -> int:
        """What GetSize gives."""
        at = self._value["at"]
        return int(at["end"] - at["address"]) * 8 // self.bits if self.is_local else int(self._value["bufferSize_"])

    def describe(self) -> str:
        kind = f"{'Local' if self.is_local else 'Global'}Tensor<{self.element}>"
        if self.memory is None:
            return f"{kind} that is not set"
        offset, name = self.address - self.memory.data, self.memory.name
        place = f"byte {offset} of {name}" if self.is_local else f"element {offset * 8 // self.bits} of {name}"
        return f"{kind} of {self.length} at {place}" if self.length else f"{kind} at {place}, out of bounds"

    def slice(self, offset: int) -> Any:
        """A copy whose address has moved on. A value that gdb has computed has its bytes in no memory."""
        raw, at = bytearray(self._type.sizeof), self._value["at"]
        start = next(field for field in self._type.fields() if field.name in ("at", None)).bitpos // 8
        if self.is_local:
            moved = int(at["address"]) + offset * self.bits // 8
            struct.pack_into("iIqq", raw, start, int(at["buffer"]), int(at["lease"]), moved, int(at["end"]))
        else:
            struct.pack_into(
                "iQ", raw, start, int(at["region"]), (int(at["address"]) + offset * self.bits // 8) % 2**64
            )
            struct.pack_into("Q", raw, self._type["bufferSize_"].bitpos // 8, max(self.size() - offset, 0))
        return gdb.Value(bytes(raw), self._type)

    def value(self, index: int) -> Any:
        if not 0 <= index < self.length:
            raise gdb.GdbError(f"{self.describe()} has no element {index}")
        if self.bits == 4:
            return number(bytes([_read(self.address + index // 2, 1)[0] >> index % 2 * 4]), self.element)
        return number(_read(self.address + index * self.element.sizeof, self.element.sizeof), self.element)

    def runs(self) -> Iterator[tuple[str, int]]:
        """The text of each element, with how often it comes in a row."""
        for text, group in itertools.groupby(self._pieces(), lambda piece: piece[0]):
            yield text, sum(count for _, count in group)

    def _pieces(self) -> Iterator[tuple[str, int]]:
        assert self.memory is not None
        width = max(self.bits // 8, 1)
        for first in range(0, self.length, _CHUNK):
            count = min(_CHUNK, self.length - first)
            address, size = self.address + first * self.bits // 8, count * self.bits // 8
            data, shadow = _read(address, size), b"\xff" * size
            if self.memory.shadow:
                shadow = _read(self.memory.shadow + address - self.memory.data, size)
            if self.bits == 4:
                data, shadow = (
                    bytes(b >> shift & 15 | (b >> shift & 15) << 4 for b in each for shift in (0, 4))
                    for each in (data, shadow)
                )
            if data == data[:width] * count and shadow == shadow[:width] * count:
                yield self._spell(data[:width], shadow[:width]), count
                continue
            for at in range(0, len(data), width):
                yield self._spell(data[at : at + width], shadow[at : at + width]), 1

    def _spell(self, raw: bytes, shadow: bytes) -> str:
        by_raw_pointer = not self.is_local and set(raw) != {_GARBAGE}  # which the shadow knows nothing of
        if set(shadow) == {0xFF} or by_raw_pointer:
            return spell(raw, self.element)
        return f"{spell(raw, self.element)} <partly unwritten>" if any(shadow) else "<unwritten>"


class _Heading:
    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def to_string(self) -> str:
        return self._tensor.describe()


class _Values(_Heading):
    def display_hint(self) -> str:
        return "array"

    def children(self) -> Iterator[tuple[str, str]]:
        """gdb stops asking at `print elements`."""
        index, threshold = 0, gdb.parameter("print repeats")
        for text, count in self._tensor.runs():
            if threshold and count > threshold:
                yield f"[{index}]", f"{text} <repeats {count} times>"
            else:
                yield from ((f"[{index + step}]", text) for step in range(count))
            index += count


class _Address:
    """A GM_ADDR, which gdb would take for a string."""

    def __init__(self, address: int, memory: Memory) -> None:
        self._address, self._memory = address, memory

    def to_string(self) -> str:
        offset = self._address - self._memory.data
        return f"{self._address:#x} <{self._memory.name}{f' + {offset} bytes' if offset else ''}>"


def _printer(value: Any) -> object:
    type_ = value.type.strip_typedefs().unqualified()
    if type_.code == gdb.TYPE_CODE_PTR and _plain(type_.target()).name == "unsigned char" and (core := selected_core()):
        address = int(value)
        return next((_Address(address, each) for each in core.gm if 0 <= address - each.data < max(each.size, 1)), None)
    name = type_.name or ""
    if _TENSOR.fullmatch(name):
        tensor = Tensor(value)
        return _Values(tensor) if tensor.length else _Heading(tensor)
    return ScalarPrinter(value) if name in ScalarPrinter.TYPES else None


class _Method(gdb.xmethod.XMethodWorker):
    def __init__(self, compute: Callable[..., Any], takes_index: bool) -> None:
        self._compute, self._takes_index = compute, takes_index

    def get_arg_types(self) -> Any:
        return gdb.lookup_type("long") if self._takes_index else None

    def __call__(self, this: Any, *index: Any) -> Any:
        return self._compute(Tensor(this), *map(int, index))


class _Methods(gdb.xmethod.XMethodMatcher):
    def match(self, class_type: Any, name: str) -> _Method | None:
        methods = {
            "operator[]": _Method(Tensor.slice, True),
            "GetValue": _Method(Tensor.value, True),
            "GetSize": _Method(Tensor.size, False),
        }
        return methods.get(name) if _TENSOR.fullmatch(_plain(class_type).name or "") else None


def install() -> None:
    gdb.pretty_printers.append(_printer)
    gdb.xmethod.register_xmethod_matcher(None, _Methods("tensors"))
