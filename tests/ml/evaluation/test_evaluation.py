import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.evaluation import evaluate as module
from rxpulse_ml.evaluation.evaluate import evaluate
from rxpulse_ml.evaluation.report import render_report
from rxpulse_ml.examples import UNLABELLED, Example, Examples
from rxpulse_ml.plans import EvaluationPlan
from rxpulse_ml.text.tokens import tokenise
from tests.support.reviews import SWAPPED, WORDS, invented_examples, invented_rows

NOISY = invented_examples(
    900, words={label: [*words, *WORDS["neutral"] * 3] for label, words in WORDS.items()}
)


def plan(**changes):
    return EvaluationPlan(**{"recipe": "naive-bayes", "folds": 3, **changes})


def test_folds_score_exactly_as_a_plain_pipeline_refitted_each_time():
    ours = evaluate(NOISY, plan(folds=10, settings={"cleaning": []}))
    pipeline = make_pipeline(CountVectorizer(analyzer=tokenise), MultinomialNB())
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    plain = cross_validate(
        pipeline, NOISY.texts, NOISY.labels[:, 0], cv=folds, scoring=["accuracy", "f1_macro"]
    )
    for name in ("accuracy", "f1_macro"):
        assert ours.metrics[name].mean == pytest.approx(plain[f"test_{name}"].mean())
        assert ours.metrics[name].std == pytest.approx(plain[f"test_{name}"].std())
    majority = np.bincount(NOISY.labels[:, 0]).max() / len(NOISY)
    assert ours.baseline["accuracy"].mean == pytest.approx(majority, abs=1e-3)
    assert (ours.baseline["kappa"].mean, ours.baseline["roc_auc"].mean) == (0, 0.5)
    assert np.sum(ours.confusion, axis=1).tolist() == list(ours.class_balance.values())


def test_repeated_texts_cannot_be_memorised_across_folds():
    random = np.random.default_rng(0)
    rows = [
        Example(f"{row['text']} unique{number}", {"satisfaction": random.choice(["negative", "positive"])})
        for number, row in enumerate(invented_rows(300))
    ]
    copies = [Example(row.text.upper() + "!", row.labels) for row in rows]
    found = evaluate(
        Examples.collect(rows + copies * 3), plan(recipe="random-forest", classes=2, settings={"trees": 10})
    )
    assert found.n == 300
    assert found.metrics["accuracy"].mean < 0.62


def test_cross_domain_tests_each_set_and_never_trains_on_its_texts():
    train, opposite = invented_examples(300), invented_examples(100, 5, SWAPPED)
    overlapping = train.sample(120, 0)
    found = evaluate(train, plan(classes=2), {"same": overlapping, "opposite": opposite}, name="home")
    assert [(run.name, run.method) for run in (found, *found.others)] == [
        ("home → same", "cross-domain"),
        ("home → opposite", "cross-domain"),
    ]
    assert found.train + found.n == found.others[0].train == (train.labels[:, 0] != 1).sum()
    assert found.metrics["accuracy"].mean > 0.95 > 0.05 > found.others[0].metrics["accuracy"].mean


def test_aspects_stand_side_by_side_on_the_permanent_test_part():
    labels = NOISY.labels.copy()
    labels[:, 1] = np.random.default_rng(0).permutation(labels[:, 1])
    found = evaluate(
        replace(NOISY, labels=labels), plan(aspects=["satisfaction", "effectiveness"], hold_out=True)
    )
    assert (found.aspect, found.others[0].aspect) == ("satisfaction", "effectiveness")
    assert found.n == found.others[0].n == len(NOISY.part("test"))
    assert found.metrics["kappa"].mean > 0.3 > found.others[0].metrics["kappa"].mean


def test_the_default_aspect_is_one_that_most_texts_have():
    labels = NOISY.labels.copy()
    labels[100:, 0] = UNLABELLED
    assert evaluate(replace(NOISY, labels=labels), plan()).aspect == "effectiveness"


def test_grid_search_picks_the_best_without_seeing_the_test_texts(monkeypatch):
    seen, predict = [], module.predict_folds

    def spy(empty, folds, progress):
        seen.append({hashed for fold in folds for part in fold for hashed in part.hashes})
        return predict(empty, folds, progress)

    monkeypatch.setattr(module, "predict_folds", spy)
    found = evaluate(NOISY, plan(grid={"alpha": [1e6, 1], "ngrams": [1]}))
    assert [point.settings["alpha"] for point in found.grid] == [1, 1e6]
    assert (found.settings["alpha"], found.method) == (1, "hold-out")
    tested = set(NOISY.part("test").hashes)
    assert [bool(tested & hashes) for hashes in seen] == [False, False, True]


def test_words_and_causes_of_error():
    planted = {
        "Not wonderful, never perfect, no relief": "negation",
        "Is this wonderful relief excellent?": "question",
        "Wonderful relief, perfect medicashun": "misspelling",
        "Wonderful relief from my PTSD today, perfect": "acronym",
        "wonderful relief " * 80: "long context",
    }
    rows = [Example(text, {"satisfaction": "negative"}) for text in planted]
    found = evaluate(Examples.join(invented_examples(400), Examples.collect(rows)), plan(classes=2))
    causes = {mistake.text: mistake.causes for mistake in found.errors.worst}
    for text, cause in planted.items():
        assert cause in causes[text.strip()]
        assert found.errors.by_cause[cause].accuracy == 0
    assert found.errors.by_cause["none"].accuracy == 1
    telling = {word.word: word.label for word in found.informative_words[:4]}
    assert telling == dict.fromkeys(["wonderful", "relief", "perfect", "excellent"], "positive")
    assert "the" not in found.frequent_words["positive"] and "doctor" in found.frequent_words["positive"]


def test_the_report_is_one_file_and_quotes_reviews_as_text():
    hostile = Example(
        "<script>alert(1)</script> wonderful relief perfect happy", {"satisfaction": "negative"}
    )
    found = evaluate(
        Examples.join(invented_examples(500), Examples.collect([hostile])), plan(learning_curve=True)
    )
    assert [point.train for point in found.learning_curve] == [84, 167, 334]
    page = render_report(found)
    assert "&lt;script&gt;alert(1)" in page and "<script" not in page
    assert {source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:"}
    for title in (
        "Confusion",
        "ROC",
        "Calibration",
        "Learning curve",
        "Class balance",
        "Frequent words: neutral",
    ):
        assert f"<figcaption>{title}" in page


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"folds": 100, "sample": 150}, "too few for 100 folds"),
        ({"grid": {"alpha": []}}, "A grid needs a value"),
    ],
)
def test_impossible_plans_name_their_fault(changes, message):
    with pytest.raises(InvalidInputError, match=message):
        evaluate(NOISY, plan(**changes))
