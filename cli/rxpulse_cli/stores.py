"""Opening the store for a command."""

from typing import TYPE_CHECKING, Annotated

import typer

from rxpulse_cli.output import progress_bar

if TYPE_CHECKING:
    from rxpulse_services.store import Store

Demo = Annotated[bool, typer.Option("--demo", help="Use the separate store of invented reviews.")]


def open_store(demo: bool = False) -> "Store":
    from rxpulse_services import startup

    if demo:
        from rxpulse_services.demo import open_demo_store

        return open_demo_store()
    return startup.open_store()


def score_waiting_reviews(store: "Store") -> None:
    """So that the next command sees text shares even if no server is running."""
    from rxpulse_services.models.scoring import score_reviews

    with progress_bar() as progress:
        score_reviews(store, progress)
