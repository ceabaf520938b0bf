"""Finding reviews by the words of their text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.store import Store
from rxpulse_services.facts.scans import Ids
from rxpulse_services.reviews.word_index import reviews_holding, texts_of_block, unindexed_blocks
from rxpulse_services.reviews.words import folded, parse_search


def holding_words(store: Store, ids: Ids, searches: Sequence[str], size: int) -> NDArray[np.bool_]:
    """By id, whether the text meets all the searches. It holds only for `ids`; `size` is of whole blocks."""
    search = parse_search(searches)
    bounds = ids.searchsorted(np.arange(0, size + 1, BLOCK_SIZE, dtype=ids.dtype))
    numbers = np.flatnonzero(np.diff(bounds)).tolist()
    with store.read_one_moment() as connection:
        holding = {term: reviews_holding(connection, term, numbers, size) for term, _ in search.terms()}
        # Blocks that have changed since they were indexed are read.
        for number in set(unindexed_blocks(connection)).intersection(numbers):
            found = texts_of_block(connection, number, ids[bounds[number] : bounds[number + 1]])
            texts = [(id_, folded(text)) for id_, text in found]
            for term, held in holding.items():
                held[[id_ for id_, text in texts if any(term.spans(text))]] = True
    return search.met(holding.__getitem__)
