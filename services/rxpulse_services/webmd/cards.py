"""Reviews from a page's visible cards: the only true source of sex and role."""

import re
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rxpulse_services.records import vocabulary
from rxpulse_services.records.review import Review
from rxpulse_services.webmd.page import SOURCE, UnreadablePageError, comment_text

_ASPECTS = {"effectiveness": "effectiveness", "ease of use": "ease_of_use", "satisfaction": "satisfaction"}
# In the order of the reviewer line.
_DETAILS = (
    ("age", lambda part: part if part in vocabulary.AGES else None),
    ("sex", lambda part: part if part in vocabulary.SEXES else None),
    ("time_on_drug", vocabulary.time_on_drug),
    ("role", lambda part: part if part in vocabulary.ROLES else None),
)


def read_cards(tree: LexborHTMLParser) -> list[Review | UnreadablePageError]:
    """One entry for each card. A broken card matters only if the embedded JSON cannot stand in."""
    cards: list[Review | UnreadablePageError] = []
    for card in tree.css("div.review-details-holder"):
        try:
            cards.append(_read_card(card))
        except UnreadablePageError as error:
            cards.append(error)
    return cards


def read_total(tree: LexborHTMLParser) -> int | None:
    """From the pager's "1-20 of 1,204"."""
    pager = tree.css_first(".pagination .count")
    total = re.search(r"of\s+(\d[\d,]{0,8})", pager.text() if pager else "")
    return int(total[1].replace(",", "")) if total else None


def stars_of(value: object) -> int | None:
    """A rating as either the JSON or a card gives it. Zero and empty mean that none was given."""
    if value in (None, "", 0, "0"):
        return None
    if str(value) not in ("1", "2", "3", "4", "5"):
        raise UnreadablePageError("a rating is not 1 to 5 stars")
    return int(str(value))


def _read_card(card: LexborNode) -> Review:
    review = Review(SOURCE, _comment(card))
    try:
        review.day = datetime.strptime(_text(card, "div.date"), "%m/%d/%Y").date()
    except ValueError:
        raise UnreadablePageError("a card has no date") from None
    for section in card.css("div.categories section"):
        aspect, slider = _ASPECTS.get(_text(section, "strong").lower()), section.css_first("[aria-valuenow]")
        if aspect and slider and (stars := stars_of(slider.attributes["aria-valuenow"])):
            setattr(review, aspect, stars)
            review.scale = 5
    if not review.scale:
        raise UnreadablePageError("a card has no ratings")
    review.condition = _text(card, ".condition").removeprefix("Condition:").strip() or None
    likes = _text(card, "span.likes").replace(",", "")
    review.helpful_votes = int(likes) if likes.isdecimal() and len(likes) < 9 else 0
    # Any part may be missing, so each is known by its value. The name comes first, so a later part wins.
    for part in _text(card, "div.details").split("|"):
        for field, recognise in _DETAILS:
            if value := recognise(part.strip()):
                setattr(review, field, value)
    return review


def _comment(card: LexborNode) -> str:
    # Long text is cut in two, often inside a word, around a "Read More" link.
    parts = card.css("span.showSec, span.hiddenSec") or card.css("p.description-text")
    if not parts and (_text(card, "p") or _text(card, ".description")):
        raise UnreadablePageError("a card's text is not where it used to be")
    for part in parts:
        for control in part.css(".ellipses, .readMore, .readLess"):
            control.decompose()
    return comment_text("".join(part.text() for part in parts))


def _text(node: LexborNode, selector: str) -> str:
    found = node.css_first(selector)
    return " ".join(found.text().split()) if found else ""
