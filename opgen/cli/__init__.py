"""The command line, thin over the functions that `opgen` exports.

Ctrl-C gives a traceback until `main` runs, so neither this module nor the package's own imports anything before that.
"""

INTERRUPTED = 130


def main() -> None:
    try:
        from opgen.cli.ending import run_to_the_end

        run_to_the_end(_run)
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None


def _run() -> None:
    """Most of a `generate` is imports, so this spares it what no command uses."""
    import gc
    import os

    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    gc.set_threshold(100_000)  # imports and plans make many objects and little garbage
    from opgen.cli.commands import make_app

    try:
        make_app()(prog_name="opgen")
    finally:
        gc.freeze()  # spares the interpreter a last collection
