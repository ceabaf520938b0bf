"""Finding what is wrong with an installation."""

from collections.abc import Iterator
from contextlib import closing

from pydantic import BaseModel
from sqlalchemy.exc import SQLAlchemyError

from rxpulse_ml.errors import RxPulseError
from rxpulse_services.core.errors import StorageError
from rxpulse_services.core.logs import describe
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.broker import broker_answers, workers_answering
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.jobs.queue import list_jobs
from rxpulse_services.jobs.tracking import list_tracked
from rxpulse_services.models.registry import list_models, load_version
from rxpulse_services.startup import open_store
from rxpulse_services.webhooks.registry import list_webhooks
from rxpulse_services.webmd.addresses import first_pages
from rxpulse_services.webmd.client import WebMD
from rxpulse_services.webmd.inspection import inspect_page


class Finding(BaseModel):
    check: str
    ok: bool
    detail: str


def diagnose(settings: Settings, webmd_drug: str | None = None) -> list[Finding]:
    """WebMD is asked only if a drug or URL is given."""
    found: list[tuple[str, bool, str]] = []
    if url := settings.broker_url:
        up = broker_answers(url)
        found.append(
            ("broker", up, "Redis answers." if up else "Redis does not answer. Check RXPULSE_BROKER_URL.")
        )
        workers = workers_answering(url) if up else []
        found.append(
            ("workers", bool(workers), ", ".join(workers) or "None answers. Start `rxpulse worker`.")
        )
    try:
        store = open_store(settings)
    except (RxPulseError, OSError, SQLAlchemyError) as error:
        found.append(("bucket" if isinstance(error, StorageError) else "database", False, describe(error)))
    else:
        found.append(("database", True, f"{store.engine.dialect.name}, with a current schema."))
        found += [_schedule(store), *_models(store), *_tracked(store), *_webhooks(store)]
        if webmd_drug:
            found += _webmd(store, webmd_drug)
    return [Finding(check=check, ok=ok, detail=detail) for check, ok, detail in found]


def _schedule(store: Store) -> tuple[str, bool, str]:
    if is_ticking(store):
        return "schedule", True, "Jobs and schedules are being run."
    if not store.settings.embedded:
        return "schedule", False, "No tick has been run lately. Start `rxpulse beat` and a worker."
    if list_tracked(store) or list_jobs(store, "queued", 1).items:
        return "schedule", False, "Tracked drugs or jobs wait, and no server runs. Start `rxpulse serve`."
    return "schedule", True, "No server runs, and nothing waits for one."


def _models(store: Store) -> Iterator[tuple[str, bool, str]]:
    for model in list_models(store):
        try:
            load_version(store, model.version)
            yield f"model {model.version}", True, f"Loads. {' '.join(model.aliases)}".strip()
        except RxPulseError as error:
            yield f"model {model.version}", False, str(error)


def _tracked(store: Store) -> Iterator[tuple[str, bool, str]]:
    for entry in list_tracked(store):
        if entry.trouble:
            yield f"tracked {entry.drug}", False, entry.trouble


def _webhooks(store: Store) -> Iterator[tuple[str, bool, str]]:
    for webhook in list_webhooks(store):
        if webhook.paused:
            yield (
                f"webhook {webhook.id}",
                False,
                f"{webhook.outcome} Run `rxpulse webhooks resume {webhook.id}`.",
            )
        elif (last := webhook.last_delivery) and last.attempts and last.state != "delivered":
            yield f"webhook {webhook.id}", False, last.outcome


def _webmd(store: Store, drug: str) -> Iterator[tuple[str, bool, str]]:
    try:
        with closing(WebMD(store)) as webmd:
            html = first_pages(store, webmd, drug)[0].html
    except RxPulseError as error:
        yield "webmd", False, str(error)
    else:
        yield from ((f"webmd {part}", ok, detail) for part, ok, detail in inspect_page(html))
