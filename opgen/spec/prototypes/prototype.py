"""An operator as the vendor's formats describe it. Each piece remembers where the user wrote it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from opgen.base.errors import Position, problem
from opgen.spec.load import MAX_ATTRS, MAX_TENSORS


class Options(NamedTuple):
    """What a prototype cannot say itself."""

    op: str | None = None  # one operator of a file that has several
    compute: str | None = None
    soc: tuple[str, ...] = ()
    callers: tuple[str, ...] = ()


class Word(NamedTuple):
    text: str
    position: Position


class TensorEntry(NamedTuple):
    name: Word
    dtypes: tuple[Word, ...]
    formats: tuple[Word, ...] = ()
    kind: str = "required"  # or optional, dynamic
    group: str | None = None  # tensors of one group share a dtype, and groups combine freely. Other lists pair up
    shape: tuple[Word, ...] | None = None
    unknown_formats: tuple[Word, ...] = ()
    keys: tuple[str, ...] = ()  # further ones, as YAML


class AttrEntry(NamedTuple):
    name: Word
    type: Word  # as a spec names it
    default: Any  # None makes it required
    default_position: Position


class ChipEntry(NamedTuple):
    name: Word
    filters: Mapping[str, Mapping[str, Sequence[str]]]  # under `dtypes` and `formats`, those of each narrowed tensor
    flags_off: tuple[str, ...]
    extras: Mapping[str, str]


class Prototype(NamedTuple):
    name: Word
    inputs: tuple[TensorEntry, ...]
    outputs: tuple[TensorEntry, ...]
    attrs: tuple[AttrEntry, ...]
    description: Word | None = None
    chips: tuple[ChipEntry, ...] = ()
    lost: tuple[str, ...] = ()  # what the source says and a spec cannot


@dataclass
class Remarks:
    """What a reader tells the user, so that nothing is assumed or left out in silence."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, position: Position, text: str) -> None:
        self.notes.append(f"{position._replace(column=0)}: {text}")

    def warn(self, position: Position, text: str) -> None:
        self.warnings.append(f"{position._replace(column=0)}: {text}")


class Found(NamedTuple):
    """An operator in a file. It is read only if it is wanted, so that a broken one does not block the others."""

    name: Word
    read: Callable[[Remarks], Prototype]


def require_within_limits(name: Word, tensors: int, attrs: int) -> None:
    """The spec's reader has the same limits. Checking early spares the work on a file that is far beyond them."""
    for noun, count, most in (("tensors", tensors, MAX_TENSORS), ("attributes", attrs, MAX_ATTRS)):
        if count > most:
            raise problem(name.position, f"an operator has at most {most} {noun}, not {count:,}")
