"""The other drugs' reviews that a subject's side effects are set against."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.facts.snapshot import Ids
from rxpulse_services.reviews.selection import Selection

Against = Literal["all", "condition", "class", "outside_class"]

_MAIN_CONDITION = 0.1


class Background(BaseModel):
    against: Against
    description: str
    conditions: list[str]
    drug_class: str | None = Field(description="The class that it is the rest of, or lies outside.")
    reviews: int


def background_of(
    selection: Selection, ids: Ids, against: Against, drug_class: str | None = None
) -> tuple[Background, NDArray[np.bool_]]:
    """For the selection's reviews `ids`: by id, the other drugs' reviews that have been read."""
    conditions, named = list[str](), ", ".join(selection.filters.condition)
    if drug_class and against in ("all", "condition"):
        raise InvalidInputError(
            "A class is used only against `class` or `outside_class`. Choose one of them."
        )
    if against == "condition":
        conditions = selection.filters.condition or _main_conditions(selection, ids)
        others = selection.background(condition=conditions) if conditions else selection.facts.mask(ids[:0])
        description, named = (
            "Other drugs",
            ", ".join(conditions) or "the same condition, which no review names",
        )
    elif against == "all":
        others, description = selection.background(), "All other drugs"
    elif against == "class":
        drug_class = _class_of(selection, drug_class, itself=False)
        others, description = (
            selection.background(within=drug_class),
            f"Other drugs of the class {drug_class}",
        )
    else:
        drug_class = _class_of(selection, drug_class, itself=True)
        others, description = (
            selection.background(outside=drug_class),
            f"Drugs outside the class {drug_class}",
        )
    others = others & selection.facts["read"]
    return Background(
        against=against,
        description=f"{description} for {named}" if named else description,
        conditions=conditions,
        drug_class=drug_class,
        reviews=np.count_nonzero(others),
    ), others


def _main_conditions(selection: Selection, ids: Ids) -> list[str]:
    facts = selection.facts
    codes = facts["condition"].take(ids)
    tally = np.bincount(codes[facts.is_condition(codes)])
    main = np.flatnonzero(tally >= max(min(_MAIN_CONDITION * tally.sum(), tally.max(initial=0)), 1))
    return [facts.traits["condition"].names[code] for code in main]


def _class_of(selection: Selection, named: str | None, *, itself: bool) -> str:
    """`itself` says whether a class may stand for its own class."""
    subject = selection.subject
    if named:
        if (found := selection.of(named).subject).kind != "class":
            raise InvalidInputError(f"{found.name} is no class. Name a class or a collection.")
        return found.name
    if subject.kind == "class" and itself:
        return subject.name
    for related in subject.related:
        if related.kind == "class":
            return related.name
    raise InvalidInputError(f"{subject.name} is in no known class. Name the class or collection to use.")
