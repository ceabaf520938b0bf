"""Whether this process can do its work."""

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from rxpulse_ml.errors import RxPulseError
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.jobs.broker import broker_answers
from rxpulse_services.models.loading import LoadedModels


def readiness(store: Store, models: LoadedModels) -> dict[str, bool]:
    checks = {"database": True, "model": True}
    try:
        with store.read() as connection:
            connection.execute(select(corpus))
    except SQLAlchemyError:
        checks["database"] = False
    try:
        models.get()
    except RxPulseError:
        checks["model"] = False
    if store.settings.broker_url:
        checks["broker"] = broker_answers(store.settings.broker_url)
    return checks
