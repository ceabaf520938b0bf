"""One block's rows as arrays. A review's place in each array is its id, less the block's first."""

import json
import re
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from sqlalchemy import Connection, select

from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.labels import ASPECTS, LABELS, label_of
from rxpulse_services.db.blocks import BLOCK_SIZE, in_block
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.tables.analysis import PROBABILITIES, scores
from rxpulse_services.db.tables.reviews import review_listings, reviews
from rxpulse_services.facts import adverts
from rxpulse_services.facts.findings import finding_arrays
from rxpulse_services.readers.stored import Among, load_findings, read_contexts
from rxpulse_services.readers.versions import Versions

# Raise it with any change to what a block holds, the rules for adverts included. Blocks are then built anew.
LAYOUT = 4

Trait = Literal["condition", "age", "sex", "time_on_drug", "role", "source"]
Status = Literal["textless", "unscored", "refused", "scored"]

TRAITS: tuple[Trait, ...] = get_args(Trait)
STATUSES: tuple[Status, ...] = get_args(Status)
UNRATED = len(LABELS)


class Part(NamedTuple):
    """Arrays that are stored and loaded together."""

    arrays: Arrays
    words: dict[str, list[Any]]  # for those that hold codes: what these stand for, in this block alone


Block = dict[str, Part]


def is_by_review(array: str) -> bool:
    """The others have an entry for each link, finding or kept value."""
    return array.endswith(".read") or not ("." in array or array.startswith("link_"))


@cache
def part_of(array: str) -> str:
    return array if is_by_review(array) else re.split("[.]|(?<=^link)_", array)[0] + "."


def build_block(
    connection: Connection, number: int, model_id: int, readers: Versions, only: Sequence[int] = ()
) -> Block:
    """With `only`, as if it held no other reviews."""
    first = number * BLOCK_SIZE
    among = partial(is_one_of, connection, values=only) if only else partial(in_block, number=number)
    own = ("id", "day", "text", "text_hash", "match_key", "verdict", "site_id", "scale", "helpful_votes")
    fields = (*own, "fields", *ASPECTS, *TRAITS)
    query = select(*(reviews.c[field] for field in fields))
    rows = connection.execute(query.where(among(reviews.c.id), adverts.NOT_ERASED)).all()
    column: dict[str, Any] = dict(
        zip(fields, zip(*rows, strict=True) if rows else [()] * len(fields), strict=True)
    )
    places = np.array(column["id"], dtype=np.int64) - first

    def spread(values: Sequence[Any], kind: type[np.generic], absent: int = 0) -> Any:
        array = np.full(BLOCK_SIZE, absent, dtype=kind)
        array[places] = values
        return array

    keys = zip(column["text_hash"], column["match_key"], strict=True)
    origins = zip(column["site_id"], column["source"], strict=True)
    arrays = {
        "day": spread([day.toordinal() if day else 0 for day in column["day"]], np.int32),
        "long_text": spread([key if key == hashed else 0 for hashed, key in keys], np.uint64),
        "advert": spread([*map(adverts.counts_as_advert, column["text"], column["verdict"])], np.bool_),
        "genuine": spread([verdict == "genuine" for verdict in column["verdict"]], np.bool_),
        "scraped": spread(
            [site_id is not None and source == "webmd" for site_id, source in origins], np.bool_
        ),
        "helpful_votes": spread([votes or 0 for votes in column["helpful_votes"]], np.int32),
        "status": spread([text != "" for text in column["text"]], np.int8),  # textless or unscored
    }
    for aspect in ASPECTS:
        arrays[aspect] = spread([*map(_label_code, column[aspect], column["scale"])], np.int8, UNRATED)
    names = {trait: list(dict.fromkeys([None, *column[trait]])) for trait in TRAITS}
    for trait, values in names.items():
        code = {value: index for index, value in enumerate(values)}
        arrays[trait] = spread([code[value] for value in column[trait]], np.int16)
    arrays |= _scores(connection, among, model_id, arrays["status"])
    found, words = _findings(connection, among, readers)
    kept, words["field.pair"] = _kept_fields(column["id"], column["fields"])
    meanings: dict[str, list[Any]] = dict([*names.items(), *words.items()])
    block = Block()
    for name, array in (arrays | kept | _links(connection, among, column["id"]) | found).items():
        part = block.setdefault(part_of(name), Part({}, {}))
        part.arrays[name] = array
        if name in meanings:
            part.words[name] = meanings[name]
    return block


@cache
def _label_code(stars: int | None, scale: int | None) -> int:
    return LABELS.index(label_of(stars, scale)) if stars and scale else UNRATED


def _kept_fields(ids: Sequence[int], stored: Sequence[str | None]) -> tuple[Arrays, list[str]]:
    """An entry for each value of a review, with the code of its `name=value`. Most stores have none."""
    codes: dict[str, int] = {}
    pairs_in = {
        fields: [
            codes.setdefault(f"{name}={value}", len(codes)) for name, value in json.loads(fields).items()
        ]
        for fields in dict.fromkeys(stored)
        if fields
    }
    entries = [
        (id_, pair) for id_, fields in zip(ids, stored, strict=True) if fields for pair in pairs_in[fields]
    ]
    table = np.array(entries, dtype=np.int32).reshape(-1, 2)
    return {"field.review": table[:, 0].copy(), "field.pair": table[:, 1].copy()}, list(codes)


def _scores(connection: Connection, among: Among, model_id: int, status: Any) -> Arrays:
    """Also brings `status` up to date."""
    query = select(scores.c.review_id, scores.c.trained_on, *(scores.c[name] for name in PROBABILITIES))
    rows = connection.execute(query.where(scores.c.model_id == model_id, among(scores.c.review_id)))
    table = np.array([*map(tuple, rows)], dtype=np.float64).reshape(-1, 2 + len(PROBABILITIES))  # NULL is NaN
    places = table[:, 0].astype(np.int64) % BLOCK_SIZE
    status[places] = np.where(np.isnan(table[:, 2]), STATUSES.index("refused"), STATUSES.index("scored"))
    trained_on = np.zeros(BLOCK_SIZE, dtype=np.bool_)
    probabilities = np.zeros((BLOCK_SIZE, len(PROBABILITIES)), dtype=np.float32)
    trained_on[places], probabilities[places] = table[:, 1], np.nan_to_num(table[:, 2:])
    return {"trained_on": trained_on, "probabilities": probabilities}


def _links(connection: Connection, among: Among, present: Sequence[int]) -> Arrays:
    """Sorted by review. An erased review keeps its links in the database, but has none here."""
    query = select(review_listings.c.review_id, review_listings.c.listing_id)
    rows = connection.execute(query.where(among(review_listings.c.review_id)))
    links = np.array(sorted(map(tuple, rows)), dtype=np.int32).reshape(-1, 2)
    links = links[np.isin(links[:, 0], present)]
    return {"link_review": links[:, 0].copy(), "link_listing": links[:, 1].copy()}


def _findings(connection: Connection, among: Among, readers: Versions) -> tuple[Arrays, dict[str, list[str]]]:
    contexts, arrays, words = read_contexts(connection, among), Arrays(), dict[str, list[str]]()
    for reader in readers:
        own, named = finding_arrays(reader.kinds, load_findings(connection, reader, among, contexts))
        arrays |= own
        words |= named
    return arrays, words
