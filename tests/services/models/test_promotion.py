from rxpulse_ml.recipes import catalog
from rxpulse_services.models import registry
from rxpulse_services.training.evaluation import compare_versions
from rxpulse_services.training.requests import TrainingRequest
from rxpulse_services.training.train import train
from tests.support.reviews import SWAPPED, invented_rows


def test_a_rollback_leaves_nothing_to_roll_back_to(store):
    first = registry.get_model(store, "production").version
    registry.set_alias(store, "fast")
    assert registry.previous_production(store) == first
    registry.set_alias(store, first)
    assert registry.previous_production(store) is None


def test_a_winner_that_answers_less_is_not_better(store, load):
    load(invented_rows(300, words=SWAPPED))
    narrow = train(store, TrainingRequest(recipe="linear", aspects=["satisfaction"])).version
    found = compare_versions(store, narrow, "fast")
    assert found.aspects["satisfaction"].winner == narrow
    assert (found.better, found.lost) == (False, ["effectiveness", "ease of use"])
    assert "clearly worse" in compare_versions(store, "fast", narrow).verdict


def test_a_recipe_is_unavailable_without_its_libraries(monkeypatch):
    monkeypatch.setattr(catalog, "find_spec", lambda module: None if module == "torch" else module)
    available = {recipe.name: recipe.available for recipe in catalog.describe_recipes()}
    assert [available[name] for name in ("linear", "svm", "cnn", "distilled")] == [True, True, False, False]
