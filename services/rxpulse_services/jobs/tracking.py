"""Tracked drugs and their schedules."""

from collections.abc import Collection
from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import func, select

from rxpulse_ml.progress import Progress, silent
from rxpulse_services.alerts.watch import note_scrape
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.logs import describe
from rxpulse_services.core.schedules import next_run
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.imports import import_listings, imports
from rxpulse_services.db.tables.jobs import jobs, tracked_drugs
from rxpulse_services.db.tables.names import listings
from rxpulse_services.jobs.queue import add_job, end_jobs
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.mapping import show_name
from rxpulse_services.webmd.addresses import review_url
from rxpulse_services.webmd.attempts import broken_off, with_attempts
from rxpulse_services.webmd.scraping import ScrapeSummary, scrape
from rxpulse_services.webmd.turns import AlreadyFetchedError, Turn

_FIRST_RUN_FRESHNESS = timedelta(hours=12)


class TrackedDrug(BaseModel):
    id: int
    drug: str = Field(description="The name or URL that is scraped.")
    schedule: str = Field(description="A cron expression, in UTC.")
    next_run_at: datetime
    last_success_at: datetime | None
    last_error: str | None = Field(description="Why the latest run failed; null if it succeeded.")
    last_warnings: list[str]

    @property
    def trouble(self) -> str:
        """What went wrong in the latest run; empty if nothing did."""
        return self.last_error or " ".join(self.last_warnings)


def scrape_target(store: Store, drug: str) -> str:
    """One spelling for a name or URL. Refuses what could never be scraped."""
    return drug.strip() if review_url(drug.strip(), store.settings) else name_key(drug)


def scrape_singleton(target: str) -> str:
    """Scheduled and requested scrapes share this, so that a drug is never queued twice."""
    return f"scrape:{target}"


def track(store: Store, drug: str, schedule: str | None = None) -> TrackedDrug:
    """Scrape a new drug at once and then on the schedule. A tracked one only takes a given schedule."""
    change: dict[str, object] = {"schedule": tracked_drugs.c.schedule}
    if schedule:
        change = {"schedule": schedule, "next_run_at": next_run(schedule)}
    new = {
        "drug": scrape_target(store, drug),
        "schedule": schedule or store.settings.scrape_schedule,
        "next_run_at": now(),
        "last_warnings": [],
    }
    with store.write() as connection:
        statement = upsert(connection, tracked_drugs).values(new)
        statement = statement.on_conflict_do_update(index_elements=["drug"], set_=change)
        return TrackedDrug(**connection.execute(statement.returning(tracked_drugs)).mappings().one())


def untrack(store: Store, drug: str) -> None:
    """Stop scraping a drug, given by id, name or URL, also if a scrape is under way. Its reviews stay."""
    tracked = list_tracked(store)
    meant = [entry.drug for entry in tracked if name_key(drug) in (str(entry.id), name_key(entry.drug))]
    if not meant:
        raise NotFoundError(f"{drug!r} is not tracked.", [entry.drug for entry in tracked][:5])
    with store.write() as connection:
        connection.execute(tracked_drugs.delete().where(tracked_drugs.c.drug.in_(meant)))
        under_way = jobs.c.singleton.in_([scrape_singleton(target) for target in meant])
        end_jobs(connection, "cancelled", under_way)


def list_tracked(store: Store) -> list[TrackedDrug]:
    with store.read() as connection:
        rows = connection.execute(select(tracked_drugs).order_by(tracked_drugs.c.drug)).mappings()
        return [TrackedDrug(**row) for row in rows]


def drugs_at(store: Store, urls: Collection[str]) -> dict[str, str]:
    """The drug that each URL has led to, once a page of it has been read."""
    url = imports.c.options["drug"].as_string()
    scrapes = (
        select(url.label("url"), imports.c.id).where(imports.c.kind == "scrape", url.in_(urls)).subquery()
    )
    query = (
        select(scrapes.c.url, func.min(listings.c.drug))
        .join(import_listings, import_listings.c.import_id == scrapes.c.id)
        .join(listings, listings.c.id == import_listings.c.listing_id)
        .group_by(scrapes.c.url)
    )
    with store.read() as connection:
        return dict(connection.execute(query).all())


def queue_due_scrapes(store: Store) -> None:
    """Slots missed while nothing ran come to one scrape. Moving `next_run_at` makes a second ticker lose."""
    for entry in list_tracked(store):
        if entry.next_run_at <= now():
            slot = tracked_drugs.c.id == entry.id, tracked_drugs.c.next_run_at == entry.next_run_at
            moved = tracked_drugs.update().where(*slot).values(next_run_at=next_run(entry.schedule))
            with store.write() as connection:
                if connection.execute(moved).rowcount:
                    add_job(
                        connection,
                        "scrape",
                        {"drug": entry.drug, "scheduled": True},
                        singleton=scrape_singleton(entry.drug),
                    )


def scrape_and_record(
    store: Store,
    drug: str,
    progress: Progress = silent,
    *,
    scheduled: bool = False,
    asked_at: datetime | None = None,
) -> ScrapeSummary:
    """Scrape, and note the outcome if the drug is tracked. A scheduled scrape is checked for alerts.

    The summary includes the attempts that have broken off since `asked_at`.
    """
    target = scrape_target(store, drug)
    turn = _turn(store, target) if scheduled else None
    earlier = broken_off(store, target, asked_at) if asked_at else []
    try:
        summary = with_attempts(store, scrape(store, target, progress, turn), earlier)
    except AlreadyFetchedError:
        _record(store, target, last_error=None, last_success_at=now(), last_warnings=[])
        name = show_name(store, target).drug
        return ScrapeSummary(
            drug=name,
            products=[],
            pages=0,
            import_id=None,
            added=0,
            already_known=0,
            updated=0,
            backfill=False,
            warnings=[],
        )
    except Exception as error:
        if turn:
            turn.give_up()
        _record(store, target, last_error=describe(error))
        raise
    note_scrape(store, summary.drug, backfill=summary.backfill, scheduled=scheduled)
    _record(store, target, last_error=None, last_success_at=now(), last_warnings=summary.warnings)
    return summary


def _turn(store: Store, target: str) -> Turn:
    with store.read() as connection:
        last = connection.scalar(
            select(tracked_drugs.c.last_success_at).where(tracked_drugs.c.drug == target)
        )
    return Turn(store, target, last or now() - _FIRST_RUN_FRESHNESS)


def _record(store: Store, target: str, **outcome: object) -> None:
    with store.write() as connection:
        connection.execute(tracked_drugs.update().where(tracked_drugs.c.drug == target).values(outcome))
