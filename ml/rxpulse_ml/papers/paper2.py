"""Paper 2: eighteen combinations on Drugs.com reviews, and a test of where its 96–97% comes from."""

from dataclasses import replace

import numpy as np

from rxpulse_ml.evaluation.scores import majority_scores
from rxpulse_ml.evaluation.splits import Fold, stratified_folds
from rxpulse_ml.examples import Examples
from rxpulse_ml.features.vectors import SKIP_GRAM
from rxpulse_ml.labels import ASPECTS, LABELS, Task
from rxpulse_ml.papers import published
from rxpulse_ml.papers.workbench import Table, Workbench, points
from rxpulse_ml.text.cleaning import PAPER_2_CLEANING, WordReader

TASK = Task(("satisfaction",), 3)
# The share of the UCI set's test reviews that also stand in its training half.
REPEATED_SHARE = 0.6

_FOLDS = 5  # each is the paper's split: 80% to train and validate, 20% to test
_NEUTRAL_BAND = 0.05  # VADER's own threshold


def reproduce(bench: Workbench, reviews: Examples, corpus: Examples | None) -> list[Table]:
    """`corpus` is a larger set: it gives the pretrained vectors, and the size that the explanation needs."""
    reviews = reviews.labelled_for(TASK)
    folds = stratified_folds(reviews, TASK, _FOLDS, bench.seed)
    vectors = (
        {"vectors": bench.vectors(SKIP_GRAM, corpus.without(reviews), PAPER_2_CLEANING, 300)}
        if corpus
        else {}
    )
    measures = ("precision_macro", "recall_macro", "f1_macro")
    results = {"always the majority": majority_scores(folds, TASK)}
    for recipe in published.PAPER_2:
        results[recipe] = bench.scores(recipe, recipe, TASK, folds, vectors if "pretrained" in recipe else {})
    rows = [
        [
            name,
            points(scores["accuracy"], spread=True),
            *(points(scores[measure]) for measure in measures),
            " / ".join(f"{figure:.1f}" for figure in published.PAPER_2.get(name, ())),
        ]
        for name, scores in results.items()
    ]
    headings = ["Recipe", "Accuracy", "Macro precision", "Macro recall", "Macro F1", "Paper's A / P / R / F1"]
    tables = [
        Table(
            title=f"Tables 2 and 3: {len(reviews):,} texts, labels from stars", headings=headings, rows=rows
        ),
        _class_shares(reviews),
        _explanation(
            bench, reviews, "the same texts", ("random-forest-counts", "logistic-regression-counts"), _FOLDS
        ),
    ]
    if corpus:
        tables.append(
            _explanation(bench, corpus.labelled_for(TASK), "the corpus", ("logistic-regression-counts",), 1)
        )
    return tables


def lexicon_labelled(examples: Examples, *, cleaned: bool) -> Examples:
    """The same texts, labelled by VADER instead of by their writers' stars."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer()
    texts = map(" ".join, WordReader(PAPER_2_CLEANING)(examples.texts)) if cleaned else examples.texts
    polarity = np.array([vader.polarity_scores(text)["compound"] for text in texts])
    labels = examples.labels.copy()
    labels[:, ASPECTS.index("satisfaction")] = 1 + np.sign(polarity) * (abs(polarity) >= _NEUTRAL_BAND)
    return replace(examples, labels=labels)


def with_repeats(fold: Fold, seed: int) -> Fold:
    """Deliberately break the split, by copying test texts into the training rows."""
    repeated = fold.test.sample(round(REPEATED_SHARE * len(fold.test)), seed)
    # As many others leave, so that the training size stays the same.
    return Fold(Examples.join(fold.train.sample(len(fold.train) - len(repeated), seed), repeated), fold.test)


def _class_shares(reviews: Examples) -> Table:
    labellings = {
        "Stars": reviews,
        "VADER on the raw text": lexicon_labelled(reviews, cleaned=False),
        "VADER on the cleaned text": lexicon_labelled(reviews, cleaned=True),
    }
    sizes = {"The paper's classes": np.array([published.PAPER_2_CLASS_SIZES[label] for label in LABELS])}
    sizes |= {name: np.bincount(found.targets(TASK)[:, 0], minlength=3) for name, found in labellings.items()}
    rows = [
        [name, *(f"{100 * size / counts.sum():.1f}" for size in counts)] for name, counts in sizes.items()
    ]
    return Table(title="Class shares by labelling", headings=["Labels", *LABELS], rows=rows)


def _explanation(
    bench: Workbench, examples: Examples, name: str, recipes: tuple[str, ...], used: int
) -> Table:
    rows = []
    for labels, labelled in (("stars", examples), ("VADER", lexicon_labelled(examples, cleaned=True))):
        folds = stratified_folds(labelled, TASK, _FOLDS, bench.seed)[:used]
        for repeats, split in (("none", folds), ("60%", [with_repeats(fold, bench.seed) for fold in folds])):
            scores = [
                bench.scores(f"{recipe}, {labels}, {repeats}", recipe, TASK, split) for recipe in recipes
            ]
            rows.append(
                [labels, repeats, *(points(s["accuracy"]) for s in (majority_scores(split, TASK), *scores))]
            )
    title = f"Accuracy by labels and repeats, on {name} ({len(examples):,})"
    return Table(
        title=title, headings=["Labels", "Test texts also trained on", "Majority", *recipes], rows=rows
    )
