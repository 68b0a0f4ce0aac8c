"""Compiles a kernel for one dtype row and chip family."""

from __future__ import annotations

import contextlib
import ctypes
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.hardware import Family
from opgen.model.build import Builder, Unit
from opgen.model.calls import ROUTINES
from opgen.model.findings import FaultError, Finding
from opgen.model.kernel_types import INFERRED, MIXED, core_macros, infer_kernel_type
from opgen.model.opdef import OpDef
from opgen.model.repository import read_text
from opgen.model.scan import scan_kernel
from opgen.model.sources import HARNESS_FOLDER, is_in_repository_style, kernel_flags, kernel_source
from opgen.model.template_keys import read_template_keys
from opgen.model.tokens import project_tokens

ENTRY_ALIAS = "OpgenEntry"
CPU_MACROS = ("__CCE_KT_TEST__=1", "ASCENDC_CPU_DEBUG=1")  # by which the toolkit's headers know a build for the CPU
# What the words of a direct launch come to in a kernel that another one calls.
LAUNCH_WORDS = ("-D__vector__=__aicore__", "-D__mix__(...)=__aicore__", "-D__schedmode__(...)=", "-D__kfc_workspace__=")
_LIBRARY_NAMES = ROUTINES | {"Broadcast", "BroadCast"}
_CORE_MACRO = re.compile(rb"\b__DAV_(?:C\d+_)?(?:CUBE|VEC)__\b")
_REGISTERS_STRUCT = "OpgenDefaultTiling [[maybe_unused]]"  # as REGISTER_TILING_DEFAULT leaves it
_CUBE = "KERNEL_TYPE_AIC_ONLY"
_LAUNCH = "void OpgenLaunch(uint8_t** arguments) { CALL; }"
_LAUNCH_CUBE = '__attribute__((visibility("default"))) void OpgenLaunchCube(uint8_t** arguments) { CALL; }'
_LAUNCH_EITHER = """void OpgenLaunchCube(uint8_t** arguments);
void OpgenLaunch(uint8_t** arguments) { opgen_model::OnCubeCore() ? OpgenLaunchCube(arguments) : void(CALL); }"""
_SELECTED_STRUCT = """\
#undef GET_TILING_DATA
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT({}, name, pointer)
"""


class _Variant(NamedTuple):
    """What the toolkit's build settles for each tiling key."""

    template_arguments: str = ""
    kernel_type: str = INFERRED
    key: int | None = None  # where the source reads TILING_KEY_VAR, or a key has a tiling struct of its own
    tiling_struct: str | None = None  # where a template's selection names one


def argument_names(op: OpDef) -> list[str]:
    """The kernel's name for each tensor. An output that is named like an input gets a suffix."""
    inputs = [parameter.name for parameter in op.inputs]
    return inputs + [f"{p.name}_ref" if p.name in inputs else p.name for p in op.outputs]


def row_macros(op: OpDef, row: Row) -> list[str]:
    """What the real build defines when it compiles a kernel for one dtype row."""
    return [
        f"-D{prefix}_{name.upper()}={value}"
        for name, dtype, layout in zip(argument_names(op), row.dtypes, row.formats, strict=True)
        for prefix, value in (
            ("DTYPE", "unknown" if dtype.kind == "other" else dtype.cpp),
            ("ORIG_DTYPE", dtype.code),
            ("FORMAT", layout),
        )
    ]


def including(op: OpDef, family: Family, source: str, alias: str = ENTRY_ALIAS) -> str:
    """C++ that includes the kernel. Its entry gets another name, since `sinh` or `exp` would clash with libm's."""
    entry = op.configs[family.name].entry
    return f'{op.tiling_structs}\n#define {entry} {alias}\n#include "{source}"\n#undef {entry}\n'


