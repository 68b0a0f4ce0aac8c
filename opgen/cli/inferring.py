"""`infer`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import opgen
from opgen.base.callbacks import Offer, Support
from opgen.base.signature import format_shape
from opgen.cli.arguments import pairs, ranges
from opgen.cli.console import print_json, progress
from opgen.cli.options import (
    Attrs,
    Counts,
    Defines,
    Dtypes,
    Includes,
    Json,
    Op,
    Shapes,
    Soc,
    Values,
)


def infer(
    source: Annotated[Path, typer.Argument(metavar="SPEC|DIR", help="A spec, or a project's folder.")],
    shape: Shapes = None,
    op: Op = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    soc: Soc = None,
    as_json: Json = False,
    value: Values = None,
    with_ranges: Annotated[bool, typer.Option("--ranges", help="Also print the least and most of each dim.")] = False,
    count: Counts = None,
    select: Annotated[bool, typer.Option("--select", help="Instead, print the dtypes and formats on offer.")] = False,
    support: Annotated[bool, typer.Option("--support", help="Instead, ask the support check.")] = False,
    include: Includes = None,
    define: Defines = None,
) -> None:
    """Print the outputs' shapes: from a spec by Python, from a project by its compiled C++.

    A dim such as 1..8 or 1.. is a range, and implies --ranges. For a list, give --shape once for each member.
    """
    if select or support:
        if value or count or with_ranges:
            raise opgen.InputError("--select and --support take no --value, --count or --ranges")
        dtypes, attrs = pairs("--dtype", dtype, "x=float16"), pairs("--attr", attr, "scale=0.5")
        dims, offer, verdict = ranges(shape), None, None
        with progress() as show:
            given: dict[str, Any] = {"op": op, "dtypes": dtypes, "attrs": attrs, "soc": soc, "progress": show}
            given |= {"includes": include or (), "defines": define or ()}
            if select:
                offer = opgen.select_formats(source, dims, **given)
            if support:
                verdict = opgen.check_support(source, dims, **given)
        _show_answers(offer, verdict, as_json)
        raise typer.Exit(0 if verdict is None or verdict.supported else 1)
    with progress() as show:
        outputs = opgen.infer(
            source,
            ranges(shape),
            op=op,
            values=pairs("--value", value, "axes=0,2"),
            ranges=with_ranges,
            counts=pairs("--count", count, "y=3"),
            dtypes=pairs("--dtype", dtype, "x=float16"),
            attrs=pairs("--attr", attr, "scale=0.5"),
            soc=soc,
            progress=show,
            includes=include or (),
            defines=define or (),
        )
    bounds = {name: output[2] for name, output in outputs.items() if len(output) == 3}
    if as_json:
        extras = {name: {"range": {"min": each.least, "max": each.most}} for name, each in bounds.items()}
        print_json({"outputs": {name: output._asdict() | extras.get(name, {}) for name, output in outputs.items()}})
        return
    for name, output in outputs.items():
        print(f"{name}: {output.dtype} {format_shape(output.shape)}" + (f" within {bounds[name]}" if bounds else ""))


def _show_answers(offer: Offer | None, verdict: Support | None, as_json: bool) -> None:
    if as_json:
        print_json(({} if offer is None else {"select": offer}) | ({"support": verdict.to_json()} if verdict else {}))
        return
    for key, entry in (offer or {}).items():
        print(f"{key} {entry['name']}: " + "; ".join(f"{k} {v}" for k, v in entry.items() if k != "name"))
    if verdict:
        print("supported" if verdict.supported else f"not supported: {verdict.reason}")
