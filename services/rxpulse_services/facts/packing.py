"""Built blocks kept in the database, so that a process loads them far faster than it could read the rows.

They are only a cache: a missing or outdated one is built from the rows. Each part has a row of its own,
so that a command fetches only what its question needs.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial

import numpy as np
from safetensors.numpy import load, save
from sqlalchemy import ColumnElement, Connection, Select, and_, exists, select

from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.db.bulk import is_one_of, upsert
from rxpulse_services.db.engine import AS_BYTES
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import packed_blocks
from rxpulse_services.db.tables.reviews import blocks
from rxpulse_services.facts.building import LAYOUT, Part, build_block
from rxpulse_services.facts.codes import Codebook
from rxpulse_services.readers.versions import Versions, label_of, read_rollout

_ROWS_AT_ONCE = 64  # Postgres sends a whole result at once
IN_EVERY_BLOCK = "status"


class BlockReader:
    """Blocks' parts under shared codes, packed or else built. The connection must see one moment."""

    def __init__(self, connection: Connection, model_id: int, readers: Versions, codebook: Codebook) -> None:
        self._connection, self._model_id, self._readers = connection, model_id, readers
        self._codebook = codebook
        self._build = cache(partial(build_block, connection, model_id=model_id, readers=readers))

    def part_names(self) -> list[str]:
        return list(build_block(self._connection, 0, self._model_id, self._readers, only=[0]))

    def fetch(self, part: str, numbers: Sequence[int]) -> Iterator[tuple[int, Arrays]]:
        table = packed_blocks.c
        for start in range(0, len(numbers), _ROWS_AT_ONCE):
            some, stored = numbers[start : start + _ROWS_AT_ONCE], {}
            if packed := self._packed.intersection(some):
                wanted = table.part == part, is_one_of(self._connection, table.number, packed)
                query = select(table.number, table.content).where(_of(self._model_id, self._readers), *wanted)
                stored = dict(self._connection.execute(query, execution_options=AS_BYTES).all())
            for number in some:
                own = _unpack(stored.pop(number)) if number in stored else self._build(number)[part]
                yield number, self._codebook.recoded(own)

    @cached_property
    def _packed(self) -> set[int]:
        query = select(blocks.c.number).where(_is_packed(self._model_id, self._readers))
        return set(self._connection.scalars(query))


def pack_blocks(
    store: Store,
    model_id: int,
    readers: Versions | None = None,
    only: Collection[int] | None = None,
    progress: Progress = silent,
) -> None:
    """Pack the blocks that are outdated, or `only` those of them. By default for the readers in use."""
    with store.read() as connection:
        readers = read_rollout(connection).in_use if readers is None else readers
        outdated: Select[int, int] = select(blocks.c.number, blocks.c.revision).where(
            ~_is_packed(model_id, readers)
        )
        among = outdated if only is None else outdated.where(is_one_of(connection, blocks.c.number, only))
        numbers = connection.scalars(among).all()
    for done, number in enumerate(numbers):
        progress(done / len(numbers), "counting reviews")
        with store.read_one_moment() as connection:
            if not (row := connection.execute(outdated.where(blocks.c.number == number)).first()):
                continue
            block = build_block(connection, number, model_id, readers)
        key = {"model_id": model_id, "readers": label_of(readers), "number": number}
        rows = [
            key | {"part": name, "revision": row.revision, "layout": LAYOUT, "content": _pack(part)}
            for name, part in sorted(block.items())
        ]
        with store.write() as connection:
            statement = upsert(connection, packed_blocks)
            replacing = statement.on_conflict_do_update(
                index_elements=[*key, "part"],
                set_={name: statement.excluded[name] for name in ("revision", "layout", "content")},
                where=(packed_blocks.c.revision <= row.revision) & (packed_blocks.c.layout <= LAYOUT),
            )
            connection.execute(replacing, rows)


def _of(model_id: int, readers: Versions) -> ColumnElement[bool]:
    return and_(packed_blocks.c.model_id == model_id, packed_blocks.c.readers == label_of(readers))


def _is_packed(model_id: int, readers: Versions) -> ColumnElement[bool]:
    """A block's parts are written together, so one speaks for all."""
    return exists().where(
        _of(model_id, readers),
        packed_blocks.c.number == blocks.c.number,
        packed_blocks.c.part == IN_EVERY_BLOCK,
        packed_blocks.c.revision == blocks.c.revision,
        packed_blocks.c.layout == LAYOUT,
    )


def _pack(part: Part) -> bytes:
    words = {"words": np.frombuffer(json.dumps(part.words).encode(), np.uint8)} if part.words else {}
    return bytes(save(part.arrays | words))


def _unpack(content: bytes) -> Part:
    arrays = load(content)
    return Part(arrays, json.loads(arrays.pop("words").tobytes()) if "words" in arrays else {})
