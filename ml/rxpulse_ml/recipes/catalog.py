"""The recipes by name. A recipe's module is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from rxpulse_ml.errors import InvalidInputError, MissingExtraError
from rxpulse_ml.labels import Task
from rxpulse_ml.text.cleaning import PAPER_1_CLEANING, PAPER_2_CLEANING

if TYPE_CHECKING:
    from rxpulse_ml.recipes.base import Classifier


@dataclass(frozen=True)
class Use:
    purpose: str
    takes: str  # roughly, to train on 10,000 texts with two cores


_SECONDS, _MINUTES, _LONG = "under a minute", "a few minutes", "ten minutes or more"


@dataclass(frozen=True)
class Recipe:
    summary: str
    use: Use
    classifier: str  # "module:Class" within this package
    defaults: Mapping[str, Any] = field(default_factory=dict)


_FOREST, _SVM, _HYPERPLANES = (
    "forest:ForestClassifier",
    "svm:SvmClassifier",
    "hyperplanes:HyperplaneClassifier",
)
_FOR_PAPER_1, _FOR_PAPER_2 = "Reproduces paper 1", "Reproduces paper 2"
_PAPER_1 = {"cleaning": PAPER_1_CLEANING}
_FEATURES = {
    "counts": {"cleaning": PAPER_2_CLEANING, "features": "counts", "ngrams": 2, "min_texts": 4},
    "tfidf": {"cleaning": PAPER_2_CLEANING, "features": "tfidf", "ngrams": 2, "max_features": 12_000},
}
_LEARNERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "random-forest": ("Random forest", _FOREST, {"criterion": "entropy"}),
    "svm": ("SVM", _SVM, {}),
    **{
        name: (title, _HYPERPLANES, {"learner": name})
        for name, title in (
            ("passive-aggressive", "Passive-aggressive learner"),
            ("logistic-regression", "Logistic regression"),
            ("sgd", "Stochastic gradient descent"),
        )
    },
}
_RECURRENT = {
    "cleaning": PAPER_2_CLEANING,
    "training_words": 100,
    "batch_size": 128,
    "learning_rate": 1e-2,
    "epochs": 100,
    "monitor": "accuracy",
}
_EMBEDDINGS: dict[str, dict[str, Any]] = {
    "": {"vectors": "learned", "dimensions": 200},
    "-pretrained": {"vectors": "skip-gram", "dimensions": 300},
}

PAPER_1_RECIPES = {
    "naive-bayes": Recipe(
        "Multinomial Naive Bayes on word counts",
        Use(_FOR_PAPER_1, _SECONDS),
        "naive_bayes:NaiveBayesClassifier",
        _PAPER_1,
    ),
    "svm": Recipe(
        "RBF SVM on mean word2vec",
        Use(_FOR_PAPER_1, _MINUTES),
        _SVM,
        {**_PAPER_1, "features": "mean-vectors", "c": 10, "gamma": 0.01},
    ),
    "random-forest": Recipe("Random forest on word counts", Use(_FOR_PAPER_1, _MINUTES), _FOREST, _PAPER_1),
    "cnn": Recipe(
        "Convolutional network on word2vec", Use(_FOR_PAPER_1, _LONG), "cnn:CnnClassifier", _PAPER_1
    ),
}
PAPER_2_RECIPES = {
    f"{learner}-{kind}": Recipe(
        f"{title} on {'TF-IDF' if kind == 'tfidf' else kind} of 1–2 grams",
        Use(_FOR_PAPER_2, _SECONDS if classifier == _HYPERPLANES else _MINUTES),
        classifier,
        {**features, **settings},
    )
    for kind, features in _FEATURES.items()
    for learner, (title, classifier, settings) in _LEARNERS.items()
} | {
    f"{prefix}{cell}{suffix}": Recipe(
        f"{'Two' if prefix else 'One'}-way {cell.upper()} on {'pretrained' if suffix else 'learned'} vectors",
        Use(_FOR_PAPER_2, _LONG),
        "recurrent:RecurrentClassifier",
        {**_RECURRENT, **embedding, "cell": cell, "bidirectional": bool(prefix)},
    )
    for suffix, embedding in _EMBEDDINGS.items()
    for cell in ("lstm", "gru")
    for prefix in ("", "bi")
}
RECIPES = {
    "linear": Recipe(
        "Logistic regression on TF-IDF of 1–2 grams, uncleaned",
        Use("The quickest useful model, and the one to try first", _SECONDS),
        "linear:LinearClassifier",
    ),
    "encoder": Recipe(
        "A pretrained Transformer encoder, fine-tuned",
        Use("Accurate, but slow to answer; downloads its encoder", _LONG),
        "encoder:EncoderClassifier",
    ),
    "distilled": Recipe(
        "A two-way LSTM taught by a fine-tuned encoder",
        Use("Accurate and quick to answer, as shipped; downloads its teacher", _LONG),
        "distilled:DistilledClassifier",
    ),
    **PAPER_1_RECIPES,
    **PAPER_2_RECIPES,
    # Only paper 2 has these three, so their plain names are free.
    **{name: PAPER_2_RECIPES[f"{name}-counts"] for name in _LEARNERS if name not in PAPER_1_RECIPES},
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


class RecipeDescription(BaseModel):
    name: str
    summary: str
    purpose: str
    takes: str = Field(description="Roughly, to train on 10,000 texts with two cores.")
    settings: dict[str, Any]
    needs_train_extra: bool
    available: bool = Field(description="Whether this install has the libraries to train it.")


def describe_recipes() -> list[RecipeDescription]:
    return [
        RecipeDescription(
            name=name,
            summary=recipe.summary,
            purpose=recipe.use.purpose,
            takes=recipe.use.takes,
            settings=(empty := build(name, Task())).settings.model_dump(mode="json"),
            needs_train_extra=bool(empty.training_needs()),
            available=all(map(find_spec, empty.training_needs())),
        )
        for name, recipe in RECIPES.items()
    ]


def build_to_train(
    name: str, task: Task, settings: Mapping[str, Any] | None = None, seed: int = 0
) -> "Classifier[Any]":
    """Like `build`, for an install that must also have the recipe's training libraries."""
    classifier = build(name, task, settings, seed)
    require_extra(f"Training the {name} recipe", *classifier.training_needs())
    return classifier


def require_extra(purpose: str, *modules: str) -> None:
    """Stop before any work if libraries of the `train` extra are missing."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(
            f"{purpose} needs {' and '.join(missing)}. "
            'In a clone of RxPulse, run: pip install ".[train]" (or: make setup).'
        )
