"""Scraping a drug once, or on a schedule."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rxpulse_cli.each import for_each
from rxpulse_cli.output import Json, print_json, print_table, say
from rxpulse_cli.stores import analyse_if_quick, open_store

if TYPE_CHECKING:
    from rxpulse_services.db.store import Store
    from rxpulse_services.webmd.scraping import ScrapeSummary

app = typer.Typer()

Drugs = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME_OR_URL]...", help="Or a file with one a line.")
]
Collections = Annotated[list[str] | None, typer.Option(help="Every drug of this collection.")]


@app.command()
def scrape(drugs: Drugs = None, collection: Collections = None, as_json: Json = False) -> None:
    """Collect new reviews from WebMD now. You need whatever permission its terms ask for."""
    from rxpulse_services.jobs.tracking import scrape_and_record

    if not drugs and not collection:
        raise typer.BadParameter("Give a drug's name, a URL or --collection.")
    store = open_store()
    succeeded = for_each(
        _targets(store, drugs, collection),
        lambda drug, progress: scrape_and_record(store, drug, progress),
        _describe,
        totals=("pages", "added", "already_known"),
        as_json=as_json,
    )
    analyse_if_quick(store)
    raise typer.Exit(0 if succeeded else 1)


@app.command()
def track(
    drugs: Drugs = None,
    collection: Collections = None,
    schedule: Annotated[str | None, typer.Option(help="Cron, in UTC; daily by default.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Stop tracking them.")] = False,
    as_json: Json = False,
) -> None:
    """Have the running service scrape drugs on a schedule, and list those that it does."""
    from rxpulse_services.jobs import tracking

    store = open_store()
    for drug in _targets(store, drugs, collection):
        if remove:
            tracking.untrack(store, drug)
        else:
            tracking.track(store, drug, schedule)
    tracked = tracking.list_tracked(store)
    if as_json:
        print_json({"items": tracked})
    elif not tracked:
        say("No drug is tracked. Add one with: rxpulse track NAME")
    else:
        print_table(
            ("Drug", "Schedule", "Next run (UTC)", "Last success", "Trouble"),
            [
                (
                    t.drug,
                    t.schedule,
                    f"{t.next_run_at:%Y-%m-%d %H:%M}",
                    t.last_success_at and f"{t.last_success_at:%Y-%m-%d %H:%M}",
                    t.trouble,
                )
                for t in tracked
            ],
        )


def _targets(store: "Store", drugs: list[str] | None, collections: list[str] | None) -> list[str]:
    from rxpulse_services.names.collections import get_collection

    members = [drug for name in collections or [] for drug in get_collection(store, name).drugs]
    return list(dict.fromkeys([*(name for drug in drugs or [] for name in _names_in(drug)), *members]))


def _names_in(argument: str) -> list[str]:
    """The argument itself or, if it is a file, its lines."""
    from rxpulse_services.records.headings import usual_field
    from rxpulse_services.tables.source import Source

    if "://" in argument or not (Path(argument).is_file() or argument.lower().endswith((".txt", ".csv"))):
        return [argument]
    lines = (line.strip().strip('",;').strip() for line in Source(Path(argument)).lines())
    return [line for line in lines if line and not line.startswith("#") and usual_field(line) != "drug"]


def _describe(done: "ScrapeSummary") -> str:
    counts = f"{done.added:,} added, {done.already_known:,} already known, from {done.pages:,} pages"
    return "\n  ".join([f"{counts}; see `rxpulse drug '{done.drug}'`", *done.warnings])
