"""Reads the `REG_OP(...)` chains of a C++ header. The code around them is passed over."""

from __future__ import annotations

import ast
import functools
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import Position, problem, suggest
from opgen.base.text import lookalike_hint
from opgen.spec.prototypes.attributes import read_default, read_type, zero
from opgen.spec.prototypes.prototype import (
    AttrEntry,
    Found,
    Prototype,
    Remarks,
    TensorEntry,
    Word,
    require_within_limits,
)
from opgen.spec.prototypes.scanning import Token, tokens

_INVALID = "this REG_OP does not parse"
_END = "OP_END_FACTORY_REG"
_TENSORS = {
    "INPUT": "required",
    "OPTIONAL_INPUT": "optional",
    "DYNAMIC_INPUT": "dynamic",
    "OUTPUT": "required",
    "DYNAMIC_OUTPUT": "dynamic",
}
_CLAUSES = (*_TENSORS, "ATTR", "REQUIRED_ATTR", "DATATYPE", _END)
_SIGNED = "int8 int16 int32 int64"
_UNSIGNED = "uint8 uint16 uint32 uint64"
_REAL = f"float16 float32 float64 {_SIGNED} {_UNSIGNED}"
_COMPLEX = "complex32 complex64 complex128"
_QUANTIZED = "qint8 quint8 qint16 quint16 qint32"
# The dtypes of `TensorType::NumberType()` and its like. They differ from msopgen's collections of the same names.
_DTYPE_SETS = {
    "all": f"{_REAL} bfloat16 bool {_COMPLEX} {_QUANTIZED} string resource",
    "basictype": f"{_REAL} bfloat16 {_COMPLEX} {_QUANTIZED}",
    "complexdatatype": _COMPLEX,
    "float": "float16 float32 bfloat16",
    "floatingdatatype": "float16 float32 float64",
    "indexnumbertype": "int32 int64",
    "integerdatatype": f"{_SIGNED} {_UNSIGNED}",
    "numbertype": f"{_REAL} bfloat16 {_COMPLEX} qint8 quint8 qint32",
    "ordinarytype": f"{_REAL} bfloat16 bool {_COMPLEX}",
    "quantifiedtype": _QUANTIZED,
    "realnumbertype": f"{_REAL} bfloat16",
    "signeddatatype": _SIGNED,
    "unarydatatype": f"float16 float32 float64 bfloat16 {_COMPLEX}",
    "unsigneddatatype": _UNSIGNED,
}


class _Clause(NamedTuple):
    """`.KEYWORD(name, rest...)`"""

    keyword: Word
    name: Word
    rest: list[Token]


def find_prototypes(text: str, file: str) -> list[Found]:
    stream = tokens(text, file)
    found = []
    for token in stream:
        if token.text == "REG_OP":
            name = _clause(token, stream).name
            found.append(Found(name, functools.partial(_operator, name, list(_chain(name, stream)))))
    if not found:
        raise problem(Position(file, 1), "this file has no REG_OP(...)")
    return found


def _chain(name: Word, stream: Iterator[Token]) -> Iterator[_Clause]:
    while True:
        if (dot := next(stream)).text != ".":
            raise dot.unexpected(_INVALID, f"another clause or `.{_END}({name.text[:80]})`")
        if (keyword := next(stream)).kind != "word":
            raise keyword.unexpected(_INVALID, "a clause such as INPUT")
        clause = _clause(keyword, stream)
        if keyword.text == _END:
            return
        yield clause


def _clause(keyword: Token, stream: Iterator[Token]) -> _Clause:
    if (opening := next(stream)).text != "(":
        raise opening.unexpected(_INVALID, "`(`")
    inside, depth = [], 1
    for token in stream:
        depth += (token.text == "(") - (token.text == ")")
        if token.kind in ("end", "open") or token.text in (".", ";") or (token.kind == "mark" and token.text > "~"):
            raise token.unexpected(_INVALID, "`,` or `)`")
        inside.append(token)
        if depth == 0:
            break
    if inside[0].kind != "word":
        raise inside[0].unexpected(_INVALID, "a name")
    if inside[1].text not in (",", ")"):
        raise inside[1].unexpected(_INVALID, "`,` or `)`")
    return _Clause(_word(keyword), _word(inside[0]), inside[2:-1])


def _word(token: Token) -> Word:
    return Word(token.text, token.position)


