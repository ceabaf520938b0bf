"""Which parts of a review page can still be read."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from rxpulse_services.webmd.cards import read_cards
from rxpulse_services.webmd.page import FIELDS, UnreadablePageError
from rxpulse_services.webmd.parser import parse_page
from rxpulse_services.webmd.state import read_state


def inspect_page(html: str) -> Iterator[tuple[str, bool, str]]:
    """Each part's name, whether it works, and what was found. The page must be readable by some means."""
    page = parse_page(html)
    try:
        count = len(read_state(html).reviews)
        yield "JSON", count == len(page.reviews), f"{count} reviews."
    except UnreadablePageError as error:
        yield "JSON", False, f"Unreadable: {error.cause}."
    cards = read_cards(LexborHTMLParser(html))
    if faults := [card.cause for card in cards if isinstance(card, UnreadablePageError)]:
        yield "cards", False, f"{len(faults)} unreadable: {faults[0]}."
    else:
        yield "cards", bool(cards) == bool(page.reviews), f"{len(cards)} cards."
    yield "total", page.total is not None, "Not stated." if page.total is None else f"{page.total} reviews."
    for field in FIELDS if page.reviews else ():
        filled = sum(bool(getattr(review, field)) for review in page.reviews)
        yield field, filled > 0, f"Filled in {filled} of {len(page.reviews)}."
