import sqlite3
import subprocess
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

import rxpulse_migrations
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.settings import load_settings
from rxpulse_services.db import tables
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import metadata
from rxpulse_services.demo import open_demo_store
from rxpulse_services.drugs.directory import list_drugs
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.models.registry import list_models
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.startup import open_store
from tests.support.programs import RXPULSE


def test_migrations_build_exactly_the_declared_schema(store):
    assert (
        ScriptDirectory(Path(rxpulse_migrations.__file__).parent).get_current_head()
        == rxpulse_migrations.HEAD
    )
    with store.read() as connection:
        for module in iter_modules(tables.__path__, f"{tables.__name__}."):
            import_module(module.name)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_processes_may_start_together_on_an_empty_database(database):
    processes = [subprocess.Popen([RXPULSE, "migrate"], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert [shipped.aliases for shipped in list_models(open_store())] == [["production"], ["fast"]]


def test_a_newer_database_is_refused(store):
    with store.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer RxPulse"):
        open_store()


def test_the_demo_is_marked_as_invented_and_kept_apart(store):
    open_demo_store()
    found = drug_sentiment(open_demo_store(), "veltrazine")
    assert (found.sources, found.scored) == (
        {"invented": 920 - found.left_out["repost"]},
        found.reviews - found.textless,
    )
    assert "invented" in found.notice
    assert list_drugs(store).items == []


def test_a_bad_setting_is_named_without_its_value(monkeypatch):
    monkeypatch.setenv("RXPULSE_DATABASE_URL", "mysql://user:hunter2@host/db")
    with pytest.raises(InvalidInputError, match="RXPULSE_DATABASE_URL") as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)


def test_a_store_of_the_first_schema_opens_whole(database):
    store = Store(load_settings())
    with store.write() as connection:
        rxpulse_migrations.upgrade(connection, "0001")
        for statement in (
            "INSERT INTO listings (key, name, drug) VALUES ('product:zoloft', 'Zoloft', 'sertraline')",
            "INSERT INTO reviews (id, source, scale, satisfaction, match_key, text) "
            "VALUES (5000, 'webmd', 5, 4, 1, 'Good')",
            "INSERT INTO review_listings VALUES (1, 5000)",
            "UPDATE corpus SET last_review_id = 5000",
        ):
            connection.execute(text(statement))
    analyse_reviews(store := open_store())
    found = drug_sentiment(store, "zoloft")
    assert (found.scored, found.ratings["satisfaction"].positive.share) == (1, 1)


def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InvalidInputError, match=r"needs 3\.35"):
        open_store()
