"""Writes a prototype as a tidy spec, and remembers where each piece of it came from."""

from __future__ import annotations

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from opgen.base.errors import Position, problem
from opgen.base.signature import format_attr_value
from opgen.hardware.dtypes import FORMAT_NAMES, find_dtype, find_format
from opgen.spec.formula.source import idle_indents
from opgen.spec.prototypes.prototype import AttrEntry, ChipEntry, Options, Prototype, Remarks, TensorEntry, Word
from opgen.spec.prototypes.scanning import ascii_controls

FORMULA = "--compute"  # stands for the file in a formula's positions

_Piece = str | Word  # YAML as it is, or a user's text
_PLAIN = re.compile(r"(?!(?i:null|none|yes|no|on|off)$)(-?[A-Za-z0-9_][A-Za-z0-9_.+-]*)")
_NAME = re.compile(r"[A-Za-z]\w*")


class SpecText:
    def __init__(self, start: Position) -> None:
        self._lines: list[str] = []
        self._marks: list[tuple[int, int]] = [(0, 0)]
        self._origins = [start]

    def __str__(self) -> str:
        return "\n".join(self._lines) + "\n"

    def add(self, *pieces: _Piece) -> None:
        texts: list[str] = []
        column = 1
        for piece in pieces:
            if isinstance(piece, Word):
                self.mark(1 if len(texts) == 1 else column, piece.position)  # the first speaks for its key too
            texts.append(_scalar(piece.text) if isinstance(piece, Word) else piece)
            column += len(texts[-1])
        self._lines.append("".join(texts))

    def mark(self, column: int, origin: Position) -> None:
        """From this column of the next line on, the text comes from `origin`."""
        self._marks.append((len(self._lines) + 1, column))
        self._origins.append(origin)

    def origin(self, position: Position) -> Position:
        """Where the user wrote what stands at this place of the spec."""
        index = bisect.bisect_right(self._marks, (position.line, max(position.column, 1))) - 1
        origin = self._origins[index]
        if origin.file == FORMULA and origin.column and self._marks[index][0] == position.line:
            return origin._replace(column=origin.column + max(position.column - 3, 0))
        return origin


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped) + '"'


def _joined(items: Iterable[Sequence[_Piece]]) -> list[_Piece]:
    return [piece for item in items for piece in (", ", *item)][1:]


def _listed(words: Sequence[Word]) -> list[_Piece]:
    return ["[", *_joined([word] for word in words), "]"]


def _one_or_listed(words: Sequence[Word]) -> list[_Piece]:
    return [words[0]] if len({word.text for word in words}) == 1 else _listed(words)


def _texts(words: Iterable[Word]) -> tuple[str, ...]:
    return tuple(word.text for word in words)


def write_spec(prototype: Prototype, options: Options, remarks: Remarks) -> SpecText:
    name = prototype.name
    inputs, outputs = ([_respelt(t) for t in tensors] for tensors in (prototype.inputs, prototype.outputs))
    _require_paired([*inputs, *outputs], name, remarks)
    outputs = [_with_usable_shape(tensor, inputs, prototype, options, remarks) for tensor in outputs]
    variables = _variables([*inputs, *outputs])
    spec = SpecText(name.position)
    spec.add("op: ", name)
    if prototype.description:
        spec.add("description: ", prototype.description)
    if chips := [Word(chip, name.position) for chip in options.soc] or [chip.name for chip in prototype.chips]:
        spec.add("soc: ", *_one_or_listed(chips))
    if options.callers:
        spec.add("callers: ", *_listed([Word(caller, name.position) for caller in options.callers]))
    if variables:
        spec.add("types:")
    for variable, dtypes in variables.values():
        spec.add(f"  {variable}: ", *_listed(dtypes))
    assumed = "" if options.compute is not None else _assumed_shapes(inputs, outputs)
    for section, tensors in (("inputs", inputs), ("outputs", outputs)):
        spec.mark(1, name.position)
        spec.add(f"{section}:" if tensors else f"{section}: {{}}")
        for tensor in tensors:
            variable = variables[key][0] if (key := _variable_key(tensor)) in variables else ""
            spec.add("  ", tensor.name, ": ", *_tensor(tensor, variable))
    if prototype.attrs:
        spec.mark(1, name.position)
        spec.add("attrs:")
    for attr in prototype.attrs:
        spec.add("  ", attr.name, ": ", *_attr(attr))
    _add_configs(spec, prototype.chips)
    for lost in prototype.lost:
        remarks.note(name.position, f"{name.text}: not carried over: {lost}")
        spec.add(ascii_controls(f"# Not carried over: {lost}."))
    if assumed:
        remarks.notes.append(
            f"{name.text}: assumed that {assumed}. For another rule, set `shape` in the spec that `opgen import` writes"
        )
        spec.add(f"# Assumed, until there is a `shape` or a formula: {ascii_controls(assumed)}.")
    if options.compute is not None:
        _add_formula(spec, options.compute)
    elif inputs and outputs:
        spec.add("# Without `compute` the kernel is a skeleton. A formula reads like this:")
        spec.add(ascii_controls(f"# compute: {outputs[0].name.text} = relu({inputs[0].name.text})"))
    return spec


