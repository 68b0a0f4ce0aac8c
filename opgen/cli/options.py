"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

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
StrictVerify = Annotated[
    bool, typer.Option("--strict", help="Treat the model's warnings as faults, and fail a tiling that you have tuned.")
]
Effort = Annotated[
    str, typer.Option("--effort", metavar="quick|full", help="A quick check tries fewer cases, and no large launches.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Lang = Annotated[
    str | None, typer.Option("--lang", metavar="en|zh", help="English or Simplified Chinese. Also OPGEN_LANG.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the diff, and write nothing.")]
FileOp = Annotated[str | None, typer.Option("--op", metavar="OP", help="One operator of a file that has several.")]
Compute = Annotated[
    str | None, typer.Option("--compute", metavar="TEXT", help="A prototype's formula, such as 'y = relu(x)'.")
]
Includes = Annotated[list[str] | None, typer.Option("-I", metavar="DIR", help="A further folder of headers.")]
Defines = Annotated[list[str] | None, typer.Option("-D", metavar="NAME=VALUE", help="A macro, for all of the code.")]
Values = Annotated[
    list[str] | None, typer.Option("--value", metavar="NAME=VALUE", help="A constant input's value: axes=0,2.")
]
Counts = Annotated[
    list[str] | None,
    typer.Option("--count", metavar="NAME=N", help="How many tensors a list output has; 0 omits an optional one."),
]
OutShapes = Annotated[
    list[str] | None,
    typer.Option("--out-shape", metavar="NAME=DIMS", help="An output's shape, in place of InferShape's: y=13,2."),
]
