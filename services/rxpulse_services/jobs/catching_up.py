"""Reading waiting reviews in the foreground, where no service would."""

from rxpulse_ml.progress import Progress, silent
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.reviews.backlog import read_backlog


def catch_up(store: Store, progress: Progress = silent) -> None:
    """Before a command or a Python call answers."""
    with store.read() as connection:
        due = read_backlog(connection).due
    if due and not is_ticking(store.settings):
        from rxpulse_services.reviews.analysis import analyse_reviews  # loads the models' libraries

        analyse_reviews(store, progress)
