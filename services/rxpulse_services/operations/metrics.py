"""The answer to a Prometheus scrape: the data folder's counters, and the state of the store."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import SQLAlchemyError

from rxpulse_ml.labels import LABELS
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.alerts import alerts
from rxpulse_services.db.tables.analysis import scores
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import jobs, tracked_drugs
from rxpulse_services.db.tables.models import models
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.jobs.queue import KINDS
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.operations.counters import Counters, saved_totals
from rxpulse_services.reviews.backlog import read_backlog

_NEWEST_SCORES = 1000


def render_metrics(store: Store, own: Counters) -> bytes:
    own.save()
    return generate_latest(_StoreCollector(store))


@dataclass(eq=False)
class _StoreCollector(Collector):
    store: Store

    def collect(self) -> Iterator[Metric]:
        try:
            with self.store.read() as connection:
                found = [*_jobs(connection), *_scraping(connection), *_reading(connection)]
            ticking = is_ticking(self.store)
        except SQLAlchemyError:
            found, ticking = [], False
        yield _gauge("database_up", "Whether the database answered.", bool(found))
        yield _gauge("ticking", "Whether a worker has run the schedule lately.", ticking)
        yield from found
        # With a bucket, other API processes may count in other folders.
        yield from saved_totals(self.store.metric_files, named=bool(self.store.settings.s3_url))


def _jobs(connection: Connection) -> Iterator[Metric]:
    query = select(jobs.c.state, jobs.c.kind, func.count(), func.min(jobs.c.created_at))
    rows = connection.execute(
        query.where(jobs.c.state.in_(("queued", "running", "failed"))).group_by(jobs.c.state, jobs.c.kind)
    ).all()
    none = dict.fromkeys(KINDS, 0)
    for wanted in ("queued", "running", "failed"):
        counts = {kind: n for state, kind, n, _ in rows if state == wanted}
        yield _gauges(f"jobs_{wanted}", f"Jobs whose state is {wanted}.", "kind", none | counts)
    ages = {kind: (now() - oldest).total_seconds() for state, kind, _, oldest in rows if state == "queued"}
    yield _gauges("queue_age_seconds", "How long the oldest queued job has waited.", "kind", none | ages)


def _scraping(connection: Connection) -> Iterator[Metric]:
    rows = connection.execute(select(tracked_drugs)).all()
    ages = {
        row.drug: (now() - row.last_success_at).total_seconds() if row.last_success_at else np.inf
        for row in rows
    }
    yield _gauges("scrape_age_seconds", "Since a tracked drug's last successful scrape.", "drug", ages)
    failing = {row.drug: row.last_error is not None for row in rows}
    yield _gauges("scrape_failing", "Whether its latest scrape failed.", "drug", failing)
    yield _gauge(
        "alerts",
        "Alerts raised so far.",
        connection.execute(select(func.count()).select_from(alerts)).scalar_one(),
    )


def _reading(connection: Connection) -> Iterator[Metric]:
    yield _gauge(
        "blocks_waiting", "Blocks of reviews that wait to be read.", len(read_backlog(connection).blocks)
    )
    model = aggregate_model(connection)
    newest = (
        select(*(scores.c[f"satisfaction_{label}"] for label in LABELS))
        .where(scores.c.model_id == model.id, scores.c.satisfaction_positive.is_not(None))
        .order_by(scores.c.review_id.desc())
    )
    if chances := [*map(tuple, connection.execute(newest.limit(_NEWEST_SCORES)))]:
        manifest = connection.execute(select(models.c.manifest).where(models.c.id == model.id)).scalar_one()
        tested = np.sum(manifest["metrics"]["satisfaction"]["confusion"], axis=0)
        lately = np.bincount(np.argmax(chances, axis=1), minlength=len(LABELS)) / len(chances)
        yield _gauges(
            "prediction_drift",
            "A label's share of the newest stored reviews, less its share of the model's test reviews.",
            "label",
            dict(zip(LABELS, lately - tested / tested.sum(), strict=True)),
        )


def _gauge(name: str, description: str, value: float) -> Metric:
    return GaugeMetricFamily(f"rxpulse_{name}", description, value=float(value))


def _gauges(name: str, description: str, label: str, values: Mapping[Any, Any]) -> Metric:
    family = GaugeMetricFamily(f"rxpulse_{name}", description, labels=[label])
    for key, value in values.items():
        family.add_metric([key], float(value))
    return family
