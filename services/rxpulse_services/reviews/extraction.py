"""The side effects in a text that a caller sends."""

from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.side_effects.extract import Status, extract
from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_ml.text.repair import printable
from rxpulse_services.models.classify import read_text
from rxpulse_services.names.ingredients import drug_name, names_of


class Mention(BaseModel):
    start: int = Field(description="In Unicode code points of the text as it was sent.")
    end: int
    text: str
    concept: str
    body_system: str
    status: Status = Field(description="`experienced` marks a side effect that the writer had.")


class Extraction(BaseModel):
    mentions: list[Mention]


def extract_mentions(text: str, condition: str | None = None, drug: str | None = None) -> Extraction:
    """Knowing the condition and the drug helps to tell them from side effects and from other drugs."""
    if reason := read_text(text)[1]:
        raise InvalidInputError(reason)
    found = extract(text, condition, names_of(drug_name(drug)) if drug else ())
    return Extraction(
        mentions=[
            Mention(**m._asdict(), text=printable(text[m.start : m.end]), body_system=concepts()[m.concept])
            for m in found
        ]
    )
