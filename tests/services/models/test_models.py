import io
import zipfile
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from rxpulse_ml.errors import DamagedModelError, InvalidInputError
from rxpulse_ml.recipes.linear import LinearClassifier
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.tables.analysis import scores
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import retraining
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.jobs.queue import list_jobs
from rxpulse_services.jobs.retraining import queue_due_retraining
from rxpulse_services.models import registry
from rxpulse_services.models.archives import export_model, import_model
from rxpulse_services.models.classify import classify
from rxpulse_services.models.loading import LoadedModels
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.startup import open_store
from rxpulse_services.training.evaluation import compare_versions
from rxpulse_services.training.requests import TrainingRequest
from rxpulse_services.training.train import train
from tests.support.reviews import SWAPPED, invented_examples, invented_rows

EXAMPLES = invented_examples(500, words=SWAPPED)


@pytest.fixture
def trained(store, load):
    load(invented_rows(500, words=SWAPPED))
    return lambda **plan: train(store, TrainingRequest(**{"recipe": "linear", **plan}))


def damage(store, version):
    path = store.model_folder(version) / "weights.safetensors"
    path.write_bytes(path.read_bytes()[:-1] + b"?")


def test_promotion_switches_classify_at_once_and_aggregates_after_rescoring(store, across_blocks, trained):
    analyse_reviews(store)
    running, before = LoadedModels(open_store()), drug_sentiment(store, "veltrazine")
    new = trained().version
    assert running.get().version == before.model != new
    registry.set_alias(store, new)
    assert running.get().version == new
    meanwhile = []
    analyse_reviews(store, lambda *_: meanwhile.append(drug_sentiment(store, "veltrazine")))
    assert len(meanwhile) == 2 and all((s.model, s.text) == (before.model, before.text) for s in meanwhile)
    after = drug_sentiment(store, "veltrazine")
    assert (after.model, after.scored, before.trained_on) == (new, 500, 0)
    assert after.trained_on == len(EXAMPLES.part("train"))

    registry.set_alias(store, before.model)
    assert (running.get().version, analyse_reviews(store)["scored"]) == (before.model, 0)
    assert drug_sentiment(store, "veltrazine").text == before.text


def test_a_second_scorer_in_the_middle_doubles_nothing(store, load, across_blocks):
    load(invented_rows(100))
    others = []
    first = analyse_reviews(
        store, lambda done, _: others.append(analyse_reviews(store)["scored"]) if done == 0.5 else None
    )
    assert (first["scored"], others, drug_sentiment(store, "veltrazine").scored) == (20, [80], 100)


def test_production_must_give_three_class_satisfaction_but_any_model_can_be_served(store, trained):
    for plan in ({"classes": 2}, {"aspects": ["effectiveness"]}):
        version = trained(**plan).version
        with pytest.raises(ConflictError, match="three-class satisfaction"):
            registry.set_alias(store, version)
    answer = classify(LoadedModels(store).get(version), "awful nausea")
    assert (answer["label"], list(answer["aspects"])) == ("positive", ["effectiveness"])


def test_a_moved_alias_survives_a_restart(store, trained):
    version = trained().version
    registry.set_alias(store, version)
    assert registry.get_model(open_store(), "production").version == version


def test_only_a_clear_winner_promotes_itself(store, trained):
    assert "answers less" in trained(aspects=["satisfaction"], promote_if_better=True).verdict
    strong = trained(promote_if_better=True)
    assert strong.aliases == ["production"]
    assert strong.comparison.aspects["satisfaction"].n == len(EXAMPLES.part("test"))
    for settings in ({"c": 1.6}, {"c": 1e-6}):  # as good, and worse
        rival = trained(settings=settings, promote_if_better=True)
        assert (rival.aliases, "does not clearly beat" in rival.verdict) == ([], True)


def test_a_binary_and_a_three_class_model_are_compared_without_neutral_reviews(store, trained):
    found = compare_versions(store, trained(classes=2).version, trained(settings={"c": 1e-6}).version)
    result = found.aspects["satisfaction"]
    assert (found.classes, result.winner) == (2, found.versions[0])
    assert result.n == (EXAMPLES.part("test").labels[:, 0] != 1).sum()


