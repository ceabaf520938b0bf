"""When two records are the same review. Pure logic; docs/data.md states the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import IntEnum
from operator import attrgetter
from typing import NamedTuple

from rxpulse_ml.text.repair import EMAIL_MASK
from rxpulse_ml.text.split import hash_normalised, normalise
from rxpulse_services.records.review import Review
from rxpulse_services.reviews.fingerprints import DISTINCTIVE_LENGTH, NO_TEXT, Form

_EDITS_KEEP_THEIR_TIME = "webmd"
_DETAILS_THAT_PROVE_A_COPY = 3

_ratings = attrgetter("satisfaction", "effectiveness", "ease_of_use")
_person = attrgetter("age", "sex")
_details = attrgetter("condition", "role", "time_on_drug", "helpful_votes")
_fixed = attrgetter("posted_at", "day", "satisfaction", "effectiveness", "ease_of_use", "scale", "age", "sex")
_rank = attrgetter("rank")


@dataclass(slots=True)
class Record:
    """A review with the keys by which its copies find it. An erased one has keys but no text."""

    review: Review
    text_hash: int | None
    match_key: int  # a distinctive text's hash; otherwise the text's hash, if any, plus the day

    @classmethod
    def of(cls, review: Review) -> "Record":
        letters = normalise(review.text)
        hashed = hash_normalised(letters) if letters else None
        return cls(review, hashed, match_key(hashed, len(letters) >= DISTINCTIVE_LENGTH, review.day))

    def __reduce__(self) -> tuple[object, ...]:
        """Several times faster between processes than the default for slots."""
        return Record, (self.review, self.text_hash, self.match_key)

    @property
    def distinctive(self) -> bool:
        return self.match_key == self.text_hash


def match_key(text_hash: int | None, distinctive: bool, day: date | None) -> int:
    return (text_hash or 0) + (0 if distinctive else day.toordinal() if day else 1)


def narrower_keys(new: Record, forms: Sequence[Form]) -> list[int]:
    """The keys that the same row got from a reader that missed its date, its text or some of its text."""
    days = (new.review.day, None)
    every = (Form(new.text_hash, new.distinctive), *forms, NO_TEXT)
    keys = dict.fromkeys(match_key(*form, day) for form in every for day in days)
    return [key for key in keys if key != new.match_key]


class Place(NamedTuple):
    listing_id: int
    drug: str  # for a data set, its listing's key


class Authority(IntEnum):
    """How far an import's review ids can be trusted."""

    FILE = 0  # they may only number its rows
    NAMED_SOURCE = 1
    SOURCE_ITSELF = 2  # a scrape, which shows a review as it is now
    CALLER = 3  # a push, which is the whole truth of its review


class Origin(NamedTuple):
    import_id: int
    authority: Authority
    dataset: Place | None = None


@dataclass(slots=True, eq=False)
class Stored:
    """A review, and what is known of the rows that made it."""

    id: int
    current: Record
    versions: tuple[Record, ...]  # each different thing that a row said
    rank: tuple[int, int]  # its first row's import and position. Ids would not be the same after an undo.
    places: tuple[Place, ...] = ()
    authority: Authority = Authority.FILE  # of the best row that gave it an id
    earlier: tuple[int, ...] = ()  # the listings that it had before imports were recorded
    claimed_by: int = 0  # the last import with a row for it
    claimed: tuple[int, ...] = ()  # the listings of that import's rows
    erased: bool = False

    def records(self) -> tuple[Record, ...]:
        return (self.current, *self.versions) if len(self.versions) > 1 else self.versions

    def former(self) -> list[Record]:
        """The versions that an edit has replaced."""
        return [version for version in self.versions if _differ(version, self.current)]

    def is_of(self, drug: str) -> bool:
        return any(place.drug == drug for place in self.places)


class Match(NamedTuple):
    stored: Stored
    supersedes: bool = False  # whether the new record wins where the two differ


