"""Turns the failing cases of one cause into one failure that says where to look."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array
from opgen.base.signature import format_shape, owner
from opgen.base.text import plural
from opgen.cases.case import Case
from opgen.model import FaultError, NotModelledError
from opgen.verify.diagnosis.evidence import Bench, Evidence, Failed, Miss
from opgen.verify.diagnosis.layout import Layout
from opgen.verify.diagnosis.patterns import find_patterns
from opgen.verify.diagnosis.saving import Keeper
from opgen.verify.diagnosis.shrinking import Shrinker, total_elements
from opgen.verify.report import Failure, Wrong

_BLANK = ("uninitialised", "unwritten")  # the faults that may leave elements of an output without a value
_WITNESSES = 4  # the cases, besides the one shown, in which a pattern is looked for
_WITNESS_ELEMENTS = 2**23  # in all of them
_PRINTED_LINES, _PRINTED_COLUMNS, _PRINTED_CHARACTERS = 20, 200, 19_000


class Traced(NamedTuple):
    outputs: dict[str, Array]
    printed: Mapping[int, str]  # by core
    layouts: list[Layout]  # one for each wrong output


def investigate(bench: Bench, failed: Sequence[Failed], keeper: Keeper, given: bool) -> Failure:
    """A small case is easy to step through and a large one shows a pattern, so both are used.

    A case that the user has `given` is the one that is shown, and a smaller one is only offered.
    """
    start = min(failed, key=lambda each: (bool(each.case.style), each.case.has_empty_input, total_elements(each.case)))
    if (evidence := bench.examine(start.case)) is None:  # a reference need not give the same twice
        return start.failure
    smallest = evidence if evidence.fixed else Shrinker(evidence, bench.examine).shrink(bench.family(evidence.case))
    shown = evidence if given else smallest
    failure = bench.failure(shown.case, shown.message)
    if smallest is not evidence and given:
        failure = replace(failure, smaller=bench.failure(smallest.case, "").command)
    elif smallest is not evidence:
        failure = replace(failure, shrunk_from=bench.heading(evidence.case))
    actual, printed = shown.actual, shown.printed
    if traced := _trace(bench, shown):
        layout, *others = traced.layouts
        failure = with_places(failure, [*_witnesses(bench, failed, shown, layout), layout])
        failure = replace(failure, also_wrong=tuple(other.miss.name for other in others))
        actual = traced.outputs
        core = layout.element(layout.miss.first).core
        if core is not None and (own := traced.printed.get(core)):
            failure, printed = replace(failure, printed_by=core), own
    return replace(failure, printed=_last_lines(printed), saved=keeper.keep(bench, shown, actual))


def with_places(failure: Failure, runs: Sequence[Layout]) -> Failure:
    """The last run is the failure's own. All of them may show a pattern."""
    layout, miss = runs[-1], runs[-1].miss
    elements = (layout.element(at) for at in (miss.first, miss.worst))
    wrong = Wrong(miss.name, miss.shape, int(miss.wrong.sum()), miss.wrong.size, *elements)
    return replace(failure, wrong=wrong, patterns=tuple(find_patterns(runs)), extent=_extent(runs[0], len(runs) == 1))


def _extent(run: Layout, is_shown: bool) -> str:
    """How far the wrong elements reach in one run."""
    miss, parts = run.miss, []
    if not is_shown and miss.wrong.size > 1:
        parts.append(f"{int(miss.wrong.sum()):,} of {miss.wrong.size:,} elements")
    if run.has_tiles and len(tiles := np.unique(run.tile[run.written])) > 1:
        wrong = np.unique(run.tile[miss.wrong])
        cores, wrong_cores = (len(np.unique(run.tile_cores[each])) for each in (tiles, wrong))
        parts += [f"{len(wrong):,} of {len(tiles):,} tiles", f"{wrong_cores} of {plural(cores, 'core')}"]
    return f"{', '.join(parts)}, in {miss.name} {format_shape(miss.shape)}" if parts else ""


def _trace(bench: Bench, evidence: Evidence) -> Traced | None:
    """None where no element of an output is to blame."""
    if not evidence.misses and not (evidence.finding and evidence.finding.kind in _BLANK):
        return None
    try:
        result = evidence.rerun()
    except (FaultError, NotModelledError):  # it could not go on from its fault
        return None
    origins, names = result.origins, bench.output_names(evidence.case, result)
    assert origins is not None
    outputs = dict(zip(names, result.outputs.values(), strict=True))
    writes = dict(zip(names, origins.outputs, strict=True))
    blanks = (
        Miss(name, array.shape, result.dtypes[own], writes[name].blank[: array.size])
        for name, (own, array) in zip(names, result.outputs.items(), strict=True)
    )
    misses = evidence.misses or [miss for miss in blanks if miss.wrong.any()]
    layouts = [Layout(miss, writes[miss.name], origins) for miss in misses]
    return Traced(outputs, origins.printed, layouts) if layouts else None


def _witnesses(bench: Bench, failed: Sequence[Failed], shown: Evidence, own: Layout) -> list[Layout]:
    """The same output in other cases, largest first. No two have the same shapes."""
    found, seen, room = list[Layout](), [shown.case.shapes], _WITNESS_ELEMENTS
    for case in _most_telling([each.case for each in failed], shown.case):
        if case.shapes not in seen and len(seen) <= _WITNESSES and case.length <= room // 2:
            seen, room = [*seen, case.shapes], room - case.length
            evidence = bench.examine(case)
            traced = evidence and _trace(bench, evidence)
            same = [each for each in traced.layouts if owner(each.miss.name) == owner(own.miss.name)] if traced else []
            found += sorted(same, key=_size, reverse=True)[:_WITNESSES]  # a list has several
    return sorted(found, key=_size, reverse=True)


def _most_telling(cases: Sequence[Case], shown: Case) -> list[Case]:
    """Of those that run the same kernel on the same kind of data: the largest, and the largest with rows, in turn."""
    kind = shown.chip.family, shown.row, shown.style
    alike = [case for case in cases if (case.chip.family, case.row, case.style) == kind]
    largest = sorted(alike, key=lambda case: case.length, reverse=True)
    with_rows = sorted(
        largest, key=lambda case: (1, *max(case.shapes.values(), key=math.prod, default=()))[-1] in (1, case.length)
    )
    return [case for pair in zip(with_rows, largest, strict=True) for case in pair]


def _size(layout: Layout) -> int:
    return layout.miss.wrong.size


def _last_lines(text: str) -> str:
    """The model keeps only the end of a long text, so its first line may be a torn one."""
    lines = text[-_PRINTED_CHARACTERS:].rstrip().splitlines()
    kept = lines[len(text) > _PRINTED_CHARACTERS and len(lines) > 1 :][-_PRINTED_LINES:]
    cut = [line if len(line) <= _PRINTED_COLUMNS else f"{line[:_PRINTED_COLUMNS]}..." for line in kept]
    return "\n".join(["..."] * (len(lines) > len(kept)) + cut)
