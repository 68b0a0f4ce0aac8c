"""Turns the preprocessed source of a direct-launch program into plain C++, with every line where it was.

A kernel's body becomes a closure that the kernel hands to the runtime, so the compiler deduces and converts the
arguments as in any call. `kernel<<<blocks, x, stream>>>(arguments)` becomes that call, followed by one that runs it.
"""

from __future__ import annotations

import itertools
import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from opgen.model.kernel_types import INFERRED, infer_kernel_type
from opgen.model.tokens import DEVICE, Function, Token, closing, functions

Place = tuple[str, int, str]  # of a kernel: its file, line and name

_RUNTIME = "::opgen_model::direct"
_QUALIFIERS = ("__global__", "__vector__", "__cube__", "__kfc_workspace__")
_QUALIFIERS_WITH_ARGUMENTS = ("__mix__", "__schedmode__")
_MIXES = {"0,1": "MIX_AIV_1_0", "1,0": "MIX_AIC_1_0", "1,1": "MIX_AIC_1_1", "1,2": "MIX_AIC_1_2"}
_ACL_CALL = re.compile(r"acl(?:rt|mdlRI)[A-Z]\w+|aclInit|aclFinalize")
_BEFORE_A_CALL = ("return", "else", "do")
_NOT_A_NAME = re.compile(r"u?int\d*(?:_t)?|size_t|float|half|double|bool|char|short|long|unsigned|void|const")


class _Edits:
    def __init__(self, text: str) -> None:
        self._text = text
        self._edits: list[tuple[int, int, str]] = []

    def insert(self, at: int, text: str) -> None:
        self._edits.append((at, at, text))

    def drop(self, tokens: Sequence[Token]) -> None:
        self._edits += [(token.begin, token.end, " ") for token in tokens]

    def spell(self, tokens: Sequence[Token]) -> str:
        """On one line."""
        gaps = ["", *("" if a.end == b.begin else " " for a, b in itertools.pairwise(tokens))]
        return "".join(gap + self._text[token.begin : token.end] for gap, token in zip(gaps, tokens, strict=False))

    def result(self) -> str:
        pieces, done = [], 0
        for begin, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self._text[done:begin], text]
            done = end
        return "".join([*pieces, self._text[done:]])


@dataclass(frozen=True)
class Setting:
    """What the program's other sources and its macros mean for one source."""

    launched_by_name: Sequence[str] = ()
    workspace: int | None = None  # the place of that argument in a kernel that marks none, counted from the end
    is_one_of_several: bool = False
    loads_binaries: bool = False  # in which case it may look up any `extern "C"` kernel


def kernel_types(*builds: Sequence[Token]) -> dict[Place, str]:
    """For each kernel of a source, which may have been preprocessed for each kind of core."""
    tokens = [token for build in builds for token in build]
    defined = [function for build in builds for function in functions(build)]
    kernels = (function for function in defined if function.says("__global__"))
    return {_place(kernel): _kernel_type(kernel, defined, tokens) for kernel in kernels}


def _place(kernel: Function) -> Place:
    return kernel.name.file, kernel.name.line, kernel.name.text


def rewrite(text: str, tokens: Sequence[Token], types: Mapping[Place, str], setting: Setting) -> str:
    edits = _Edits(text)
    defined = list(functions(tokens))
    has_half = "namespace opgen_model::host_half" in text
    for function in defined:
        if has_half and not function.is_for_device:
            edits.insert(function.body[0].end, " using namespace ::opgen_model::host_half; ")
        if function.says("__global__"):
            _wrap_kernel(edits, function, types[_place(function)], setting.workspace)
            if function.name.text in setting.launched_by_name or (setting.loads_binaries and function.says('"C"')):
                name = function.name.text
                edits.insert(function.body[-1].end, f' static {_RUNTIME}::Entry opgenEntry_{name}("{name}", {name});')
    if setting.is_one_of_several:
        _keep_files_apart(edits, tokens, defined)
    for index, token in enumerate(tokens):
        if token.text in _QUALIFIERS or (token.text == DEVICE and text[token.begin] == "["):
            edits.drop([token])
        elif token.text in _QUALIFIERS_WITH_ARGUMENTS and _spells(tokens, index + 1, "("):
            edits.drop(tokens[index : closing(tokens, index + 1) + 1])
        elif _spells(tokens, index, "<<<") and tokens[index - 1].text != "operator":
            _move_configuration(edits, tokens, index)
        elif _ACL_CALL.fullmatch(token.text) and _is_call(tokens, index):
            edits.insert(token.begin, "OpgenCallAt(")
            edits.insert(token.end, f", {_site(token)})")
    return edits.result()


