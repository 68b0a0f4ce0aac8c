"""Carries the edits of a host or a kernel to a layout that spreads it over other files, a definition at a time."""

from __future__ import annotations

import difflib
import posixpath
import re
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.project.merging import merge_file
from opgen.project.notes import without_notes
from opgen.project.pieces import Piece, cut
from opgen.project.reformat import squeezed
from opgen.project.syntax import only_code
from opgen.project.textfile import TextFile, split_lines

_QUOTED = re.compile(r'#\s*include\s*"(.+?)"')


class StuckError(Exception):
    """An edit has no place in the new files."""

    def __init__(self, path: str, line: int, cause: str) -> None:
        self.path, self.line, self.cause = path, line, cause


class Source(NamedTuple):
    path: str
    base: str  # as it was generated
    ours: TextFile


class Carrier:
    """`targets` are the new files as they are generated, by path."""

    def __init__(self, root: Path, targets: Mapping[str, str]) -> None:
        self._root, self._targets = root, targets
        self._files = {path: cut(text) for path, text in targets.items()}
        self._touched: set[str] = set()  # by the source that is being carried

    def texts(self) -> dict[str, str]:
        return {path: "".join(piece.gap + piece.text for piece in pieces) for path, pieces in self._files.items()}

    def carry(self, source: Source) -> None:
        """Raises StuckError."""
        base = cut(source.base)
        before = {piece.key: piece for piece in base}
        ours = _with_conditionals_whole(cut(source.ours.unix, {piece.name for piece in base}), before)
        mine = {piece.key: piece for piece in ours}
        self._source, self._ours, self._touched = source, ours, set()
        shared = (
            [each for each in side if each.kind == "definition" and each.key in before.keys() & mine]
            for side in (ours, base)
        )
        for moved in (piece for piece, other in zip(*shared, strict=True) if piece.key != other.key):
            raise self._stuck(moved, f"you have moved {moved.name}, and it has an order of its own")
        own: list[Piece] = []
        for piece in ours[1:]:
            old = before.get(piece.key)
            if old is None:
                own.append(piece)
            elif piece.kind == "definition" and squeezed(piece.text) != squeezed(old.text):
                self._merge(old, piece)
            elif remarks := _added(_comments(old.text), _comments(piece.text)):
                own.append(piece._replace(kind="frame", text=remarks))
        for key in (key for key, piece in before.items() if key not in mine and piece.kind != "frame"):
            self._files = {path: [each for each in pieces if each.key != key] for path, pieces in self._files.items()}
        keys = [piece.key for piece in ours]
        includes = [at for at, piece in enumerate(ours) if piece.kind == "include" and piece.key in before] or [0]
        early = [piece for piece in own if piece.kind == "include" or keys.index(piece.key) < includes[-1]]
        for piece in reversed([piece for piece in own if piece not in early]):
            self._place(piece, keys[keys.index(piece.key) + 1 :])
        self._place_at_top(early, base, [piece for piece in early if keys.index(piece.key) < includes[0]])
        self._keep_heading(_added(base[0].text, ours[0].text))
        for path, text in self.texts().items():
            if len(re.findall(r"(?m)^\s*#\s*if", text)) != len(re.findall(r"(?m)^\s*#\s*endif", text)):
                raise self._stuck(next(iter(own), ours[0]), f"an #if of yours would end in another file than {path}")

    def _stuck(self, piece: Piece, cause: str) -> StuckError:
        at = [each.key for each in self._ours].index(piece.key)
        above = "".join(each.gap + each.text for each in self._ours[:at]) + piece.gap
        return StuckError(self._source.path, above.count("\n") + 1, cause)

    def _holders(self, key: tuple[str, int]) -> list[str]:
        return [path for path, pieces in self._files.items() if any(each.key == key for each in pieces)]

    def _merge(self, old: Piece, mine: Piece) -> None:
        name = "the kernel's entry" if mine.name == "__global__" else mine.name
        if not (holders := self._holders(mine.key)):
            raise self._stuck(mine, f"you have edited {name}, which it does not have")
        for path in holders:
            at = [each.key for each in self._files[path]].index(mine.key)
            new = self._files[path][at]
            merged = merge_file(old.text, self._source.ours._replace(text=mine.text), new.text, self._root / path)
            if merged.conflicts:
                raise self._stuck(mine, f"you have edited lines of {name} that it writes otherwise")
            self._files[path][at] = new._replace(text=merged.text)
            self._touched.add(path)

    def _sees(self, path: str, other: str) -> bool:
        """Whether a file includes the other, or is it."""
        included = (_beside(path, name) for name in _QUOTED.findall(self._targets[path]))
        return path == other or any(each in self._targets and self._sees(each, other) for each in included)

    def _place(self, piece: Piece, following: Sequence[tuple[str, int]]) -> None:
        """Something of the user's own goes above what uses it, or else above the definition that it stood above."""
        for path in self._holders(piece.key) if piece.kind == "definition" else ():
            if all(squeezed(each.text) != squeezed(piece.text) for each in self._files[path] if each.key == piece.key):
                raise self._stuck(piece, f"it has a {piece.name} of its own")
            return
        places = self._above_users(piece.name) if piece.kind == "definition" else {}
        for path, at in (places or self._beside_neighbour(following)).items():
            below = self._files[path][at]
            gap = "\n" * (piece.kind == "definition" and "{" in piece.text + below.text)
            self._files[path][at : at + 1] = [_for_file(piece, path)._replace(gap=below.gap), below._replace(gap=gap)]
            self._touched.add(path)

    def _above_users(self, name: str) -> dict[str, int]:
        """The place in each file that uses a name, or in the one file that those all include."""
        word = re.compile(rf"\b{re.escape(name.removesuffix(';'))}\b")
        users = {
            path: [at for at, each in enumerate(pieces) if word.search(only_code(each.text))]
            for path, pieces in self._files.items()
        }
        places = {path: found[0] for path, found in users.items() if found}
        shared = [path for path in self._files if all(self._sees(each, path) for each in places)]
        if len(places) < 2 or not shared:
            return places
        path = next((path for path in shared if path in places), shared[0])
        last = max(at for at, each in enumerate(self._files[path]) if each.kind == "definition")
        return {path: places.get(path, min(last + 1, len(self._files[path]) - 1))}

    def _beside_neighbour(self, following: Sequence[tuple[str, int]]) -> dict[str, int]:
        for key in following:
            for path in self._holders(key):
                at = [each.key for each in self._files[path]].index(key)
                if self._files[path][at].kind == "definition" or len(self._holders(key)) == 1:
                    return {path: at}
        path = next(iter(self._files))
        self._files[path].append(Piece("frame", "", "", ""))
        return {path: len(self._files[path]) - 1}

    def _place_at_top(self, early: Sequence[Piece], base: Sequence[Piece], first: Sequence[Piece]) -> None:
        """Includes and what stands among them go where most generated includes went, and where else edits did."""
        names = {piece.name for piece in base if piece.kind == "include"}
        main = max(self._files, key=lambda path: sum(each.name in names for each in self._files[path]))
        for path in [main, *sorted(path for path in self._touched if not self._sees(path, main))]:
            pieces = self._files[path]
            includes = [at for at, each in enumerate(pieces) if each.kind == "include"] or [1]
            moved = {piece: self._seen_from(piece, path) for piece in early}
            fresh = [piece for piece in early if moved[piece].text not in (each.text for each in pieces)]
            pieces[includes[-1] + 1 : includes[-1] + 1] = [moved[piece] for piece in fresh if piece not in first]
            pieces[includes[0] : includes[0]] = [moved[piece] for piece in fresh if piece in first]

    def _seen_from(self, piece: Piece, path: str) -> Piece:
        """An include of a file beside the old source, as another folder must write it."""

        def relative(found: re.Match[str]) -> str:
            header = _beside(self._source.path, found[1])
            spelled = posixpath.relpath(header, posixpath.dirname(path) or ".")
            return found[0].replace(found[1], spelled) if (self._root / header).is_file() else found[0]

        return piece._replace(text=_QUOTED.sub(relative, piece.text))

    def _keep_heading(self, lines: str) -> None:
        """Such as a licence, which each file is to have."""
        for pieces in self._files.values():
            if lines.strip() and lines not in pieces[0].text:
                pieces[0] = pieces[0]._replace(text=lines + pieces[0].text)


