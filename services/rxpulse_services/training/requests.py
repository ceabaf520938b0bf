"""What a caller may ask to have trained or evaluated."""

from pydantic import Field

from rxpulse_ml.plans import EvaluationPlan, Plan
from rxpulse_services.core.fields import Name

_SETS = "A collection, data set or drug. Where names clash, write collection:NAME or dataset:NAME."


class TrainingRequest(Plan):
    on: Name | None = Field(None, description=f"By default, every stored review. {_SETS}")
    promote_if_better: bool = Field(False, description="Replace production if it wins on held-out reviews.")


class EvaluationRequest(EvaluationPlan):
    on: Name | None = Field(None, description=f"By default, every stored review. {_SETS}")
    test_on: list[Name] = Field([], max_length=20, description="Train on `on`, and test on each of these.")
