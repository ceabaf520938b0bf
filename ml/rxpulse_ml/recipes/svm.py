"""Support vector machine with an RBF kernel."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat
from scipy.sparse import csr_array, issparse

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.base import Probabilities
from rxpulse_ml.recipes.features import FeatureSettings
from rxpulse_ml.recipes.margins import contests, fit_scale, from_margins
from rxpulse_ml.recipes.shallow import Labelled, ShallowClassifier


class SvmSettings(FeatureSettings):
    c: PositiveFloat = 1
    gamma: PositiveFloat | Literal["scale"] = "scale"
    max_rows: int = Field(40_000, ge=1, description="More training rows than this are refused.")


class SvmClassifier(ShallowClassifier[SvmSettings]):
    settings_type = SvmSettings

    @property
    def uses_validation(self) -> bool:
        return True

    def check_size(self, rows: int) -> None:
        if rows > self.settings.max_rows:
            raise InvalidInputError(
                f"An RBF SVM is refused for {rows:,} rows: its time grows with their square, soon to hours. "
                f"Use --sample {self.settings.max_rows} or the linear recipe, or raise max_rows."
            )

    def fit_head(self, train: Labelled, validation: Labelled, progress: Progress) -> Arrays:
        from sklearn.svm import SVC

        gamma = self.settings.gamma
        if gamma == "scale":
            variance = (train.rows * train.rows).mean() - train.rows.mean() ** 2
            gamma = float(1 / (train.rows.shape[1] * variance)) if variance > 0 else 1.0
        wanted = contests(train.targets, self.task.classes)
        duals, biases = np.zeros((len(train.targets), len(wanted))), np.zeros(len(wanted))
        for index, targets in enumerate(wanted):
            progress(index / len(wanted), "fitting the SVM")
            fitted = SVC(C=self.settings.c, gamma=gamma, cache_size=1000).fit(train.rows, targets)
            weights = fitted.dual_coef_.toarray() if issparse(fitted.dual_coef_) else fitted.dual_coef_
            duals[fitted.support_, index], biases[index] = weights[0], fitted.intercept_[0]
        used = np.flatnonzero(duals.any(axis=1))
        support = train.rows[used].astype(np.float64)
        head: Arrays = {"duals": duals[used], "biases": biases, "gamma": np.array([gamma])}
        head["norms"] = (support * support).sum(axis=1)
        if issparse(support):
            by_feature = support.T.tocsr()
            head |= {"data": by_feature.data, "indices": by_feature.indices, "starts": by_feature.indptr}
        else:
            head["support"] = support
        return head | {"scale": fit_scale(_margins(head, validation.rows), validation.targets)}

    def apply_head(self, head: Arrays, rows: Any) -> Probabilities:
        return from_margins(_margins(head, rows), head["scale"][0])


def _margins(head: Arrays, rows: Any) -> NDArray[np.float64]:
    rows = rows.astype(np.float64)
    if "support" in head:
        products = rows @ head["support"].T
    else:
        shape = rows.shape[1], len(head["norms"])
        products = (rows @ csr_array((head["data"], head["indices"], head["starts"]), shape=shape)).toarray()
    distances = (rows * rows).sum(axis=1)[:, None] + head["norms"] - 2 * products
    return np.asarray(np.exp(-head["gamma"] * distances) @ head["duals"] + head["biases"])
