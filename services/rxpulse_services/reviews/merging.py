"""Folding rows into reviews. An import does it once, and an undo does it again without that import."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rxpulse_services.names.listings import DATASET_PREFIX
from rxpulse_services.records.review import Review, values_of
from rxpulse_services.reviews.fingerprints import Form, Kind
from rxpulse_services.reviews.identity import Authority, Match, Matcher, Origin, Place, Record, Stored


@dataclass
class Past:
    """What a batch of records may run into, beyond the stored reviews that share a key with it."""

    forms: Mapping[str, Sequence[Form]] = field(default_factory=dict)  # of each text's parts
    erased: Mapping[tuple[int | None, Kind], int] = field(default_factory=dict)  # the review of each hash

    def erased_review(self, new: Record) -> int | None:
        """The erased review whose words the record repeats, whatever its date and stars."""
        wanted: list[tuple[int | None, Kind]] = [(new.text_hash, "whole"), (new.text_hash, "part")]
        wanted += [(form.hash, "whole") for form in self.forms.get(new.review.text, ())]
        return next((self.erased[key] for key in wanted if key in self.erased), None)


class Merger:
    def __init__(self, origin: Origin, known: Iterable[Stored], past: Past, last_id: int) -> None:
        self.reviews = {stored.id: stored for stored in known}
        self.last_id = last_id
        self.matcher = Matcher(origin)
        self.erased_copies: list[tuple[Stored, Record]] = []  # with words that were not known yet
        self._past = past
        self._by_parts = bool(past.erased) or any(stored.earlier for stored in self.reviews.values())
        for stored in self.reviews.values():
            self.matcher.add(stored)

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def is_stranger(self, new: Record, shared: set[object]) -> bool:
        """Whether the record can meet no review, given the keys that it might share with one."""
        review = new.review
        return not (
            self._by_parts
            or review.posted_at in shared
            or new.match_key in shared
            or review.site_id in shared
        )

    def take(self, new: Record, place: Place, position: int, former_id: int = 0) -> tuple[Stored, int]:
        """The review that the row stands for, and the number of the version that it gives."""
        past = self._past
        if past.erased and (erased := past.erased_review(new)):
            match: Match | None = Match(self.reviews[erased])
        else:
            match = self.matcher.find(new, place, past.forms.get(new.review.text, ()) if past.forms else ())
        if match is None:
            return self._create(new, place, position, former_id), 0
        return match.stored, self._join(match, new, place)

    def keep(self, new: Record, place: Place, position: int, review_id: int) -> tuple[Stored, int]:
        """Take a row from before imports were recorded. Such rows are never matched anew."""
        if stored := self.reviews.get(review_id):
            self._join(Match(stored), new, place)
        else:
            stored = self._create(new, place, position, review_id)
        stored.earlier += (place.listing_id,)
        self.matcher.add(stored)
        return stored, 0

    def _create(self, new: Record, place: Place, position: int, id_: int) -> Stored:
        if not id_ or id_ in self.reviews:
            id_ = self.new_id()
        import_id, authority, dataset = self.matcher.origin
        stored = self.reviews[id_] = Stored(
            id_,
            new,
            (new,),
            (import_id, position),
            (place, dataset) if dataset and dataset != place else (place,),
            authority if new.review.site_id else Authority.FILE,
            (),
            import_id,
            (place.listing_id,),
        )
        self.matcher.add(stored)
        return stored

    def _join(self, match: Match, new: Record, place: Place) -> int:
        stored, (import_id, authority, dataset) = match.stored, self.matcher.origin
        before = stored.current, stored.versions, stored.places
        pushed = stored.authority == Authority.CALLER > authority
        if stored.erased:
            if all(new.text_hash != version.text_hash for version in stored.versions):
                self.erased_copies.append((stored, new))
            new = blanked(new)
        elif authority == Authority.CALLER:
            stored.current = new
            stored.places = tuple(kept for kept in stored.places if kept.drug.startswith(DATASET_PREFIX))
        elif pushed:
            pass  # other imports only vouch for it
        elif new != stored.current:
            better_id = authority > stored.authority and new.review.site_id is not None
            stored.current = merged(stored.current, new, supersedes=match.supersedes, better_id=better_id)
        if new not in stored.versions:
            stored.versions = (*stored.versions, new)
        if new.review.site_id:
            stored.authority = max(stored.authority, authority)
        for linked in (dataset,) if pushed else (place, dataset):
            if linked and linked not in stored.places:
                stored.places += (linked,)
        claimed = stored.claimed if stored.claimed_by == import_id else ()
        stored.claimed_by, stored.claimed = import_id, (*claimed, place.listing_id)
        if before != (stored.current, stored.versions, stored.places):
            self.matcher.add(stored)
        return stored.versions.index(new)


def merged(stored: Record, new: Record, *, supersedes: bool = False, better_id: bool = False) -> Record:
    """One record fills the other's gaps."""
    old, copy = stored.review, new.review
    first, second = (copy, old) if supersedes else (old, copy)
    pairs = zip(values_of(first), values_of(second), strict=True)
    review = Review(*(b if a is None or a == "" else a for a, b in pairs))
    if first.fields and second.fields:
        review.fields = second.fields | first.fields
    # An id means something only at its own source.
    identified = copy if copy.site_id and (better_id or not old.site_id) else old
    review.source, review.site_id = identified.source, identified.site_id
    return stored if review == old else Record.of(review)


def blanked(record: Record) -> Record:
    """Only what identifies a copy."""
    review = replace(
        record.review, text="", condition=None, role=None, time_on_drug=None, helpful_votes=None, fields=None
    )
    return Record(review, record.text_hash, record.match_key)
