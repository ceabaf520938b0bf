"""Training on the stored reviews."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import ASPECTS, Aspect, Task
from rxpulse_ml.progress import Progress, part, silent
from rxpulse_ml.recipes.catalog import build, find_recipe, require_extra
from rxpulse_ml.training import rated_aspects, train_model
from rxpulse_services.models.registry import ModelVersion, get_model, register, staging_folder
from rxpulse_services.reviews.examples import stored_examples
from rxpulse_services.reviews.filters import Name
from rxpulse_services.store import Store

_Scalar = bool | int | float | Name | None
SettingValue = _Scalar | Annotated[list[_Scalar], Field(max_length=20)]


class TrainingRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    recipe: Name = Field(examples=["linear"])
    aspects: list[Aspect] | None = Field(None, min_length=1, description="By default, all that have ratings.")
    classes: Literal[2, 3] = 3
    settings: dict[Name, SettingValue] = Field({}, description="Overrides of the recipe's defaults.")
    seed: int = Field(0, ge=0, lt=2**31)

    def check(self) -> None:
        """Refuse at once what the job would refuse."""
        require_extra(f"The {self.recipe} recipe", *find_recipe(self.recipe).training_needs)
        build(self.recipe, Task(), self.settings)


def train(store: Store, request: TrainingRequest, progress: Progress = silent) -> ModelVersion:
    """Register a new version. No alias moves."""
    request.check()
    progress(0, "reading reviews")
    examples = Examples.collect(stored_examples(store))
    chosen = request.aspects or rated_aspects(examples)
    task = Task(tuple(aspect for aspect in ASPECTS if aspect in chosen), request.classes)
    with staging_folder(store) as folder:
        train_model(
            examples, folder, request.recipe, task, request.settings, request.seed, part(progress, 0.05, 1)
        )
        return get_model(store, register(store, folder))
