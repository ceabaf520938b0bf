"""Processes that share no folder: only Postgres, Redis and a real S3-compatible server."""

import io
import re
import shutil
import socket
from select import select

import pytest
from sqlalchemy import text

from rxpulse_ml.errors import DamagedModelError, InvalidInputError
from rxpulse_services.core.errors import NotFoundError, StorageError
from rxpulse_services.core.settings import load_settings
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.importing import import_file
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.files import input_name, scored_file
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.jobs.queue import get_job
from rxpulse_services.jobs.staging import stage, staged_file
from rxpulse_services.jobs.submit import Submitter
from rxpulse_services.jobs.tick import tick
from rxpulse_services.jobs.work import perform
from rxpulse_services.models import registry
from rxpulse_services.operations.backup import back_up, restore
from rxpulse_services.records.reader import ReadOptions
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.startup import open_store
from rxpulse_services.training.requests import TrainingRequest
from rxpulse_services.training.train import train
from tests.end_to_end.journey import aggregate, finished
from tests.support.contents import assert_same, contents
from tests.support.programs import free_port, wait_until
from tests.support.reviews import SWAPPED, invented_rows, write_csv
from tests.support.seaweed import s3_server, use_bucket

CSV = b"text\nIt made me sleepy.\n"


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as endpoint:
        yield endpoint


@pytest.fixture
def bucket(s3, webmd, monkeypatch, tmp_path):
    use_bucket(monkeypatch, s3, tmp_path.name)
    monkeypatch.setenv("RXPULSE_TICK_SECONDS", "1")


def block_claims(store):
    with store.read() as connection:
        query = "SELECT count(DISTINCT objid) FROM pg_locks WHERE locktype = 'advisory' AND granted"
        return connection.scalar(text(query))


def test_an_api_and_three_workers_share_no_folder(bucket, cluster, calm, tmp_path):
    api, store = cluster.api, cluster.store
    kinds = {"files": ["import", "score-file"], "trainer": ["train"], "scorer": []}
    workers = {
        name: cluster.start("worker", *(f"--kind={kind}" for kind in [*own, "score-reviews"]), machine=name)
        for name, own in kinds.items()
    }
    files = [write_csv(tmp_path / f"{n}.csv", invented_rows(50, n, words=SWAPPED)) for n in range(6)]
    for number, file in enumerate(files):  # a block each, so that there is work to share
        with store.write() as connection:
            connection.execute(corpus.update().values(last_review_id=number * BLOCK_SIZE))
        if file != files[-1]:
            import_file(store, file)
        import_file(calm, file)
    finished(api, api.post("/v1/imports", files={"file": files[-1].read_bytes()}))
    unserved = api.post("/v1/comparisons", json={"first": "fast"}).headers["Location"]
    version = finished(api, api.post("/v1/trainings", json={"recipe": "linear"}))["version"]
    assert [path.parts[-3] for path in tmp_path.glob(f"*/models/{version}")] == ["trainer"]
    assert api.get(unserved).json()["attempt"] == 0 and api.post(f"{unserved}/cancel").is_success
    cluster.settle()

    with cluster.locked("scores", "EXCLUSIVE"):
        assert api.put("/v1/models/aliases/production", json={"version": version}).is_success
        wait_until(lambda: block_claims(store) == 3)
        workers["trainer"].kill()
        wait_until(lambda: block_claims(store) == 2)
        shutil.rmtree(tmp_path / "trainer")
    scoring = api.post("/v1/batch-score/files", files={"file": files[0].read_bytes()})
    aggregate(api, model=version, scored=300)
    registry.set_alias(calm, train(calm, TrainingRequest(recipe="linear")).version)
    analyse_reviews(calm)
    assert_same(contents(store), contents(calm))
    assert api.post("/v1/classify", json={"text": "Awful, horrible poison."}).json()["model"] == version

    finished(api, scoring)
    result, review = f"{scoring.headers['Location']}/result", api.get("/v1/reviews/1").json()
    assert review["text"] in api.get(result).text
    wait_until(lambda: store.files.ages().keys() == {scoring.json()["id"]})
    assert api.delete("/v1/reviews/1").is_success
    assert (store.files.ages(), api.get(result).status_code) == ({}, 404)
    cluster.settle()
    assert cluster.jobs(kind="score-reviews", attempt=2)
    assert not [*tmp_path.glob("*/jobs/*"), *tmp_path.glob("*/scratch/*")]
    metrics = api.get("/metrics").text
    assert "rxpulse_ticking 1.0" in metrics and re.search(r'rxpulse_predictions_total\{folder="\w+"', metrics)
    assert "Traceback" not in cluster.log.read_text()


