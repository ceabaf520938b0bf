"""The types of fields that many requests share."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

MAX_NAME_LENGTH = 300

# Postgres cannot hold NUL, and no name needs a control character.
Name = Annotated[
    str, Field(min_length=1, max_length=MAX_NAME_LENGTH, pattern=r"^ *[^\s\x00-\x1f][^\x00-\x1f]*$")
]

AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Strict(BaseModel):
    """A mistyped field is an error, never silently a default."""

    model_config = ConfigDict(extra="forbid")
