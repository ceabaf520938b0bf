"""What a brief holds, apart from any format. Every string is plain text, and widths are in centimetres."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from rxpulse_services.statistics.shares import Share

TEXT_WIDTH = 17.4  # fits both A4 and Letter
HTML_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
)

# XML forbids most of these, and those that set the direction of writing would turn our own words round.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


class Number(NamedTuple):
    """A figure in a sentence. The web app links it to its reviews."""

    text: str
    reviews_url: str


Words = list[str | Number]


class Headline(NamedTuple):
    lead: str
    words: Words

    @property
    def text(self) -> str:
        return "".join(piece if isinstance(piece, str) else piece.text for piece in self.words)


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Headlines:
    items: Sequence[Headline]


@dataclass(frozen=True)
class Note:
    text: str
    lead: str = ""


@dataclass(frozen=True)
class Bar:
    """A cell that draws its share, on a scale from 0 to `top`, before its text."""

    text: str
    share: Share
    top: float
    width: float
    series: int


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    widths: Sequence[float]
    rows: Sequence[Sequence[str | Bar]]


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[date, Share] | None]  # None breaks the line


@dataclass(frozen=True)
class Chart:
    title: str
    series: Sequence[Series]


@dataclass(frozen=True)
class Quote:
    text: str
    source: str


Block = Heading | Headlines | Note | Table | Chart | Quote


@dataclass(frozen=True)
class Document:
    title: str
    subtitles: Sequence[str]
    notice: str
    blocks: Sequence[Block]


def plain(text: object) -> str:
    return _UNPRINTABLE.sub(" ", str(text))
