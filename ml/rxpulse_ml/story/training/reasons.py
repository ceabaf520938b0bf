"""Fits the model of why writers stopped."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MultiLabelBinarizer

from rxpulse_ml.story.findings import REASONS
from rxpulse_ml.story.outputs import COURSE
from rxpulse_ml.story.reader import Network
from rxpulse_ml.story.reasons import (
    NETWORK_SHARE,
    SIGNALS,
    SUBJECT,
    ReasonModel,
    network_vote,
    signals_of,
    terms_of,
)
from rxpulse_ml.story.training.labels import Labelled

_FOLDS = 5
_LEAST_REVIEWS = 3  # for a term to be kept
# A smaller scale holds a term's weight back more.
_TEXT_SCALE, _SUBJECT_SCALE = 0.35, 0.5


def fit_reasons(training: Sequence[Labelled], network: Network, least_stopped: float) -> ReasonModel:
    """Learns from the reviews that are read as stopped.

    Each reason's threshold finds it, in cross-validation, as often as it is labelled in all the reviews,
    so that shares can be compared. The network has seen these reviews and is too sure of their reasons,
    so its vote has a fixed share and is no input to the fit.
    """
    labelled = Counter(reason for one in training for reason in one.labels.reasons)
    stops = [
        (reading, one.labels.reasons)
        for one in training
        if (reading := network.reading(*one.review)).answer.whole[COURSE][0] >= least_stopped
    ]
    if not stops:
        return ReasonModel.empty()
    found = [terms_of(reading) for reading, _ in stops]
    counts = Counter(term for terms in found for term in terms)
    kept = {term for term, count in counts.items() if count >= _LEAST_REVIEWS}
    terms = sorted(kept)
    present = MultiLabelBinarizer(classes=terms, sparse_output=True).fit_transform(
        [own & kept for own in found]
    )
    features = sparse.hstack([present, np.array([signals_of(reading) for reading, _ in stops])], "csr")
    scales = np.array([_SUBJECT_SCALE if term.startswith(SUBJECT) else _TEXT_SCALE for term in terms])
    votes = np.array([network_vote(reading) for reading, _ in stops])

    weights, thresholds = np.zeros((features.shape[1], len(REASONS))), np.full(len(REASONS), np.inf)
    for column, reason in enumerate(REASONS):
        wanted, scores = np.array([reason in reasons for _, reasons in stops]), votes[:, column].copy()
        if not wanted.any():
            continue
        bias = 0.0
        # With too few examples on either side, the network's vote decides alone.
        if min(wanted.sum(), (~wanted).sum()) >= _FOLDS:
            for seen, unseen in StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(votes, wanted):
                slopes, bias = _fit(features[seen], wanted[seen], scales)
                scores[unseen] += features[unseen] @ slopes + bias
            weights[:, column], bias = _fit(features, wanted, scales)
        thresholds[column] = np.sort(scores)[-min(labelled[reason], len(stops))] - bias
    return ReasonModel(terms, weights.astype(np.float16), thresholds)


def _fit(
    features: sparse.csr_matrix, wanted: NDArray[np.bool_], scales: NDArray[np.float64]
) -> tuple[NDArray[np.float64], float]:
    """Terms are scaled by their naive Bayes log-count ratio, which lets a rare but telling one count."""
    inside, outside = (1 + side @ features[:, : len(scales)] for side in (wanted, ~wanted))
    ratios = np.log(inside / inside.sum() / (outside / outside.sum()))
    scaled = np.concatenate([scales * ratios, np.ones(SIGNALS)])
    model = LogisticRegression(solver="liblinear", intercept_scaling=5, random_state=0)
    model.fit(features @ sparse.diags(scaled), wanted)
    return (1 - NETWORK_SHARE) * scaled * model.coef_[0], (1 - NETWORK_SHARE) * float(model.intercept_[0])
