"""`verify` and `check`, which pass or fail a project."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import opgen
from opgen.cli.arguments import pairs, shapes
from opgen.cli.console import print_json, progress
from opgen.cli.options import (
    Attrs,
    Counts,
    Defines,
    Directory,
    Dtypes,
    Effort,
    Includes,
    Json,
    Op,
    OutShapes,
    Shapes,
    Soc,
    StrictVerify,
    Values,
)

if TYPE_CHECKING:
    from opgen.verify import Report


def verify(
    directory: Directory,
    op: Op = None,
    soc: Soc = None,
    shape: Shapes = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    reference: Annotated[
        Path | None,
        typer.Option(metavar="FILE.py", help="A file whose function `reference` gives the expected values."),
    ] = None,
    strict: StrictVerify = False,
    as_json: Json = False,
    value: Values = None,
    count: Counts = None,
    effort: Effort = "full",
    out_shape: OutShapes = None,
    include: Includes = None,
    define: Defines = None,
    save: Annotated[
        Path | None, typer.Option("--save", metavar="DIR2", help="Keep a failing case there, as .npy files.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option("--junit", metavar="FILE", help="Also write the report as JUnit XML, for CI.")
    ] = None,
) -> None:
    """Compile a project and hold its shapes, tiling and values against Python.

    In a project without a spec, hunt for a shape that breaks it.
    --soc and --dtype narrow the cases. With --shape, only those shapes are tried.
    """
    from opgen.verify.junit import with_junit

    def examine() -> "Report":
        with progress() as show:
            return opgen.verify_project(
                directory,
                op=op,
                reference=reference,
                strict=strict,
                soc=soc,
                shapes=shapes(shape),
                dtypes=pairs("--dtype", dtype, "x=float16"),
                attrs=pairs("--attr", attr, "scale=0.5"),
                values=pairs("--value", value, "axes=0,2"),
                counts=pairs("--count", count, "y=3"),
                progress=show,
                effort=effort,
                out_shapes=shapes(out_shape, "--out-shape"),
                includes=include or (),
                defines=define or (),
                save=save,
            )

    # The file also tells of an option that cannot be read.
    report = examine() if junit is None else with_junit(examine, junit, op or directory.absolute().name)
    print_json(report.to_json()) if as_json else print(report)
    raise typer.Exit(0 if report.passed else 1)


def check(
    directory: Directory,
    toolkit: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A CANN toolkit. Default: ASCEND_HOME_PATH.")
    ] = None,
    include: Includes = None,
    define: Defines = None,
) -> None:
    """Type-check a project against a real toolkit's headers."""
    with progress() as show:
        report = opgen.check(directory, toolkit=toolkit, progress=show, includes=include or (), defines=define or ())
    print(report)
    raise typer.Exit(0 if report.passed else 1)
