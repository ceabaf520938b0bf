import os
import shutil

import pytest
from hypothesis import settings

from rxpulse_services.core.settings import Settings
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.importing import import_file
from rxpulse_services.startup import open_store
from tests.support.postgres import postgres_server
from tests.support.receiver import receiving
from tests.support.reviews import write_csv
from tests.support.webmd import stand_in

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

# The tests run side by side, and the data is too small to gain from more threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Many images set this. Each of the hundreds of processes that the tests start would compile our source anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def webmd(monkeypatch, tmp_path):
    """Every test gets its own data folder and stand-in, so none can touch real data or the real site."""
    for name in list(os.environ):
        if name.startswith("RXPULSE_") and not name.startswith("RXPULSE_TESTS_"):
            monkeypatch.delenv(name)
    with stand_in() as site:
        monkeypatch.setenv("RXPULSE_DATA_DIR", str(tmp_path / "data"))
        monkeypatch.setenv("RXPULSE_WEBMD_BASE_URL", site.url)
        monkeypatch.setenv("RXPULSE_SCRAPE_DELAY_SECONDS", "0")
        monkeypatch.setenv("RXPULSE_TICK_SECONDS", "0.3")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
        yield site


@pytest.fixture
def receiver(webmd, monkeypatch):
    """For webhooks. Name it before `store`, which reads the settings."""
    monkeypatch.setenv("RXPULSE_WEBHOOK_ALLOWED_NETWORKS", "127.0.0.1")
    with receiving() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


def _opened_once(folder, database_url):
    settings = Settings.model_construct(
        data_dir=folder, database_url=database_url
    )  # whatever the environment
    open_store(settings).engine.dispose()
    return settings


@pytest.fixture(scope="session")
def new_sqlite_store(tmp_path_factory):
    return _opened_once(tmp_path_factory.mktemp("sqlite"), None)


@pytest.fixture(scope="session")
def new_postgres_store(tmp_path_factory, postgres):
    return _opened_once(tmp_path_factory.mktemp("postgres"), postgres.new_database())


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, webmd, monkeypatch, tmp_path):
    """Empty, unless the test takes `store`. That is a copy of a new one, to save migrating."""
    model = request.getfixturevalue(f"new_{request.param}_store") if "store" in request.fixturenames else None
    if model:
        shutil.copytree(model.data_dir, tmp_path / "data")
        request.addfinalizer(lambda: shutil.rmtree(tmp_path / "data", ignore_errors=True))
    if request.param == "postgres":
        server = request.getfixturevalue("postgres")
        monkeypatch.setenv("RXPULSE_DATABASE_URL", url := server.new_database(model and model.database_url))
        # Deleting hundreds at the end, once they have reached the disk, takes a minute.
        request.addfinalizer(
            lambda: server.execute(f"DROP DATABASE IF EXISTS {url.rpartition('/')[2]} WITH (FORCE)")
        )


@pytest.fixture
def store(database):
    opened = open_store()
    yield opened
    opened.engine.dispose()


@pytest.fixture
def load(store, tmp_path):
    """Import rows into the store."""
    return lambda rows, **options: import_file(
        store, write_csv(tmp_path / "rows.csv", rows), ImportOptions(**options)
    )


@pytest.fixture
def across_blocks(store):
    """The 21st review stored opens a second block."""
    with store.write() as connection:
        connection.execute(corpus.update().values(last_review_id=BLOCK_SIZE - 21))
