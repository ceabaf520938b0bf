"""Filters by findings. Each kind of each reader is one, under its own name."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, create_model

from rxpulse_services.core.fields import AS_LIST, Name
from rxpulse_services.readers.catalog import kinds

ANY = "any"

_Names = Annotated[list[Name], AS_LIST]

if TYPE_CHECKING:
    _ByKind = BaseModel
else:
    _ByKind = create_model(
        "_ByKind",
        **{
            kind.name: (_Names, Field([], max_length=10, description=f"{kind.description} Each must hold."))
            for kind in kinds().values()
        },
    )


class FindingFilters(_ByKind):
    any_side_effect: _Names = Field([], max_length=50, description="The writer had at least one of these.")
    without_side_effect: _Names = Field(
        [], max_length=10, description="The text was read, and reports none of these."
    )
    switch_reason: Name | None = Field(None, description="Why the drug of `switched_from` was left.")
    read_for: Name | None = Field(None, description="The text was read for this kind of finding.")


def with_finding(given: dict[str, Any], kind: str, value: str) -> dict[str, Any]:
    """The filters in force, narrowed to the reviews that have this finding."""
    return given | {kind: list(dict.fromkeys([*given.get(kind, []), value]))}
