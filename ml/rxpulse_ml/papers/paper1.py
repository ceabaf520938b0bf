"""Paper 1: four models on five sets of WebMD reviews."""

from collections.abc import Mapping
from typing import Any

from rxpulse_ml.evaluation.scores import majority_scores
from rxpulse_ml.evaluation.splits import Fold, stratified_folds
from rxpulse_ml.evaluation.words import WordCounts
from rxpulse_ml.examples import Examples
from rxpulse_ml.features.vectors import CBOW
from rxpulse_ml.labels import Task
from rxpulse_ml.papers import published
from rxpulse_ml.papers.workbench import Scores, Table, Workbench, points
from rxpulse_ml.text.cleaning import PAPER_1_CLEANING
from rxpulse_ml.text.tokens import tokenise

EFFECTIVENESS, SATISFACTION = Task(("effectiveness",), 2), Task(("satisfaction",), 2)

_MEASURES = ("precision_positive", "recall_positive", "f1_positive")
_TOLERANCES = (4, 4, 2.5)
_COLUMNS = ["Texts", "Precision", "Recall", "F1", "Majority F1", "Paper's P / R / F1"]


def reproduce(
    bench: Workbench,
    corpus: Examples,
    stand_ins: Mapping[str, Examples],
    originals: Mapping[str, Examples],
    most: int,
    folds: int,
) -> list[Table]:
    """`stand_ins` has all five sets, cut to `most` texts here; one of `originals` replaces its namesake."""
    drawn = {
        name: stand_ins[name].labelled_for(EFFECTIVENESS).sample(most, bench.seed) for name in published.SETS
    }
    sets = drawn | {name: examples.labelled_for(EFFECTIVENESS) for name, examples in originals.items()}
    # The original files have no satisfaction ratings.
    rated = {
        name: stand_ins[name].labelled_for(SATISFACTION).sample(most, bench.seed) for name in published.SETS
    }
    # Unlike the paper's, these vectors have seen no text that is tested on.
    unseen = corpus.without(Examples.join(*sets.values(), *rated.values()))
    vectors = {"vectors": bench.vectors(CBOW, unseen, PAPER_1_CLEANING, 100)}
    settings: dict[str, dict[str, Any]] = {
        "naive-bayes": {},
        "svm": vectors,
        "random-forest": {},
        "cnn": vectors,
    }

    def label(name: str) -> str:
        return name if name in originals else f"{name} (stand-in)"

    tables, in_order = [], []
    for number, (recipe, printed) in enumerate(published.EFFECTIVENESS.items(), 2):
        rows = []
        for name, examples in sets.items():
            split = stratified_folds(examples, EFFECTIVENESS, folds, bench.seed)
            scores = bench.scores(f"{recipe} on {name}", recipe, EFFECTIVENESS, split, settings[recipe])
            verdict = compare(scores, printed[name]) if name in originals else ""
            rows.append([label(name), *_cells(scores, split, EFFECTIVENESS, printed[name]), verdict])
            if verdict == "differs":
                split = stratified_folds(examples, EFFECTIVENESS, folds, bench.seed, shuffle=False)
                scores = bench.scores(
                    f"{recipe} on {name} in order", recipe, EFFECTIVENESS, split, settings[recipe]
                )
                cells = _cells(scores, split, EFFECTIVENESS, printed[name])
                in_order.append([f"{recipe}, {name}", *cells, compare(scores, printed[name])])
        tables.append(
            Table(
                title=f"Table {number}: {recipe}, effectiveness",
                headings=["Set", *_COLUMNS, "Verdict"],
                rows=rows,
            )
        )
    if in_order:
        title = "Those that differ, with the paper's unshuffled folds"
        tables.append(Table(title=title, headings=["Model and set", *_COLUMNS, "Verdict"], rows=in_order))

    rows = []
    for name, examples in rated.items():
        split = stratified_folds(examples, SATISFACTION, folds, bench.seed)
        scores = bench.scores(f"svm on {name}'s satisfaction", "svm", SATISFACTION, split, vectors)
        rows.append(
            [f"{name} (stand-in)", *_cells(scores, split, SATISFACTION, published.SVM_SATISFACTION[name])]
        )
    tables.append(Table(title="Table 6: svm, satisfaction", headings=["Set", *_COLUMNS], rows=rows))

    tested = {name: examples for name, examples in sets.items() if name != "common"}
    train = originals.get("common", stand_ins["common"]).labelled_for(EFFECTIVENESS)
    train = train.without(Examples.join(*tested.values())).sample(2 * most, bench.seed)
    splits, rows = [[Fold(train, examples)] for examples in tested.values()], []
    for recipe, printed in published.CROSS_DOMAIN.items():
        results = bench.scores_by_set(
            f"{recipe} across sets", recipe, EFFECTIVENESS, splits, settings[recipe]
        )
        for name, split, scores in zip(tested, splits, results, strict=True):
            rows.append([recipe, label(name), *_cells(scores, split, EFFECTIVENESS, printed[name])])
    title = f"Tables 7 and 8: trained on {len(train):,} texts of {label('common')}, effectiveness"
    tables.append(Table(title=title, headings=["Model", "Tested on", *_COLUMNS], rows=rows))

    rows = [
        [label(name), _informative(examples), published.INFORMATIVE_WORDS[name]]
        for name, examples in sets.items()
    ]
    return [
        *tables,
        Table(title="Table 9: most informative words", headings=["Set", "Ours", "Paper's"], rows=rows),
    ]


def compare(scores: Scores, printed: published.Figures) -> str:
    """F1 alone is nearly met by always answering "positive", so precision and recall must agree too."""
    gaps = [100 * scores[name].mean - figure for name, figure in zip(_MEASURES, printed, strict=True)]
    if all(abs(gap) <= tolerance for gap, tolerance in zip(gaps, _TOLERANCES, strict=True)):
        return "agrees"
    return "better" if min(gaps) >= 0 else "differs"


def _cells(scores: Scores, split: list[Fold], task: Task, printed: published.Figures) -> list[str]:
    return [
        f"{sum(len(fold.test) for fold in split):,}",
        *(points(scores[name], spread=len(split) > 1) for name in _MEASURES),
        points(majority_scores(split, task)["f1_positive"]),
        " / ".join(f"{figure:.1f}" for figure in printed),
    ]


def _informative(examples: Examples) -> str:
    counts = WordCounts(
        list(map(tokenise, examples.texts)), examples.targets(EFFECTIVENESS)[:, 0], EFFECTIVENESS.labels
    )
    signs = {"positive": "+", "negative": "−"}
    return ", ".join(f"{word.word} {signs[word.label]}{word.ratio:.0f}" for word in counts.informative()[:10])