class Matcher:
    """Finds the review that a new record repeats.

    A review that is not chosen never sways the choice among the others. Undoing relies on that.
    """

    def __init__(self, origin: Origin) -> None:
        self._by_site_id: defaultdict[tuple[str, str], list[Stored]] = defaultdict(list)
        self._by_time: defaultdict[datetime, list[Stored]] = defaultdict(list)
        self._by_time_and_text: defaultdict[tuple[datetime, int | None], list[Stored]] = defaultdict(list)
        self._identified_by_time: defaultdict[datetime, list[Stored]] = defaultdict(list)
        self._by_text: defaultdict[int, list[Stored]] = defaultdict(list)
        self._by_weak_key: defaultdict[tuple[int, str], list[Stored]] = defaultdict(list)
        self._earlier: defaultdict[tuple[int, str], dict[Stored, None]] = defaultdict(dict)
        self.begin(origin)

    def begin(self, origin: Origin) -> None:
        """The records that follow are those of this import."""
        self.origin = origin
        self._unclaimed: dict[tuple[object, ...], tuple[int, list[Stored]]] = {}

    def add(self, stored: Stored) -> None:
        """Index a new review, or one that has changed."""
        for record in stored.records():
            review = record.review
            if review.site_id:
                self._by_site_id[review.source, review.site_id].append(stored)
            if review.posted_at:
                self._by_time[review.posted_at].append(stored)
                self._by_time_and_text[review.posted_at, record.text_hash].append(stored)
                if review.site_id:
                    self._identified_by_time[review.posted_at].append(stored)
            if record.match_key == record.text_hash:
                self._by_text[record.match_key].append(stored)
            else:
                for place in stored.places:
                    self._by_weak_key[record.match_key, place.drug].append(stored)
        if stored.earlier:
            for place in stored.places:
                self._earlier[stored.current.match_key, place.drug][stored] = None

    def find(self, new: Record, place: Place, forms: Sequence[Form] = ()) -> Match | None:
        """`forms` are those in which a part of the text may have been stored before imports were recorded."""
        review = new.review
        if review.site_id and (match := self._find_by_id(new, place, review.site_id)):
            return match
        time = review.posted_at
        if time and time in self._by_time and (match := self._find_by_time(new, place, time)):
            return match
        if new.match_key != new.text_hash:
            stored = self._find_weak(new, place)
        elif same_text := self._by_text.get(new.match_key):
            stored = min((s for s in same_text if self._has_text(s, new)), key=_rank, default=None)
        else:
            stored = None
        if stored:
            return Match(stored)
        return self._find_narrower(new, place, forms) if self._earlier else None

    def _find_by_id(self, new: Record, place: Place, site_id: str) -> Match | None:
        found, name = [], (new.review.source, site_id)
        for stored in self._by_site_id.get(name, ()):
            if self.origin.authority == Authority.CALLER:
                if name != (stored.current.review.source, stored.current.review.site_id):
                    continue  # the id is only that of a copy
                if stored.authority == Authority.CALLER:
                    return Match(stored, True)
            same_text = any(version.text_hash == new.text_hash for version in stored.versions)
            if (
                (self.origin.authority and stored.authority)
                or (same_text and new.distinctive)
                or (stored.is_of(place.drug) and not _clash([stored.current.review.day], [new.review.day]))
            ):
                found.append((not same_text, stored.rank, stored))
        if not found:
            return None
        stored = min(found, key=lambda candidate: candidate[:2])[2]
        if self.origin.authority >= Authority.SOURCE_ITSELF:
            return Match(stored, True)
        outdated = _differ(stored.current, new) and any(not _differ(old, new) for old in stored.former())
        return Match(stored, not outdated and stored.authority < Authority.SOURCE_ITSELF)

    def _find_by_time(self, new: Record, place: Place, time: datetime) -> Match | None:
        review = new.review
        same_time = self._by_time[time]
        if new.text_hash is not None and EMAIL_MASK not in review.text:
            # Many rows may share one time, and comparing all of them with each other would be quadratic.
            same_time = [
                *self._by_time_and_text.get((time, new.text_hash), ()),
                *self._by_time_and_text.get((time, None), ()),
            ]
        copies = [
            stored
            for stored in same_time
            if self._ids_allow(stored, new)
            and any(record.review.posted_at == time and _agree(record, new) for record in _faces(stored))
        ]
        if copies:
            return Match(min(copies, key=_rank))
        # An older file has no id, and may hold the words from before an edit.
        others = self._by_time[time] if review.site_id else self._identified_by_time.get(time, ())
        edits = [
            stored
            for stored in others
            if stored.claimed_by != self.origin.import_id
            and self._may_join(stored)
            and bool((old := stored.current.review).site_id) != bool(review.site_id)
            and (old if old.site_id else review).source == _EDITS_KEEP_THEIR_TIME
            and stored.is_of(place.drug)
            and not _clash(_person(old), _person(review))
        ]
        return Match(min(edits, key=_rank), bool(review.site_id)) if edits else None

    def _may_join(self, stored: Stored) -> bool:
        """By content, a push takes over only a review that has no id. Its edits would hit another's."""
        return self.origin.authority < Authority.CALLER or not (
            stored.current.review.site_id or stored.erased
        )

    def _has_text(self, stored: Stored, new: Record) -> bool:
        return self._ids_allow(stored, new) and _repeats(new, stored)

    def _ids_allow(self, stored: Stored, new: Record) -> bool:
        """Two ids of one source are two reviews, unless one may be a row's number and the rest is proof."""
        if not self._may_join(stored):
            return False
        if not _both_have_ids(stored, new):
            return True
        if stored.claimed_by == self.origin.import_id and not stored.earlier:
            return False
        trusted = bool(self.origin.authority) + bool(stored.authority)
        return trusted == 1 or (trusted == 0 and new.distinctive)

    def _find_weak(self, new: Record, place: Place) -> Stored | None:
        """A short or missing text proves little: it needs the same drug, and matches only one row."""
        if not (same_key := self._by_weak_key.get((new.match_key, place.drug))):
            return None
        review = new.review
        # Rows that look alike share one shrinking list, or a file of them would take quadratic time.
        alike = (
            *(new.match_key, place, review.source, bool(review.site_id), _fixed(review)),
            review.day and _details(review),
        )
        seen, waiting = self._unclaimed.get(alike, (0, []))
        if fresh := [stored for stored in same_key[seen:] if self._pairs_with(stored, new, place)]:
            # Last in line comes the closest, so that a row without age or sex cannot take another's match.
            waiting = sorted(
                [*waiting, *fresh],
                key=lambda stored: (_person(stored.current.review) != _person(review), stored.rank),
                reverse=True,
            )
        self._unclaimed[alike] = len(same_key), waiting
        while waiting:
            if self._pairs_with(stored := waiting.pop(), new, place):
                return stored
        return None

    def _pairs_with(self, stored: Stored, new: Record, place: Place) -> bool:
        if stored.claimed_by == self.origin.import_id:
            # Another row of this import has it already.
            old = stored.current.review
            if place.listing_id in stored.claimed or _person(old) != _person(new.review):
                return False
            if place.listing_id not in stored.earlier and not _is_exact_copy(stored, new.review):
                return False
        return self._may_join(stored) and not _both_have_ids(stored, new) and _repeats(new, stored)

    def _find_narrower(self, new: Record, place: Place, forms: Sequence[Form]) -> Match | None:
        """The same row, as it was stored when fewer of its columns were understood."""
        if self.origin.authority >= Authority.SOURCE_ITSELF:
            return None
        drugs = [place.drug, *([self.origin.dataset.drug] if self.origin.dataset else [])]
        for key in narrower_keys(new, forms):
            for drug in drugs:
                if stored := self._closest(self._earlier.get((key, drug), {}), key, new):
                    del self._earlier[key, drug][stored]
                    return Match(stored, True)
        return None

    def _closest(self, candidates: Iterable[Stored], key: int, new: Record) -> Stored | None:
        best, fewest, review = None, 0, new.review
        for stored in candidates:
            old = stored.current.review
            if (
                stored.current.match_key != key
                or stored.claimed_by == self.origin.import_id
                or old.site_id
                or old.posted_at not in (None, review.posted_at)
                or _clash(_fixed(old), _fixed(review))
            ):
                continue
            known = zip((*_person(old), *_details(old)), (*_person(review), *_details(review)), strict=True)
            unlike = sum(ours is not None and ours != theirs for ours, theirs in known)
            # Without a text it takes a rating in common, and without a day as well nothing at all may differ.
            proven = _share(_ratings(old), _ratings(review)) and (old.day or not unlike)
            if stored.current.text_hash is None and not proven:
                continue
            if not unlike:
                return stored
            if best is None or unlike < fewest:
                best, fewest = stored, unlike
        return best


