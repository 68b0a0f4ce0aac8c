"""The commands that write specs and projects."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import opgen
from opgen.cli.console import print_json, reporting, say
from opgen.cli.examining import verify
from opgen.cli.options import Compute, Directory, DryRun, FileOp, Lang
from opgen.errors import InputError
from opgen.teach.language import speaking

if TYPE_CHECKING:
    from opgen.api.generating import Generated

_REMARKS = {
    "kept": "it has your edits, and nothing new",
    "deleted": "it stays deleted; `opgen restore` brings it back",
    "orphaned": "no longer generated, but it has your edits",
}


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The operator's name, such as ScaledAdd.")],
    sample: Annotated[
        str | None, typer.Option("--from", metavar="SAMPLE", help="Start from a sample, such as relu.")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Default: <name>.yaml.")] = None,
) -> None:
    """Write a commented starter spec."""
    with reporting():
        path = opgen.new_spec(name, sample=sample, path=output)
        print(path)
        say(f"Edit it, then run: opgen generate {path} -o {path.with_suffix('')} --verify")


def generate(
    specs: Annotated[
        list[Path], typer.Argument(metavar="SPEC...", help="YAML specs, JSON prototypes or REG_OP headers.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The project's folder.")],
    then_verify: Annotated[bool, typer.Option("--verify", help="Verify the project afterwards.")] = False,
    dry_run: DryRun = False,
    only_check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the project is out of date.")
    ] = False,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder of templates that override opgen's.")
    ] = None,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Start .opgen afresh, and keep existing files as your edits.")
    ] = False,
    teach: Annotated[
        bool | None, typer.Option("--teach/--no-teach", help="Add comments that say why.", show_default=False)
    ] = None,
    lang: Lang = None,
    op: FileOp = None,
    compute: Compute = None,
) -> None:
    """Create or update a project. Your edits are merged, never overwritten.

    The project remembers --teach, and --lang, which is the language of its README and teaching comments.
    """
    with reporting():
        preview = dry_run or only_check
        if then_verify and preview:
            raise InputError("--verify needs the project written, so it does not go with --dry-run or --check")
        result = opgen.generate(
            specs,
            output,
            dry_run=preview,
            templates=templates,
            adopt=adopt,
            teach=teach,
            lang=lang,
            op=op,
            compute=compute,
        )
        show_result(result, preview=preview, diffs=dry_run)
    if only_check and not result.up_to_date:
        raise typer.Exit(1)
    if then_verify:
        with speaking(lang):
            verify(output)


def remove(
    directory: Directory,
    op: Annotated[str, typer.Argument(metavar="OP", help="The operator.")],
    dry_run: DryRun = False,
) -> None:
    """Take an operator out of a project. Files with your edits stay."""
    with reporting():
        show_result(opgen.remove(directory, op, dry_run=dry_run), preview=dry_run, diffs=dry_run)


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
    show_remarks(result.notes, result.warnings)
    if result.conflicts:
        advice = "" if preview else ". Resolve the marked places, or run `opgen undo`"
        say(f"error: your edits and the new output conflict in {', '.join(result.conflicts)}{advice}")
        raise typer.Exit(1)


def show_remarks(notes: tuple[str, ...], warnings: tuple[str, ...]) -> None:
    for label, lines in (("note", notes), ("warning", warnings)):
        for line in lines:
            say(f"{label}: {line}")


def undo(directory: Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")] = Path()) -> None:
    """Take back the last run that changed a project. Edits made since stay."""
    with reporting():
        for path in opgen.undo(directory):
            print(f"reverted  {path}")
        print(f"{directory}: the last run is undone")


def restore(
    directory: Directory,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="Default: all that are missing.")
    ] = None,
) -> None:
    """Bring back generated files that were deleted."""
    with reporting():
        print("\n".join(f"restored  {path}" for path in opgen.restore(directory, files or ())) or "No file is missing")


def template(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Without it, list the templates.")] = None,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Your folder of overrides.")] = Path(
        "templates"
    ),
) -> None:
    """Copy out a template, to override it with `generate --templates`."""
    with reporting():
        print("\n".join(opgen.template_names()) if name is None else opgen.copy_template(name, output))


def schema() -> None:
    """Print the JSON Schema of specs, for editors."""
    print_json(opgen.json_schema())
