"""The command that walks through one case."""

from pathlib import Path
from typing import Annotated

import typer

import opgen
from opgen.cli.arguments import pairs, shapes
from opgen.cli.console import print_json, reporting, say
from opgen.cli.examining import Values
from opgen.cli.options import Attrs, Dtypes, FileOp, Json, Lang, Shapes, Soc


def explain(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A spec.", show_default=False)],
    shape: Shapes = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    value: Values = None,
    soc: Soc = None,
    lang: Lang = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with pictures.")] = None,
    as_json: Json = False,
    op: FileOp = None,
) -> None:
    """Show how one case's shapes, tiles, UB buffers and vector calls come about, and estimate its time.

    It needs no compiler.
    """
    with reporting(as_json):
        explanation = opgen.explain(
            spec,
            shapes(shape),
            op=op,
            dtypes=pairs("--dtype", dtype, "x=float16"),
            attrs=pairs("--attr", attr, "scale=0.5"),
            values=pairs("--value", value, "axes=0,2"),
            soc=soc,
            lang=lang,
            html=html,
        )
        print_json(explanation.to_json()) if as_json else print(explanation)
        if html is not None:
            say(f"Wrote {html}")
