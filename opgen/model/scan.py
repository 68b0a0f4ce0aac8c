"""Reads preprocessed kernel source for what a host compiler accepts and the device's does not.

It also finds tiling keys and kernel types, by text search as the real build does.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.model.findings import FaultError
from opgen.model.repository import read_text
from opgen.model.tokens import Function, Token, closing, functions, project_tokens

_UNSIGNED = re.compile(r"uint\d+_t|unsigned|size_t|bool")
_OTHER_TYPE = re.compile(r"int\d*_t|int|long|short|float|half|auto|[A-Z]\w*")
_REAL_LITERAL = re.compile(r"(\d*\.\d*|\d+(?=[eE]))([eE]\d*)?[fF]?")
# What needs the host's library at run time. The device compiler takes traits and constexpr functions as its own.
# std::sqrt of a float is one, and the scalar unit has the instruction.
_HOST_LIBRARY = re.compile(
    r"vector|string|to_string|list|deque|queue|stack|priority_queue|(unordered_)?(multi)?(map|set)|function|thread|mutex"
    r"|(unique|shared)_ptr|make_(unique|shared)|c(out|err|in)|endl|\w*stream|(stable_)?sort|accumulate|copy|fill|rand"
    r"|(exp|exp2|expm1|log|log2|log10|log1p|pow|cbrt|hypot|erfc?|[lt]gamma|fmod|a?(sin|cos|tan)h?|atan2)f?|sqrtf"
)
# By these, code is for the 950's register or SIMT models, for the AI CPU, or part of a super kernel.
_OTHER_MODELS = re.compile(r"__(sim[dt]_(vf|callee)|callee|launch_bounds|aicpu|sk)__|threadIdx")
_CPU_TEST = re.compile(r"#\s*(if|ifdef|ifndef)\b(.*\b(?:__CCE_KT_TEST__|ASCENDC_CPU_DEBUG)\b.*)")


@dataclass(frozen=True)
class SourceFacts:
    tiling_keys: frozenset[int]
    kernel_types: dict[int | None, Token]  # by tiling key; None holds the default


def scan_kernel(preprocessed: str, root: Path | None = None) -> SourceFacts:
    """Raises FaultError for the first thing that cannot be compiled for the device.

    With the folder that it was preprocessed in, lines that are only for a build for the CPU are left out.
    """
    tokens = project_tokens(preprocessed)
    skipped = {file: _cpu_lines(root / file) if root else set() for file in {token.file for token in tokens}}
    check_device_code([token for token in tokens if token.line not in skipped[token.file]], preprocessed)
    return _facts(tokens)


def _cpu_lines(path: Path) -> set[int]:
    text = read_text(path)
    lines: set[int] = set()
    branches: list[bool | None] = []  # whether each open one is for the CPU, or None where it does not ask
    for number, line in enumerate(text.split("\n") if _CPU_TEST.search(text) else (), 1):
        if re.match(r"\s*#\s*if", line):
            test = _CPU_TEST.search(line)
            negated = test is not None and (test[1] == "ifndef" or "!" in test[2] or "== 0" in test[2])
            branches.append(not negated if test else None)
        elif branches and re.match(r"\s*#\s*el", line):
            branches[-1] = None if branches[-1] is None else not branches[-1]
        elif branches and re.match(r"\s*#\s*endif", line):
            branches.pop()
        elif any(branches):
            lines.add(number)
    return lines


def check_device_code(tokens: Sequence[Token], preprocessed: str) -> None:
    if any(_OTHER_MODELS.fullmatch(token.text) for token in tokens):
        return  # such code has rules of its own, and the compiler will list all that the model lacks of it
    defined = list(functions(tokens))
    device = [function for function in defined if function.is_for_device]
    _check_qualifiers(defined, device, lambda name: _is_only_the_projects(name, tokens, preprocessed))
    unsigned = _unsigned_names(tokens, defined)
    for function in device:
        _check_statements([*function.head, *function.body], unsigned)


def _fault(token: Token, message: str, kind: str = "scalar-code") -> FaultError:
    return token.fault(kind, message)


def _check_qualifiers(defined: Sequence[Function], device: Sequence[Function], is_own: Callable[[str], bool]) -> None:
    qualified = {function.name.text for function in device}
    used = {name for function in device for name in _plain_calls(function.body)}
    for function in defined:
        name = function.name.text
        wanted = name in used or name == "OpgenEntry"
        lacking = name.isidentifier() and wanted and name not in qualified and not function.says("constexpr")
        if lacking and (name == "OpgenEntry" or (len(function.body) > 2 and is_own(name))):
            what = "the kernel's entry" if name == "OpgenEntry" else f"{name} is called from the kernel but"
            raise _fault(function.name, f"{what} lacks __aicore__, so it is not compiled for the device")


def _is_only_the_projects(name: str, tokens: Sequence[Token], preprocessed: str) -> bool:
    """Otherwise a call of that name may mean a function of the toolkit."""
    first = min(token.begin for token in tokens if token.text == name)
    return all(found.start() >= first for found in re.finditer(rf"{name}(?<!\w{name})\s*\(", preprocessed))


def _plain_calls(body: Sequence[Token]) -> set[str]:
    """The names that are called, but for those that are said to be the toolkit's."""
    return {
        token.text
        for index, token in enumerate(body[:-1])
        if body[index + 1].text in "(<"
        and (body[index - 2].text, body[index - 1].text) != ("AscendC", "::")
        and (not body[index - 1].text.isidentifier() or body[index - 1].text in ("return", "else", "do", "template"))
    }


