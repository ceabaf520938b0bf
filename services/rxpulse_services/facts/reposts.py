"""The same long text, posted again under one drug."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.facts.scans import Ids, looked_up, mask_of, once_each, places_of


def find_reposts(arrays: Arrays, link_drugs: NDArray[np.int32]) -> NDArray[np.bool_]:
    """For each link, whether an earlier review of its drug has the same text. Undated reviews come last."""
    repeated = _repeated(arrays["long_text"])
    links = places_of(repeated[~arrays["advert"][repeated]], arrays["link_review"])
    links = links[link_drugs[links] >= 0]
    ids = arrays["link_review"][links]
    days = arrays["day"][ids]
    order = np.lexsort((ids, days, days == 0, arrays["long_text"][ids], link_drugs[links]))
    links, ids = links[order], ids[order]
    texts, drugs = arrays["long_text"][ids], link_drugs[links]
    opens = np.ones(len(links), dtype=np.bool_)
    opens[1:] = (texts[1:] != texts[:-1]) | (drugs[1:] != drugs[:-1])
    reposts = np.zeros(len(link_drugs), dtype=np.bool_)
    reposts[links] = (ids != ids[opens][opens.cumsum() - 1]) & ~arrays["genuine"][ids]
    return reposts


def _repeated(long_texts: NDArray[np.uint64]) -> Ids:
    """The reviews whose hash stands twice, and a few whose hash merely ends like one that does."""
    size = 2 ** (len(long_texts) // 2).bit_length()
    twice = mask_of(_twice(long_texts.astype(np.uint32)) % size, size)
    endings = long_texts.astype(np.uint32)
    endings &= size - 1
    return np.flatnonzero(looked_up(twice, endings) & (long_texts != 0))


def _twice(hashes: NDArray[Any]) -> NDArray[Any]:
    hashes.sort()
    return once_each(hashes[1:][hashes[1:] == hashes[:-1]])
