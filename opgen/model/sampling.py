"""A sampled launch, of tensors too large to hold: what it is given, and what it finds.

The chosen cores run all their scalar code, so each address is checked, but only a few of their tiles are computed.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.base.arrays import Array
from opgen.base.signature import Shape
from opgen.model.findings import Finding
from opgen.model.origins import Origins

TOO_SLOW = "it would take too long"
RAW_POINTER = "the kernel uses a raw pointer, which the model cannot follow at this size"


@dataclass(frozen=True)
class Repeating:
    """A tensor in which a small array repeats along each dim."""

    shape: Shape
    period: Array
    dims: Shape  # `shape`, or a finer division of it: one for each dim of the period

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Sampling(NamedTuple):
    cores: tuple[int, ...]  # those that run, in order. The first four compute tiles
    calls: int  # that they may make in one pass over their share of the tensors. A slower launch is stopped early
    # Scalar code that reads what was not computed gets what lay there before, or else this byte.
    filler: int | None = None
    fills_known: bool = False  # it gets the filler for all that it reads
    origins: bool = False  # whether it records them. Its tiles are then numbered among those that it computes


class Use(NamedTuple):
    """The reads or the writes of one tensor. The gaps between the bursts of one copy count as used."""

    elements: int
    reaches_end: bool
    gap_begin: int  # of the first elements that were not used
    gap_end: int


class Elements(NamedTuple):
    indices: Array  # into the flat tensor
    values: Array


@dataclass(frozen=True)
class Sample:
    trace: int = 0  # a hash of where it touched GM, in order
    guesses: int = 0  # how often scalar code read what was not computed
    scalar_reads: int = 0
    calls: int = 0
    warnings: tuple[Finding, ...] = ()
    fault: Finding | None = None
    stopped: str = ""  # why it did not run to its end, where that says nothing against the kernel
    reads: Mapping[str, Use] = field(default_factory=dict)  # of the inputs that repeat, and the outputs
    writes: Mapping[str, Use] = field(default_factory=dict)
    outputs: Mapping[str, Elements] = field(default_factory=dict)  # those that were computed
    origins: Origins | None = None
