import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

from rxpulse_ml.errors import DamagedModelError, InvalidInputError, MissingExtraError
from rxpulse_ml.examples import Example, Examples
from rxpulse_ml.labels import Task
from rxpulse_ml.model import load_model
from rxpulse_ml.plans import Plan
from rxpulse_ml.progress import silent
from rxpulse_ml.recipes.catalog import RECIPES, build
from rxpulse_ml.text.tokens import tokenise
from rxpulse_ml.training.train import train_model
from tests.support.encoders import tiny_encoder
from tests.support.reviews import WORDS, invented_examples

EXAMPLES = invented_examples(700)
FAMILIES = ["linear", "naive-bayes", "random-forest", "svm", "passive-aggressive", "cnn", "bigru", "encoder"]
TEXTS = ["awful", "the of and", "zzz qqq", "wonderful relief this morning!", "rash nausea week " * 1000]


def small(recipe):
    """Settings under which the recipe learns the invented reviews in a moment."""
    known = type(build(recipe, Task()).settings).model_fields
    quick = {"trees": 12, "units": 16, "filters": 16, "dimensions": 24, "epochs": 12, "batch_size": 32}
    quick |= {"learning_rate": 0.01, "patience": 4, "gamma": "scale"}
    if recipe in ("encoder", "distilled"):
        quick |= {"encoder": tiny_encoder(), "teacher": tiny_encoder(), "teacher_share": 0.2, "epochs": 4}
    return {name: value for name, value in quick.items() if name in known}


def fitted(recipe, task=None, seed=0, progress=silent, examples=EXAMPLES, **settings):
    classifier = build(recipe, task or Task(), small(recipe) | settings, seed)
    examples = examples.labelled_for(classifier.task)
    classifier.fit(examples.part("train"), examples.part("validation"), progress)
    return classifier


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_learns_and_is_served_as_it_was_measured(recipe, tmp_path):
    manifest = train_model(EXAMPLES, tmp_path / "m", Plan(recipe=recipe, settings=small(recipe)))
    model, test = load_model(tmp_path / "m"), EXAMPLES.part("test")
    right = model.classifier.probabilities(test.texts).argmax(axis=2) == test.labels
    assert right.mean(axis=0).tolist() == [scores["accuracy"] for scores in manifest.metrics.values()]
    assert right.mean() > 0.8 > manifest.metrics["satisfaction"]["majority_accuracy"] + 0.2
    assert not model.was_trained_on(test.hashes).any()
    assert model.was_trained_on(EXAMPLES.part("train").hashes).all()
    assert {path.suffix for path in (tmp_path / "m").iterdir()} <= {
        ".json",
        ".txt",
        ".npy",
        ".safetensors",
        ".onnx",
    }

    together = model.classifier.probabilities(TEXTS)
    alone = np.concatenate([model.classifier.probabilities([text]) for text in TEXTS])
    assert np.allclose(together, alone, atol=1e-5)
    assert np.allclose(together.sum(axis=2), 1, atol=1e-5)


@pytest.mark.parametrize("recipe", FAMILIES)
def test_binary_training_on_one_aspect_is_seeded_and_reports_progress(recipe):
    task, seen = Task(("ease_of_use",), 2), []
    first = fitted(recipe, task, 3, lambda done, step: seen.append(done)).probabilities(TEXTS)
    assert first.shape == (len(TEXTS), 1, 2)
    assert first[3, 0, 1] > 0.5 > first[4, 0, 1]
    assert np.allclose(first, fitted(recipe, task, 3).probabilities(TEXTS), atol=1e-6)
    assert seen == sorted(seen) and 0 <= seen[0] < seen[-1] <= 1


@pytest.mark.parametrize("recipe", FAMILIES)
def test_raising_from_progress_cancels_training(recipe, tmp_path):
    def cancel(done, step):
        if done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_model(EXAMPLES, tmp_path / "m", Plan(recipe=recipe, settings=small(recipe)), cancel)
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("recipe", ["linear", "cnn", "bilstm"])
def test_the_end_of_a_long_text_is_read(recipe):
    start = "tablet doctor morning " * 800
    endings = [start + " ".join(WORDS[label]) for label in ("negative", "positive")]
    negative, positive = fitted(recipe).probabilities(endings)[:, 0, 2]
    assert positive > negative + 0.05


