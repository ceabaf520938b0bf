"""A small store of invented reviews about fictional drugs, kept apart from real data."""

from pathlib import Path

from rxpulse_services.core.settings import Settings, load_settings
from rxpulse_services.db.store import Store
from rxpulse_services.demo.composing import composed_reviews
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.importing import import_file
from rxpulse_services.names.listings import product_listing
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.identity import Record
from rxpulse_services.reviews.imports import NewImport, list_imports
from rxpulse_services.reviews.notice import INVENTED_SOURCE
from rxpulse_services.reviews.writer import ReviewWriter
from rxpulse_services.startup import open_store

SAMPLE = Path(__file__).parent / "invented-reviews.csv"
_COMPOSED = "composed reviews"


def open_demo_store(settings: Settings | None = None) -> Store:
    """Always embedded, in a folder of its own, whatever database, broker and bucket are configured."""
    real = settings or load_settings()
    apart = {
        "data_dir": real.data_dir / "demo",
        "database_url": None,
        "broker_url": None,
        "s3_url": None,
        "first_key_hash": None,
    }
    real.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    store = open_store(real.model_copy(update=apart))
    present = {found.name for found in list_imports(store).items if found.state == "finished"}
    if SAMPLE.name not in present:
        import_file(store, SAMPLE, ImportOptions(source=INVENTED_SOURCE))
    if _COMPOSED not in present:
        writer = ReviewWriter(store, NewImport("file", _COMPOSED, content=_COMPOSED))
        writer.write([(product_listing(drug), Record.of(review)) for drug, review in composed_reviews()])
        writer.finish()
    analyse_reviews(store)
    return store
