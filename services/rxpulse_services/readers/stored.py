"""Findings in the database: one row for each review and version of a reader, whatever it found."""

import json
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from rxpulse_services.db.bulk import insert_rows, is_one_of
from rxpulse_services.db.tables.analysis import corrections, findings
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import links_with_listings, review_listings, reviews
from rxpulse_services.readers.base import Context, Finding
from rxpulse_services.readers.catalog import kinds
from rxpulse_services.readers.versions import ReaderVersion, read_rollout

Among = Callable[[ColumnElement[Any]], ColumnElement[bool]]  # the condition on a column of review ids

_COMPACT = json.JSONEncoder(separators=(",", ":"))


class ReviewFindings(NamedTuple):
    kinds: tuple[str, ...]  # those that the review was read for; of any other, nothing is known
    findings: list[Finding]


def read_contexts(connection: Connection, among: Among) -> dict[int, Context]:
    """Of the reviews that have text."""
    linked = select(review_listings.c.review_id, listings.c.drug).select_from(links_with_listings)
    drugs: dict[int, set[str]] = {}
    for review_id, drug in connection.execute(linked.where(among(review_listings.c.review_id))).all():
        if drug:
            drugs.setdefault(review_id, set()).add(drug)
    query = select(reviews.c.id, reviews.c.condition).where(among(reviews.c.id), reviews.c.text != "")
    return {
        id_: Context(tuple(sorted(drugs.get(id_, ()))), condition)
        for id_, condition in connection.execute(query).all()
    }


def current_rows(
    connection: Connection, version: ReaderVersion, among: Among, contexts: Mapping[int, Context]
) -> dict[int, str]:
    """By review, in order. What was read for another drug or condition than today's no longer counts."""
    query = select(findings.c.review_id, findings.c.context, findings.c.found).order_by(findings.c.review_id)
    rows = connection.execute(query.where(findings.c.reader_id == version.id, among(findings.c.review_id)))
    return {
        id_: found
        for id_, context, found in rows.all()
        if id_ in contexts and context in (None, _checksum(contexts[id_]))
    }


def load_findings(
    connection: Connection, version: ReaderVersion, among: Among, contexts: Mapping[int, Context]
) -> dict[int, list[Finding]]:
    """For each review that this version has read, in order, without those marked as wrong."""
    rows = current_rows(connection, version, among, contexts)
    listed = json.loads(f"[{','.join(rows.values())}]")
    read = {
        id_: [_decoded(version.kinds, *cells) for cells in found]
        for id_, found in zip(rows, listed, strict=True)
    }
    for id_, marks in read_corrections(connection, among).items():
        if id_ in read:
            read[id_] = _corrected(read[id_], marks)
    return read


def read_corrections(connection: Connection, among: Among) -> dict[int, list[tuple[str, str]]]:
    """By review, the kind and value of each finding that is marked as wrong."""
    marked: dict[int, list[tuple[str, str]]] = {}
    query = select(corrections).where(among(corrections.c.review_id)).order_by(corrections.c.created_at)
    for row in connection.execute(query):
        marked.setdefault(row.review_id, []).append((row.kind, row.value))
    return marked


def findings_of(connection: Connection, ids: Collection[int]) -> dict[int, ReviewFindings]:
    """With spans and confidences, as answers count them. A review that waits to be read is absent."""
    among = partial(is_one_of, connection, values=ids)
    return findings_in(connection, among, read_contexts(connection, among))


def findings_in(
    connection: Connection, among: Among, contexts: Mapping[int, Context]
) -> dict[int, ReviewFindings]:
    """The same, for a caller that knows the contexts already."""
    merged: dict[int, ReviewFindings] = {}
    for version in read_rollout(connection).in_use:
        for id_, found in load_findings(connection, version, among, contexts).items():
            if earlier := merged.get(id_):
                merged[id_] = ReviewFindings(earlier.kinds + version.kinds, earlier.findings + found)
            else:
                merged[id_] = ReviewFindings(version.kinds, found)
    return merged


def save_findings(
    connection: Connection,
    version: ReaderVersion,
    found: Mapping[int, Sequence[Finding]],
    contexts: Mapping[int, Context],
) -> None:
    """Needs the corpus lock."""
    replaced = is_one_of(connection, findings.c.review_id, found)
    connection.execute(findings.delete().where(findings.c.reader_id == version.id, replaced))
    rows = [
        (version.id, id_, _checksum(contexts[id_]), _COMPACT.encode([_cells(version, f) for f in listed]))
        for id_, listed in found.items()
    ]
    insert_rows(connection, findings, ("reader_id", "review_id", "context", "found"), rows)


def _corrected(found: list[Finding], marks: list[tuple[str, str]]) -> list[Finding]:
    struck = {finding.kind for finding in found if (finding.kind, finding.value) in marks}
    fallen = {kind.name for kind in kinds().values() if kind.rests_on in struck}
    return [
        *(f for f in found if (f.kind, f.value) not in marks and f.kind not in fallen),
        *(Finding(k.name, k.otherwise, 0, 0) for k in kinds().values() if k.name in struck and k.otherwise),
    ]


@lru_cache(maxsize=10_000)
def _checksum(context: Context) -> int:
    return zlib.crc32(json.dumps(context).encode()) >> 1  # fits a signed integer


def _cells(version: ReaderVersion, finding: Finding) -> tuple[int | str | None, ...]:
    kind, value, start, end, confidence, detail = finding
    percent = None if confidence is None else round(100 * confidence)
    cells = start, end, value, version.kinds.index(kind), percent
    return (*cells, detail) if detail else cells


def _decoded(
    names: Sequence[str],
    start: int,
    end: int,
    value: str,
    kind: int = 0,
    percent: int | None = None,
    detail: str | None = None,
) -> Finding:
    return Finding(names[kind], value, start, end, None if percent is None else percent / 100, detail)
