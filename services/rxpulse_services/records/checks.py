"""What every review must pass before it is stored, whether a file, a page, a scrape or a caller brings it."""

from collections import Counter
from datetime import date, timedelta
from itertools import product

from rxpulse_ml.text.repair import MAX_TEXT_LENGTH
from rxpulse_services.core.fields import MAX_NAME_LENGTH
from rxpulse_services.records.review import Review

MAX_ID_LENGTH = 64
MAX_VOTES = 10**9
# Earlier dates are what programs write for "none", such as 1900-01-01 and 1970-01-01.
_EARLIEST = date(1971, 1, 1)


class UnusableReviewError(ValueError):
    """Rejects one review; the others are stored. The message continues "it was rejected because"."""


class Checks:
    """Checks the reviews of one import, and counts the values that it had to make unknown."""

    def __init__(self) -> None:
        self._latest = date.today() + timedelta(days=1)  # somewhere it is tomorrow already
        self._doubts: Counter[tuple[str, str]] = Counter()

    def check(self, review: Review) -> Review:
        """The same review, less any value that cannot be true. Raises if nothing of it can be stored."""
        if len(review.text) > MAX_TEXT_LENGTH:
            raise UnusableReviewError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters")
        if len(review.source) > MAX_NAME_LENGTH:
            raise UnusableReviewError(f"the source is longer than {MAX_NAME_LENGTH} characters")
        if review.site_id and len(review.site_id) > MAX_ID_LENGTH:
            raise UnusableReviewError(f"the id is longer than {MAX_ID_LENGTH} characters")
        if review.day and not _EARLIEST <= review.day <= self._latest:
            self.doubt("date", "in the future" if review.day > self._latest else f"before {_EARLIEST.year}")
            review.day = review.posted_at = None
        if review.condition and len(review.condition) > MAX_NAME_LENGTH:
            self.doubt("condition", f"longer than {MAX_NAME_LENGTH} characters")
            review.condition = None
        if review.fields:
            for name in [name for name, value in review.fields.items() if len(value) > MAX_NAME_LENGTH]:
                self.doubt(name, f"longer than {MAX_NAME_LENGTH} characters")
                del review.fields[name]
        if review.helpful_votes and not 0 <= review.helpful_votes <= MAX_VOTES:
            self.doubt("helpful_votes", "out of range")
            review.helpful_votes = None
        stars = review.satisfaction, review.effectiveness, review.ease_of_use
        if (review.scale, stars) not in _SOUND_RATINGS:
            self._check_ratings(review)
        if not review.text and not review.scale:
            raise UnusableReviewError("it has neither text nor a rating")
        return review

    def doubt(self, field: str, reason: str) -> None:
        """Count a value that is stored as unknown."""
        self._doubts[field, reason] += 1

    def warnings(self) -> list[str]:
        return [
            f"{n:,} {field} values were {reason} and count as unknown."
            for (field, reason), n in self._doubts.items()
        ]

    def _check_ratings(self, review: Review) -> None:
        top = review.scale if review.scale in (5, 10) else 0
        for aspect in ("satisfaction", "effectiveness", "ease_of_use"):
            if (stars := getattr(review, aspect)) is not None and not 1 <= stars <= top:
                self.doubt(aspect, "off the scale")
                setattr(review, aspect, None)
        if not (review.satisfaction or review.effectiveness or review.ease_of_use):
            review.scale = None


def check_drug_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise UnusableReviewError(f"the drug's name is longer than {MAX_NAME_LENGTH} characters")
    return name


# One look-up passes nearly every review.
_SOUND_RATINGS = frozenset(
    (scale if any(stars) else None, stars)
    for scale in (5, 10)
    for stars in product((None, *range(1, scale + 1)), repeat=3)
)
