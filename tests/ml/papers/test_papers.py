import numpy as np
import pytest

from rxpulse_ml.evaluation.results import Spread
from rxpulse_ml.evaluation.splits import Fold, stratified_folds
from rxpulse_ml.examples import Example, Examples
from rxpulse_ml.papers import paper1, paper2, workbench
from rxpulse_ml.papers.workbench import Workbench
from rxpulse_ml.progress import silent
from tests.support.reviews import invented_examples


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ((81, 87, 84), "agrees"),
        ((86, 95, 90), "better"),
        ((71, 100, 83), "differs"),
        ((77, 87, 81), "differs"),
    ],
)
def test_always_answering_positive_does_not_count_as_agreement(ours, verdict):
    names = ("precision_positive", "recall_positive", "f1_positive")
    scores = {name: Spread(mean=value / 100, std=0) for name, value in zip(names, ours, strict=True)}
    assert paper1.compare(scores, (80, 90, 84.6)) == verdict


def test_a_checkpoint_serves_only_the_very_same_experiment(tmp_path, monkeypatch):
    folds = stratified_folds(invented_examples(200), paper2.TASK, 2, 0)
    first = Workbench(tmp_path, 0, silent).scores("", "naive-bayes", paper2.TASK, folds)
    monkeypatch.setattr(workbench, "predict_folds", lambda *_: 1 / 0)
    bench = Workbench(tmp_path, 0, silent)
    assert bench.scores("", "naive-bayes", paper2.TASK, folds) == first
    for other_folds, settings in ((folds[:1], {}), (folds, {"alpha": 2})):
        with pytest.raises(ZeroDivisionError):
            bench.scores("", "naive-bayes", paper2.TASK, other_folds, settings)


def test_simulated_repeats_keep_the_training_size():
    fold = paper2.with_repeats(Fold(invented_examples(400), invented_examples(100, 1)), 0)
    assert len(fold.train) == 400
    assert np.isin(fold.test.hashes, fold.train.hashes).sum() == 60


def test_lexicon_labels_follow_the_words_and_not_the_stars():
    texts = ["My terrible pain is gone", "One tablet at night", "Great, another rash"]
    examples = Examples.collect(Example(text, {"satisfaction": "neutral"}) for text in texts)
    assert paper2.lexicon_labelled(examples, cleaned=True).labels[:, 0].tolist() == [0, 1, 2]
