"""Reads preprocessed kernel source for what a host compiler accepts and the device's does not.

It also finds tiling keys and kernel types, by text search as the real build does.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from opgen.model.findings import FaultError
from opgen.model.tokens import DEVICE, Function, Token, closing, functions, project_tokens

_UNSIGNED = re.compile(r"uint\d+_t|unsigned|size_t|bool")
_OTHER_TYPE = re.compile(r"int\d*_t|int|long|short|float|half|auto|[A-Z]\w*")
_REAL_LITERAL = re.compile(r"(\d*\.\d*|\d+(?=[eE]))([eE]\d*)?[fF]?")
_COMPILE_TIME = re.compile(
    r"is_\w+|conditional\w*|enable_if\w*|remove_\w+|decay\w*|make_\w*signed\w*|numeric_limits|\w+_t|\w+_type|\w+_constant"
)


@dataclass(frozen=True)
class SourceFacts:
    tiling_keys: frozenset[int]
    kernel_types: dict[int | None, Token]  # by tiling key; None holds the default


def scan_kernel(preprocessed: str) -> SourceFacts:
    """Raises FaultError for the first thing that cannot be compiled for the device."""
    tokens = _project_tokens(preprocessed)
    check_device_code(tokens)
    return _facts(tokens)


def _project_tokens(preprocessed: str) -> list[Token]:
    """Without those of the outermost file, which the model's build has written."""
    outermost = preprocessed.partition("\n")[0]
    return [token for token in project_tokens(preprocessed) if f'"{token.file}"' not in outermost]


def check_device_code(tokens: Sequence[Token]) -> None:
    defined = list(functions(tokens))
    device = [function for function in defined if function.says(DEVICE) or function.says("__global__")]
    _check_qualifiers(defined, device)
    unsigned = _unsigned_names(tokens)
    for function in device:
        _check_statements([*function.head, *function.body], unsigned)


def _fault(token: Token, message: str, kind: str = "scalar-code") -> FaultError:
    return token.fault(kind, message)


def _check_qualifiers(defined: Sequence[Function], device: Sequence[Function]) -> None:
    qualified = {function.name.text for function in device}
    used = {name for function in device for name in _plain_calls(function.body)}
    for function in defined:
        name = function.name.text
        wanted = name in used or name == "OpgenEntry"
        if name.isidentifier() and wanted and name not in qualified and not function.says("constexpr"):
            what = "the kernel's entry" if name == "OpgenEntry" else f"{name} is called from the kernel but"
            raise _fault(function.name, f"{what} lacks __aicore__, so it is not compiled for the device")


def _plain_calls(body: Sequence[Token]) -> set[str]:
    """The names that are called, but for those that are said to be the toolkit's."""
    return {
        token.text
        for index, token in enumerate(body[:-1])
        if body[index + 1].text in "(<" and (body[index - 2].text, body[index - 1].text) != ("AscendC", "::")
    }


def _unsigned_names(tokens: Sequence[Token]) -> set[str]:
    """Names that every declaration gives an unsigned type, and whose value is known only at run time."""
    unsigned, other = set(), set()
    for index in range(2, len(tokens) - 2):
        kind, name, after = (token.text for token in tokens[index : index + 3])
        if name.isidentifier() and after in ";,=)[{":
            words = {token.text for token in tokens[index - 2 : index]}
            constant = "constexpr" in words or tokens[index - 1].text == "<" or name.isupper()
            if _UNSIGNED.fullmatch(kind) and not constant:
                unsigned.add(name)
            elif _UNSIGNED.fullmatch(kind) or _OTHER_TYPE.fullmatch(kind):
                other.add(name)
    return unsigned - other


def _operand_end(tokens: Sequence[Token], start: int) -> int:
    """The end of `(...)`, or of a name with its fields and subscripts."""
    if tokens[start].text == "(":
        return closing(tokens, start) + 1
    end = start + 1
    while end < len(tokens) - 1 and tokens[end].text in (".", "->", "["):
        end = closing(tokens, end) + 1 if tokens[end].text == "[" else end + 2
    return end


