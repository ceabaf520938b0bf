"""Checking keywords, with errors in Python's terms."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rxpulse_ml.errors import InvalidInputError

ModelT = TypeVar("ModelT", bound=BaseModel)


def checked(model: type[ModelT], keywords: Mapping[str, Any]) -> ModelT:
    for name in keywords.keys() - model.model_fields.keys():
        close = get_close_matches(name, model.model_fields, 1)
        advice = f"Did you mean {close[0]}=?" if close else f"There are: {', '.join(model.model_fields)}."
        raise InvalidInputError(f"There is no keyword {name}=. {advice}")
    try:
        return model.model_validate(keywords)
    except ValidationError as error:
        faults = (
            "=: ".join([*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")])
            for fault in error.errors()
        )
        raise InvalidInputError(f"{'; '.join(faults)}.") from None
