"""The same long text, posted again under one drug."""

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.features.arrays import Arrays


def find_reposts(arrays: Arrays, link_drugs: NDArray[np.int32]) -> NDArray[np.bool_]:
    """For each link, whether an earlier review of its drug has the same text. Undated reviews come last."""
    links = np.flatnonzero(_is_repeated(arrays["long_text"])[arrays["link_review"]] & (link_drugs >= 0))
    links = links[~arrays["advert"][arrays["link_review"][links]]]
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


def _is_repeated(long_texts: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """True for every hash that stands twice, and for a few that merely end like one."""
    repeated = np.zeros(2**22, np.bool_)
    repeated[_twice(long_texts[long_texts != 0]) % len(repeated)] = True
    endings = long_texts.astype(np.uint32)
    endings &= len(repeated) - 1
    return np.asarray(repeated[endings] & (long_texts != 0))


def _twice(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    hashes.sort()
    return np.asarray(hashes[1:][hashes[1:] == hashes[:-1]])