def shared_keys(records: Sequence[Record]) -> set[object]:
    """The ids, times and keys by which two of the records may meet."""
    reviews = [record.review for record in records]
    counts = Counter[object]([review.posted_at for review in reviews])
    counts.update([review.site_id for review in reviews])
    keys = Counter([record.match_key for record in records])
    # Where both have a time, it alone decides.
    untimed = {record.match_key for record in records if not record.review.posted_at}
    return {key for key, n in counts.items() if n > 1 and key} | {key for key in untimed if keys[key] > 1}


def is_edit(old: Record, new: Record) -> bool:
    """Whether a review's words, stars or date have changed, and not just its gaps been filled."""
    return old is not new and _differ(old, new)


def _faces(stored: Stored) -> list[Record]:
    """The review as it is, and as it was before each edit."""
    return [stored.current, *stored.former()] if len(stored.versions) > 1 else [stored.current]


def _repeats(new: Record, stored: Stored) -> bool:
    return any(record.match_key == new.match_key and _agree(record, new) for record in _faces(stored))


def _both_have_ids(stored: Stored, new: Record) -> bool:
    a, b = stored.current.review, new.review
    return bool(a.site_id and b.site_id) and a.source == b.source


def _is_exact_copy(stored: Stored, review: Review) -> bool:
    """Whether a row repeats another of its file under a second name. A cell that both lack proves nothing."""
    old = stored.current.review
    if (
        not review.day
        or _fixed(old) != _fixed(review)
        or not (stored.erased or _details(old) == _details(review))
    ):
        return False
    details = (review.text or None, *_person(review), *_details(review))
    return sum(detail is not None for detail in details) >= _DETAILS_THAT_PROVE_A_COPY