class KernelBuild:
    """A kernel that is the same for all tiling keys is compiled at once, and any other when a key is first launched."""

    def __init__(self, builder: Builder, op: OpDef, family: Family, row: Row) -> None:
        self._builder, self._op, self._family, self._row = builder, op, family, row
        self.source = kernel_source(builder.root, op, family)
        self._in_harness = self.source.startswith(f"{HARNESS_FOLDER}/")  # which passes any key on as an argument
        self._flags = [*kernel_flags(builder.root), *LAUNCH_WORDS * self._in_harness]
        # A repository's kernel keeps its branches for the CPU for its own tests. Others hide `<<<` behind them.
        as_on_device = is_in_repository_style(builder.root) and "<<<" not in read_text(builder.root / self.source)
        self._cpu_macros = () if as_on_device else CPU_MACROS
        entry = op.configs[family.name].entry
        # In gdb the entry goes by its own name, unless the C library has that name.
        self._alias = entry if builder.options.debug and not hasattr(ctypes.CDLL(None), entry) else ENTRY_ALIAS
        self._executables: dict[_Variant, Path] = {}
        with self._naming_the_entry():
            unit = self._preprocess(_Variant(), lean=True)
            text = unit.text.decode(errors="replace")
            self.facts = scan_kernel(text, builder.root)
            self._template = read_template_keys(text, self.source, len(op.inputs), len(row.dtypes))
            words = {token.text for token in project_tokens(text)}
            written = b"".join(path.read_bytes() for path in builder.own_files(unit))
            if _REGISTERS_STRUCT in text:  # the toolkit then writes no struct from the host's macros
                self._op = op = replace(op, tiling_structs="", keyed_structs=frozenset())
            self._reads_key = b"TILING_KEY_VAR" in written or bool(op.keyed_structs)
            if _CORE_MACRO.search(written):
                cube = self._preprocess(_Variant(kernel_type=_CUBE), lean=True)
                words |= {token.text for token in project_tokens(cube.text.decode(errors="replace"))}
        self._lean = _LIBRARY_NAMES.isdisjoint(words)
        self._inferred_type = infer_kernel_type(words)
        if self._template is None and not self._reads_key:
            self.for_key(min(self.facts.tiling_keys))
        if self.facts.kernel_types and "kernel_types" not in family.traits:
            stated = next(iter(self.facts.kernel_types.values()))
            message = f"the build for {family.name} stops at a kernel type: guard it with #if __CCE_AICORE__ == 220"
            raise FaultError(Finding("unsupported", message, stated.file, stated.line))

    def for_key(self, key: int) -> tuple[Path, str]:
        """The executable and the kernel type."""
        stated = self.facts.kernel_types.get(key) or self.facts.kernel_types.get(None)
        kernel_type, arguments, struct = stated.text if stated else self._inferred_type, "", None
        if self._template is not None:
            values, own_type, struct = self._template.instance(key, self._row)
            kernel_type, arguments = own_type or kernel_type, f"<{values}>"
        elif key not in self.facts.tiling_keys and not self._in_harness:
            known = ", ".join(map(str, sorted(self.facts.tiling_keys)))
            message = f"tiling sets key {key}, but TILING_KEY_IS has the kernel built only for {known}"
            raise FaultError(Finding("tiling-key", message, self.source))
        variant = _Variant(
            arguments, kernel_type if "_AIC_" in kernel_type else INFERRED, key if self._reads_key else None, struct
        )
        if variant not in self._executables:
            with self._naming_the_entry():
                self._executables[variant] = self._build(variant)
        return self._executables[variant], kernel_type

    @contextlib.contextmanager
    def _naming_the_entry(self) -> Iterator[None]:
        try:
            yield
        except FaultError as error:
            message = error.finding.message.replace(ENTRY_ALIAS, self._op.configs[self._family.name].entry)
            raise FaultError(replace(error.finding, message=message)) from None

    def _build(self, variant: _Variant) -> Path:
        """As in the toolkit, a mixed kernel is compiled once for each kind of core."""
        if variant.kernel_type not in MIXED:
            return self._builder.executable([self._unit(variant, _LAUNCH)], "kernel", "job")
        vector = self._unit(variant._replace(kernel_type=INFERRED), _LAUNCH_EITHER)
        cube = self._unit(variant._replace(kernel_type=_CUBE), _LAUNCH_CUBE)
        return self._builder.executable([vector, cube], "kernel", "job")

    def _unit(self, variant: _Variant, launch: str) -> Unit:
        """The lean headers compile much faster than the whole API, and most kernels need no more."""
        unit = self._preprocess(variant, self._lean, launch)
        return unit if not self._lean or self._builder.compiles(unit) else self._preprocess(variant, False, launch)

    def _preprocess(self, variant: _Variant, lean: bool, launch: str = _LAUNCH) -> Unit:
        op, family, builder = self._op, self._family, self._builder
        count = len(self._row.dtypes) + bool(op.shapes_from_kernel) + 2
        arguments = ", ".join(f"arguments[{index}]" for index in range(count))
        call = f"{self._alias}{variant.template_arguments}({arguments})"
        selected = _SELECTED_STRUCT.format(variant.tiling_struct) if variant.tiling_struct else ""
        wrapper = f'#include "kernel_operator.h"\n{selected}{including(op, family, self.source, self._alias)}'
        wrapper += launch.replace("CALL", call) + "\n"
        macros = [*family.macros, *self._cpu_macros, *core_macros(family, variant.kernel_type)]
        macros += [f"TILING_KEY_VAR={variant.key or 0}UL", *(["OPGEN_LEAN"] if lean else [])]
        if not any(macro.startswith("HIGH_") for macro in self._builder.options.defines):
            macros.append("HIGH_PERFORMANCE=1")  # the build's default, of which HIGH_PRECISION is the alternative
        flags = [*self._flags, *(f"-D{macro}" for macro in macros), *row_macros(op, self._row)]
        unit = builder.preprocess(builder.write_source(wrapper), self.source, flags)
        return replace(unit, apart=launch == _LAUNCH_CUBE)
