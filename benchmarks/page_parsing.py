"""Parsing a saved review page, against BeautifulSoup with lxml reading the same fields."""

import argparse
import json
from pathlib import Path

from bs4 import BeautifulSoup
from timing import fastest

from rxpulse_services.webmd.parser import parse_page

MARKER = "window.__INITIAL_STATE__="


def with_soup(html: str) -> list[dict]:
    """Ids and times from the JSON, and the rest from the cards."""
    state = json.JSONDecoder().raw_decode(html, html.index(MARKER) + len(MARKER))[0]
    entries = state["all_reviews"]["drug_review_nimvs"][0]["review_nimvs"]
    reviews = []
    for entry, card in zip(
        entries, BeautifulSoup(html, "lxml").select("div.review-details-holder"), strict=True
    ):
        parts = card.select("span.showSec, span.hiddenSec") or card.select("p.description-text")
        likes = card.select_one("span.likes")
        reviews.append(
            {
                "id": entry["userReviewId"],
                "posted": entry["DatePosted"],
                "details": card.select_one("div.details").get_text().split("|"),
                "condition": card.select_one(".condition").get_text(),
                "ratings": [int(s["aria-valuenow"]) for s in card.select("div.categories [aria-valuenow]")],
                "text": "".join(part.get_text() for part in parts),
                "votes": int(likes.get_text()) if likes else 0,
            }
        )
    return reviews


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    html = parser.parse_args().page.read_text("utf-8")
    (ours, page), (theirs, reviews) = (
        fastest(lambda p=parse: p(html), 30) for parse in (parse_page, with_soup)
    )
    if [review.site_id for review in page.reviews] != [review["id"] for review in reviews]:
        raise SystemExit("The two parsers disagree.")
    print(
        f"{len(reviews)} reviews: {1000 * ours:.1f} ms against {1000 * theirs:.1f} ms, {theirs / ours:.1f}×"
    )


if __name__ == "__main__":
    main()