def _keep_files_apart(edits: _Edits, tokens: Sequence[Token], defined: Sequence[Function]) -> None:
    """Two sources may each have a device class or inline function of one name, since the device compiler inlines them.

    The host's linker would keep one for both, so each gets a tag for the file that defines it.
    """

    def tag(at: int, name: Token) -> None:
        edits.insert(at, f' __attribute__((abi_tag("file{zlib.crc32(os.fsencode(name.file))}"))) ')

    first = {token.text: token for token in reversed(tokens)}
    classes = []
    for index, token in enumerate(tokens[:-2]):
        name = tokens[index + 1]
        if token.text in ("class", "struct") and first[name.text] is name and tokens[index + 2].text in "{:":
            opening = next((at for at in range(index, len(tokens)) if tokens[at].text == "{"), index + 2)
            members = tokens[opening : closing(tokens, opening) + 1]
            classes.append(range(members[0].begin, members[-1].end))
            if any(member.text == DEVICE for member in members):
                tag(token.end, name)
    for function in defined:
        free = first[function.name.text] is function.name and not any(function.name.begin in span for span in classes)
        marker = next((token for token in function.head if token.text == DEVICE), None)
        plain = function.name.text.isidentifier() and not function.says('"C"') and not function.says("operator")
        if marker and free and plain and function.says("inline"):
            tag(marker.end, function.name)


def _site(token: Token) -> str:
    return f"::opgen_model::Site{{{json.dumps(token.file, ensure_ascii=False)}, {token.line}}}"


def _spells(tokens: Sequence[Token], index: int, symbols: str) -> bool:
    if index >= len(tokens) or tokens[index].text != symbols[0]:
        return False
    run = tokens[index : index + len(symbols)]
    return "".join(token.text for token in run) == symbols and run[-1].end - run[0].begin == len(symbols)


def _is_call(tokens: Sequence[Token], index: int) -> bool:
    """Of a global function, as against a declaration or a member."""
    if not _spells(tokens, index + 1, "(") or tokens[index].text in ("aclrtStream", "aclrtEvent", "aclrtContext"):
        return False
    before = tokens[index - 2 if tokens[index - 1].text == "::" else index - 1].text
    return before in _BEFORE_A_CALL or not (before.isidentifier() or before in (".", "->", "*"))


def _move_configuration(edits: _Edits, tokens: Sequence[Token], start: int) -> None:
    end = start + 3
    while end < len(tokens) and tokens[end].text != ";" and not _ends_configuration(tokens, end):
        end = (closing(tokens, end) if tokens[end].text in "([{" else end) + 1
    if not _ends_configuration(tokens, end) or end == start + 3:
        raise tokens[start].fault("compile", "a launch has the form kernel<<<blocks, nullptr, stream>>>(arguments)")
    edits.drop(tokens[start : end + 3])
    configuration = edits.spell(tokens[start + 3 : end])
    edits.insert(tokens[_start_of_name(tokens, start)].begin, "(")
    launch = f"{_RUNTIME}::Launch({_site(tokens[start])}, {configuration})"
    edits.insert(tokens[closing(tokens, end + 3)].end, f", {launch})")


def _start_of_name(tokens: Sequence[Token], end: int) -> int:
    """Of the kernel's name before `end`, with its namespaces and template arguments."""
    index, depth, brackets = end, 0, 0
    while index > 0:
        index -= 1
        text = tokens[index].text
        brackets += (text in ")]") - (text in "([")
        depth += 0 if brackets else (text == ">") - (text == "<")
        if depth or brackets or text in ("<", "["):
            continue
        before = tokens[index - 1].text
        if text == "::":
            if before in _BEFORE_A_CALL or not before.isidentifier():
                break
        elif before not in ("::", ".", "->") and text not in (".", "->"):
            break
    return index


