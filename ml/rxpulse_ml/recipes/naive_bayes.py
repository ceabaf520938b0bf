"""Multinomial Naive Bayes."""

from typing import Any, Literal

from pydantic import Field

from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.base import Probabilities, softmax
from rxpulse_ml.recipes.features import FeatureSettings
from rxpulse_ml.recipes.shallow import Labelled, ShallowClassifier


class NaiveBayesSettings(FeatureSettings):
    features: Literal["counts", "tfidf"] = "counts"
    alpha: float = Field(1, gt=0, description="Additive smoothing.")
    fit_prior: bool = True


class NaiveBayesClassifier(ShallowClassifier[NaiveBayesSettings]):
    settings_type = NaiveBayesSettings
    trains_in_a_moment = True

    def fit_head(self, train: Labelled, validation: Labelled, progress: Progress) -> Arrays:
        from sklearn.naive_bayes import MultinomialNB

        fitted = MultinomialNB(alpha=self.settings.alpha, fit_prior=self.settings.fit_prior).fit(*train)
        return {"weights": fitted.feature_log_prob_.T.copy(), "biases": fitted.class_log_prior_}

    def apply_head(self, head: Arrays, rows: Any) -> Probabilities:
        return softmax(rows @ head["weights"] + head["biases"])