def _unsigned_names(tokens: Sequence[Token], defined: Sequence[Function]) -> set[str]:
    """Names that every declaration gives an unsigned type, and whose value is known only at run time.

    A field is there with a dot before it too.
    """
    unsigned, other = set(), set()
    in_functions = {token.begin for function in defined for token in (*function.head, *function.body)}
    for index in range(2, len(tokens) - 2):
        kind, name, after = (token.text for token in tokens[index : index + 3])
        if name.isidentifier() and after in ";,=)[{":
            words = {token.text for token in tokens[index - 2 : index]}
            constant = "constexpr" in words or tokens[index - 1].text == "<" or name.isupper()
            if _UNSIGNED.fullmatch(kind) and not constant:
                unsigned |= {name} if tokens[index].begin in in_functions else {name, f".{name}"}
            elif _UNSIGNED.fullmatch(kind) or _OTHER_TYPE.fullmatch(kind):
                other |= {name, f".{name}"}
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
            names.append(f".{text}" if index and tokens[index - 1].text in (".", "->") else text)
        elif text in "?<>" or (_REAL_LITERAL.fullmatch(text) and text != "."):
            return False
        index += 1
    return bool(names) and unsigned.issuperset(names)


def _converted(tokens: Sequence[Token], index: int) -> Sequence[Token]:
    """The expression that the token at `index` casts to a floating type. Implicit conversions do compile."""
    text = tokens[index].text
    before = tokens[index - 1].text
    after = [token.text for token in tokens[index + 1 : index + 4]]
    if len(after) < 3:
        return ()
    start = None
    if text in ("float", "half"):
        c_style = (before, after[0]) == ("(", ")") and tokens[index - 2].text != "sizeof"
        if c_style or (tokens[index - 2].text, before) == ("static_cast", "<"):
            start = index + 2
        elif after[0] == "(" and after[1] != "&":  # `float (&c)[N]` declares an array
            start = index + 1
    return () if start is None else tokens[start : _operand_end(tokens, start)]


def _computes_in_double(tokens: Sequence[Token], index: int) -> bool:
    """A variable of that type, or a cast to it, other than in a constant expression."""
    before = [token.text for token in tokens[max(index - 3, 0) : index]]
    after = tokens[index + 1].text
    if "constexpr" in before or "sizeof" in before:
        return False
    return (
        after.isidentifier()
        or after == "("
        or (before[-1:], after) == (["("], ")")
        or (before[-2:], after) == (["static_cast", "<"], ">")
    )


def _check_statements(tokens: Sequence[Token], unsigned: set[str]) -> None:
    # Tensors of double can be copied. A function that tests a type for double may have a branch that no build takes.
    doubles = [index for index, token in enumerate(tokens) if token.text == "double"]
    if not any(token.text.startswith(("is_same", "IsSameType")) for token in tokens):
        for index in doubles:
            if _computes_in_double(tokens, index):
                raise _fault(tokens[index], "a kernel cannot compute in double: use float")
    for index, token in enumerate(tokens):
        following = [item.text for item in tokens[index + 1 : index + 3]]
        if token.text in ("new", "malloc") or (token.text == "delete" and tokens[index - 1].text != "="):
            raise _fault(token, f"a kernel has no heap, so no `{token.text}`: take memory from TPipe::InitBuffer")
        if token.text == "std" and following[:1] == ["::"] and _HOST_LIBRARY.fullmatch(following[1]):
            raise _fault(token, f"a kernel has no standard library, so no std::{following[1]}")
        if token.text in ("virtual", "typeid"):
            raise _fault(token, f"a kernel cannot use `{token.text}`")
        if _is_unsigned(_converted(tokens, index), unsigned):
            message = "a kernel cannot cast an unsigned integer to a float: go through a signed type"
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
