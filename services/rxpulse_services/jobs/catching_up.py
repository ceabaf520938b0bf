"""What new reviews wait for: being read, indexed, and checked for alerts."""

from typing import Any

from sqlalchemy import Connection

from rxpulse_ml.progress import Progress, silent
from rxpulse_services.alerts.watch import check_watches, checks_due
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.reviews.backlog import read_backlog
from rxpulse_services.reviews.word_index import index_words, unindexed_blocks


def is_behind(connection: Connection) -> bool:
    return read_backlog(connection).due or bool(unindexed_blocks(connection)) or checks_due(connection)


def work_off(store: Store, progress: Progress = silent) -> dict[str, Any]:
    from rxpulse_services.reviews.analysis import analyse_reviews  # loads the models' libraries

    done = analyse_reviews(store, progress) | {"alerts": check_watches(store)}
    index_words(store, progress)
    return done


def catch_up(store: Store, progress: Progress = silent) -> None:
    """In the foreground, where no service would: before a command or a Python call answers."""
    with store.read() as connection:
        behind = is_behind(connection)
    if behind and not is_ticking(store.settings):
        work_off(store, progress)