@pytest.mark.parametrize(
    ("recipe", "reference"),
    [
        ("naive-bayes", MultinomialNB()),
        ("random-forest", RandomForestClassifier(12, random_state=0)),
        ("logistic-regression", OneVsRestClassifier(LogisticRegression(solver="liblinear", tol=1e-3))),
        ("svm-counts", OneVsRestClassifier(SVC())),
    ],
)
def test_stored_arrays_answer_as_scikit_learn_does(recipe, reference):
    # Overlapping words make the problem hard, so that agreement is no accident.
    noisy = invented_examples(
        600, words={label: [*words, *WORDS["neutral"] * 2] for label, words in WORDS.items()}
    )
    train, texts = noisy.part("train"), noisy.part("test").texts
    classifier = fitted(recipe, Task(("satisfaction",)), examples=noisy, cleaning=[], ngrams=1)
    ours, words = classifier.probabilities(texts)[:, 0], CountVectorizer(analyzer=tokenise, dtype=float)
    reference.fit(words.fit_transform(train.texts), train.labels[:, 0])
    assert (ours.argmax(axis=1) == reference.predict(words.transform(texts))).all()
    if hasattr(reference, "predict_proba"):
        assert np.allclose(ours, reference.predict_proba(words.transform(texts)), atol=1e-3)


def test_aspects_may_be_rated_on_different_reviews(tmp_path):
    labels = ("negative", "neutral", "positive")
    rows = zip(EXAMPLES.texts, EXAMPLES.labels[:, 0], ["satisfaction", "effectiveness"] * 400, strict=False)
    partly = Examples.collect(Example(text, {aspect: labels[code]}) for text, code, aspect in rows)
    for recipe in ("linear", "svm", "gru"):
        manifest = train_model(partly, tmp_path / recipe, Plan(recipe=recipe, settings=small(recipe)))
        assert manifest.aspects == ("satisfaction", "effectiveness")
        assert min(scores["accuracy"] for scores in manifest.metrics.values()) > 0.75


def test_linear_keeps_no_ngram_of_fewer_than_five_texts(tmp_path):
    rare = [
        Example(f"{word} {'tablet ' * n}", {"satisfaction": "positive"}) for n in range(9) for word in "xy"
    ]
    rare = Examples.collect(rare).part("train")
    x, y = (np.flatnonzero([text[0] == word for text in rare.texts]) for word in "xy")
    train_model(
        Examples.join(EXAMPLES, rare.take(x[:4]), rare.take(y[:5])), tmp_path / "m", Plan(recipe="linear")
    )
    assert {"x", "y"} & set((tmp_path / "m" / "words.txt").read_text().split()) == {"y"}


def test_an_svm_refuses_too_many_rows_before_any_work(tmp_path):
    with pytest.raises(InvalidInputError, match="--sample 40000 or the linear recipe"):
        build("svm", Task()).check_size(150_000)
    steps, plan = [], Plan(recipe="svm-counts", settings={"max_rows": 100})
    with pytest.raises(InvalidInputError, match="--sample 100"):
        train_model(EXAMPLES, tmp_path / "m", plan, lambda *step: steps.append(step))
    assert not steps
    assert train_model(EXAMPLES, tmp_path / "m", plan.model_copy(update={"sample": 100})).data.train == 100


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"recipe": "nope"}, "Choose one of: linear"),
        ({"recipe": "linear", "settings": {"C": 1}}, "Its settings are: cleaning, c, min_texts"),
        ({"recipe": "linear", "settings": {"min_texts": 9999}}, "No word occurs in 9999"),
        ({"recipe": "linear", "sample": 1}, "No training review is"),
    ],
)
def test_bad_plans_name_their_fault(plan, message, tmp_path):
    with pytest.raises(InvalidInputError, match=message):
        train_model(EXAMPLES, tmp_path / "m", Plan(**plan))


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r'needs torch.*pip install "\.\[train\]"'):
        Plan(recipe="bilstm").check()


def test_neural_and_word2vec_models_are_served_without_the_train_extra(tmp_path):
    for recipe in ("cnn", "svm"):
        train_model(EXAMPLES, tmp_path / recipe, Plan(recipe=recipe, settings=small(recipe)))
    script = """
import pathlib, sys
from rxpulse_ml.model import load_model
for name in ("cnn", "svm"):
    print(load_model(pathlib.Path(name)).classifier.probabilities(["awful rash, useless"])[0, 0].argmax())
print({"torch", "gensim", "onnx"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split() == [
        b"0",
        b"0",
        b"set()",
    ]


@pytest.mark.parametrize("file", ["words.txt", "weights.safetensors", "trained-on.npy", "manifest.json"])
def test_a_damaged_file_is_refused(file, tmp_path):
    train_model(EXAMPLES, tmp_path / "m", Plan(recipe="linear"))
    (tmp_path / "m" / file).write_bytes((tmp_path / "m" / file).read_bytes()[:-5])
    with pytest.raises(DamagedModelError, match=file):
        load_model(tmp_path / "m")


def test_the_shipped_model_reads_plain_reviews():
    texts = ["This medicine changed my life, I feel wonderful.", "It did not work and made me terribly sick."]
    assert load_model().classifier.probabilities(texts)[:, 0].argmax(axis=1).tolist() == [2, 0]
