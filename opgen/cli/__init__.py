"""The command line, thin over the functions that `opgen` exports."""

from opgen.cli.commands import app


def main() -> None:
    app(prog_name="opgen")