def _with_conditionals_whole(pieces: list[Piece], generated: Container[tuple[str, int]]) -> list[Piece]:
    """An `#if` that has only lines of the user's own becomes one piece with them, named as its first definition."""
    result: list[Piece] = []
    opened: list[int] = []
    for piece in pieces:
        result.append(piece)
        if piece.name.startswith("#if"):
            opened.append(len(result) - 1)
        elif piece.name.startswith("#endif") and opened:
            first, *rest = result[(start := opened.pop()) :]
            if not any(each.key in generated for each in (first, *rest[:-1])):
                inner = next((each for kind in ("definition", "include") for each in rest if each.kind == kind), first)
                text = first.text + "".join(each.gap + each.text for each in rest)
                result[start:] = [inner._replace(gap=first.gap, text=text)]
    return result


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def _comments(text: str) -> str:
    return "".join(f"{comment}\n" for comment in re.findall(r"(?s)//[^\n]*|/\*.*?\*/", without_notes(text)))


def _added(base: str, ours: str) -> str:
    """The lines that the second has and the first lacks, unless they only break the same words otherwise."""
    if re.findall(r"\w+", base) == re.findall(r"\w+", ours):
        return ""
    old, new = split_lines(base), split_lines(ours)
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return "".join(line for kind, _, _, start, end in steps if kind != "equal" for line in new[start:end])


def _for_file(piece: Piece, path: str) -> Piece:
    """A function in a header that several files include must be inline."""
    code = only_code(piece.text)
    is_function = piece.kind == "definition" and re.match(rf"[^={{#]*\b{re.escape(piece.name)}\s*\(", code)
    if not (path.endswith(".h") and is_function) or re.search(
        r"\b(inline|static|template|constexpr)\b", code.partition("(")[0]
    ):
        return piece
    lines = split_lines(piece.text)
    at = next(at for at, line in enumerate(code.split("\n")) if line.strip())
    return piece._replace(text="".join([*lines[:at], "inline ", *lines[at:]]))
