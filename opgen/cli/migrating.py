"""The commands for those who come from msopgen."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import opgen
from opgen.cli.console import progress, say
from opgen.cli.options import Compute, Defines, FileOp, Includes
from opgen.cli.results import show_remarks, show_result


def import_(
    source: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A JSON prototype, a REG_OP header, an OpDef's C++ or a project's folder."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="SPEC", help="A .yaml file or a folder. Default: <name>.yaml."),
    ] = None,
    op: FileOp = None,
    compute: Compute = None,
    include: Includes = None,
    define: Defines = None,
) -> None:
    """Turn a JSON prototype, a REG_OP header or an OpDef's C++ into YAML specs."""
    with progress() as show:
        result = opgen.import_prototype(
            source, output, op=op, compute=compute, includes=include or (), defines=define or (), progress=show
        )
    print("\n".join(map(str, result.paths)), flush=True)
    show_remarks(result.notes, result.warnings)
    say(f"Next: opgen generate {shlex.join(map(str, result.paths))} -o DIR")


def gen(
    source: Annotated[Path, typer.Option("-i", "--input", metavar="FILE", help="A JSON prototype or a REG_OP header.")],
    compute_unit: Annotated[
        str, typer.Option("-c", "--compute_unit", metavar="UNIT", help="Such as ai_core-Ascend910B2; commas list more.")
    ],
    framework: Annotated[
        str, typer.Option("-f", "--framework", metavar="FW", help="tf, onnx, aclnn or pytorch; commas list more.")
    ] = "tf",
    output: Annotated[Path, typer.Option("-out", "--output", metavar="DIR", help="The project's folder.")] = Path(),
    mode: Annotated[str, typer.Option("-m", "--mode", metavar="0|1", help="1 adds to an existing project.")] = "0",
    op: Annotated[
        str | None, typer.Option("-op", "--operator", "--op", metavar="OP", help="Default: all in the file.")
    ] = None,
    language: Annotated[str, typer.Option("-lan", "--language", metavar="cpp", help="Ascend C.")] = "cpp",
    compute: Compute = None,
) -> None:
    """Create or update a project, with the flags of `msopgen gen`."""
    result = opgen.gen(
        source,
        output,
        compute_unit=compute_unit,
        framework=framework,
        mode=mode,
        op=op,
        language=language,
        compute=compute,
    )
    show_result(result, preview=False, diffs=False)