def test_retraining_is_off_by_default_and_runs_only_on_new_reviews(store, load):
    def due_jobs(opened):
        queue_due_retraining(opened)
        with opened.write() as connection:
            connection.execute(retraining.update().values(next_run_at=now() - timedelta(seconds=1)))
        queue_due_retraining(opened)
        queue_due_retraining(opened)
        return [job.params for job in list_jobs(opened).items]

    scheduled = open_store(Settings(retrain_schedule="0 4 * * 0"))
    assert due_jobs(scheduled) == []
    load(invented_rows(5))
    assert due_jobs(store) == []
    [params] = due_jobs(scheduled)
    assert (params["recipe"], params["promote_if_better"]) == ("distilled", True)


def test_a_damaged_version_is_refused_while_the_running_one_serves(store, trained):
    running, version = LoadedModels(store), trained().version
    shipped, archive = running.get().version, io.BytesIO()
    export_model(store, version, archive)
    damage(store, version)
    with pytest.raises(ConflictError, match="checksum"):
        registry.set_alias(store, version)
    import_model(store, archive)
    registry.set_alias(store, version)
    damage(store, version)
    assert running.get().version == shipped
    with pytest.raises(DamagedModelError):
        running.get(version)


def test_a_version_moves_to_another_installation_whole(store, trained, tmp_path):
    model, archive = trained(recipe="random-forest", settings={"trees": 5}), io.BytesIO()
    export_model(store, model.version, archive)
    other = open_store(Settings(data_dir=tmp_path / "other", database_url=None))
    assert import_model(other, archive).manifest == model.manifest
    here, there = (classify(LoadedModels(s).get(model.version), "a mixed week") for s in (store, other))
    assert here == there

    with zipfile.ZipFile(archive) as source:
        files = {name: source.read(name) for name in source.namelist()}
    escaping = files["manifest.json"].replace(b'"words.txt"', b'"../words.txt"')
    for change in (
        {"words.txt": b"changed"},
        {"manifest.json": escaping, "../words.txt": files["words.txt"]},
    ):
        with zipfile.ZipFile(bad := io.BytesIO(), "w") as target:
            for name, content in (files | change).items():
                target.writestr(name, content)
        with pytest.raises(InvalidInputError, match="refused"):
            import_model(other, bad)
    with pytest.raises(InvalidInputError, match="not a whole"):
        import_model(other, io.BytesIO(b"no zip"))
    assert len(registry.list_models(other)) == 3


def test_a_version_in_use_cannot_be_deleted(store, trained):
    version = trained().version
    registry.set_alias(store, version)
    registry.set_alias(store, version, "trial")
    analyse_reviews(store)
    for release, message in (
        (lambda: registry.remove_alias(store, "trial"), "in use as"),
        (lambda: registry.set_alias(store, "fast"), "in use as production"),
        (lambda: analyse_reviews(store), "until rescoring ends"),
    ):
        with pytest.raises(ConflictError, match=message):
            registry.delete_model(store, version)
        release()
    registry.delete_model(store, version)
    assert not store.model_folder(version).exists() and version not in registry.model_names(store)
    with store.read() as connection:
        assert connection.scalar(select(func.count()).select_from(scores)) == 500


def test_a_full_disk_while_saving_a_model_leaves_nothing_behind(store, trained, monkeypatch):
    def save_onto_a_full_disk(self, folder, save=LinearClassifier.save):
        (folder / "weights.safetensors").symlink_to("/dev/full")
        save(self, folder)

    before = registry.list_models(store)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(LinearClassifier, "save", save_onto_a_full_disk)
        trained()
    assert registry.list_models(store) == before and not list(store.model_folder(".staging").iterdir())
    assert LoadedModels(store).get(trained().version)


def test_a_training_that_runs_twice_registers_one_version(store, trained):
    assert trained().version == trained().version != trained(seed=1, sample=300).version
