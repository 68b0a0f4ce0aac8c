"""Prints what a run did to a project."""

from collections import Counter
from typing import TYPE_CHECKING

from opgen.cli.console import say

if TYPE_CHECKING:
    from opgen.api.generating import Generated

_REMARKS = {
    "kept": "it has your edits, and nothing new",
    "deleted": "it stays deleted; `opgen restore` brings it back",
    "orphaned": "no longer generated, but it has your edits",
}


def show_result(result: "Generated", *, preview: bool, diffs: bool) -> None:
    for line in result.spec_changes:
        print(line)
    for change in result.changes:
        remark = f"was {change.origin}" if change.origin != change.path else _REMARKS.get(change.action)
        print(f"{change.action:<9} {change.path}" + (f" ({remark})" if remark else ""))
    if diffs:
        print("".join(change.diff() for change in result.changes if change.writes), end="")
    tally = ", ".join(f"{count} {action}" for action, count in Counter(c.action for c in result.changes).items())
    verdict = ("up to date" if result.up_to_date else "out of date, and nothing was written") if preview else tally
    print(f"{result.directory}: {verdict}", flush=True)
    if result.instructions and not preview:
        print("", *result.instructions, "", sep="\n", flush=True)
    show_remarks(result.notes, result.warnings)
    if result.conflicts:
        advice = "" if preview else ". Resolve the marked places, or run `opgen undo`"
        say(f"error: your edits and the new output conflict in {', '.join(result.conflicts)}{advice}")
        raise SystemExit(1)


def show_remarks(notes: tuple[str, ...], warnings: tuple[str, ...]) -> None:
    for label, lines in (("note", notes), ("warning", warnings)):
        for line in lines:
            say(f"{label}: {line}")
