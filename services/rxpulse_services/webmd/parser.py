"""From a review page's HTML to its reviews. Pure: no network and no database."""

from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from rxpulse_ml.text.repair import clean_text
from rxpulse_ml.text.split import normalise
from rxpulse_services.records.review import Review
from rxpulse_services.webmd.cards import read_cards, read_total
from rxpulse_services.webmd.page import ReviewPage, UnreadablePageError
from rxpulse_services.webmd.state import read_state

_NO_REVIEWS = "Be the first to share your experience"


def parse_page(html: str) -> ReviewPage:
    """Read the embedded JSON and complete it from the cards; without the JSON, read the cards alone.

    A page with no reviews and no total is not taken for an empty one unless it says that it is.
    """
    tree = LexborHTMLParser(html)
    cards = read_cards(tree)
    readable = [card for card in cards if isinstance(card, Review)]
    try:
        page, fault = read_state(html), "it shows no reviews and does not say that there are none"
    except UnreadablePageError as error:
        page, fault = ReviewPage("", [], [], None, []), f"{error.cause}, and it has no review cards"
    if not page.name and (heading := tree.css_first("h1.drug-name") or tree.css_first("h1")):
        title = clean_text(" ".join(heading.text().split()))
        if "User Reviews for" in title or "drug-name" in (heading.attributes.get("class") or ""):
            page = replace(page, name=title.removeprefix("User Reviews for").strip())

    if page.reviews:
        _complete_from_cards(page.reviews, readable)
        # After paging in a browser, the saved JSON still holds the page that was opened first.
        if readable and not {card.day for card in readable} & {review.day for review in page.reviews}:
            page = replace(page, reviews=page.reviews + readable)
    elif cards:
        for card in cards:
            if isinstance(card, UnreadablePageError):
                raise card
        page = replace(page, reviews=readable, total=page.total or read_total(tree))
    elif page.total is None:
        tree.strip_tags(["script", "style", "template"])
        if _NO_REVIEWS not in tree.text():
            raise UnreadablePageError(fault)
        page = replace(page, total=0)
    if page.reviews and not page.name:
        raise UnreadablePageError("it does not name its drug")
    return page


def _complete_from_cards(reviews: list[Review], cards: list[Review]) -> None:
    """A review can lack its card, so they are paired by content and never by position."""
    for review in reviews:
        twins = [other for other in reviews if _look_alike(review, other)]
        its_cards = [card for card in cards if _look_alike(review, card)]
        if len(twins) > 1 or len(its_cards) > 1:
            text = normalise(review.text)
            twins, its_cards = (
                [r for r in group if normalise(r.text) == text] for group in (twins, its_cards)
            )
        # With more look-alikes than cards, nobody can tell whose card is missing.
        if len(twins) == len(its_cards):
            card = next(card for twin, card in zip(twins, its_cards, strict=True) if twin is review)
            review.sex, review.role = card.sex, card.role
            review.age, review.condition = review.age or card.age, review.condition or card.condition
            review.time_on_drug = review.time_on_drug or card.time_on_drug


def _look_alike(a: Review, b: Review) -> bool:
    """The text is compared only among these, since a card may show it masked or with markup rendered."""
    return (a.day, a.satisfaction, a.effectiveness, a.ease_of_use) == (
        b.day,
        b.satisfaction,
        b.effectiveness,
        b.ease_of_use,
    ) and (a.age == b.age or not a.age or not b.age)
