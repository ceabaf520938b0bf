"""An answer as people read it, in a terminal or a notebook."""

from collections.abc import Sequence
from typing import NamedTuple

from rxpulse_ml.labels import Aspect
from rxpulse_services.drugs.summaries import Summary
from rxpulse_services.names.subjects import AnsweredSubject
from rxpulse_services.reviews.filters import FilterValues
from rxpulse_services.reviews.quotations import Quotation
from rxpulse_services.statistics.differences import Difference
from rxpulse_services.statistics.shares import Share

FIGURES = ("Reviews", "Stars positive", "Stars negative", "Text positive")
_MOST_NAMED = 20
_PLURALS = {"ingredient": "Ingredients", "brand": "Brands", "class": "Classes"}


class Grid(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


Display = list[str | Grid]


def figures(summary: Summary, aspect: Aspect) -> tuple[str, ...]:
    """The cells under `FIGURES`."""
    stars, text = summary.ratings[aspect], summary.text[aspect]
    return f"{summary.reviews:,}", *map(interval, (stars.positive, stars.negative, text.positive))


def subject_lines(subject: AnsweredSubject) -> list[str]:
    related = {
        word: [one.name for one in subject.related if one.kind == kind] for kind, word in _PLURALS.items()
    }
    others = [f"{word}: {shortened(names)}." for word, names in related.items() if names]
    return [
        *filter(None, [subject.note]),
        " ".join([f"Subject: the {subject.kind} {subject.name}.", *others]),
    ]


def shortened(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def interval(share: Share) -> str:
    if share.share is None or share.low is None or share.high is None:
        return "–"
    return f"{share.share:.1%} ({100 * share.low:.1f}–{100 * share.high:.1f})"


def points(found: Difference | None) -> str:
    if found is None:
        return "–"
    return f"{100 * found.difference:+z.1f} ({100 * found.low:+z.1f} to {100 * found.high:+z.1f})"


def quoted(name: str, quotation: Quotation) -> str:
    return f"{name.replace('_', ' ')}: “{' '.join(quotation.text.split())}” (review {quotation.review_id})"


def in_words(given: FilterValues) -> str:
    """The filters in force, as `sex: Female; condition: gout, acne`."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in given.items()}
    return "; ".join(f"{name}: {', '.join(map(str, values))}" for name, values in listed.items())
