"""What a C++ file declares in each of its scopes, and which names it uses there."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from opgen.project.syntax import (
    CLASSES,
    CONTROL,
    Mention,
    Token,
    Tokens,
    has_body,
    mentions,
    read_tokens,
    split,
    statements,
    texts,
    without_template,
)

_NO_TYPES = ("return", "delete", "new", "goto", "throw", "sizeof", "operator")
_IN_A_TYPE = ("::", "<>", "*", "&", "&&", "...", '"C"')
_DIRECTIVE = re.compile(r'#\s*(?:include\s*"(?P<header>[^"\0]+)"|define\s+(?P<macro>\w+))')

Kind = Literal["file", "class", "block"]


class Declared(NamedTuple):
    name: str
    line: int
    type: str = ""  # the last name in it
    arguments: range | None = None  # how many a function takes
    members: Scope | None = None  # of a class or a namespace
    namespace: str = ""
    once: bool = True  # unlike a prototype, which may be repeated


@dataclass(eq=False)
class Scope:
    """A function's parameters are in the block of its body. All namespaces count as the file's scope."""

    kind: Kind
    parent: Scope | None = None
    names: dict[str, list[Declared]] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)  # whose members it sees: its bases, or the owner of a method
    complete: bool = True  # unless a class has something that could not be read, such as a macro

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Source:
    """One file. A declaration that is not understood counts as a use of its name."""

    def __init__(self, text: str) -> None:
        self.top = Scope("file")
        self.scopes = [self.top]
        self.uses: list[tuple[Scope, Mention]] = []
        self.includes: dict[str, int] = {}  # the quoted ones, with their lines
        self._namespace = ""
        self._read(read_tokens(text), self.top)

    def _open(self, kind: Kind, parent: Scope) -> Scope:
        self.scopes.append(Scope(kind, parent))
        return self.scopes[-1]

    def _declare(self, scope: Scope, declared: Declared) -> None:
        scope.names.setdefault(declared.name, []).append(declared._replace(namespace=self._namespace))

    def _read(self, tokens: Tokens, scope: Scope) -> None:
        for statement in statements(tokens):
            self._statement(statement, scope)

    def _statement(self, whole: Tokens, scope: Scope) -> None:
        statement = without_template(whole)
        if not statement:
            return
        first, words = statement[0], texts(statement)
        template = whole[1].inner if len(whole) > len(statement) else ()
        if first.text.startswith("#"):
            self._directive(first)
        elif first.text in CONTROL or words == ["{}"]:
            self._control(statement, scope)
        elif has_body(statement) and (first.text == "namespace" or words == ["extern", '"C"', "{}"]):
            self._namespace_body(statement, scope)
        elif has_body(statement) and first.text in CLASSES:
            self._class(statement, template, scope)
        elif has_body(statement) or (scope.kind != "block" and _is_prototype(statement)):
            self._function(statement, template, scope)
        elif first.text == "using" and words[1:2] != ["namespace"] and "=" not in words:
            self._declare(scope, Declared(words[-1], first.line, once=False))
        elif first.text.startswith("GET_TILING_DATA") and words[1:] == ["()"]:
            for name in split(statement[1].inner, ",")[-2:-1]:
                self._declare(scope, Declared("".join(texts(name)), first.line))
        elif not self._variables(statement, scope) and first.text not in ("static_assert", "using"):
            scope.complete = False

    def _directive(self, token: Token) -> None:
        found = _DIRECTIVE.match(token.text)
        if found and found["header"]:
            self.includes.setdefault(found["header"], token.line)
        elif found:
            self._declare(self.top, Declared(found["macro"], token.line, once=False))

    def _control(self, statement: Tokens, scope: Scope) -> None:
        block = self._open("block", scope)
        while statement and statement[0].text in (*CONTROL, "constexpr"):
            statement = statement[1:]
            if statement and statement[0].text == "()":
                for part in split(statement[0].inner, ";"):
                    name = _declarator(part)
                    if name is not None and texts(part[name + 1 : name + 2]) in (["="], [":"], ["{}"]):
                        self._variables(part, block)
                    else:
                        self._use(part, block)
                statement = statement[1:]
        if texts(statement) == ["{}"]:
            self._read(statement[0].inner, block)
        else:
            self._statement(statement, block)

    def _namespace_body(self, statement: Tokens, scope: Scope) -> None:
        outer = self._namespace
        for token in statement[1:-1]:
            if token.text.isidentifier():
                self._declare(scope, Declared(token.text, token.line, members=self.top, once=False))
                self._namespace += f"::{token.text}"
        self._read(statement[-1].inner, scope)
        self._namespace = outer

    def _class(self, statement: Tokens, template: Tokens, scope: Scope) -> None:
        head, *bases = split(statement[:-1], ":")
        names = [token for token in head if token.text.isidentifier() and token.text not in (*CLASSES, "final")]
        members = self._open("class", scope) if names else scope
        for name in names[-1:]:
            self._declare(scope, Declared(name.text, name.line, members=members, once=not template))
        if statement[0].text == "enum":
            for name, *_ in filter(None, split(statement[-1].inner, ",")):
                self._declare(members, Declared(name.text, name.line))
                if "class" not in texts(head) and names:
                    self._declare(scope, Declared(name.text, name.line))
            return
        members.classes += [_last_name(base) for each in bases for base in split(each, ",")]
        self._parameters(template, members)
        self._read(statement[-1].inner, members)

    def _function(self, statement: Tokens, template: Tokens, scope: Scope) -> None:
        body = self._open("block", scope)
        self._parameters(template, body)
        called = [each for each in mentions(statement) if each.arguments is not None and each.path[-1][:2] != "__"]
        for name in called[:1]:
            parameters = [texts(each) for each in name.arguments or () if texts(each) != ["void"]]
            least = sum("=" not in each and "..." not in each for each in parameters)
            most = sys.maxsize if any("..." in each for each in parameters) else len(parameters) + 1
            body.classes += name.path[-2:-1]
            if name.start and not body.classes:  # neither a constructor, nor a method outside its class
                defined = has_body(statement)
                self._declare(scope, Declared(name.path[0], name.line, arguments=range(least, most), once=defined))
            self._use(statement[: name.start], body)
            self._parameters(statement[name.end].inner, body)
        if has_body(statement):
            self._read(statement[-1].inner, body)

    def _parameters(self, tokens: Tokens, scope: Scope) -> None:
        for parameter in split(tokens, ","):
            self._variables(parameter, scope)

    def _variables(self, statement: Tokens, scope: Scope) -> bool:
        """Whether it declares any. Its other names are uses either way."""
        at = _declarator(statement)
        if at is None:
            self._use(statement, scope)
            return False
        self._use(statement[:at], scope)
        for part in split(statement[at:], ","):
            part = part[next((n for n, token in enumerate(part) if token.text not in ("*", "&")), 0) :]
            for name in part[0].inner[::2] or part[:1] if part else ():  # `auto [a, b]` has them in brackets
                once = statement[0].text not in (*CLASSES, "extern")
                self._declare(scope, Declared(name.text, name.line, _last_name(statement[:at]), once=once))
            self._use(part[1:], scope)
        return True

    def _use(self, tokens: Tokens, scope: Scope) -> None:
        self.uses += [(scope, mention) for mention in mentions(tokens)]
        words = texts(tokens)
        parameters: Tokens = ()
        for index, token in enumerate(tokens):
            if token.text == "()" and words[index - 1] == "[]" and "{}" in words[index:]:
                parameters = token.inner
            elif token.text == "{}" and ";" in texts(token.inner):  # a lambda
                body = self._open("block", scope)
                self._parameters(parameters, body)
                self._read(token.inner, body)
            elif token.inner:
                self._use(token.inner, scope)


@functools.lru_cache(maxsize=64)
def read_source(text: str) -> Source:
    return Source(text)


def _declarator(statement: Tokens) -> int | None:
    """Where the name stands, if the statement starts with a type and a name."""
    words = texts(statement)
    end = next((n for n, word in enumerate(words) if not word.isidentifier() and word not in _IN_A_TYPE), len(words))
    if words[end : end + 1] == ["[]"] and [word for word in words[:end] if word not in ("const", "&")] == ["auto"]:
        return end
    if end < 2 or not words[0].isidentifier() or words[0] in _NO_TYPES or words[:2] == ["using", "namespace"]:
        return None
    ends = end == len(words) or words[end] in ("=", ",", ":", "()", "[]", "{}")
    return end - 1 if ends and words[end - 1].isidentifier() and words[end - 2] != "::" else None


def _is_prototype(statement: Tokens) -> bool:
    at = _declarator(statement)
    if at is None or texts(statement[at + 1 : at + 2]) != ["()"]:
        return False
    return all(each and each[0].text.isidentifier() for each in split(statement[at + 1].inner, ","))


def _last_name(tokens: Tokens) -> str:
    return next((word for word in reversed(texts(tokens)) if word.isidentifier() and word != "const"), "")


class Names:
    """Looks up the names of a file, in it and in the headers that it includes."""

    def __init__(self, source: Source, headers: Sequence[Source] = ()) -> None:
        self._tops = [each.top for each in (source, *headers)]

    def find(self, scope: Scope, mention: Mention) -> list[Declared] | None:
        """Its declarations. None if there is no telling, as for a member of one of the toolkit's classes."""
        first, *rest = mention.path
        if first == "this" and rest:
            first, *rest = rest
        found = self._visible(list(scope.outwards()), first, mention.line)
        if not found or found[0] in self._tops[0].names.get(first, ()):
            found += self._global(first, self._tops[1:])  # a function may have overloads there
        for name in rest:
            owner = (found[0].members or self._class(found[0].type)) if found else None
            if owner is None:
                return None
            found = self._global(name, self._tops) if owner.kind == "file" else self._visible([owner], name, 0)
            if not found and not owner.complete:
                return None
        return found

    def _visible(self, scopes: Sequence[Scope], name: str, line: int) -> list[Declared]:
        for scope in scopes:
            found = [each for each in scope.names.get(name, ()) if scope.kind == "class" or each.line <= line]
            if found := found or [each for base in self._bases(scope) for each in base.names.get(name, ())]:
                return found
        return []

    def _bases(self, scope: Scope) -> list[Scope]:
        family = [scope]
        for each in family:
            family += [base for name in each.classes if (base := self._class(name)) and base not in family]
        return family[1:]

    def _class(self, name: str) -> Scope | None:
        return next((each.members for each in self._global(name, self._tops) if each.members), None)

    @staticmethod
    def _global(name: str, tops: Sequence[Scope]) -> list[Declared]:
        return [each for top in tops for each in top.names.get(name, ())]
