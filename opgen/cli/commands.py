"""The commands. Each reads its options, calls one function of the API, and prints the result."""

import dataclasses
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import opgen
from opgen.cli.arguments import pairs, shapes
from opgen.cli.console import print_json, progress, reporting, say
from opgen.errors import InputError
from opgen.signature import format_shape
from opgen.text import plural

app = typer.Typer(
    help="Generates Ascend C operator projects from a one-page spec, and verifies them without an NPU.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Directory = Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.", show_default=False)]
Op = Annotated[str | None, typer.Option("--op", metavar="OP", help="One operator of a project that has several.")]
Soc = Annotated[str | None, typer.Option("--soc", metavar="CHIP", help="A chip, such as Ascend910B2 or ascend310b.")]
Shapes = Annotated[
    list[str] | None,
    typer.Option("--shape", metavar="NAME=DIMS", help="An input's shape: x=2,3,4, or x= for a scalar."),
]
Dtypes = Annotated[
    list[str] | None, typer.Option("--dtype", metavar="NAME=DTYPE", help="A tensor's dtype: x=bfloat16.")
]
Attrs = Annotated[
    list[str] | None, typer.Option("--attr", metavar="NAME=VALUE", help="An attribute: scale=0.5 or axes=0,2.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Treat the model's warnings as faults.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"opgen {version('opgen')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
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


@app.command()
def generate(
    specs: Annotated[list[Path], typer.Argument(metavar="SPEC...", help="One YAML spec for each operator.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The project's folder.")],
    then_verify: Annotated[bool, typer.Option("--verify", help="Verify the project afterwards.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff, and write nothing.")] = False,
    only_check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the project is out of date.")
    ] = False,
) -> None:
    """Create or update a project. Edited files are never overwritten."""
    with reporting():
        preview = dry_run or only_check
        if then_verify and preview:
            raise InputError("--verify needs the project written, so it does not go with --dry-run or --check")
        result = opgen.generate(specs, output, dry_run=preview)
        for note in result.notes:
            say(f"note: {note}")
        for change in result.changes:
            if change.action != "unchanged":
                print(
                    change.diff()
                    if dry_run and change.writes
                    else f"{change.action:<8} {change.path}" + " (edited)" * (not change.writes)
                )
        tally = ", ".join(f"{count} {action}" for action, count in Counter(c.action for c in result.changes).items())
        verdict = ("up to date" if result.up_to_date else "out of date, and nothing was written") if preview else tally
        print(f"{output}: {verdict}", flush=True)
    if only_check and not result.up_to_date:
        raise typer.Exit(1)
    if then_verify:
        verify(output)


@app.command()
def verify(
    directory: Directory,
    op: Op = None,
    soc: Soc = None,
    shape: Shapes = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    strict: Strict = False,
    as_json: Json = False,
) -> None:
    """Compile a project and hold its shapes, tiling and values against Python.

    --soc and --dtype narrow the cases. With --shape, only those shapes are tried.
    """
    with reporting(as_json):
        with progress() as show:
            report = opgen.verify_project(
                directory,
                op=op,
                strict=strict,
                soc=soc,
                shapes=shapes(shape),
                dtypes=pairs("--dtype", dtype, "x=float16"),
                attrs=pairs("--attr", attr, "scale=0.5"),
                progress=show,
            )
        print_json(report.to_json()) if as_json else print(report)
    raise typer.Exit(0 if report.passed else 1)


@app.command()
def run(
    directory: Directory,
    out: Annotated[Path, typer.Option("--out", metavar="DIR2", help="Where to write <output>.npy.")],
    inputs: Annotated[list[str] | None, typer.Option("--input", metavar="NAME=FILE", help="An input: x=x.npy.")] = None,
    op: Op = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    soc: Soc = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="CPU time after which the kernel counts as hung.")
    ] = None,
    strict: Strict = False,
    as_json: Json = False,
) -> None:
    """Run a project on the CPU model, with or without a spec."""
    with reporting(as_json):
        with progress() as show:
            result = opgen.run(
                directory,
                pairs("--input", inputs, "x=x.npy"),
                op=op,
                dtypes=pairs("--dtype", dtype, "x=bfloat16"),
                attrs=pairs("--attr", attr, "scale=0.5"),
                soc=soc,
                out=out,
                strict=strict,
                timeout=timeout,
                progress=show,
            )
        for line in filter(
            None, [result.printed, *map(str, result.warnings), *(f"note: {note}" for note in result.notes)]
        ):
            say(line)
        outputs = {
            name: {"shape": list(array.shape), "dtype": result.dtypes[name].name, "file": str(out / f"{name}.npy")}
            for name, array in result.outputs.items()
        }
        counts = result.counts
        if as_json:
            print_json(
                {
                    "soc": result.chip.name,
                    "block_dim": result.block_dim,
                    "tiling_key": result.tiling_key,
                    "counts": dataclasses.asdict(counts),
                    "outputs": outputs,
                    "warnings": [dataclasses.asdict(warning) for warning in result.warnings],
                }
            )
            return
        for name, output in outputs.items():
            print(f"{name}: {output['dtype']} {output['shape']} -> {output['file']}")
        launch = f"{plural(result.block_dim, 'core')}, tiling key {result.tiling_key}, {counts.ub_bytes:,} bytes of UB"
        print(f"On the CPU model of {result.chip.name}: {launch}")
        print(f"GM bytes: {counts.gm_read_bytes:,} read, {counts.gm_write_bytes:,} written")
        print(
            f"Calls: {counts.copies:,} copy, {counts.vector_calls:,} vector, {counts.scalar_accesses:,} scalar access"
        )


@app.command()
def infer(
    source: Annotated[Path, typer.Argument(metavar="SPEC|DIR", help="A spec, or a project's folder.")],
    shape: Shapes = None,
    op: Op = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    soc: Soc = None,
    as_json: Json = False,
) -> None:
    """Print the outputs' shapes: from a spec by Python, from a project by its compiled C++."""
    with reporting(as_json):
        with progress() as show:
            outputs = opgen.infer(
                source,
                shapes(shape),
                op=op,
                dtypes=pairs("--dtype", dtype, "x=float16"),
                attrs=pairs("--attr", attr, "scale=0.5"),
                soc=soc,
                progress=show,
            )
        if as_json:
            print_json({"outputs": {name: output._asdict() for name, output in outputs.items()}})
        else:
            print("\n".join(f"{name}: {output.dtype} {format_shape(output.shape)}" for name, output in outputs.items()))


@app.command()
def check(
    directory: Directory,
    toolkit: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A CANN toolkit. Default: ASCEND_HOME_PATH.")
    ] = None,
) -> None:
    """Type-check a project against a real toolkit's headers."""
    with reporting():
        with progress() as show:
            report = opgen.check(directory, toolkit=toolkit, progress=show)
        print(report)
    raise typer.Exit(0 if report.passed else 1)


@app.command()
def schema() -> None:
    """Print the JSON Schema of specs, for editors."""
    print_json(opgen.json_schema())
