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
    from rxpulse_services.jobs.catching_up import work_off

    with progress_bar() as progress:
        return work_off(store, progress)


def analyse_if_quick(store: "Store") -> None:
    """After storing reviews. A long backlog is left to a running service, or to whoever first needs it."""
    from rxpulse_services.facts.packing import pack_blocks
    from rxpulse_services.reviews.analysis import analyse_reviews

    backlog = _backlog(store)
    if len(backlog.blocks) <= _QUICK_BLOCKS:
        with progress_bar() as progress:
            analyse_reviews(store, progress)
    else:
        pack_blocks(store, backlog.aggregate_model_id or backlog.model_id)
        say(
            "The texts will be read by the running service, or by the first command that needs them. "
            "`rxpulse analyse` reads them now.",
            error=True,
        )


def catch_up(store: "Store") -> None:
    from rxpulse_services.jobs import catching_up, pulse

    with store.read() as connection:
        if not catching_up.is_behind(connection) or pulse.is_ticking(store.settings):
            return
    if len(_backlog(store).blocks) > _QUICK_BLOCKS:
        say("Reading the stored texts first, which is needed only once.", error=True)
    with progress_bar() as progress:
        catching_up.work_off(store, progress)


def _backlog(store: "Store") -> "Backlog":
    from rxpulse_services.reviews.backlog import read_backlog

    with store.read() as connection:
        return read_backlog(connection)
