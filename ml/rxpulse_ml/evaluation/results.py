"""What an evaluation reports. Scores run from 0 to 1."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from rxpulse_ml.labels import Aspect, Label

Method = Literal["k-fold", "hold-out", "cross-domain"]


class Spread(BaseModel):
    mean: float
    std: float = Field(description="The standard deviation over folds; 0 for a single split.")


class InformativeWord(BaseModel):
    word: str
    label: Label
    ratio: float = Field(
        description="How many times likelier the word is in that class than in the opposite."
    )


class Mistake(BaseModel):
    text: str
    actual: Label
    predicted: Label
    probability: float
    causes: list[str]


class Subset(BaseModel):
    n: int
    accuracy: float | None
    majority_accuracy: float | None


class ErrorAnalysis(BaseModel):
    by_cause: dict[str, Subset] = Field(description="A text can show several causes; `none` shows none.")
    worst: list[Mistake]


class LearningPoint(BaseModel):
    train: int
    train_accuracy: float
    test_accuracy: float


class Run(BaseModel):
    """One aspect, measured on one set."""

    name: str
    method: Method
    aspect: Aspect
    labels: tuple[Label, ...]
    folds: int
    train: int = Field(description="Training texts in a fold, on average.")
    n: int = Field(description="Distinct texts tested.")
    metrics: dict[str, Spread]
    baseline: dict[str, Spread] = Field(description="The same, for always answering the training majority.")
    confusion: list[list[int]] = Field(description="Rows are actual labels; columns are predicted.")
    class_balance: dict[Label, int]
    roc: dict[Label, list[tuple[float, float]]] = Field(description="False and true positive rates.")
    reliability: list[tuple[float, float, int]] = Field(description="Confidence, accuracy and count.")
    errors: ErrorAnalysis
    informative_words: list[InformativeWord]
    frequent_words: dict[Label, dict[str, int]]
    learning_curve: list[LearningPoint] = []


class GridPoint(BaseModel):
    settings: dict[str, Any]
    score: Spread


class Evaluation(Run):
    """The first run stands at the top level; further aspects and test sets follow in `others`."""

    recipe: str
    settings: dict[str, Any]
    seed: int
    grid: list[GridPoint] = Field([], description="Best first, by accuracy outside the test texts.")
    others: list[Run] = []
    warnings: list[str] = []