def _operator(name: Word, clauses: Sequence[_Clause], remarks: Remarks) -> Prototype:
    keywords = [clause.keyword.text for clause in clauses]
    require_within_limits(name, sum(word in _TENSORS for word in keywords), sum("ATTR" in word for word in keywords))
    variables = {clause.name.text: clause for clause in clauses if clause.keyword.text == "DATATYPE"}
    inputs: list[TensorEntry] = []
    outputs: list[TensorEntry] = []
    attrs = []
    for clause in clauses:
        keyword = clause.keyword
        if keyword.text in _TENSORS:
            (outputs if "OUTPUT" in keyword.text else inputs).append(_tensor(clause, variables))
        elif keyword.text in ("ATTR", "REQUIRED_ATTR"):
            attrs.append(_attr(clause, remarks))
        elif keyword.text in ("GRAPH", "DYNAMIC_GRAPH"):
            raise problem(keyword.position, f"{name.text} takes a subgraph, which an Ascend C operator cannot")
        elif keyword.text != "DATATYPE":
            raise problem(keyword.position, f"unknown clause .{keyword.text[:80]}", suggest(keyword.text, _CLAUSES))
    if sum(tensor.group is not None for tensor in inputs + outputs) > 1:
        rule = "tensors with one set of dtypes are taken to have one dtype, and different sets to combine freely"
        remarks.note(name.position, f"REG_OP does not pair the dtypes of {name.text}: {rule}")
    return Prototype(name, tuple(inputs), tuple(outputs), tuple(attrs))


def _tensor(clause: _Clause, variables: Mapping[str, _Clause]) -> TensorEntry:
    source, group = clause, None
    if len(clause.rest) == 1 and clause.rest[0].kind == "string":
        group = clause.rest[0].text[1:-1]
        if group not in variables:
            message = f"no .DATATYPE({group[:80]}, ...) says which dtypes '{clause.name.text}' takes"
            raise problem(clause.rest[0].position, message)
        source = variables[group]
    words = [_word(token) for token in source.rest if token.kind != "mark" and token.text != "ge"]
    if words and words[0].text == "ListTensorType":
        message = f"each member of '{clause.name.text}' has a dtype of its own, which an OpDef cannot declare"
        raise problem(words[0].position, message)
    if len(words) > 1 and words[0].text == "Promote":
        raise problem(words[0].position, "Promote is not read", "List the dtypes, then write promote() in the spec")
    if len(words) < 2 or words[0].text != "TensorType":
        hint = lookalike_hint("".join(word.text for word in words)) or "For example TensorType({DT_FLOAT16})"
        raise problem(source.name.position, f"'{source.name.text}' has no dtypes", hint)
    dtypes: dict[str, Word] = {}
    for word in words[1:]:
        listed = _DTYPE_SETS.get(word.text.lower(), word.text).split()
        dtypes |= {dtype: word._replace(text=dtype) for dtype in listed if dtype != "TensorType"}
    if not dtypes:
        raise problem(source.name.position, f"'{source.name.text}' has no dtypes")
    group = (group or " ".join(sorted(dtypes))) if len(dtypes) > 1 else None
    return TensorEntry(clause.name, tuple(dtypes.values()), kind=_TENSORS[clause.keyword.text], group=group)


def _attr(clause: _Clause, remarks: Remarks) -> AttrEntry:
    name, rest = clause.name, clause.rest
    required = clause.keyword.text == "REQUIRED_ATTR"
    if not rest or [token.text for token in rest[1:2]] != ([] if required else [","]):
        form = "name, Type" if required else "name, Type, default"
        raise problem(name.position, f"{_INVALID}: write .{clause.keyword.text}({form})")
    attr_type = read_type(name.text, _word(rest[0]), remarks)
    if required:
        return AttrEntry(name, attr_type, None, name.position)
    given = rest[2:]
    place = given[0].position if given else name.position
    if attr_type.text == "str" and [token.text for token in given] != ["{", "}"]:
        return AttrEntry(name, attr_type, "".join(map(_string, given)), place)
    text = re.sub(r"(ge::)?UNKNOWN_RANK", "{-2}", _expression(given))
    text = re.sub(r"(ge::)?UNKNOWN_SHAPE", "{-1}", text)
    default = None if text == "{}" else read_default(name.text, attr_type.text, text, place)
    return AttrEntry(name, attr_type, zero(attr_type.text) if default is None else default, place)


def _expression(given: Sequence[Token]) -> str:
    """Words stay apart, so that `{1 2}` is not 12. A leading 0 makes a number octal."""
    pieces = []
    for index, token in enumerate(given):
        octal = re.fullmatch(r"([-+]?0[0-7]{1,22})[lLuU]{0,3}", token.text)
        if index > 0 and given[index - 1].kind == token.kind == "word":
            pieces.append(" ")
        pieces.append(str(int(octal[1], 8)) if octal else token.text)
    return "".join(pieces)


def _string(token: Token) -> str:
    """Python's bytes have the escapes of C++."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if token.kind == "string":
                escaped = "".join(chr(byte) if byte < 128 else f"\\{byte:o}" for byte in token.text.encode())
                return str(ast.literal_eval(f"b{escaped}").decode())
    except (SyntaxError, ValueError):
        pass
    raise token.unexpected(_INVALID, "text in quotes")
