"""An operator's signature, as its compiled OpDef declares it."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from opgen.base.signature import Attr, Row
from opgen.hardware import DType, snake_case
from opgen.hardware.dtypes import ALL_DTYPES
from opgen.model.findings import FaultError, Finding
from opgen.model.runtime_files import INCLUDE

_BY_CODE = {dtype.code: dtype for dtype in ALL_DTYPES.values()}
_OPTIONAL, _DYNAMIC = 1, 3
_FOLLOW_DTYPE, _FOLLOW_FORMAT, _FOLLOW_SHAPE = (0, 1), (0, 2), (0, 3)


@dataclass(frozen=True)
class Parameter:
    name: str
    optional: bool
    is_list: bool
    value_depend: str  # `required`, `optional` or `tiling`; empty where the host does not read its value
    shape_from_kernel: bool
    initial_bits: int | None
    shape_of: str | None


@dataclass(frozen=True)
class Config:
    """What one chip family supports."""

    rows: tuple[Row, ...]
    kernel_file: str
    entry: str
    flags: Mapping[str, bool]  # by the name of each setter that was called
    extras: Mapping[str, str]
    selects: bool  # a callback gives the rows, and `rows` are those that it gave for a range of shapes
    dropped: tuple[int, ...] = ()  # the codes of the dtypes that the model lacks, whose rows are left out


@dataclass(frozen=True)
class Prototype:
    """What a legacy REG_OP declares."""

    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    dtypes: tuple[frozenset[DType | None], ...]  # of each input and then each output
    attrs: tuple[Attr, ...]
    infers: bool


@dataclass(frozen=True, eq=False)
class OpDef:
    name: str
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attrs: tuple[Attr, ...]
    configs: Mapping[str, Config]
    infers_shape: bool
    infers_range: bool
    infers_dtype: bool
    tiles: bool
    tiling_structs: str  # C++ for tiling data that the host defines by macros; empty for a plain struct
    checks_support: bool
    keyed_structs: frozenset[int] = frozenset()  # the tiling keys that have a struct of their own

    @property
    def snake(self) -> str:
        return snake_case(self.name)

    @property
    def tensor_names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.inputs + self.outputs)

    @property
    def lists(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.inputs if parameter.is_list)

    @property
    def counted_outputs(self) -> tuple[list[str], list[str]]:
        """Those that are lists, and those that are optional."""
        return [p.name for p in self.outputs if p.is_list], [p.name for p in self.outputs if p.optional]

    @property
    def shapes_from_kernel(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.outputs if parameter.shape_from_kernel)


def dtype_from_code(code: int) -> DType | None:
    return _BY_CODE.get(code)


def read_opdef(data: Mapping[str, Any]) -> OpDef:
    name = data["type"]
    configs = {}
    data = {**data, **{side: _declared(data, side) for side in ("inputs", "outputs")}}
    for config in data["configs"]:
        extras, flags = dict(config["extras"]), dict(config["flags"])
        tensors = [_overridden(tensor, config[side]) for side in ("inputs", "outputs") for tensor in data[side]]
        configs[config["soc"]] = Config(
            _rows(name, tensors),
            extras.get("opFile.value", snake_case(name)),
            extras.get("opInterface.value", snake_case(name)),
            flags,
            extras,
            data["selects"] and flags.get("DynamicFormatFlag", False) and not any(t["dtypes"] for t in tensors),
            tuple(sorted({code for tensor in tensors for code in tensor["dtypes"]} - _BY_CODE.keys())),
        )
    return OpDef(
        name,
        tuple(map(_parameter, data["inputs"])),
        tuple(map(_parameter, data["outputs"])),
        _attrs(data),
        configs,
        data["infers_shape"],
        data["infers_range"],
        data["infers_dtype"],
        data["tiles"],
        _structs(data["structs"], dict(data["struct_keys"])),
        data["checks_support"],
        frozenset(int(suffix[1:]) for suffix, _ in data["struct_keys"] if suffix),
    )


def _declared(data: Mapping[str, Any], side: str) -> list[dict[str, Any]]:
    """A tensor that only a chip's configuration names comes after the operator's own."""
    tensors: dict[str, dict[str, Any]] = {}
    for owner in (data, *data["configs"]):
        tensors |= {tensor["name"]: tensor for tensor in owner[side] if tensor["name"] not in tensors}
    return list(tensors.values())


def read_prototype(data: Mapping[str, Any]) -> Prototype:
    inputs, outputs = (tuple(map(_parameter, data[side])) for side in ("inputs", "outputs"))
    dtypes = tuple(frozenset(map(dtype_from_code, tensor["dtypes"])) for tensor in data["inputs"] + data["outputs"])
    return Prototype(inputs, outputs, dtypes, _attrs(data), data["infers"])


def _attrs(data: Mapping[str, Any]) -> tuple[Attr, ...]:
    return tuple(Attr(attr["name"], attr["type"], _frozen(attr["default"])) for attr in data["attrs"])


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _parameter(data: Mapping[str, Any]) -> Parameter:
    need = "tiling" if data["value_for_tiling"] else "optional" if data["value_optional"] else "required"
    return Parameter(
        data["name"],
        data["kind"] == _OPTIONAL,
        data["kind"] == _DYNAMIC,
        need if data["value_depend"] else "",
        data["shape_from_kernel"],
        data["initial"],
        data["follows"] if data["follows"] and data["follow_type"] in _FOLLOW_SHAPE else None,
    )


def _overridden(tensor: dict[str, Any], overrides: list[dict[str, Any]]) -> dict[str, Any]:
    merged = dict(tensor)
    for override in overrides:
        for values, mode in (("dtypes", "any_dtype"), ("formats", "any_format")):
            if override["name"] == tensor["name"] and override[values]:
                merged |= {values: override[values], mode: override[mode]}
                merged |= {"unknown_formats": override["unknown_formats"]} if values == "formats" else {}
    return merged


def _rows(op: str, tensors: list[dict[str, Any]]) -> tuple[Row, ...]:
    """Plain lists pair by position; DataTypeList and FormatList give every combination; Follow copies a column."""
    names = [tensor["name"] for tensor in tensors]
    columns: list[tuple[list[int], bool] | int] = []
    for values, mode, follow_types in (
        ("dtypes", "any_dtype", _FOLLOW_DTYPE),
        ("formats", "any_format", _FOLLOW_FORMAT),
    ):
        start = len(columns)
        for tensor in tensors:
            if tensor["follows"] in names and tensor["follow_type"] in follow_types and not tensor[values]:
                columns.append(start + names.index(tensor["follows"]))
            else:
                columns.append((tensor[values], tensor[mode]) if tensor[values] else ([-1], True))
    lengths = {len(column[0]) for column in columns if not isinstance(column, int) and not column[1]}
    if len(lengths) > 1:
        counts = " and ".join(map(str, sorted(lengths)))
        raise FaultError(Finding("opdef", f"the dtype and format lists of {op} must have one length, not {counts}"))
    rows = []
    for position in range(lengths.pop() if lengths else 1):
        choices = [[-1] if isinstance(c, int) else c[0] if c[1] else [c[0][position]] for c in columns]
        for picked in itertools.product(*choices):
            codes = [picked[c if isinstance(c, int) else i] for i, c in enumerate(columns)]
            if all(code in _BY_CODE for code in codes[: len(tensors)]):
                dtypes = tuple(_BY_CODE[code] for code in codes[: len(tensors)])
                formats = [2 if code < 0 else code for code in codes[len(tensors) :]]
                unknown = (
                    (t["unknown_formats"][position:] or [code])[0] for t, code in zip(tensors, formats, strict=True)
                )
                rows.append(Row.of(dtypes, formats, unknown))
    return tuple(dict.fromkeys(rows))


def _structs(structs: list[dict[str, Any]], by_suffix: Mapping[str, str]) -> str:
    """`by_suffix` has the operator's struct under the empty name, and that of tiling key 7 under `_7`."""
    lines, named = [], {struct["name"]: struct for struct in structs}
    for name, struct in named.items():
        body, after_struct = "", False
        for cpp, field, count in struct["fields"]:
            # The host starts a struct within another, and what follows it, at a multiple of 8 bytes.
            body += f"{' alignas(8)' * (after_struct or cpp in named)} {cpp} {field}{f'[{count}]' if count else ''};"
            after_struct = cpp in named
        of_toolkit = struct["file"].startswith(str(INCLUDE))
        lines.append(
            '#include "kernel_tiling/kernel_tiling.h"' if of_toolkit else f"struct alignas(8) {name} {{{body} }};"
        )
    keyed = {suffix[1:]: name for suffix, name in sorted(by_suffix.items()) if suffix}
    for place, (key, name) in enumerate(keyed.items()):
        lines.append(f"#{'elif' if place else 'if'} defined(TILING_KEY_VAR) && TILING_KEY_VAR == {int(key)}u")
        lines.append(f"using OpgenDefaultTiling = {name};")
    default = [f"using OpgenDefaultTiling = {by_suffix.get('') or next(iter(keyed.values()))};"] if by_suffix else []
    return "\n".join([*lines, "#else", *default, "#endif"] if keyed else [*lines, *default])
