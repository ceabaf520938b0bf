"""The options that every statistical command shares."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rxpulse_cli.output import Json, answer, print_json
from rxpulse_cli.stores import Demo, catch_up, open_store

if TYPE_CHECKING:
    from rxpulse_services.db.store import Store
    from rxpulse_services.tables.writing import Table

_ROWS_SHOWN = 25

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a .csv, .tsv, .xlsx, .jsonl or .parquet file.")
]


def _option(kind: Any, help_text: str | None = None, *names: str, **more: Any) -> Any:
    return Annotated[kind | None, typer.Option(*names, help=help_text, **more)]


# Stated here rather than read from `Filters`, whose import would slow down --help. A test keeps them equal.
FILTERS = {
    "condition": _option(list[str], "The whole name, or unknown. Repeat it for several."),
    "age": _option(str, "A band, such as 45-54."),
    "sex": _option(str),
    "time_on_drug": _option(str, "Such as '1 to 6 months'."),
    "role": _option(str, "Patient or caregiver."),
    "source": _option(str),
    "product": _option(str, "Listed under this product, and perhaps others."),
    "only_product": _option(str, "Listed under this product alone."),
    "route": _option(str, "Such as oral or eye."),
    "since": _option(str, "That day is counted.", metavar="YYYY-MM-DD"),
    "until": _option(str, "That day is counted.", metavar="YYYY-MM-DD"),
    "dated": _option(bool, None, "--dated/--undated"),
    "aspect": _option(Literal["satisfaction", "effectiveness", "ease_of_use"], "By default satisfaction."),
    "rating": _option(Literal["negative", "neutral", "positive", "any"], "By the aspect's stars."),
    "status": _option(Literal["textless", "unscored", "refused", "scored", "read"], "Of the text."),
    "side_effect": _option(list[str], "The writer had it."),
    "without_side_effect": _option(list[str]),
    "q": _option(str, 'Words that the text holds; "a phrase"; an open end*.', "--search", "--q", "-q"),
    "flagged": _option(Literal["advert", "repost"], "The reviews that are otherwise left out."),
}


class Question:
    """What a statistical command was asked, besides its own arguments."""

    def __init__(self, filters: dict[str, Any], output: Path | None, demo: bool, as_json: bool) -> None:
        self.filters, self.output, self._demo, self._as_json = filters, output, demo, as_json

    def store(self, *, analysed: bool = True) -> "Store":
        store = open_store(self._demo)
        if analysed:
            catch_up(store)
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


def asks(*, filtered: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace a command's first parameter, a `Question`, with the options that make one."""
    filters = FILTERS if filtered else {}
    shared: dict[str, tuple[Any, Any]] = {name: (kind, None) for name, kind in filters.items()}
    shared |= {"output": (Output, None), "demo": (Demo, False), "as_json": (Json, False)}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(output: Path | None, demo: bool, as_json: bool, **own: Any) -> None:
            given = {name: value for name in filters if (value := own.pop(name)) is not None}
            command(Question(given, output, demo, as_json), **own)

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
