"""The entry point: every command, and one way of reporting errors."""

import sys
from io import TextIOWrapper

import typer

from rxpulse_cli.commands import (
    backup,
    classify,
    collections,
    doctor,
    drugs,
    files,
    jobs,
    keys,
    models,
    names,
    reproduce,
    reviews,
    serve,
    tracking,
    training,
)
from rxpulse_cli.output import report_error
from rxpulse_services.core.memory import collect_rarely

app = typer.Typer(
    help="What patients say about a drug.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing rich would double the time that --help takes
)
for feature in (
    serve,
    classify,
    drugs,
    reviews,
    names,
    files,
    tracking,
    collections,
    training,
    models,
    reproduce,
    jobs,
    keys,
    backup,
    doctor,
):
    app.add_typer(feature.app)


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that lacks some character
    try:
        app()
    except Exception as error:
        report_error(error, as_json="--json" in sys.argv)
        sys.exit(1)
