"""What release 6d30615 made opens whole. `make_fixtures.py` made the fixtures, and recorded its answers."""

import gzip
import json
import shutil
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient

from rxpulse_api.app import create_app
from rxpulse_migrations import HEAD, current_revision
from rxpulse_services.core.settings import load_settings
from rxpulse_services.db.store import Store
from rxpulse_services.facts.packing import pack_blocks
from rxpulse_services.files.importing import import_file
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.operations.backup import restore
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.startup import open_store
from tests.support.following import Follower, stored_reviews
from tests.support.killing import kills

FIXTURES = Path(__file__).parent / "fixtures"
THEN = json.loads(gzip.decompress((FIXTURES / "expected.json.gz").read_bytes()))
# Worked out afresh from the record, by methods and in words that may improve.
DERIVED = {"side_effects", "notice", "message", "low", "high", "reviews_url", "filters", "as_of"}


def assert_holds(now, then, place):
    """An answer may have gained fields, but has lost and changed none."""
    if isinstance(then, dict):
        for name in then.keys() - DERIVED:
            assert name in now, f"{place} has lost {name}"
            assert_holds(now[name], then[name], f"{place} {name}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place} {index}")
    else:
        assert now == (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then), place


def client(store, **headers):
    app = create_app(store, "127.0.0.1")
    return TestClient(app, "http://127.0.0.1", headers=headers, client=("127.0.0.1", 1))


def unpack_store(settings):
    shutil.unpack_archive(FIXTURES / "data-folder.zip", settings.data_dir)
    if settings.database_url:
        (settings.data_dir / "rxpulse.db").unlink()
        with psycopg.connect(settings.database_url) as connection:
            connection.execute(gzip.decompress((FIXTURES / "postgres.sql.gz").read_bytes()))


def restore_backup(settings):
    restore(settings, FIXTURES / "backup.zip")


def unpack_and_kill_each_step_of_the_upgrade(settings):
    unpack_store(settings)
    store, revisions = Store(settings), []
    for _ in kills(open_store, settings, repeats=5):
        with store.read() as connection:
            revisions.append(current_revision(connection))
    assert len(revisions) > 4 and revisions == ["0003"] + [HEAD] * (len(revisions) - 1)
    store.engine.dispose()


def test_an_upgrade_leaves_no_block_for_the_first_request_to_build(caplog):
    unpack_store(load_settings())
    store = open_store()
    assert "Upgrading the store" in caplog.text
    with store.read() as connection:
        model_id = aggregate_model(connection).id
    pack_blocks(store, model_id, progress=lambda *_: pytest.fail("a block was left"))


@pytest.mark.parametrize("arrive", [unpack_store, restore_backup, unpack_and_kill_each_step_of_the_upgrade])
def test_a_store_and_a_backup_open_whole(database, arrive):
    arrive(load_settings())
    analyse_reviews(store := open_store())
    api = client(store, authorization=f"Bearer {THEN['keys']['admin']}")
    for address, answer in THEN["answers"].items():
        assert_holds(api.get(address).json(), answer, address)
    assert_holds(
        api.post("/v1/classify", json={"text": THEN["probe"]["text"]}).json(),
        THEN["probe"]["answer"],
        "probe",
    )
    coughs = api.get("/v1/drugs/veltrazine/reviews", params={"side_effect": "cough"})
    assert coughs.json()["total"] == 20

    for name, statuses in {"read": [200, 403], "revoked": [401, 401]}.items():
        key = {"authorization": f"Bearer {THEN['keys'][name]}"}
        assert [
            call("/v1/collections/mine", headers=key).status_code for call in (api.get, api.delete)
        ] == statuses
    again = api.post("/v1/scrapes", json={"drug": "orlavix"}, headers={"Idempotency-Key": "once"})
    assert f"/v1/jobs/{again.json()['id']}" in THEN["answers"]

    follower = Follower()
    follower.catch_up(store)
    assert follower.reviews == stored_reviews(store) != {}

    # Every review is still known by its content, the erased one too.
    assert import_file(store, FIXTURES / "reviews.csv").added == 0
    assert THEN["erased"] in (FIXTURES / "reviews.csv").read_text()
    assert THEN["erased"] not in api.get("/v1/reviews/export").raise_for_status().text
    assert api.post("/v1/tracked-drugs", json={"drug": "another"}).json()["id"] > 1
    store.engine.dispose()


def test_an_exported_model_is_imported_and_answers_as_it_did(store):
    api, (text, answer) = client(store), THEN["probe"].values()
    imported = api.post("/v1/models", files={"file": (FIXTURES / "model.zip").read_bytes()})
    assert imported.json()["version"] == answer["model"]
    assert_holds(
        api.post("/v1/classify", json={"text": text, "model": answer["model"]}).json(), answer, "probe"
    )
