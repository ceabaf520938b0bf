"""Storing reviews, each of them once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, bindparam, select, union

from rxpulse_services.db.blocks import touch
from rxpulse_services.db.bulk import insert_rows, is_one_of
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import findings, scores
from rxpulse_services.db.tables.models import models
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import corpus, links_with_listings, review_listings, reviews
from rxpulse_services.names.listings import Listing, ensure_listings
from rxpulse_services.records.review import REVIEW_FIELDS, Review, values_of
from rxpulse_services.reviews.identity import Claims, Matcher, Record


@dataclass
class Tally:
    added: int = 0
    already_known: int = 0


class ReviewWriter:
    """Serves one import or scrape. Each batch is one transaction, so a rerun finishes what a crash left."""

    def __init__(self, store: Store, also: Listing | None = None) -> None:
        """Every review is linked to `also` as well as to its own listing."""
        self._also = {also.key: also} if also else {}
        self.tally = Tally()
        self._store = store
        self._claims: Claims = {}

    def write(self, incoming: Sequence[tuple[Listing, Record]]) -> None:
        with self._store.write() as connection:
            last_id = old_last_id = lock_corpus(connection)
            places = ensure_listings(
                connection, {listing.key: listing for listing, _ in incoming} | self._also
            )
            known, old_links = _candidates(connection, [record for _, record in incoming])
            before = {record.id: record.review for record in known}
            matcher = Matcher(known, self._claims)
            touched: dict[int, Record] = {}
            links = set()
            for listing, new in incoming:
                listing_id, drug = places[listing.key]
                stored = matcher.find(new, listing.key, drug)
                if stored is None:
                    new.id = last_id = last_id + 1
                    stored = new
                if stored is new or (not stored.erased and _absorb(stored, new)):
                    matcher.add(stored)
                    touched[stored.id] = stored
                stored.drugs.add(drug)
                matcher.claim(stored, new, listing.key)
                links.add((listing_id, stored.id))
            links |= {(places[key][0], review_id) for key in self._also for _, review_id in links}

            added = [record for record in touched.values() if record.id > old_last_id]
            changed = [record for record in touched.values() if record.id <= old_last_id]
            rows = [(r.id, r.text_hash, r.match_key, *values_of(r.review)) for r in added]
            insert_rows(connection, reviews, ("id", "text_hash", "match_key", *REVIEW_FIELDS), rows)
            links -= old_links
            insert_rows(connection, review_listings, ("listing_id", "review_id"), sorted(links))
            _update(connection, changed)
            forget_analysis(
                connection, [r.id for r in changed if _as_read(r.review) != _as_read(before[r.id])]
            )
            # Votes change all the time, and no statistic counts them.
            recounted = [
                r.id
                for r in changed
                if replace(r.review, helpful_votes=before[r.id].helpful_votes) != before[r.id]
            ]
            touch(connection, [*recounted, *(review_id for _, review_id in links)])
            connection.execute(corpus.update().values(last_review_id=last_id))
        self.tally.added += len(added)
        self.tally.already_known += len(incoming) - len(added)


def _candidates(connection: Connection, new: list[Record]) -> tuple[list[Record], set[tuple[int, int]]]:
    """The stored reviews that share a key with the batch, and their links to listings."""
    timed = [record for record in new if record.review.posted_at]
    lookups = (
        is_one_of(connection, reviews.c.site_id, {record.review.site_id for record in new} - {None}),
        is_one_of(connection, reviews.c.posted_at, [record.review.posted_at for record in timed]),
        is_one_of(connection, reviews.c.match_key, {r.match_key for r in new if not r.review.posted_at}),
        # Where both have a time, it alone decides.
        is_one_of(connection, reviews.c.match_key, {r.match_key for r in timed})
        & reviews.c.posted_at.is_(None),
    )
    found = union(*(select(reviews.c.id).where(lookup) for lookup in lookups))
    ids = connection.execute(found).scalars().all()
    columns = (reviews.c[name] for name in ("id", "text_hash", "match_key", "verdict", *REVIEW_FIELDS))
    rows = connection.execute(
        select(*columns).where(is_one_of(connection, reviews.c.id, ids)).order_by(reviews.c.id)
    )
    known = {
        id_: Record(Review(*values), hashed, key, id_, verdict == "erased")
        for id_, hashed, key, verdict, *values in rows
    }
    links = set()
    for listing_id, review_id, drug, key in connection.execute(
        select(review_listings, listings.c.drug, listings.c.key)
        .select_from(links_with_listings)
        .where(is_one_of(connection, review_listings.c.review_id, ids))
    ):
        known[review_id].drugs.add(drug or key)
        links.add((listing_id, review_id))
    return list(known.values()), links


def _absorb(stored: Record, new: Record) -> bool:
    """Fill the stored review's gaps from a copy. Returns whether anything changed."""
    old, copy = stored.review, new.review
    before, offered = values_of(old), values_of(copy)
    if before == offered:
        return False
    # Under the site's own id the newer record is the truth, because reviews can be edited.
    edited = copy.site_id is not None and (old.source, old.site_id) == (copy.source, copy.site_id)
    first, second = (offered, before) if edited else (before, offered)
    merged = Review(*(b if a is None or a == "" else a for a, b in zip(first, second, strict=True)))
    if copy.site_id and not old.site_id:
        merged = replace(merged, source=copy.source)  # an id means something only at its own source
    if merged == old:
        return False
    keyed = Record.of(merged)
    stored.review, stored.text_hash, stored.match_key = merged, keyed.text_hash, keyed.match_key
    return True


def _update(connection: Connection, changed: list[Record]) -> None:
    if changed:
        connection.execute(
            reviews.update().where(reviews.c.id == bindparam("review_id")),
            [
                {"review_id": r.id, "text_hash": r.text_hash, "match_key": r.match_key}
                | dict(zip(REVIEW_FIELDS, values_of(r.review), strict=True))
                for r in changed
            ],
        )


def _as_read(review: Review) -> tuple[str, str | None]:
    """What a review's score and side effects depend on."""
    return review.text, review.condition


def forget_analysis(connection: Connection, ids: list[int]) -> None:
    """Drop what was read from these reviews' texts."""
    if ids:
        of_any_model = scores.c.model_id.in_(select(models.c.id))  # lets the primary key serve
        connection.execute(
            scores.delete().where(of_any_model, is_one_of(connection, scores.c.review_id, ids))
        )
        connection.execute(findings.delete().where(is_one_of(connection, findings.c.review_id, ids)))
