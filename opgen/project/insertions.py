"""Joins what the user and opgen have both inserted at one place of a C++ file, if their order cannot matter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from opgen.project.scopes import Scope, Source
from opgen.project.syntax import CONTROL, Mention, Tokens, has_body, mentions, read_tokens, statements, texts

_PROBE = "opgen_probe"
_ASSIGNS = re.compile(r"(?:[-+*/%&|^]|<<|>>)?=|\+\+|--")
_ONLY_READS = re.compile(r"Get\w*|Is[A-Z]\w*|ReinterpretCast|size|empty|back|front|begin|end")
_SETS_A_MODE = re.compile(r"(?:Set|Reset|Wait|Sync|CrossCore|IB)[A-Z]\w*")  # or waits: it bears on any call after it
_CHANGES_NOTHING = ("PipeBarrier", "printf", "PRINTF", "DumpTensor", "static_assert", "assert")
# These hand out UB or count it, and their order only decides where each buffer lies.
_SETS_ASIDE = ("InitBuffer", "InitWide", "PerElement", "PerRow", "PerColumn", "Once")
_FAILURES = ("Refuse", "GRAPH_FAILED")

Pieces = Sequence[str]  # lines or statements
Path = tuple[str, ...]


def join_insertions(before: Pieces, mine: Pieces, new: Pieces, after: Pieces) -> list[str] | None:
    """None if they conflict. The new pieces go first, so that generated code stays together."""
    included = {piece.strip() for piece in mine if piece.lstrip().startswith("#include")}
    new = [piece for piece in new if piece.strip() not in included]
    if not read_tokens("".join(mine)) or not read_tokens("".join(new)):
        return [*new, *mine]
    my_place, new_place = (next(_places(before, pieces, after), None) for pieces in (mine, new))
    if my_place is None or new_place is None:
        return None
    if my_place.shift != new_place.shift:
        return [*mine, *new] if my_place.shift < new_place.shift else [*new, *mine]
    return [*new, *mine] if _independent(my_place, new_place) else None


@dataclass(frozen=True)
class _Place:
    """Where an insertion is whole statements, between whole statements."""

    shift: int  # from where the diff has it
    code: str
    scope: Scope


def _places(before: Pieces, pieces: Pieces, after: Pieces) -> Iterator[_Place]:
    """A diff may start a new function at the closing brace of the one before, so the insertion is slid along."""
    whole = [*before, *pieces, *after]
    for shift in sorted(range(-min(len(before), len(pieces)), min(len(after), len(pieces)) + 1), key=abs):
        start, end = len(before) + shift, len(before) + shift + len(pieces)
        code = "".join(whole[start:end])
        if _stripped([*whole[:start], *whole[end:]]) == _stripped([*before, *after]) and _is_whole(read_tokens(code)):
            head, tail = "".join(whole[:start]), "".join(whole[end:])
            if _is_between_statements(head, tail):
                for scope, mention in Source(f"{head}\n{_PROBE};\n{tail}").uses:
                    if mention.path == (_PROBE,) and mention.start == 0:
                        yield _Place(shift, code, scope)


def _stripped(pieces: Pieces) -> list[str]:
    return [piece.strip() for piece in pieces]


def _is_whole(tokens: Tokens) -> bool:
    words = texts(tokens)
    if not words or words[0] == "else" or not set(words).isdisjoint("(){}[]"):
        return False
    if any(word.startswith("#") and not word.startswith("#include") for word in words):
        return False
    return words[-1] in (";", ":") or words[-1].startswith("#") or has_body([*statements(tokens)][-1])


def _is_between_statements(head: str, tail: str) -> bool:
    last = "".join(texts(read_tokens(head)[-1:])) or ";"
    goes_on = texts(read_tokens(tail)[:1]) in (["else"], [","])
    return not goes_on and (last in (";", "{", "{}", ":") or last.startswith("#"))


def _independent(mine: _Place, new: _Place) -> bool:
    my_names, new_names = (set(Source(_in_own_scope(place)).scopes[1].names) for place in (mine, new))
    if my_names & new_names:
        return False
    if mine.scope.kind != "block":
        return ":" not in texts(read_tokens(new.code))[1:2]  # a new `private:` would take the user's members
    first, second = _Effects(mine, {(name,) for name in my_names}), _Effects(new, {(name,) for name in new_names})
    return not (first.disturbs(second) or second.disturbs(first))


def _in_own_scope(place: _Place) -> str:
    """The code in a scope of its own, of the kind that it has in the file."""
    return f"{'' if place.scope.kind == 'block' else 'struct Inserted'} {{\n{place.code}\n}}"


@dataclass
class _Effects:
    """What statements read and write. As in Ascend C, a call writes its object and its first argument."""

    place: _Place
    writes: set[Path]
    reads: set[Path] = field(default_factory=set)
    unknown: bool = False  # they may bear on anything

    def __post_init__(self) -> None:
        self._statements(read_tokens(self.place.code))

    def disturbs(self, other: _Effects) -> bool:
        touched = other.reads | other.writes
        return self.unknown or any(a[: len(b)] == b[: len(a)] for a in self.writes for b in touched)

    def _statements(self, tokens: Tokens) -> None:
        self.unknown |= not {"case", "default"}.isdisjoint(texts(tokens))
        for statement in statements(tokens):
            words = set(texts(statement))
            # Of two checks that refuse, either may come first. Any other way out skips what follows it.
            self.unknown |= bool(words & {"return", "break", "continue", "goto"}) and words.isdisjoint(_FAILURES)
            start = 0
            while start < len(statement) and statement[start].text in (*CONTROL, "constexpr", "()"):
                start += 1
            self._expression(statement[:start], is_statement=False)
            if texts(statement[start:]) == ["{}"]:
                self._statements(statement[start].inner)
            else:
                self._expression(statement[start:], is_statement=True)

    def _expression(self, tokens: Tokens, *, is_statement: bool) -> None:
        words = [*texts(tokens), "", ""]
        for mention in _longest(tokens):
            following = next(word for word in words[mention.end :] if word != "[]")
            if mention.arguments is not None:
                self._call(mention, is_statement=is_statement and mention.start == 0)
            elif _ASSIGNS.fullmatch(following) or words[mention.start - 1] in ("++", "--"):
                self.writes.add(mention.path)
            else:
                self.reads.add(mention.path)
        for token in tokens:
            self._expression(token.inner, is_statement=False)

    def _call(self, call: Mention, *, is_statement: bool) -> None:
        owner, name = call.path[:-1], call.path[-1]
        is_method = bool(owner) and owner[0] not in ("", "AscendC", "std")
        if name in _CHANGES_NOTHING or name in _SETS_ASIDE:
            return
        if is_method:
            (self.reads if _ONLY_READS.fullmatch(name) else self.writes).add(owner)
        elif any(scope.kind == "class" and name in scope.names for scope in self.place.scope.outwards()):
            self.unknown = True  # a method of this class reaches all its members
        elif is_statement:
            self.unknown |= not call.arguments or bool(_SETS_A_MODE.fullmatch(name))
        if is_statement and call.arguments and (not is_method or not name.startswith("Set")):
            self.writes.update(each.path for each in _longest(call.arguments[0])[:1])


def _longest(tokens: Tokens) -> list[Mention]:
    """`a.b`, without the `a` that it starts with."""
    found = list(mentions(tokens))
    following = [*(each.path[:-1] for each in found[1:]), ()]
    return [each for each, owner in zip(found, following, strict=False) if each.path != owner]
