"""The same long text, posted again under one drug."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.facts.scans import Ids, is_among, once_each, places_of

_FEW_CHANGED = 2**14


class RepeatedTexts:
    """The reviews whose long text stands twice. It remembers them, so that a write needs no sort of all."""

    def __init__(self) -> None:
        self._last: tuple[NDArray[np.uint64], Ids] | None = None

    def among(self, long_texts: NDArray[np.uint64]) -> Ids:
        before, known = self._last or (long_texts[:0], np.empty(0, np.intp))
        if len(before) == len(long_texts) and np.count_nonzero(new := before != long_texts) < _FEW_CHANGED:
            ids = once_each(np.sort(np.append(known, _holding(long_texts, long_texts[new]))))
        else:
            ids = _holding(long_texts, _twice(long_texts.astype(np.uint32)))
        hashes = long_texts[ids]
        ids = ids[np.isin(hashes, _twice(hashes[hashes != 0]))]
        self._last = long_texts, ids
        return np.asarray(ids)


def find_reposts(
    arrays: Arrays, link_drugs: NDArray[np.int32], repeats: RepeatedTexts | None = None
) -> NDArray[np.bool_]:
    """For each link, whether an earlier review of its drug has the same text. Undated reviews come last."""
    repeated = (repeats or RepeatedTexts()).among(arrays["long_text"])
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


def _holding(long_texts: NDArray[np.uint64], hashes: NDArray[Any]) -> Ids:
    """The reviews whose hash ends like one of these."""
    endings = long_texts.astype(np.uint32)
    size = 2 ** (len(long_texts) // 2).bit_length()
    endings &= size - 1
    wanted = (hashes % size).tolist()
    return np.flatnonzero(is_among(endings.view(np.int32), wanted) & (long_texts != 0))


def _twice(hashes: NDArray[Any]) -> NDArray[Any]:
    hashes.sort()
    return once_each(hashes[1:][hashes[1:] == hashes[:-1]])
