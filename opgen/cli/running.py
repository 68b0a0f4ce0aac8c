"""`run`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import opgen
from opgen.base.text import plural
from opgen.cli import launching
from opgen.cli.arguments import pairs, shapes, tensors
from opgen.cli.console import print_json, progress, say
from opgen.cli.options import (
    Attrs,
    Counts,
    Defines,
    Dtypes,
    Includes,
    Json,
    Op,
    OutShapes,
    Shapes,
    Soc,
    Strict,
)

if TYPE_CHECKING:
    from opgen.api.running import RunResult


def run(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="DIR | FILE.asc [-- ARGS]", help="A project's folder, or a program.", show_default=False
        ),
    ],
    out: Annotated[Path | None, typer.Option("--out", metavar="DIR2", help="Where to write <output>.npy.")] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=FILE", help="An input: x=x.npy, or raw bytes with --shape: x=x.bin."),
    ] = None,
    op: Op = None,
    dtype: Dtypes = None,
    attr: Attrs = None,
    soc: Soc = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="CPU time after which the kernel counts as hung.")
    ] = None,
    strict: Strict = False,
    as_json: Json = False,
    count: Counts = None,
    out_shape: OutShapes = None,
    include: Includes = None,
    define: Defines = None,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Report each fault once, go on where possible, and write the outputs.")
    ] = False,
    out_fill: Annotated[
        list[str] | None,
        typer.Option("--out-fill", metavar="NAME=VALUE", help="What the caller fills an output with: y=0."),
    ] = None,
    time_only: Annotated[
        bool,
        typer.Option("--time-only", help="Estimate the time without computing values: --shape stands for --input."),
    ] = False,
    shape: Shapes = None,
    warm_l2: Annotated[
        bool, typer.Option("--warm-l2", help="Time a second launch, with L2 as the first left it.")
    ] = False,
    trace: Annotated[
        Path | None, typer.Option("--trace", metavar="FILE.json", help="Write the timeline, for Perfetto.")
    ] = None,
    debug: Annotated[
        bool, typer.Option("--debug", help="Run the kernel under gdb, stopped at its fault or else at its entry.")
    ] = False,
) -> None:
    """Run a project on the CPU model, with or without a spec; or a direct-launch program, which has its own main."""
    if debug and (wrong := "--json" if as_json else "--time-only" if time_only else None):
        raise opgen.InputError(f"--debug does not go with {wrong}")
    if launching.is_source(paths[0]):
        given = {"--out": out, "--input": inputs, "--op": op, "--dtype": dtype, "--attr": attr, "--count": count}
        given |= {"--out-shape": out_shape, "--out-fill": out_fill, "--shape": shape}
        if wrong := next((option for option, value in given.items() if value), None):
            raise opgen.InputError(f"{wrong} is for a project's folder", "A program's own arguments follow --")
        launching.run(
            paths,
            includes=include or [],
            defines=define or [],
            soc=soc,
            strict=strict,
            keep_going=keep_going,
            timeout=timeout,
            as_json=as_json,
            time_only=time_only,
            warm_l2=warm_l2,
            trace=trace,
            debug=debug,
        )
        return
    if len(paths) > 1:
        raise opgen.InputError(f"run takes one project, and '{paths[1]}' is a further argument")
    if time_only and (wrong := "--out" if out else "--out-fill" if out_fill else None):
        raise opgen.InputError(f"--time-only computes no outputs, so it takes no {wrong}")
    if shape and not (time_only or inputs):
        raise opgen.InputError(
            "--shape needs --time-only, or a raw --input", "To compute values, give each input with --input"
        )
    if out is None and not (time_only or debug):
        raise opgen.InputError("a project needs --out", "It names the folder for the outputs")
    arrays, dims = tensors("--input", inputs, "x=x.npy"), shapes(shape)
    build: dict[str, Any] = {"op": op, "includes": include or (), "defines": define or ()}
    launch: dict[str, Any] = {
        "dtypes": pairs("--dtype", dtype, "x=bfloat16"),
        "attrs": pairs("--attr", attr, "scale=0.5"),
        "counts": pairs("--count", count, "y=3"),
        "out_shapes": shapes(out_shape, "--out-shape"),
        "soc": soc,
        "strict": strict,
        "timeout": timeout,
        "keep_going": keep_going,
        "warm_l2": warm_l2,
        "trace": trace,
    }
    with progress(spinner=not debug) as show:
        if time_only:
            result = opgen.Timer(paths[0], progress=show, **build).time(dims, inputs=arrays, **launch)
        else:
            fills = pairs("--out-fill", out_fill, "y=0")
            result = opgen.run(
                paths[0], arrays, shapes=dims, out=out, out_fills=fills, debug=debug, progress=show, **build, **launch
            )
    if out or not debug:
        _show_run(result, out or Path(), as_json)
    raise typer.Exit(1 if result.faults else 0)


def _show_run(result: "RunResult", out: Path, as_json: bool) -> None:
    from opgen.api.running import list_findings

    findings = "\n".join(list_findings((*result.warnings, *result.faults)))
    for line in filter(None, [result.printed, findings, *(f"note: {note}" for note in result.notes)]):
        say(line)
    outputs = {
        name: {"shape": list(array.shape), "dtype": result.dtypes[name].name, "file": str(out / f"{name}.npy")}
        for name, array in (result.outputs | result.updated).items()
    }
    counts = result.counts
    if as_json:
        print_json(
            {
                "soc": result.chip.name,
                "block_dim": result.block_dim,
                "tiling_key": result.tiling_key,
                "counts": dataclasses.asdict(counts),
                "estimate": result.estimate and result.estimate.to_json(),
                "outputs": outputs,
                "warnings": [dataclasses.asdict(warning) for warning in result.warnings],
                "faults": [dataclasses.asdict(fault) for fault in result.faults],
            }
        )
        return
    for name, output in outputs.items():
        print(f"{name}: {output['dtype']} {output['shape']} -> {output['file']}")
    launch = f"{plural(result.block_dim, 'core')}, tiling key {result.tiling_key}, {counts.ub_bytes:,} bytes of UB"
    print(f"On the CPU model of {result.chip.name}: {launch}")
    bursts = plural(counts.gm_bursts, "burst")
    print(f"GM bytes: {counts.gm_read_bytes:,} read, {counts.gm_write_bytes:,} written, in {bursts}")
    print(f"Calls: {counts.copies:,} copy, {counts.vector_calls:,} vector, {counts.scalar_accesses:,} scalar access")
    if counts.sync_alls:
        print(f"SyncAll: {counts.sync_alls:,} on a core")
    if result.estimate:
        print(result.estimate)
