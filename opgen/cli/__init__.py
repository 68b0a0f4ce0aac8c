"""The command line, thin over the functions that `opgen` exports."""

import gc
import os
import sys


def main() -> None:
    """Most of a `generate` is start-up, so this avoids what start-up does not need."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    gc.disable()  # imports make many objects and no garbage
    from opgen.cli.commands import make_app

    app = make_app("".join(sys.argv[1:2]))
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    try:
        app(prog_name="opgen")
    finally:
        gc.freeze()  # spares the interpreter a last collection
