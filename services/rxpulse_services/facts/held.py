"""The blocks that a lasting process keeps in memory, brought up to date after each write."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from sqlalchemy import Connection, select

from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.changes import LAST_POSITION, ids_in
from rxpulse_services.db.tables.changes import changes
from rxpulse_services.db.tables.reviews import blocks
from rxpulse_services.facts.building import build_block, is_by_review, part_of
from rxpulse_services.facts.codes import Codebook
from rxpulse_services.facts.columns import Columns
from rxpulse_services.facts.packing import BlockReader
from rxpulse_services.facts.reposts import RepeatedTexts
from rxpulse_services.readers.versions import Versions

_FEW_CHANGES = 256  # more in one block are no quicker to patch in than to load it anew

_Parts = dict[str, dict[int, Arrays]]  # by name, then by block


class HeldBlocks:
    """Of one model and one set of readers. What it has given out never changes."""

    def __init__(self, model_id: int, readers: Versions) -> None:
        self.model_id, self.readers, self.codebook = model_id, readers, Codebook()
        self.repeats = RepeatedTexts()
        self._revisions: dict[int, int] = {}
        self._position = 0  # in the feed of changes
        self._parts = _Parts()
        self._columns = Columns(0, partial(_held, self._parts))

    def refresh(self, connection: Connection) -> Columns:
        """The connection must see one moment. A failure leaves it as it was."""
        stored = dict(connection.execute(select(blocks.c.number, blocks.c.revision)).all())
        revisions = {number: stored.get(number, 0) for number in range(max(stored, default=0) + 1)}
        changed = [number for number in revisions if revisions[number] != self._revisions.get(number)]
        few = _few_changes(connection, self._position) if self._parts else {}
        build = partial(build_block, connection, model_id=self.model_id, readers=self.readers)
        patches = {n: build(n, only=few[n]) for n in changed if n in few and n in self._revisions}
        loaded = [number for number in changed if number not in patches]
        reader = BlockReader(connection, self.model_id, self.readers, self.codebook)
        parts = dict(self._parts)
        columns = Columns(len(revisions) * BLOCK_SIZE, partial(_held, parts), held=True)
        for name in [*parts] or reader.part_names():
            old = parts.get(name, {})
            new = dict(reader.fetch(name, loaded)) | {
                n: _spliced(old[n], self.codebook.recoded(patch[name]), few[n])
                for n, patch in patches.items()
            }
            if len(old) == len(revisions) and all(_same(old[n], arrays) for n, arrays in new.items()):
                columns.update(
                    {array: own for array, own in [*self._columns.items()] if part_of(array) == name}
                )
            else:
                parts[name] = old | new
                if len(loaded) > len(revisions) / 4:
                    columns.join(name)  # at once, so that the next part reuses the memory of these pieces
        self._position = connection.execute(select(LAST_POSITION)).scalar_one()
        self._revisions, self._parts, self._columns = revisions, parts, columns
        return columns


def _held(parts: _Parts, name: str, numbers: Sequence[int]) -> Iterator[tuple[int, Arrays]]:
    return zip(numbers, map(parts[name].__getitem__, numbers), strict=True)


def _few_changes(connection: Connection, position: int) -> dict[int, list[int]]:
    """The reviews that have changed since, for each block where they are few."""
    by_block = defaultdict[int, list[int]](list)
    for row in connection.execute(select(changes).where(changes.c.position > position)):
        by_block[row.first_id // BLOCK_SIZE] += ids_in(row)[: _FEW_CHANGES + 1]  # a row lies within one block
    return {number: ids for number, ids in by_block.items() if len(ids) <= _FEW_CHANGES}


def _spliced(old: Arrays, new: Arrays, ids: Sequence[int]) -> Arrays:
    """A block's part, with what `new` holds for these reviews in place of its own."""
    if is_by_review(name := next(iter(old))):
        places, array = np.array(ids) % BLOCK_SIZE, old[name].copy()
        array[places] = new[name][places]
        return {name: array}
    reviews = next(name for name in old if name.endswith("review"))
    kept = ~np.isin(old[reviews], ids)
    joined = {name: np.concatenate([old[name][kept], new[name]]) for name in old}
    order = joined[reviews].argsort(kind="stable")
    return {name: array[order] for name, array in joined.items()}


def _same(old: Arrays, new: Arrays) -> bool:
    return all(np.array_equal(old[name], array) for name, array in new.items())
