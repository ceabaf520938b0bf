"""The side effects in a text that a caller sends."""

from pydantic import BaseModel

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.models.classify import read_text
from rxpulse_services.reviews.texts import Mention, Text, story_of


class Extraction(BaseModel):
    mentions: list[Mention]


def extract_mentions(text: str, condition: str | None = None, drug: str | None = None) -> Extraction:
    if reason := read_text(text)[1]:
        raise InvalidInputError(reason)
    return Extraction(mentions=story_of(Text(text, drug, condition))["mentions"])