def elsewhere(store, folder):
    """The same database and bucket, from a machine with an empty data folder."""
    return open_store(store.settings.model_copy(update={"data_dir": folder}))


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_data_folders_models_and_files_move_to_the_bucket(store, load, s3, monkeypatch, tmp_path):
    load(invented_rows(300))
    version = train(store, TrainingRequest(recipe="linear")).version
    done = Submitter(store).score_file(io.BytesIO(CSV), ReadOptions(), "fast", sentiment_only=True)
    job = leases.claim(store, done.id)
    leases.succeed(store, job, perform(store, job, lambda *_: None))
    waiting = Submitter(store).import_file(io.BytesIO(CSV), ImportOptions())
    token = stage(store, "sender", io.BytesIO(CSV), "März.csv").token
    (foreign := store.job_files / "of-another-database").touch()

    use_bucket(monkeypatch, s3, tmp_path.name)
    other = elsewhere(open_store(), tmp_path / "other")
    assert list(store.job_files.iterdir()) == [foreign]
    with scored_file(other, get_job(other, done.id)) as (path, _):
        assert b"sleepy" in path.read_bytes()
    staged = staged_file(other, "sender", token)
    with staged.file() as shown, other.files.reading(input_name(waiting.id)) as upload:
        assert (staged.name, shown.read_bytes(), upload.read_bytes()) == ("März.csv", CSV, CSV)
    with pytest.raises(NotFoundError):
        staged_file(other, "stranger", token)

    back_up(other, tmp_path / "backup.zip")
    apart = {"data_dir": tmp_path / "restored", "database_url": None, "s3_url": f"{other.settings.s3_url}-2"}
    restore(settings := other.settings.model_copy(update=apart), tmp_path / "backup.zip")
    shutil.rmtree((restored := Store(settings)).model_folder(version))
    assert registry.load_version(restored, version).version == version


def test_a_damaged_copy_is_fetched_again_and_a_damaged_original_is_refused(bucket, tmp_path):
    store = open_store()
    import_file(store, write_csv(tmp_path / "rows.csv", invented_rows(300)))
    version = train(store, TrainingRequest(recipe="linear")).version
    (weights := store.model_folder(version) / "weights.safetensors").write_bytes(b"?")
    assert registry.load_version(store, version).version == version
    weights.write_bytes(b"?")
    store.model_bucket.upload(f"{version}/{weights.name}", weights)
    with pytest.raises(DamagedModelError, match=r"in the bucket, weights\.safetensors"):
        registry.load_version(store, version)
    registry.delete_model(store, version)
    assert not any(name.startswith(version) for name in store.model_bucket.ages())


def test_a_bucket_that_refuses_or_is_down_says_so_and_ticks_go_on(bucket, caplog):
    settings = open_store().settings
    for wrong, cause in (("s3_secret_key", "SignatureDoesNotMatch"), ("s3_url", "NoSuchBucket")):
        with pytest.raises(StorageError, match=cause):
            open_store(settings.model_copy(update={wrong: "s3://wrong"}))
    down = Store(settings.model_copy(update={"s3_endpoint": f"http://127.0.0.1:{free_port()}"}))
    with pytest.raises(StorageError):
        Submitter(down).import_file(io.BytesIO(CSV), ImportOptions())
    tick(down)
    assert is_ticking(down) and "The S3 store is not available" in caplog.text
    assert registry.load_version(down, registry.model_names(down)["fast"])


def test_with_keys_nothing_but_the_endpoint_is_contacted(bucket, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        for name in ("METADATA_ENDPOINT", "ENDPOINT_URL", "ENDPOINT_URL_S3"):
            monkeypatch.setenv(f"AWS_{name}", f"http://127.0.0.1:{bystander.getsockname()[1]}")
        monkeypatch.setenv("AWS_SESSION_TOKEN", "of another account")
        assert open_store().model_bucket.ages()
        assert select([bystander], [], [], 0)[0] == []


@pytest.mark.parametrize("name", ["ENDPOINT", "ACCESS_KEY", "SECRET_KEY"])
def test_an_endpoint_or_a_key_needs_both_keys(monkeypatch, name):
    monkeypatch.setenv(f"RXPULSE_S3_{name}", "http://127.0.0.1")
    with pytest.raises(InvalidInputError, match=r"RXPULSE_S3_SECRET_KEY.*RXPULSE_S3_ACCESS_KEY"):
        load_settings()
