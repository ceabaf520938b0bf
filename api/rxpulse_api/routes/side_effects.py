"""The side effects in one text, and the vocabulary that they map to."""

from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from rxpulse_api.policy import READ
from rxpulse_ml.side_effects.vocabulary import concepts, groups, synonyms
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging, page_by_name
from rxpulse_services.reviews.extraction import Extraction, extract_mentions

router = APIRouter(prefix="/side-effects", tags=["side effects"])


class ExtractRequest(Strict):
    text: str = Field(examples=["No nausea, but I couldn't sleep and packed on 20 lbs."])
    condition: Name | None = Field(None, description="What was treated, if known.")
    drug: Name | None = Field(None, description="What was taken, if known.")


class Concept(BaseModel):
    concept: str
    body_system: str
    synonyms: list[str] = Field(description="These, and the groups, serve wherever a side effect is named.")
    groups: list[str]


@router.post("/extract")
@READ
def extract_side_effects(body: ExtractRequest) -> Extraction:
    """Every symptom that the text names, and whether the writer had it as a side effect."""
    return extract_mentions(body.text, body.condition, body.drug)


@router.get("")
def list_concepts(query: Annotated[Paging, Query()]) -> Page[Concept]:
    known = [
        Concept(
            concept=name,
            body_system=system,
            synonyms=[word for word, concept in synonyms().items() if concept == name],
            groups=[group for group, members in groups().items() if name in members],
        )
        for name, system in concepts().items()
    ]
    return page_by_name(known, attrgetter("concept"), query.limit, query.cursor)
