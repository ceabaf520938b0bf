"""Optional retraining on a schedule."""

from sqlalchemy import select

from rxpulse_services.core.schedules import next_run
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import retraining
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.jobs.queue import add_job
from rxpulse_services.models.registry import PRODUCTION, get_model


def queue_due_retraining(store: Store) -> None:
    """When the schedule says so and reviews have arrived since the last time, train a challenger."""
    if not (schedule := store.settings.retrain_schedule):
        return
    with store.read() as connection:
        slot = connection.execute(select(retraining).where(retraining.c.schedule == schedule)).first()
        newest = connection.execute(select(corpus.c.last_review_id)).scalar_one()
    if slot is None:
        with store.write() as connection:
            first = {"schedule": schedule, "next_run_at": next_run(schedule), "last_review_id": 0}
            connection.execute(upsert(connection, retraining).values(first).on_conflict_do_nothing())
    elif slot.next_run_at <= now():
        current = get_model(store, PRODUCTION).manifest
        recipe = store.settings.retrain_recipe or current.recipe
        settings = current.settings if recipe == current.recipe else {}
        # Of two tickers, only one moves the slot.
        same_slot = retraining.c.schedule == schedule, retraining.c.next_run_at == slot.next_run_at
        move = (
            retraining.update()
            .where(*same_slot)
            .values(next_run_at=next_run(schedule), last_review_id=newest)
        )
        with store.write() as connection:
            if connection.execute(move).rowcount and newest > slot.last_review_id:
                params = {"recipe": recipe, "settings": settings, "promote_if_better": True}
                add_job(connection, "train", params, singleton="retraining")
