"""Opening the store for a command."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from rxpulse_cli.output import progress_bar, say

if TYPE_CHECKING:
    from rxpulse_services.db.store import Store
    from rxpulse_services.drugs.needs import Need

_QUICK_BLOCKS = 6

Demo = Annotated[bool, typer.Option("--demo", help="Use the separate store of invented reviews.")]


def open_store(demo: bool = False) -> "Store":
    from rxpulse_services import startup

    if demo:
        from rxpulse_services.demo import open_demo_store

        return open_demo_store()
    return startup.open_store()


def analyse(store: "Store") -> dict[str, Any]:
    from rxpulse_services.jobs.catching_up import work_off

    with progress_bar() as progress:
        return work_off(store, progress)


def analyse_if_quick(store: "Store") -> None:
    """After storing reviews. A long backlog is left to a running service, or to whoever first needs it."""
    from rxpulse_services.reviews.backlog import read_backlog

    with store.read() as connection:
        waiting = read_backlog(connection).blocks
    if len(waiting) <= _QUICK_BLOCKS:
        from rxpulse_services.reviews.analysis import analyse_reviews

        with progress_bar() as progress:
            analyse_reviews(store, progress)
    else:
        say(
            "The texts will be read by the running service, or as commands need them. "
            "`rxpulse analyse` reads them all now.",
            error=True,
        )


def catch_up(store: "Store", need: "Need | None" = None) -> None:
    """Read what a question needs, or without one, all that waits."""
    from rxpulse_services.drugs.needs import Need
    from rxpulse_services.jobs import catching_up

    if catching_up.reads_everything(store, need or Need("everything")):
        say("This needs all stored texts, so they are read first. That happens only once.", error=True)
    with progress_bar() as progress:
        if need:
            catching_up.prepare(store, need, progress)
        else:
            catching_up.catch_up(store, progress)
