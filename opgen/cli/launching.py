"""`run` for a direct-launch program."""

import contextlib
import dataclasses
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

import typer

from opgen.base.text import plural
from opgen.cli.console import print_json, progress, say

_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx")


def is_source(path: str) -> bool:
    return Path(path).suffix.lower() in _SUFFIXES and not Path(path).is_dir()


def run(
    paths: Sequence[str],
    *,
    includes: Sequence[str | Path],
    defines: Sequence[str],
    soc: str | None,
    strict: bool,
    keep_going: bool,
    timeout: float | None,
    as_json: bool,
    time_only: bool,
    warm_l2: bool,
    trace: Path | None,
    debug: bool,
) -> None:
    """`paths` are the sources, and then the program's own arguments."""
    from opgen.api.launching import list_findings, run_program

    after_dashes = len(sys.argv) - sys.argv.index("--") - 1 if "--" in sys.argv else 0
    sources = list(itertools.takewhile(is_source, paths[: max(len(paths) - after_dashes, 1)]))
    with contextlib.ExitStack() as spinner:

        def echo(data: bytes) -> None:
            spinner.close()
            with contextlib.suppress(BrokenPipeError):  # as after `| head`
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()

        result = run_program(
            sources,
            paths[len(sources) :],
            includes=includes,
            defines=defines,
            soc=soc,
            strict=strict,
            keep_going=keep_going,
            timeout=timeout,
            echo=None if as_json or debug else echo,
            progress=spinner.enter_context(progress(spinner=not debug)),
            time_only=time_only,
            warm_l2=warm_l2,
            trace=trace,
            debug=debug,
        )
    if result.warnings or result.faults:
        say("\n".join(list_findings([*result.warnings, *result.faults])))
    for note in result.notes:
        say(f"note: {note}")
    if as_json:
        print_json(
            {
                "soc": result.chip.name,
                "status": result.status,
                "launches": [launch._asdict() | {"times": times} for launch, times in result.launches.items()],
                "timed": [
                    launch._asdict() | {"counts": dataclasses.asdict(counts), "estimate": estimate.to_json()}
                    for launch, counts, estimate in result.timed
                ],
                "printed": result.printed,
                "faults": [dataclasses.asdict(fault) for fault in result.faults],
                "warnings": [dataclasses.asdict(warning) for warning in result.warnings],
            }
        )
    elif not (result.faults or debug):
        first = {each.launch: each for each in reversed(result.timed)}
        for launch in filter(first.__contains__, result.launches):
            again = f", the first of {times} launches" if (times := result.launches[launch]) > 1 else ""
            say(f"{launch.kernel} on {plural(launch.block_dim, 'block')}{again}:\n{first[launch].estimate}")
    # Without values, a program's own check of its results means nothing.
    raise typer.Exit(1 if result.faults else 0 if time_only and result.timed else result.status or 0)
