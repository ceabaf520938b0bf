"""Work on stored reviews that an upgrade, a crash or a running job has left undone."""

from sqlalchemy import exists, select

from rxpulse_services.db.compacting import compaction_is_due
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import corpus, erasures


def finish_upkeep(store: Store) -> None:
    """One query, and no further import, if there is none."""
    erased = exists().where(~erasures.c.purged) | compaction_is_due()
    due = select(corpus.c.repaired_through < corpus.c.last_earlier_id, erased)
    with store.read() as connection:
        unrepaired, unpurged = connection.execute(due).one()
    if unrepaired or unpurged:
        from rxpulse_services.reviews.purging import purge
        from rxpulse_services.reviews.repairing import repair_earlier_reviews

        repair_earlier_reviews(store)
        purge(store, at_once=unrepaired)
