"""Where each word stands in each block's texts. A search reads only the rows of its own words.

The databases' own full-text indexes would each find other reviews, and keep traces of erased texts.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, exists, select

from rxpulse_ml.progress import Progress, silent
from rxpulse_services.db.blocks import BLOCK_SIZE, in_block
from rxpulse_services.db.bulk import insert_rows, is_one_of
from rxpulse_services.db.engine import AS_BYTES
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import blocks, reviews
from rxpulse_services.db.tables.search import word_postings
from rxpulse_services.reviews.words import WORD, Term, folded

# A posting is a review's id, followed by the word's position in so many bits. Stored, it omits the block.
_POSITION_BITS = 20
_BLOCK_SPAN = BLOCK_SIZE << _POSITION_BITS
_BLOCKS_AT_ONCE = 64
_STORED = np.dtype("<u4")
_UNINDEXED = ~exists().where(word_postings.c.number == blocks.c.number, word_postings.c.initial == 0)


def unindexed_blocks(connection: Connection) -> list[int]:
    return list(connection.scalars(select(blocks.c.number).where(_UNINDEXED).order_by(blocks.c.number)))


def index_words(store: Store, progress: Progress = silent) -> None:
    """Index the blocks that lack it. One that changes meanwhile is left for the next time."""
    with store.read() as connection:
        numbers = unindexed_blocks(connection)
    for done, number in enumerate(numbers):
        progress(done / len(numbers), "indexing words")
        waiting = select(blocks.c.revision).where(blocks.c.number == number, _UNINDEXED)
        with store.read_one_moment() as connection:
            if (revision := connection.scalar(waiting)) is None:
                continue
            texts = texts_of_block(connection, number)
        rows = [(number, *row) for row in _rows(texts)]
        with store.write() as connection:
            lock_corpus(connection)
            if connection.scalar(waiting) == revision:  # or an erased text's words would come back
                insert_rows(connection, word_postings, word_postings.c.keys(), rows)


def texts_of_block(connection: Connection, number: int, ids: NDArray[Any] | None = None) -> Sequence[Any]:
    """Pairs of an id and a text, by id."""
    query = select(reviews.c.id, reviews.c.text).where(in_block(reviews.c.id, number), reviews.c.text != "")
    if ids is not None:
        query = query.where(is_one_of(connection, reviews.c.id, ids.tolist()))
    return connection.execute(query.order_by(reviews.c.id)).all()


def reviews_holding(connection: Connection, term: Term, numbers: list[int], size: int) -> NDArray[np.bool_]:
    """By id, in those of these blocks that are indexed."""
    held, last = np.zeros(size, np.bool_), len(term.words) - 1
    for start in range(0, len(numbers), _BLOCKS_AT_ONCE):
        some = numbers[start : start + _BLOCKS_AT_ONCE]
        by_word = [
            _postings(connection, word, term.open_ended and place == last, some)
            for place, word in enumerate(term.words)
        ]
        for number in set(some).intersection(*by_word):
            ends = _phrase_ends([np.concatenate(postings[number]) for postings in by_word], term.open_ended)
            held[number * BLOCK_SIZE :][(ends >> _POSITION_BITS).astype(np.intp)] = True
    return held


def _phrase_ends(postings: list[NDArray[Any]], open_ended: bool) -> NDArray[Any]:
    """The postings of the last word where the others stand before it."""
    *before, last = postings
    ends = [own + distance for distance, own in enumerate(reversed(before), 1)]
    found, *others = sorted([*ends, np.sort(last) if before and open_ended else last], key=len)
    for other in others:
        found = found[other.take(other.searchsorted(found), mode="clip") == found]
    return found


def _postings(
    connection: Connection, word: str, open_ended: bool, numbers: list[int]
) -> dict[int, list[NDArray[Any]]]:
    """For each block that has any. They rise, unless the word is open-ended."""
    table = word_postings.c
    query = select(table.number, table.words, table.content).where(
        is_one_of(connection, table.number, numbers),
        table.initial.between(_initial(word), _initial(word, b"\xff" if open_ended else b"\0")),
    )
    postings = defaultdict(list)
    for number, joined, content in connection.execute(query, execution_options=AS_BYTES).all():
        words, stored = joined.split(), np.frombuffer(content, _STORED)
        first, last = bisect_left(words, word), bisect_right(words, word + "\U0010ffff" * open_ended)
        if first < last:
            postings[number].append(stored[stored[first] : stored[last]])
    return postings


def _initial(word: str, padding: bytes = b"\0") -> int:
    return int.from_bytes(word.encode()[:3].ljust(3, padding))


def _rows(texts: Sequence[Any]) -> Iterator[tuple[int, str, bytes]]:
    yield 0, "", b""  # marks the block as indexed, even if it has no word
    code: dict[str, int] = defaultdict(count().__next__)
    coded = [np.fromiter(map(code.__getitem__, WORD.findall(folded(text))), np.int32) for _, text in texts]
    if not code:
        return
    words, sizes = sorted(code), np.array([*map(len, coded)])
    ranks = np.argsort([code[word] for word in words]).take(np.concatenate(coded))
    positions = np.arange(len(ranks)) - (sizes.cumsum() - sizes).repeat(sizes)
    places = np.array([id_ % BLOCK_SIZE for id_, _ in texts]).repeat(sizes)
    postings = places << _POSITION_BITS | positions.clip(max=2**_POSITION_BITS - 1)
    postings = np.sort(ranks * _BLOCK_SPAN + postings).astype(_STORED)  # the cast drops the rank
    bounds, first = np.append(0, np.bincount(ranks).cumsum()), 0
    for initial, alike in groupby(words, _initial):
        last = first + len(own := list(alike))
        header = (bounds[first : last + 1] - bounds[first] + len(own) + 1).astype(_STORED)
        yield initial, " ".join(own), header.tobytes() + postings[bounds[first] : bounds[last]].tobytes()
        first = last
