"""The same long text, posted again under one drug."""

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.features.lookup import ABSENT, KeyTable


def find_reposts(arrays: Arrays, link_drugs: NDArray[np.int32]) -> NDArray[np.bool_]:
    """For each link, whether an earlier review of its drug has the same text. Undated reviews come last."""
    hashes = np.sort(arrays["long_text"])
    repeated = np.unique(hashes[1:][(hashes[1:] == hashes[:-1]) & (hashes[1:] != 0)])
    suspect = (KeyTable(repeated).find(arrays["long_text"]) != ABSENT) & ~arrays["advert"]
    links = np.flatnonzero(suspect.take(arrays["link_review"]) & (link_drugs >= 0))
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
