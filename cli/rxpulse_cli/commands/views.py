"""A command for each view, and for the reviews behind them. Each is built only when it is called."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rxpulse_cli.commands.reviews import print_reviews
from rxpulse_cli.output import print_table, say
from rxpulse_cli.questions import Limit, Question, asks
from rxpulse_services.drugs.catalog import VIEWS, Entry

if TYPE_CHECKING:
    from rxpulse_services.drugs.matches import Matches
    from rxpulse_services.reviews.selection import Selection

_DRUGS_SHOWN = 15

Sort = Annotated[Literal["date", "helpful"], typer.Option(help="Newest first, or by the most helpful votes.")]


def app_for(called: str | None) -> typer.Typer:
    """The others stand in the list of commands without their options, which take long to import."""
    app = typer.Typer()
    for name in dict.fromkeys(entry.command for entry in VIEWS):
        entries = [entry for entry in VIEWS if entry.command == name]
        app.command(name, help=entries[0].summary)(_view_command(entries) if name == called else _listed)
    about = "The reviews behind a number: give the same filters. Newest first."
    app.command("reviews", help=about)(_reviews_command() if called == "reviews" else _listed)
    about = 'Search the reviews of all drugs: words, "a phrase", an open end*, this OR that, NOT that.'
    app.command("search", help=about)(_search_command() if called == "search" else _listed)
    return app


def _listed() -> None:
    raise typer.Exit(2)


def _view_command(entries: list[Entry]) -> Callable[..., None]:
    from rxpulse_services.drugs.needs import need_of

    first = entries[0]
    fields = {name: field for entry in entries for name, field in entry.view.query.model_fields.items()}

    def ask(question: Question, subject: Any, limit: int | None = None) -> None:
        given = question.given | ({} if first.takes_name else {first.argument: subject})
        entry = [entry for entry in entries if entry is first or _is_meant(entry, given)][-1]
        view, name = entry.view, subject if first.takes_name else ""
        query = view.query(**given)
        found = view.run(question.store(need_of(entry, name, query)), name, query, question.rows(limit))
        question.reply(found, lambda _: _show(view.shown(found, query)), lambda _: view.table(found, query))

    def whole(question: Question, subject: Any) -> None:
        ask(question, subject)

    kind: Any = str if first.takes_name else list[str]
    argument: Any = Annotated[kind, typer.Argument(metavar=first.argument.upper())]
    ask.__annotations__ |= {"subject": argument, "limit": Limit}
    whole.__annotations__["subject"] = argument
    taken = ("limit", "cursor", *(() if first.takes_name else [first.argument]))
    return asks({name: fields[name] for name in fields if name not in taken})(
        ask if "limit" in fields else whole
    )


def _is_meant(entry: Entry, given: dict[str, Any]) -> bool:
    return all(
        name in given for name, field in entry.view.options.model_fields.items() if field.is_required()
    )


def _show(parts: list[Any]) -> None:
    for part in parts:
        say(part) if isinstance(part, str) else print_table(*part)


def _reviews_command() -> Callable[..., None]:
    from rxpulse_services.drugs.needs import Need
    from rxpulse_services.reviews.browse import list_reviews
    from rxpulse_services.reviews.filters import Filters
    from rxpulse_services.reviews.selection import select_subject

    @asks(Filters.model_fields)
    def reviews(question: Question, name: str, sort: Sort = "date", limit: Limit = None) -> None:
        filters, store = Filters(**question.given), question.store(Need("findings", [name]))
        if question.output:
            _write(question, select_subject(store, name, filters), sort, limit)
        else:
            question.show(list_reviews(store, name, filters, question.rows(limit), sort=sort), print_reviews)

    return reviews


def _search_command() -> Callable[..., None]:
    from rxpulse_services.drugs.matches import search_reviews
    from rxpulse_services.reviews.filters import Filters
    from rxpulse_services.reviews.selection import select_all

    @asks(Filters.model_fields)
    def search(
        question: Question,
        words: Annotated[list[str] | None, typer.Argument()] = None,
        sort: Sort = "date",
        limit: Limit = None,
    ) -> None:
        searches = [" ".join(words)] if words else []
        filters = Filters(**question.given | {"q": searches + question.given.get("q", [])})
        if question.output:
            _write(question, select_all(question.store(), filters), sort, limit)
        else:
            question.show(
                search_reviews(question.store(), filters, question.rows(limit), sort=sort), _print_matches
            )

    return search


def _write(question: Question, selection: "Selection", sort: Sort, limit: int | None) -> None:
    from rxpulse_services.files.exporting import selection_table

    question.write(selection_table(selection, sort, limit))


def _print_matches(found: "Matches") -> None:
    print_reviews(found)
    if found.drugs:
        say(f"Drugs with such reviews: {len(found.drugs):,}")
        print_table(
            ("Drug", "Reviews"), [(drug.name, f"{drug.reviews:,}") for drug in found.drugs[:_DRUGS_SHOWN]]
        )
