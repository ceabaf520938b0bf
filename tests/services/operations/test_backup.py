import zipfile

import pytest

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.settings import Settings
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.files.importing import import_file
from rxpulse_services.jobs.queue import get_job
from rxpulse_services.jobs.submit import Submitter
from rxpulse_services.jobs.tracking import list_tracked, scrape_and_record, track
from rxpulse_services.keys import create_key, keys_by_hash
from rxpulse_services.models import registry
from rxpulse_services.models.loading import LoadedModels
from rxpulse_services.names.mapping import correct_name
from rxpulse_services.operations.backup import back_up, restore
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.moderation import erase_review
from rxpulse_services.startup import open_store
from rxpulse_services.training.requests import TrainingRequest
from rxpulse_services.training.train import train
from tests.support.contents import assert_same, contents
from tests.support.reviews import invented_rows, write_csv
from tests.support.webmd import site_reviews


@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_a_backup_restores_whole_into_either_database(store, load, webmd, postgres, target, tmp_path):
    load(invented_rows(300, 1, "Veltrix"))
    url = webmd.add("veltrazine", site_reviews(30))
    track(store, url)
    scrape_and_record(store, url)
    correct_name(store, "veltrazine", "Zoloft")
    version = train(store, TrainingRequest(recipe="linear")).version
    registry.set_alias(store, version)
    analyse_reviews(store)
    erase_review(store, 3)
    create_key(store, "analyst", "read")
    job = Submitter(store, idempotency_key="once").scrape("other")
    back_up(store, file := tmp_path / "backup.zip")
    assert file.stat().st_mode & 0o077 == 0

    settings = Settings(
        data_dir=tmp_path / "new", database_url=postgres.new_database() if target == "postgres" else None
    )
    open_store(settings)  # as `docker compose up` leaves it
    assert restore(settings, file).rows["reviews"] == 330
    moved = open_store(settings)
    assert_same(contents(moved), contents(store))
    for read in (registry.list_models, keys_by_hash, list_tracked, lambda s: get_job(s, job.id)):
        assert read(moved) == read(store)
    assert LoadedModels(moved).get().version == version
    for subject in ("veltrix", "sertraline"):
        assert drug_sentiment(moved, subject).ratings == drug_sentiment(store, subject).ratings
    # It goes on where the old one stopped.
    assert import_file(moved, tmp_path / "rows.csv").added == scrape_and_record(moved, url).added == 0
    assert import_file(moved, write_csv(tmp_path / "more.csv", invented_rows(5, 2, "Another"))).added == 5
    assert track(moved, "another").id == 2
    with pytest.raises(ConflictError, match="in use"):
        restore(settings, file)


def test_a_damaged_backup_changes_nothing(store, tmp_path):
    back_up(store, file := tmp_path / "backup.zip")
    whole = file.read_bytes()
    with zipfile.ZipFile(file) as archive, zipfile.ZipFile(tmp_path / "lacking.zip", "w") as lacking:
        for name in set(archive.namelist()) - {"reviews.parquet"}:
            lacking.writestr(name, archive.read(name))
    for damaged in (
        whole[:-100],
        whole[:2_000_000] + b"???" + whole[2_000_003:],
        (tmp_path / "lacking.zip").read_bytes(),
    ):
        file.write_bytes(damaged)
        with pytest.raises(InvalidInputError, match="not a whole"):
            restore(store.settings, file)
        assert len(registry.list_models(store)) == 2
