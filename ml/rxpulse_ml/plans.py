"""What to train or evaluate, as checked data that can wait in a queue."""

from itertools import product
from math import prod
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import Aspect, Task
from rxpulse_ml.recipes.catalog import build_to_train

MAX_GRID_POINTS = 200

_Word = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00-\x1f]*$")]
_Scalar = bool | int | float | _Word | None
SettingValue = _Scalar | Annotated[list[_Scalar], Field(max_length=20)]


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    recipe: _Word = Field(examples=["linear"])
    aspects: list[Aspect] | None = Field(None, min_length=1, max_length=3)
    classes: Literal[2, 3] = Field(3, description="2 leaves neutral reviews out.")
    settings: dict[_Word, SettingValue] = Field({}, description="Overrides of the recipe's defaults.")
    sample: int | None = Field(None, ge=1, description="Use at most this many texts, drawn at random.")
    seed: int = Field(0, ge=0, lt=2**31)

    def check(self) -> None:
        """Refuse at once what the work would refuse."""
        build_to_train(self.recipe, Task(), self.settings)


class EvaluationPlan(Plan):
    folds: int = Field(10, ge=2, le=100)
    hold_out: bool = Field(False, description="Test on the permanent test part instead of on folds.")
    grid: dict[_Word, list[SettingValue]] = Field(
        {}, description="Values to try, by folds outside the test texts. The best are then tested once."
    )
    learning_curve: bool = Field(False, description="For the report; costs about two more folds.")

    def grid_points(self) -> list[dict[str, Any]]:
        if not 0 < prod(map(len, self.grid.values())) <= MAX_GRID_POINTS:
            raise InvalidInputError(
                f"A grid needs a value for each setting, and at most {MAX_GRID_POINTS} points."
            )
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def check(self) -> None:
        for point in self.grid_points():
            build_to_train(self.recipe, Task(), {**self.settings, **point})
