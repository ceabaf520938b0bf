"""The entry point: every command, and one way of reporting errors."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from rxpulse_cli.commands import (
    backup,
    brief,
    classify,
    collections,
    condition_names,
    doctor,
    drugs,
    files,
    findings,
    imports,
    jobs,
    keys,
    models,
    names,
    reproduce,
    reviews,
    serve,
    sync,
    tracking,
    training,
    views,
    webhooks,
)
from rxpulse_cli.output import report_error
from rxpulse_cli.repeats import SingleOptions
from rxpulse_services import __version__
from rxpulse_services.core.memory import collect_rarely, starting_a_command

_FEATURES = (
    serve,
    classify,
    drugs,
    reviews,
    findings,
    names,
    files,
    imports,
    sync,
    tracking,
    collections,
    condition_names,
    training,
    models,
    reproduce,
    jobs,
    webhooks,
    keys,
    backup,
    doctor,
)


def build_app(called: str | None = None) -> typer.Typer:
    app = typer.Typer(
        help="What patients say about a drug.",
        cls=SingleOptions,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # importing rich would double the time that --help takes
    )
    app.callback(invoke_without_command=True)(_show_version)
    app.add_typer(views.app_for(called))
    app.add_typer(brief.app_for(called))
    for feature in _FEATURES:
        app.add_typer(feature.app)
    return app


def _show_version(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"rxpulse {__version__}")
        raise typer.Exit


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that lacks some character
    try:
        with starting_a_command():
            app = build_app(next((word for word in sys.argv[1:] if word != "--"), None))
        app()
    except Exception as error:
        report_error(error, as_json="--json" in sys.argv)
        sys.exit(1)
