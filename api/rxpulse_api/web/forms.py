"""Reading what a browser's form sends, where a field left blank means no choice."""

from typing import Any

from pydantic import BaseModel, model_validator


class FromForm(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        filled = {
            name: [v for v in value if _given(v)] if isinstance(value, list) else value
            for name, value in values.items()
        }
        return {name: value for name, value in filled.items() if _given(value)}


def _given(value: object) -> bool:
    return not isinstance(value, str) or bool(value.strip())
