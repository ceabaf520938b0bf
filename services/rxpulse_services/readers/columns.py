"""Findings as the cells of one review's row: a column for each kind."""

from collections.abc import Collection, Iterable

from rxpulse_services.readers.catalog import kinds


def finding_columns() -> dict[str, type]:
    return {kind.column: str for kind in kinds().values()}


def finding_cells(found: Iterable[tuple[str, str]], read_for: Collection[str]) -> list[str | None]:
    """From kinds and values. A kind with no finding is empty, and one that was not `read_for` is null."""
    values: dict[str, dict[str, None]] = {name: {} for name in kinds()}
    for kind, value in found:
        values.get(kind, {})[value] = None
    return ["; ".join(own) if name in read_for else None for name, own in values.items()]
