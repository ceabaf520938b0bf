"""The recipes by name. A recipe's module is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from rxpulse_ml.errors import InvalidInputError, MissingExtraError
from rxpulse_ml.labels import Task

if TYPE_CHECKING:
    from rxpulse_ml.recipes.base import Classifier


@dataclass(frozen=True)
class Recipe:
    summary: str
    classifier: str  # "module:Class" within this package
    defaults: Mapping[str, Any] = field(default_factory=dict)
    training_needs: tuple[str, ...] = ()  # modules of the `train` extra


RECIPES = {
    "linear": Recipe("Logistic regression on TF-IDF of word 1–2 grams", "linear:LinearClassifier"),
}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise InvalidInputError(f"There is no recipe {name!r}. Choose one of: {', '.join(RECIPES)}.")
    return RECIPES[name]


def build(
    name: str, task: Task, settings: Mapping[str, Any] | None = None, seed: int = 0
) -> "Classifier[Any]":
    """An empty classifier, with `settings` laid over the recipe's defaults."""
    recipe = find_recipe(name)
    module, _, attribute = recipe.classifier.partition(":")
    classifier: type[Classifier[Any]] = getattr(import_module(f"{__package__}.{module}"), attribute)
    try:
        chosen = classifier.settings_type.model_validate({**recipe.defaults, **(settings or {})})
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        known = ", ".join(classifier.settings_type.model_fields)
        raise InvalidInputError(f"Bad settings for {name} ({faults}). Its settings are: {known}.") from None
    return classifier(task, chosen, seed)


def require_extra(purpose: str, *modules: str) -> None:
    """Stop before any work if libraries of the `train` extra are missing."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(
            f"{purpose} needs {' and '.join(missing)}. "
            'In a clone of RxPulse, run: pip install ".[train]" (or: make setup).'
        )
