"""Puts the commands together. Each reads its options, calls one function of the API, and prints the result."""

import functools
from collections.abc import Callable
from typing import Annotated, Any

import typer

from opgen.cli import authoring, explaining, inferring, learning, migrating, running, verifying
from opgen.cli.console import reporting

_COMMANDS: tuple[Callable[..., None], ...] = (
    authoring.new,
    authoring.generate,
    verifying.verify,
    running.run,
    inferring.infer,
    verifying.check,
    explaining.explain,
    learning.learn,
    migrating.import_,
    migrating.gen,
    authoring.undo,
    authoring.restore,
    authoring.remove,
    authoring.template,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"opgen {version('opgen')}")
        raise typer.Exit


def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _reported(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**options: Any) -> None:
        with reporting(options.get("as_json", False)):
            command(**options)

    return run


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Generates Ascend C operator projects from a one-page spec, and verifies them without an NPU.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for command in _COMMANDS:
        app.command(command.__name__.removesuffix("_"))(_reported(command))
    app.command()(authoring.schema)  # it cannot fail, even with a wrong OPGEN_LANG
    return app