def _respelt(tensor: TensorEntry) -> TensorEntry:
    """With each dtype and format under its usual name. One that is unknown stays, for the spec's reader to refuse."""

    def formats(words: Sequence[Word]) -> tuple[Word, ...]:
        return tuple(w if (code := find_format(w.text)) is None else w._replace(text=FORMAT_NAMES[code]) for w in words)

    dtypes = tuple(word._replace(text=str(find_dtype(word.text) or word.text)) for word in tensor.dtypes)
    return tensor._replace(
        dtypes=dtypes, formats=formats(tensor.formats), unknown_formats=formats(tensor.unknown_formats)
    )


def _require_paired(tensors: Sequence[TensorEntry], name: Word, remarks: Remarks) -> None:
    lists = [
        (tensor.name.text, noun, words)
        for tensor in tensors
        for noun, words in (("dtypes", () if tensor.group else tensor.dtypes), ("formats", tensor.formats))
        if len(words) > 1
    ]
    for owner, noun, words in lists:
        first, first_noun, first_words = lists[0]
        if len(words) != len(first_words):
            message = f"'{owner}' lists {len(words)} {noun}, and '{first}' {len(first_words)} {first_noun}"
            raise problem(words[0].position, message, "Lists pair by position, so give each one entry or as many")
    rows = list(zip(*(_texts(words) for _, _, words in lists), strict=True))
    if len(set(rows)) < len(rows):
        remarks.note(name.position, f"{name.text} repeats a combination of dtypes and formats, which is kept once")


def _variable_key(tensor: TensorEntry) -> object:
    return tensor.group or _texts(tensor.dtypes)


def _variables(tensors: Sequence[TensorEntry]) -> dict[object, tuple[str, Sequence[Word]]]:
    """One for each group. Lists that pair by position make one too, if they are all the same list."""
    varying = [tensor for tensor in tensors if len(set(_texts(tensor.dtypes))) > 1]
    paired = {_texts(tensor.dtypes) for tensor in varying if not tensor.group}
    if len(paired) > 1 or any(len(set(_texts(words))) > 1 for t in tensors for words in (t.formats, t.unknown_formats)):
        varying = [tensor for tensor in varying if tensor.group]
    taken = {tensor.name.text.upper() for tensor in tensors}
    names: Iterator[str] = (name for n in itertools.count(1) if (name := f"T{n if n > 1 else ''}") not in taken)
    variables: dict[object, tuple[str, Sequence[Word]]] = {}
    for tensor in varying:
        if (key := _variable_key(tensor)) not in variables:
            variables[key] = (next(names), list({word.text: word for word in tensor.dtypes}.values()))
    return variables


def _with_usable_shape(
    output: TensorEntry, inputs: Sequence[TensorEntry], prototype: Prototype, options: Options, remarks: Remarks
) -> TensorEntry:
    """An output's dims make a rule only where the inputs and attributes tell their sizes."""
    if output.shape is None:
        return output
    dims, name = _texts(output.shape), output.name
    shapes = {_texts(tensor.shape) for tensor in inputs if tensor.shape is not None}
    subject = f"the shape [{', '.join(dims)[:200]}] of output '{name.text}'"
    if dims != ("-2",) and dims in shapes and (options.compute is None or len(shapes) == 1):
        return output
    known = {dim for shape in shapes for dim in shape} | {attr.name.text for attr in prototype.attrs}
    if options.compute is not None:
        remarks.note(name.position, f"{subject} is not used: the formula gives the shape")
    elif any(dim.startswith("-") or ((_NAME.fullmatch(dim) or dim == "...") and dim not in known) for dim in dims):
        remarks.warn(name.position, f"{subject} has sizes that no input tells, so it is not used")
    else:
        return output
    return output._replace(shape=None)


