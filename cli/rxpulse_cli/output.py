"""Printing for people and, with --json, for programs."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Annotated, Any

import typer

from rxpulse_ml.errors import RxPulseError
from rxpulse_ml.progress import Progress, silent

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Names come from files and web pages, and must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def print_json(value: Any) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(value), indent=2), flush=True)


def say(text: str, *, error: bool = False) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr if error else sys.stdout, flush=True)


def answer(value: Any, text: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(_CONTROL.sub("?", "" if cell is None else str(cell)) for cell in row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(
        table
    )


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal's standard error, from the first report on; nothing in a pipe."""
    with ExitStack() as shown:
        bar = cache(lambda: shown.enter_context(_bar()))
        yield (lambda done, step: bar()(done, step)) if sys.stderr.isatty() else silent


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda done, step: bar.update(task, completed=done, description=_CONTROL.sub("?", step))


def report_error(error: Exception, as_json: bool) -> None:
    import traceback

    from pydantic import ValidationError
    from sqlalchemy.exc import OperationalError

    from rxpulse_services.core.logs import describe

    if isinstance(error, ValidationError):
        message = "; ".join(
            f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors()
        )
    else:
        message = describe(error, "command")
        if not isinstance(error, RxPulseError | OSError | OperationalError):
            traceback.print_tb(error.__traceback__)
    say(f"Error: {message}", error=True)
    if as_json:
        print_json({"error": message})
