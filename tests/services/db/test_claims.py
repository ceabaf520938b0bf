from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from rxpulse_services.db import claims
from rxpulse_services.db.claims import claim, lock
from rxpulse_services.db.store import Store
from tests.support.programs import wait_until


@pytest.fixture
def other(store, tmp_path):
    """A second process's view of the store: on Postgres, from another data folder."""
    apart = {"data_dir": tmp_path / "elsewhere"} if store.settings.database_url else {}
    opened = Store(store.settings.model_copy(update=apart))
    yield opened
    opened.engine.dispose()


def test_a_claim_has_one_holder_until_its_block_ends(store, other):
    with claim(store, 7), claim(other, 8):
        assert claim(other, 7) is None and claim(store, 7) is None
    with claim(other, 7):
        assert claim(store, 7) is None


def test_a_lock_is_waited_for(store, other):
    with ThreadPoolExecutor(1) as pool:
        with lock(store, "startup"):
            second = pool.submit(lock, other, "startup")
            assert not wait([second], 0.3).done
        with second.result(30):
            pass


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_claim_runs_out_and_its_holder_goes_on(store, other, monkeypatch):
    monkeypatch.setattr(claims, "CLAIM_SECONDS", 0.2)
    with claim(store, 7):
        monkeypatch.setattr(claims, "CLAIM_SECONDS", 300)
        taken = wait_until(lambda: claim(other, 7), 30)
    with taken:
        assert claim(store, 7) is None
