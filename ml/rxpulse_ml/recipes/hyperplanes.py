"""Logistic regression, SGD and passive-aggressive: three ways to fit one hyperplane per class."""

import warnings
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.base import Probabilities
from rxpulse_ml.recipes.features import FeatureSettings
from rxpulse_ml.recipes.margins import contests, fit_scale, from_margins
from rxpulse_ml.recipes.shallow import Labelled, ShallowClassifier


class HyperplaneSettings(FeatureSettings):
    learner: Literal["logistic-regression", "sgd", "passive-aggressive"]
    c: PositiveFloat = Field(1, description="The cost, for logistic regression and passive-aggressive.")
    alpha: PositiveFloat = Field(1e-4, description="The penalty, for SGD.")
    max_iterations: int = Field(200, ge=1)
    tolerance: PositiveFloat = 1e-3


class HyperplaneClassifier(ShallowClassifier[HyperplaneSettings]):
    settings_type = HyperplaneSettings

    @property
    def uses_validation(self) -> bool:
        return self.settings.learner == "passive-aggressive"

    def fit_head(self, train: Labelled, validation: Labelled, progress: Progress) -> Arrays:
        from sklearn.exceptions import ConvergenceWarning

        wanted, fitted = contests(train.targets, self.task.classes), []
        for index, targets in enumerate(wanted):
            progress(index / len(wanted), f"fitting {self.settings.learner}")
            # The limit on iterations is the paper's, so reaching it is no fault.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                fitted.append(self._estimator().fit(train.rows.astype(np.float64), targets))
        weights = np.stack([estimator.coef_[0] for estimator in fitted], axis=1)
        biases = np.concatenate([estimator.intercept_ for estimator in fitted])
        margins = validation.rows @ weights + biases
        scale = fit_scale(margins, validation.targets) if self.uses_validation else np.ones(1)
        return {"weights": weights * scale, "biases": biases * scale}

    def apply_head(self, head: Arrays, rows: Any) -> Probabilities:
        return from_margins(rows @ head["weights"] + head["biases"])

    def _estimator(self) -> Any:
        from sklearn.linear_model import LogisticRegression, SGDClassifier

        settings = self.settings
        shared = {"max_iter": settings.max_iterations, "tol": settings.tolerance, "random_state": self.seed}
        if settings.learner == "logistic-regression":
            return LogisticRegression(C=settings.c, solver="liblinear", **shared)
        if settings.learner == "sgd":
            return SGDClassifier(loss="log_loss", alpha=settings.alpha, **shared)
        return SGDClassifier(loss="hinge", penalty=None, learning_rate="pa1", eta0=settings.c, **shared)
