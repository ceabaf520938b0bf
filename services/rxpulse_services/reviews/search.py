"""Finding reviews by the words of their text."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import reviews

_TERM = re.compile(r'["“]([^"”]+)["”]|(\S+)')
_PIECE = re.compile(r"[^\W_]+")


def holding_words(store: Store, ids: NDArray[Any], words: str) -> NDArray[Any]:
    """Those of `ids` whose text holds every word and "quoted phrase", whole and in any case.

    A word that ends in * matches any ending.
    """
    terms = [(_PIECE.findall(term), term.endswith("*")) for term in map("".join, _TERM.findall(words))]
    if not (terms := [(pieces, open_ended) for pieces, open_ended in terms if pieces]):
        raise InvalidInputError("The search holds no word. Give q some letters or digits.")
    with store.read() as connection:
        query = select(reviews.c.id).where(is_one_of(connection, reviews.c.id, ids.tolist()))
        if connection.dialect.name == "sqlite":
            # There a pattern runs in Python. LIKE is far quicker, but ignores case only in ASCII.
            plain = (piece for pieces, _ in terms for piece in pieces if piece.isascii())
            query = query.where(*(reviews.c.text.like(f"%{piece}%") for piece in plain))
        for pieces, open_ended in terms:
            # Only letters and digits reach the pattern, and both databases read it alike.
            pattern = r"(?i)(?<!\w)" + r"\W+".join(pieces) + ("" if open_ended else r"(?!\w)")
            query = query.where(reviews.c.text.regexp_match(pattern))
        return ids[np.isin(ids, connection.scalars(query).all())]