def _ends_configuration(tokens: Sequence[Token], index: int) -> bool:
    return _spells(tokens, index, ">>>") and _spells(tokens, index + 3, "(")


def _wrap_kernel(edits: _Edits, kernel: Function, kernel_type: str, workspace: int | None) -> None:
    called = kernel.head[
        _start_of_name(kernel.head, kernel.head.index(kernel.name) + 1)
    ].text  # of a specialisation too
    opening = f' {_RUNTIME}::Prepare("{called}", "{kernel_type}", {_site(kernel.name)});'
    parameters = list(_parameters(kernel))
    for place, (name, marked) in enumerate(parameters, -len(parameters)):
        is_workspace = marked or (place == workspace and not kernel.says("__kfc_workspace__"))
        opening += f' {_RUNTIME}::Pass({name}, "{name}");'
        opening += f" {_RUNTIME}::PassWorkspace({name});" if is_workspace else ""
    # The closure takes all arguments, in their order, so that it is the same in a build for the other kind of core.
    closure = f"[=]() mutable {{ {_RUNTIME}::Keep({', '.join(name for name, _ in parameters)});"
    edits.insert(kernel.body[0].end, f"{opening} struct OpgenKernel; {_RUNTIME}::Submit<OpgenKernel>({closure}")
    edits.insert(kernel.body[-1].begin, "});")


def _parameters(kernel: Function) -> Iterator[tuple[str, bool]]:
    """Those that have a name, and whether each is marked as the workspace."""
    head = kernel.head
    index = head.index(kernel.name) + 1
    end = closing(head, index)
    words: list[str] = []
    while index < end:
        index += 1
        if head[index].text == "," or index == end:
            words = words[: words.index("=")] if "=" in words else words
            marked = "__kfc_workspace__" in words
            *kind, name = [word for word in words if word not in ("const", "struct", "__kfc_workspace__")] or [""]
            if kind and kind[-1] not in ("::", ".") and name.isidentifier() and not _NOT_A_NAME.fullmatch(name):
                yield name, marked
            words = []
        else:
            words.append(head[index].text)
            index = min(closing(head, index), end - 1) if head[index].text in "([<{" else index


def _kernel_type(kernel: Function, defined: Sequence[Function], tokens: Sequence[Token]) -> str:
    for index, token in enumerate(kernel.head):
        if token.text == "__mix__":
            ratio = "".join(part.text for part in kernel.head[index + 2 : closing(kernel.head, index + 1)])
            if ratio not in _MIXES:
                raise token.fault("launch", f"__mix__({ratio}) is none of (1, 0), (0, 1), (1, 1) and (1, 2)")
            return f"KERNEL_TYPE_{_MIXES[ratio]}"
        if token.text in ("__vector__", "__cube__"):
            return "KERNEL_TYPE_AIV_ONLY" if token.text == "__vector__" else "KERNEL_TYPE_AIC_ONLY"
    for index, token in enumerate(kernel.body):
        if token.text == "OpgenKernelType":
            return next((part.text for part in kernel.body[index:] if part.text.startswith("KERNEL_TYPE_")), INFERRED)
    # Positions are mostly named where members are declared, outside any function.
    positions = {token.text for token in tokens if token.text.startswith("VEC")}
    names = _names_reached(kernel, defined)
    if any(name.startswith("Iterate") for name in names):  # and so is the type of a Matmul object
        names |= {token.text for token in tokens if token.text == "MatmulImpl"}
    return infer_kernel_type(names | positions)


def _names_reached(kernel: Function, defined: Sequence[Function]) -> set[str]:
    """The names in the kernel and in what it may call, without the user's own functions."""
    by_name = defaultdict(list)
    for function in defined:
        by_name[function.name.text].append(function)
    # A type that the kernel is given as a template argument may be called as a function.
    generic = kernel.says("class") or kernel.says("typename")
    waiting = [*by_name[kernel.name.text], *(by_name["operator"] if generic else ())]
    names = {kernel.name.text}
    while waiting:
        fresh = {token.text for token in waiting.pop().body} - names
        names |= fresh
        waiting += [function for name in fresh for function in by_name.get(name, ())]
    return names - set(by_name)