def _is_unsigned(tokens: Sequence[Token], unsigned: set[str]) -> bool:
    """Whether an expression has only unsigned variables and whole numbers in it."""
    names, index = [], 0
    while index < len(tokens):
        text = tokens[index].text
        following = tokens[index + 1].text if index + 1 < len(tokens) else ""
        if text == "[":
            index = closing(tokens, index)
        elif text.isidentifier() and following not in (".", "->"):
            names.append(text)
        elif text in "?<>" or (_REAL_LITERAL.fullmatch(text) and text != "."):
            return False
        index += 1
    return bool(names) and unsigned.issuperset(names)


def _converted(tokens: Sequence[Token], index: int) -> Sequence[Token]:
    """The expression that the token at `index` converts to a floating type, if it does."""
    text = tokens[index].text
    before = tokens[index - 1].text
    after = [token.text for token in tokens[index + 1 : index + 4]]
    if len(after) < 3:
        return ()
    start = None
    if text in ("float", "half"):
        if after[1] == "=":
            end = next((i for i in range(index, len(tokens)) if tokens[i].text in ";,"), index)
            return tokens[index + 3 : end]
        c_style = (before, after[0]) == ("(", ")") and tokens[index - 2].text != "sizeof"
        if c_style or (tokens[index - 2].text, before) == ("static_cast", "<"):
            start = index + 2
        elif after[0] == "(":
            start = index + 1
    elif text != "." and _REAL_LITERAL.fullmatch(text) and after[0] in "*/":
        start = index + 2
    return () if start is None else tokens[start : _operand_end(tokens, start)]


def _check_statements(tokens: Sequence[Token], unsigned: set[str]) -> None:
    for index, token in enumerate(tokens):
        following = [item.text for item in tokens[index + 1 : index + 3]]
        only_named = tokens[index - 1].text in "<," or tokens[index - 2].text == "sizeof" or following[:1] == ["*"]
        if token.text == "double" and not only_named:  # tensors of double can be copied
            raise _fault(token, "a kernel cannot compute in double: use float")
        if token.text in ("new", "malloc") or (token.text == "delete" and tokens[index - 1].text != "="):
            raise _fault(token, f"a kernel has no heap, so no `{token.text}`: take memory from TPipe::InitBuffer")
        if token.text == "std" and following[:1] == ["::"] and not _COMPILE_TIME.fullmatch(following[1]):
            raise _fault(token, f"a kernel has no standard library, so no std::{following[1]}")
        if token.text in ("virtual", "typeid"):
            raise _fault(token, f"a kernel cannot use `{token.text}`")
        if _is_unsigned(_converted(tokens, index), unsigned):
            message = "a kernel cannot convert an unsigned integer to a float: go through a signed type"
            raise _fault(token, f"{message}, or pass a float in the tiling data")


def _facts(tokens: Sequence[Token]) -> SourceFacts:
    keys = set()
    types: dict[int | None, Token] = {}
    for index, token in enumerate(tokens):
        if token.text in ("OpgenTilingKeyIs", "OpgenKernelType"):
            arguments = [item.text for item in tokens[index + 2 : closing(tokens, index + 1)] if item.text not in "(),"]
            named = token._replace(text=arguments.pop(0)) if token.text == "OpgenKernelType" else None
            literal = re.fullmatch(r"(0|[1-9]\d*)[uUlL]*", " ".join(arguments))
            if arguments and literal is None:
                message = (
                    f"the build finds tiling keys by text search, so `{''.join(arguments)}` must be a decimal literal"
                )
                raise _fault(token, f"{message} or a macro for one", "tiling-key")
            key = int(literal[1]) if literal else None
            if named is not None:
                types[key] = named
            elif key is not None:
                keys.add(key)
    return SourceFacts(frozenset(keys or {0}), types)
