"""Erasing reviews for good."""

from collections.abc import Collection

from sqlalchemy import Connection, select, union

from rxpulse_services.db.blocks import touch
from rxpulse_services.db.bulk import insert_rows, is_one_of, upsert
from rxpulse_services.db.forgetting import forget_analysis
from rxpulse_services.db.tables.reviews import erased_texts, erasures, review_versions, reviews
from rxpulse_services.reviews.fingerprints import Kind, fingerprints_of
from rxpulse_services.reviews.identity import Record
from rxpulse_services.reviews.loading import load
from rxpulse_services.reviews.merging import blanked
from rxpulse_services.reviews.saving import as_saved, save


def erase(connection: Connection, ids: Collection[int]) -> list[int]:
    """Only what identifies a copy stays. Needs the corpus lock, and `purge` after the commit."""
    erased: list[int] = []
    while ids:
        found = load(connection, ids).reviews
        before = as_saved(found.values())
        prints = {
            (hashed, kind, stored.id)
            for stored in found.values()
            for record in stored.records()
            for hashed, kind in _fingerprints(record)
        }
        for stored in found.values():
            stored.current, stored.versions = blanked(stored.current), tuple(map(blanked, stored.versions))
        save(connection, before, found)
        connection.execute(
            reviews.update().where(is_one_of(connection, reviews.c.id, ids)).values(verdict="erased")
        )
        insert_rows(connection, erasures, ("review_id", "purged"), [(id_, False) for id_ in ids])
        insert_rows(connection, erased_texts, ("hash", "kind", "review_id"), sorted(prints))
        forget_analysis(connection, ids, gone=True)
        touch(connection, ids)
        erased += sorted(ids)
        ids = _holders(connection, {(hashed, kind) for hashed, kind, _ in prints})
    return erased


def remember_erased(connection: Connection, review_id: int, text: str) -> None:
    """An erased review has turned up in other words, which are kept out as well. Needs the corpus lock.

    Not if another review has them, whose own copies and repeats would then be taken for erased.
    """
    prints = fingerprints_of(text)
    if prints and not _holders(connection, prints):
        rows = [{"hash": hashed, "kind": kind, "review_id": review_id} for hashed, kind in prints]
        connection.execute(upsert(connection, erased_texts).on_conflict_do_nothing(), rows)


def _fingerprints(record: Record) -> set[tuple[int, Kind]]:
    if record.review.text or record.text_hash is None:
        return fingerprints_of(record.review.text)
    return {(record.text_hash, "whole" if record.distinctive else "short")}  # an older version erased it


def _holders(connection: Connection, prints: set[tuple[int, Kind]]) -> set[int]:
    """The reviews that have one of these distinctive texts, or had it before an edit."""
    hashes = {hashed for hashed, kind in prints if kind in ("whole", "part")}
    ids = (reviews.c.id, review_versions.c.review_id)
    holders = (select(id_).where(is_one_of(connection, id_.table.c.match_key, hashes)) for id_ in ids)
    found = set(connection.scalars(union(*holders)))
    gone = select(erasures.c.review_id).where(is_one_of(connection, erasures.c.review_id, found))
    return found - set(connection.scalars(gone))
