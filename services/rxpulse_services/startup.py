"""Opening a store, new or old, from any number of processes at once."""

import logging

import rxpulse_migrations
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.scratch import clear_abandoned
from rxpulse_services.core.settings import Settings, load_settings
from rxpulse_services.db.claims import lock
from rxpulse_services.db.engine import use_write_ahead_log
from rxpulse_services.db.store import Store
from rxpulse_services.keys import install_first_key
from rxpulse_services.models.copies import upload_lacking
from rxpulse_services.models.registry import install_shipped_models, model_names
from rxpulse_services.names.mapping import adopt_built_in_names
from rxpulse_services.reviews.upkeep import finish_upkeep

log = logging.getLogger(__name__)


def open_store(settings: Settings | None = None) -> Store:
    """Migrate the database if it is behind, and register the shipped models if they are new."""
    store = Store(settings or load_settings())
    # SQLite refuses, without waiting, a change of journal mode that meets another process.
    with lock(store, "startup"):
        with store.read() as connection:
            revision = rxpulse_migrations.current_revision(connection)
        if revision and revision > rxpulse_migrations.HEAD:
            raise ConflictError("The database was written by a newer RxPulse. Upgrade this install.")
        if revision != rxpulse_migrations.HEAD:
            if revision:
                log.warning("Upgrading the store. If this is interrupted, the next opening finishes it.")
            use_write_ahead_log(store.engine)
            with store.write() as connection:
                rxpulse_migrations.upgrade(connection)
        install_shipped_models(store)
        install_first_key(store)
        adopt_built_in_names(store)
        if store.settings.s3_url:
            _join_bucket(store)
        finish_upkeep(store)
    return store


def _join_bucket(store: Store) -> None:
    """Bring there what this data folder held before, and drop the copies that a killed process left."""
    from rxpulse_services.jobs.files import move_to_bucket

    clear_abandoned(store.scratch)
    upload_lacking(store, set(model_names(store).values()))
    move_to_bucket(store)
