"""The commands that write specs and projects."""

from pathlib import Path
from typing import Annotated

import typer

import opgen
from opgen.base.errors import InputError
from opgen.base.language import speaking
from opgen.cli.console import print_json, reporting, say
from opgen.cli.options import Compute, Directory, DryRun, Effort, FileOp, Lang
from opgen.cli.results import show_result
from opgen.cli.verifying import verify


def new(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The operator's name, such as ScaledAdd.")] = None,
    sample: Annotated[
        str | None, typer.Option("--from", metavar="SAMPLE", help="Start from a sample, such as relu.")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Default: <name>.yaml.")] = None,
) -> None:
    """Write a spec to start from. Without NAME, list the starting points."""
    if name is None:
        from opgen.api.starting import starting_points

        if sample is not None or output is not None:
            raise InputError("the operator needs a name", f"For example: opgen new MyOp --from {sample or 'relu'}")
        print(starting_points())
        return
    path = opgen.new_spec(name, sample=sample, path=output)
    print(path)
    say(f"Edit it, then run: opgen generate {path} -o {path.with_suffix('')} --verify")


def generate(
    specs: Annotated[
        list[Path], typer.Argument(metavar="SPEC...", help="YAML specs, JSON prototypes or REG_OP headers.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The project's folder.")],
    then_verify: Annotated[bool, typer.Option("--verify", help="Verify the project afterwards.")] = False,
    effort: Effort = "full",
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
    layout: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="msopgen (the default), ops-repo, vllm-ascend, direct or cann-bench."),
    ] = None,
) -> None:
    """Create or update a project. Your edits are merged, never overwritten.

    The project remembers --layout, --teach, and --lang, which is the language of its README and teaching comments.
    """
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
        layout=layout,
    )
    show_result(result, preview=preview, diffs=dry_run)
    if only_check and not result.up_to_date:
        raise typer.Exit(1)
    if then_verify:
        with speaking(lang), reporting():  # so that an error's advice is in that language too
            verify(output, effort=effort)


def remove(
    directory: Directory,
    op: Annotated[str, typer.Argument(metavar="OP", help="The operator.")],
    dry_run: DryRun = False,
) -> None:
    """Take an operator out of a project. Files with your edits stay."""
    show_result(opgen.remove(directory, op, dry_run=dry_run), preview=dry_run, diffs=dry_run)


def undo(directory: Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")] = Path()) -> None:
    """Take back the last run that changed a project. Edits made since stay."""
    for path in opgen.undo(directory):
        print(f"{'reverted' if (directory / path).exists() else 'removed':<9} {path}")
    print(f"{directory}: the last run is undone")


def restore(
    directory: Directory,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="Default: all that are missing.")
    ] = None,
) -> None:
    """Bring back generated files that were deleted."""
    print("\n".join(f"restored  {path}" for path in opgen.restore(directory, files or ())) or "No file is missing")


def template(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Without it, list the templates.")] = None,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Your folder of overrides.")] = Path(
        "templates"
    ),
) -> None:
    """Copy out a template, to override it with `generate --templates`."""
    from opgen.layouts.released.names import needs_released_form

    if name is None:
        print("\n".join(opgen.template_names()))
        return
    path = opgen.copy_template(name, output)
    print(path)
    if needs_released_form(path.relative_to(output).as_posix()):
        say(
            "note: this template is of release 0.1.0, and overriding it keeps a project in that release's form. "
            "Today's sources are under kernel/, host/, schedules/ and lib/"
        )


def schema() -> None:
    """Print the JSON Schema of specs, for editors."""
    print_json(opgen.json_schema())
