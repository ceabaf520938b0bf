import numpy as np
import pytest
from sklearn import metrics

from rxpulse_ml.labels import Task
from rxpulse_ml.training.metrics import binary_accuracy, measure, share_error


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_equal_scikit_learns(classes):
    random = np.random.default_rng(0)
    targets = random.integers(classes, size=500).astype(np.int8)
    chances = random.dirichlet(np.ones(classes), 500) * 0.8 + 0.2 * np.eye(classes)[targets]
    chosen, labels = chances.argmax(axis=1), Task(classes=classes).labels
    ours = measure(targets, chances, labels)
    by_class = metrics.precision_recall_fscore_support(targets, chosen)
    for name, values in zip(("precision", "recall", "f1"), by_class, strict=False):
        assert [ours[f"{name}_{label}"] for label in labels] == pytest.approx(values)
        assert ours[f"{name}_macro"] == pytest.approx(values.mean())
    assert ours["accuracy"] == metrics.accuracy_score(targets, chosen)
    assert ours["kappa"] == pytest.approx(metrics.cohen_kappa_score(targets, chosen))
    assert ours["confusion"] == metrics.confusion_matrix(targets, chosen).tolist()
    scores = chances if classes == 3 else chances[:, 1]
    assert ours["roc_auc"] == pytest.approx(metrics.roc_auc_score(targets, scores, multi_class="ovr"))


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    targets = np.array([1, 1, 1, 0] + [0, 0, 1, 1], dtype=np.int8)  # noqa: RUF005
    chances = np.array([[0.05, 0.95]] * 4 + [[0.6, 0.4]] * 4)
    assert measure(targets, chances, Task(classes=2).labels)["calibration_error"] == pytest.approx(0.15)


def test_binary_accuracy_ignores_neutral_reviews_and_the_neutral_probability():
    chances = np.array([[0.1, 0.7, 0.2], [0.1, 0.7, 0.2], [0.3, 0.6, 0.1], [1, 0, 0]])
    assert binary_accuracy(np.array([2, 0, 0, 1]), chances) == pytest.approx(2 / 3)


@pytest.mark.parametrize("planted", [0, 0.08])
def test_share_error_finds_a_planted_bias_between_groups(planted):
    random = np.random.default_rng(1)
    groups = random.integers(300, size=60_000)
    truth = 0.5 + random.choice([-planted, planted], 300)[groups]
    targets = (random.random(len(groups)) < truth).astype(np.int8)
    assert share_error(targets, np.full((len(groups), 2), 0.5), groups)[1] == pytest.approx(
        planted, abs=0.012
    )
