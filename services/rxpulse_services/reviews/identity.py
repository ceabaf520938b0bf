"""When two records are the same review. Pure logic; docs/data.md states the rules."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from rxpulse_ml.text.repair import EMAIL_MASK
from rxpulse_ml.text.split import hash_normalised, normalise
from rxpulse_services.records.review import Review

# From this many letters on, two people do not write the same text by chance. Stored keys depend on it.
DISTINCTIVE_LENGTH = 60


@dataclass(slots=True, eq=False)
class Record:
    """A review with the keys by which its copies find it."""

    review: Review
    text_hash: int | None
    match_key: int  # a distinctive text's hash; otherwise the text's hash, if any, plus the day
    id: int = 0
    erased: bool = False  # only its keys remain, to catch its copies
    drugs: set[str] = field(default_factory=set)  # for a data set, its listing's key

    @classmethod
    def of(cls, review: Review) -> "Record":
        normalised = normalise(review.text)
        hashed = hash_normalised(normalised) if normalised else None
        if hashed is not None and len(normalised) >= DISTINCTIVE_LENGTH:
            return cls(review, hashed, hashed)
        return cls(review, hashed, (hashed or 0) + (review.day.toordinal() if review.day else 1))

    def __reduce__(self) -> tuple[object, ...]:
        """Only new records travel between processes."""
        return Record, (self.review, self.text_hash, self.match_key)

    @property
    def distinctive(self) -> bool:
        return self.match_key == self.text_hash


# The listings under which one import or scrape has met each review that only weak evidence identifies.
Claims = dict[int, tuple[str, ...]]


class Matcher:
    """Finds, among the records it was given, the one that a new record repeats."""

    def __init__(self, known: Iterable[Record], claims: Claims) -> None:
        self._claims = claims
        self._by_site_id: dict[tuple[str, str], Record] = {}
        self._by_time: defaultdict[datetime, list[Record]] = defaultdict(list)
        self._textless_by_time: defaultdict[datetime, list[Record]] = defaultdict(list)
        self._by_key: defaultdict[int, list[Record]] = defaultdict(list)
        self._unclaimed: dict[tuple[object, ...], tuple[int, list[Record]]] = {}
        for record in known:
            self.add(record)

    def add(self, record: Record) -> None:
        """Index a new record, or one whose keys have changed."""
        review = record.review
        if review.site_id:
            self._by_site_id[review.source, review.site_id] = record
        if review.posted_at:
            self._by_time[review.posted_at].append(record)
            if record.text_hash is None:
                self._textless_by_time[review.posted_at].append(record)
        self._by_key[record.match_key].append(record)

    def claim(self, stored: Record, new: Record, listing: str) -> None:
        """Note that `new` stands for `stored`, so that a second such row counts as a second person."""
        if not new.distinctive and listing not in self._claims.get(stored.id, ()):
            self._claims[stored.id] = (*self._claims.get(stored.id, ()), listing)

    def find(self, new: Record, listing: str, drug: str) -> Record | None:
        review = new.review
        if review.site_id and (stored := self._by_site_id.get((review.source, review.site_id))):
            return stored
        same_key = self._by_key.get(new.match_key, [])
        if review.posted_at:
            same_time: Iterable[Record] = self._by_time.get(review.posted_at, ())
            if same_time and new.text_hash is not None and EMAIL_MASK not in review.text:
                same_time = (*same_key, *self._textless_by_time.get(review.posted_at, ()))
            for stored in same_time:
                if stored.review.posted_at == review.posted_at and _agree(stored, new):
                    return stored
        if new.distinctive:
            return next((stored for stored in same_key if _agree(stored, new)), None)
        return self._find_weak(same_key, new, listing, drug) if same_key else None

    def _find_weak(self, same_key: list[Record], new: Record, listing: str, drug: str) -> Record | None:
        """A short or missing text proves little: it needs the same drug, and matches only one row."""
        review = new.review
        # Rows that look alike share one shrinking list, or a file of them would take quadratic time.
        alike = (new.match_key, listing, review.posted_at, *_ratings(review), review.age, review.sex)
        seen, waiting = self._unclaimed.get(alike, (0, []))
        fresh = [stored for stored in same_key[seen:] if drug in stored.drugs and _agree(stored, new)]
        if fresh:
            # Last in line comes the closest, so that a row without age or sex cannot take another's match.
            waiting = sorted([*waiting, *fresh], key=lambda stored: (_same_person(stored, new), -stored.id))
        self._unclaimed[alike] = len(same_key), waiting
        for place in range(len(waiting) - 1, -1, -1):
            stored = waiting.pop(place)
            claimed = self._claims.get(stored.id, ())
            # A copy under another name in the same file is an exact copy.
            if listing not in claimed and _agree(stored, new) and (not claimed or _same_person(stored, new)):
                return stored
        return None


def _ratings(review: Review) -> tuple[int | None, ...]:
    return review.satisfaction, review.effectiveness, review.ease_of_use


def _same_person(stored: Record, new: Record) -> bool:
    return (stored.review.age, stored.review.sex) == (new.review.age, new.review.sex)


def _agree(stored: Record, new: Record) -> bool:
    """Nothing that both know differs, and they have a text or a rating in common."""
    a, b = stored.review, new.review
    if a == b:
        return True
    ratings = list(zip(_ratings(a), _ratings(b), strict=True))
    for left, right in (
        (a.posted_at, b.posted_at),
        (a.day, b.day),
        *ratings,
        (a.scale, b.scale),
        (a.age, b.age),
        (a.sex, b.sex),
    ):
        if left != right and left is not None and right is not None:
            return False
    hashes = stored.text_hash, new.text_hash
    if (
        None not in hashes
        and hashes[0] != hashes[1]
        and not (EMAIL_MASK in b.text if stored.erased else _same_until_address(a, b))
    ):
        return False
    if a.site_id and b.site_id and a.source == b.source and a.site_id != b.site_id:
        return False
    return any(left is not None and left == right for left, right in (*ratings, hashes))


def _same_until_address(a: Review, b: Review) -> bool:
    """A site's mask over an address can swallow the letters after it, so only what precedes it counts."""
    (start_a, masked_a, _), (start_b, masked_b, _) = (
        a.text.partition(EMAIL_MASK),
        b.text.partition(EMAIL_MASK),
    )
    return bool(masked_a and masked_b) and normalise(start_a + EMAIL_MASK) == normalise(start_b + EMAIL_MASK)
