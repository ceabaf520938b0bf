"""What every statistical command shares: its options, its store and its ways of answering."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

import typer

from rxpulse_cli.output import Json, answer, print_json, progress_bar
from rxpulse_cli.stores import Demo, catch_up, open_store

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from rxpulse_services.db.store import Store
    from rxpulse_services.drugs.needs import Need
    from rxpulse_services.tables.writing import Table

_ROWS_SHOWN = 25

Limit = Annotated[int | None, typer.Option(min=1, help="Rows shown; by default 25, and all in a file.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a .csv, .tsv, .xlsx, .jsonl or .parquet file.")
]


class Question:
    """What a statistical command was asked, besides its own arguments."""

    def __init__(self, given: dict[str, Any], output: Path | None, demo: bool, as_json: bool) -> None:
        self.given, self.output, self._demo, self._as_json = given, output, demo, as_json
        self.held = ExitStack()  # until it is answered

    def store(self, need: "Need | None" = None, *, analysed: bool = True) -> "Store":
        """With what the question needs read; without a `need`, everything. Call it once."""
        from rxpulse_services.facts.snapshot import facts_on_demand
        from rxpulse_services.jobs.catching_up import blocks_for

        store = open_store(self._demo)
        if analysed:
            catch_up(store, need)
        with progress_bar() as progress:
            numbers = blocks_for(store, need, progress)
        self.held.enter_context(facts_on_demand(store, numbers))
        return store

    def rows(self, limit: int | None) -> int:
        from rxpulse_services.core.paging import EVERY_ROW

        return limit or (EVERY_ROW if self.output else _ROWS_SHOWN)

    def reply(self, result: Any, show: Callable[[Any], None], as_table: Callable[[Any], "Table"]) -> None:
        if self.output:
            self.write(as_table(result))
        else:
            self.show(result, show)

    def show(self, result: Any, as_text: Callable[[Any], None]) -> None:
        (print_json if self._as_json else as_text)(result)

    def write(self, table: "Table") -> None:
        from rxpulse_services.tables.writing import write_table

        assert self.output
        write_table(table, self.output)
        answer({"output": str(self.output)}, f"Wrote {self.output}.", self._as_json)


def asks(
    fields: "Mapping[str, FieldInfo] | None" = None, output: Any = Output
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace a command's first parameter, a `Question`, with the options that make one."""
    options = {name: _option(field) for name, field in (fields or {}).items()}
    shared: dict[str, tuple[Any, Any]] = {name: (kind, None) for name, kind in options.items()}
    shared |= {"output": (output, None), "demo": (Demo, False), "as_json": (Json, False)}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(output: Path | None, demo: bool, as_json: bool, **own: Any) -> None:
            given = {name: value for name in options if (value := own.pop(name)) is not None}
            question = Question(given, output, demo, as_json)
            with question.held:
                command(question, **own)

        parameters = [
            *list(inspect.signature(command).parameters.values())[1:],
            *(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
                for name, (kind, default) in shared.items()
            ),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _option(field: "FieldInfo") -> Any:
    """Values go on as text, for the field's own checks. Its `x-flags` replace the usual flag."""
    kinds = get_args(field.annotation) if type(None) in get_args(field.annotation) else [field.annotation]
    plain: Any = kinds[0] if kinds[0] is bool or get_origin(kinds[0]) is Literal else str
    kind = list[str] if get_origin(kinds[0]) is list else plain
    extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
    flags = str(extra.get("x-flags", "")).split()
    default = f" By default {field.default}." if isinstance(field.default, str) else ""
    return Annotated[kind | None, typer.Option(*flags, help=(field.description or "") + default)]
