import time
from datetime import timedelta

import pytest

from rxpulse_services.db import compacting
from rxpulse_services.db.bulk import refresh_statistics
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.reviews.moderation import erase_review
from rxpulse_services.reviews.upkeep import finish_upkeep
from tests.support.traces import traces

NAMES = ("Quixotia", "Philomela")


@pytest.fixture
def left(store, load, tmp_path):
    """The names that some file still holds."""
    load([{"drug": "Zoloft", "text": f"My neighbour {name} takes it."} for name in NAMES])
    with store.write() as connection:
        refresh_statistics(connection, reviews)  # which would sample the texts
    return lambda: [name for name in NAMES if traces(store, name, tmp_path / "backup.zip")]


def an_hour_later(store, monkeypatch):
    monkeypatch.setattr(compacting, "now", lambda: now() + timedelta(hours=1))
    finish_upkeep(store)


def test_erasures_share_a_rewriting_that_is_slow(store, left, monkeypatch):
    clock = iter(range(0, 100, 10))
    monkeypatch.setattr(compacting, "monotonic", lambda: next(clock))
    erase_review(store, 1)
    erase_review(store, 2)
    finish_upkeep(store)
    assert left() == ["Philomela"]
    an_hour_later(store, monkeypatch)
    assert left() == []


@pytest.mark.parametrize(
    ("database", "table"),
    [("sqlite", "reviews"), ("postgres", "reviews"), ("postgres", "models")],
    indirect=["database"],
)
def test_what_an_older_transaction_keeps_goes_later(store, left, monkeypatch, table):
    with store.read_one_moment() as older:
        older.exec_driver_sql(f"SELECT count(*) FROM {table}")
        started = time.monotonic()
        erase_review(store, 1)
        assert time.monotonic() - started < 30
    assert left() == list(NAMES)
    an_hour_later(store, monkeypatch)
    assert left() == ["Philomela"]