def _clash(ours: Sequence[object], theirs: Sequence[object]) -> bool:
    return ours != theirs and any(
        a != b and a is not None and b is not None for a, b in zip(ours, theirs, strict=True)
    )


def _share(ours: Sequence[object], theirs: Sequence[object]) -> bool:
    return any(a is not None and a == b for a, b in zip(ours, theirs, strict=True))


def _differ(stored: Record, new: Record) -> bool:
    """Whether something that both know differs."""
    if _clash(_fixed(stored.review), _fixed(new.review)):
        return True
    if stored.text_hash == new.text_hash or stored.text_hash is None or new.text_hash is None:
        return False
    if not stored.review.text:  # erased
        return EMAIL_MASK not in new.review.text
    return not _same_until_address(stored.review, new.review)


def _agree(stored: Record, new: Record) -> bool:
    """Nothing that both know differs, and they have a text or a rating in common."""
    a, b = stored.review, new.review
    return a == b or (
        not _differ(stored, new) and _share((*_ratings(a), stored.text_hash), (*_ratings(b), new.text_hash))
    )


def _same_until_address(a: Review, b: Review) -> bool:
    """A site's mask over an address can swallow the letters after it, so only what precedes it counts."""
    (start_a, masked_a, _), (start_b, masked_b, _) = (
        a.text.partition(EMAIL_MASK),
        b.text.partition(EMAIL_MASK),
    )
    return bool(masked_a and masked_b) and normalise(start_a + EMAIL_MASK) == normalise(start_b + EMAIL_MASK)
