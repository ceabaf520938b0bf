"""Findings as arrays: for each kind, one row for each review and value, however often the text says it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.facts.scans import (
    Ids,
    counts_of,
    is_among,
    kept,
    looked_up,
    mask_of,
    once_each,
    places_of,
)
from rxpulse_services.readers.base import Finding


@dataclass(frozen=True)
class Findings:
    """Those of one kind, in order of review. A share's denominator is `read_among`, never all reviews."""

    names: tuple[str, ...]  # what `values` stand for
    detail_names: tuple[str, ...]  # what `details` stand for; the first is empty
    read: NDArray[np.bool_]  # by review id: whether it was read for this kind
    reviews: Ids
    values: NDArray[np.int32]
    details: NDArray[np.int16]
    confidences: NDArray[np.uint8]  # of the surest mention, in percent; 0 where the reader gives none

    def read_among(self, ids: Ids) -> Ids:
        return kept(ids, looked_up(self.read, ids))

    def within(self, ids: Ids) -> "Findings":
        """For a few reviews it takes time by their number, not by the store's size."""
        if len(ids) > len(self.reviews) // 16:
            return self.where(looked_up(mask_of(ids, len(self.read)), self.reviews))
        return self._at(places_of(once_each(np.sort(ids, kind="stable")), self.reviews))

    def of(self, names: Collection[str]) -> "Findings":
        """Those with any of these values."""
        return self.where(
            is_among(self.values, [code for code, name in enumerate(self.names) if name in names])
        )

    def with_detail(self, names: Collection[str]) -> "Findings":
        return self.where(np.array([name in names for name in self.detail_names]).take(self.details))

    def where(self, rows: NDArray[np.bool_]) -> "Findings":
        return self._at(np.flatnonzero(rows))

    def _at(self, rows: NDArray[np.intp]) -> "Findings":
        return replace(
            self,
            reviews=self.reviews.take(rows),
            values=self.values.take(rows),
            details=self.details.take(rows),
            confidences=self.confidences.take(rows),
        )

    def counts_within(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """`counts` for the reviews of a mask, without a copy of their findings."""
        others = self.read & ~chosen
        if np.count_nonzero(others) < len(self.reviews) // 16:
            return self._counts - self.within(np.flatnonzero(others)).counts()
        return counts_of(self.values, len(self.names), looked_up(chosen, self.reviews))

    def counts(self) -> NDArray[np.intp]:
        """For each of `names`, how many reviews have it."""
        return self._counts.copy()

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        return counts_of(self.values, len(self.names))

    def mask(self) -> NDArray[np.bool_]:
        """By review id: whether it has any of these findings."""
        return mask_of(self.reviews, len(self.read))


def findings_from(
    arrays: Arrays, kind: str, names: Sequence[str], details: Sequence[str], read: NDArray[np.bool_]
) -> Findings:
    parts = (arrays[f"{kind}.{part}"] for part in ("review", "value", "detail", "confidence"))
    return Findings(tuple(names), tuple(details), read, *parts)


def finding_arrays(
    kinds: Sequence[str], found: Mapping[int, Sequence[Finding]]
) -> tuple[Arrays, dict[str, list[str]]]:
    """One block's arrays, and for those that hold codes, what the codes stand for."""
    rows: dict[str, dict[tuple[int, str], tuple[float, str]]] = {kind: {} for kind in kinds}
    for review_id, listed in found.items():
        for kind, value, _, _, confidence, detail in listed:
            surest, first_detail = rows[kind].get((review_id, value), (0, ""))
            rows[kind][review_id, value] = max(surest, confidence or 0), first_detail or detail or ""
    read = np.zeros(BLOCK_SIZE, dtype=np.bool_)
    read[[review_id % BLOCK_SIZE for review_id in found]] = True
    arrays, names = Arrays(), dict[str, list[str]]()
    for kind, own in rows.items():
        arrays[f"{kind}.read"] = read
        arrays[f"{kind}.review"] = np.array([review_id for review_id, _ in own], dtype=np.int32)
        arrays[f"{kind}.confidence"] = np.rint([100 * sure for sure, _ in own.values()]).astype(np.uint8)
        for name, words, dtype in (
            (f"{kind}.value", [value for _, value in own], np.int32),
            (f"{kind}.detail", [detail for _, detail in own.values()], np.int16),
        ):
            codes: dict[str, int] = {}
            arrays[name] = np.array([codes.setdefault(word, len(codes)) for word in words], dtype=dtype)
            names[name] = list(codes)
    return arrays, names