def _assumed_shapes(inputs: Sequence[TensorEntry], outputs: Sequence[TensorEntry]) -> str:
    names = [tensor.name.text for tensor in inputs]
    open_outputs = [tensor.name.text for tensor in outputs if tensor.shape is None and not tensor.keys]
    following = [name for name in open_outputs if name not in names]
    parts = [f"{name} is updated in place" for name in open_outputs if name in names]
    if following and names:
        verb = "have" if following[1:] else "has"
        parts.append(f"{', '.join(following)} {verb} the shape of the first input, same({names[0]})")
    elif following:
        parts.append(f"you write the shape of {', '.join(following)} in InferShape")
    return ", and ".join(parts)


def _tensor(tensor: TensorEntry, variable: str) -> list[_Piece]:
    dtype: list[_Piece] = [variable] if variable else _one_or_listed(tensor.dtypes)
    keys: list[Sequence[_Piece]] = []
    if set(_texts(tensor.formats)) - {"ND"}:
        keys.append(["format: ", *_one_or_listed(tensor.formats)])
    if tensor.unknown_formats:
        keys.append(["unknown_format: ", *_one_or_listed(tensor.unknown_formats)])
    if tensor.shape is not None:
        keys.append(["shape: ", *_listed(tensor.shape)])
    if tensor.kind != "required":
        keys.append(["optional: true" if tensor.kind == "optional" else "list: true"])
    keys += [[key] for key in tensor.keys]
    return ["{", *_joined([["dtype: ", *dtype], *keys]), "}"] if keys else dtype


def _attr(attr: AttrEntry) -> list[_Piece]:
    def pieces(value: Any) -> list[_Piece]:
        if isinstance(value, tuple):
            return ["[", *_joined(map(pieces, value)), "]"]
        return [Word(format_attr_value(value), attr.default_position)]

    return [attr.type] if attr.default is None else ["{type: ", attr.type, ", default: ", *pieces(attr.default), "}"]


def _add_configs(spec: SpecText, chips: Sequence[ChipEntry]) -> None:
    """What every chip says goes under `all`."""
    entries = {chip.name.text: _config_lines(chip) for chip in chips}
    shared = [line for line in next(iter(entries.values()), []) if all(line in lines for lines in entries.values())]
    entries = {"all": shared} | {name: [line for line in own if line not in shared] for name, own in entries.items()}
    if any(entries.values()):
        spec.mark(1, chips[0].name.position)
        spec.add("config:")
    for name, lines in entries.items():
        for line in [f"  {name}:", *(f"    {line}" for line in lines)] if lines else ():
            spec.add(line)


def _config_lines(chip: ChipEntry) -> list[str]:
    mappings = {
        key: [f"{_scalar(name)}: [{', '.join(map(_scalar, cells))}]" for name, cells in narrowed.items()]
        for key, narrowed in chip.filters.items()
    }
    mappings["extend"] = [f"{_scalar(key)}: {_scalar(text)}" for key, text in chip.extras.items()]
    lines = [f"{key}: {{{', '.join(pairs)}}}" for key, pairs in mappings.items() if pairs]
    return [*lines, *(f"{flag}: false" for flag in chip.flags_off)]


def _add_formula(spec: SpecText, formula: str) -> None:
    lines = [(number, line.replace("\t", " ")) for number, line in enumerate(formula.splitlines(), 1) if line.strip()]
    if not lines:
        raise problem(Position(FORMULA), "the formula is empty", "For example --compute 'y = relu(x)'")
    spec.mark(1, Position(FORMULA))
    spec.add("compute: |")
    for (number, line), indent in zip(lines, idle_indents([line for _, line in lines]), strict=True):
        spec.mark(1, Position(FORMULA, number, indent + 1))
        spec.add(f"  {line[indent:].rstrip()}")
