"""Opening the store for a command."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from rxpulse_cli.output import progress_bar, say

if TYPE_CHECKING:
    from rxpulse_services.db.store import Store
    from rxpulse_services.reviews.backlog import Backlog

_QUICK_BLOCKS = 6

Demo = Annotated[bool, typer.Option("--demo", help="Use the separate store of invented reviews.")]


def open_store(demo: bool = False) -> "Store":
    from rxpulse_services import startup

    if demo:
        from rxpulse_services.demo import open_demo_store

        return open_demo_store()
    return startup.open_store()


def analyse(store: "Store") -> dict[str, Any]:
    from rxpulse_services.reviews.analysis import analyse_reviews

    with progress_bar() as progress:
        return analyse_reviews(store, progress)


def analyse_if_quick(store: "Store") -> None:
    """After storing reviews. A long backlog is left to a running service, or to whoever first needs it."""
    from rxpulse_services.facts.packing import pack_blocks

    backlog = _backlog(store)
    if len(backlog.blocks) <= _QUICK_BLOCKS:
        analyse(store)
    else:
        pack_blocks(store, backlog.aggregate_model_id or backlog.model_id)
        say(
            "The texts will be read by the running service, or by the first command that needs them. "
            "`rxpulse analyse` reads them now.",
            error=True,
        )


def catch_up(store: "Store") -> None:
    from rxpulse_services.jobs import catching_up, pulse

    if (backlog := _backlog(store)).due:
        if len(backlog.blocks) > _QUICK_BLOCKS and not pulse.is_ticking(store.settings):
            say("Reading the stored texts first, which is needed only once.", error=True)
        with progress_bar() as progress:
            catching_up.catch_up(store, progress)


def _backlog(store: "Store") -> "Backlog":
    from rxpulse_services.reviews.backlog import read_backlog

    with store.read() as connection:
        return read_backlog(connection)
