"""`explain`."""

from pathlib import Path
from typing import Annotated

import typer

import opgen
from opgen.cli.arguments import pairs, shapes
from opgen.cli.console import print_json, progress, say
from opgen.cli.options import (
    Attrs,
    Counts,
    Dtypes,
    FileOp,
    Json,
    Lang,
    Shapes,
    Soc,
    Values,
)


def explain(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A spec, or a project's folder.", show_default=False)],
    shape: Shapes = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    value: Values = None,
    count: Counts = None,
    soc: Soc = None,
    lang: Lang = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with pictures.")] = None,
    as_json: Json = False,
    op: FileOp = None,
    no_time: Annotated[bool, typer.Option("--no-time", help="Leave out the estimate, and compile nothing.")] = False,
) -> None:
    """Show how one case's shapes, tiles, UB buffers and vector calls come about, and estimate its time.

    Only the estimate needs a compiler.
    """
    with progress() as show:
        explanation = opgen.explain(
            spec,
            shapes(shape),
            op=op,
            dtypes=pairs("--dtype", dtype, "x=float16"),
            attrs=pairs("--attr", attr, "scale=0.5"),
            values=pairs("--value", value, "axes=0,2"),
            counts=pairs("--count", count, "y=0"),
            soc=soc,
            lang=lang,
            html=html,
            timed=not no_time,
            progress=show,
        )
    print_json(explanation.to_json()) if as_json else print(explanation)
    if html is not None:
        say(f"Wrote {html}")
