"""Built blocks kept in the database, so that a process loads them far faster than it could read the rows.

They are only a cache: a missing or outdated one is built from the rows.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from safetensors.numpy import load, save
from sqlalchemy import ColumnElement, Connection, and_, select, true

from rxpulse_services.db.bulk import is_one_of, upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import packed_blocks
from rxpulse_services.db.tables.reviews import blocks
from rxpulse_services.facts.building import LAYOUT, Block, build_block
from rxpulse_services.readers.versions import Versions, label_of, read_rollout

_FETCHED_AT_ONCE = 16


def load_blocks(
    connection: Connection, numbers: list[int], model_id: int, readers: Versions
) -> Iterator[tuple[int, Block]]:
    """The connection must see one moment throughout."""
    for start in range(0, len(numbers), _FETCHED_AT_ONCE):
        wanted = numbers[start : start + _FETCHED_AT_ONCE]
        query = select(blocks.c.number, packed_blocks.c.content).join(
            packed_blocks, _current(model_id, readers)
        )
        packed: Mapping[int, bytes] = dict(
            connection.execute(query.where(is_one_of(connection, blocks.c.number, wanted))).all()
        )
        for number in wanted:
            yield (
                number,
                _unpack(packed[number])
                if number in packed
                else build_block(connection, number, model_id, readers),
            )


def pack_blocks(
    store: Store, model_id: int, readers: Versions | None = None, only: int | None = None
) -> None:
    """Pack the blocks that are outdated, or `only` that one. By default for the readers in use."""
    if readers is None:
        with store.read() as connection:
            readers = read_rollout(connection).in_use
    outdated = (
        select(blocks.c.number, blocks.c.revision)
        .outerjoin(packed_blocks, _current(model_id, readers))
        .where(packed_blocks.c.number.is_(None))
    )
    with store.read() as connection:
        numbers = connection.scalars(
            outdated.where(true() if only is None else blocks.c.number == only)
        ).all()
    for number in numbers:
        with store.read_one_moment() as connection:
            if not (row := connection.execute(outdated.where(blocks.c.number == number)).first()):
                continue
            content = _pack(build_block(connection, number, model_id, readers))
        values: dict[str, Any] = {"revision": row.revision, "layout": LAYOUT, "content": content}
        with store.write() as connection:
            statement = upsert(connection, packed_blocks).values(
                model_id=model_id, readers=label_of(readers), number=number, **values
            )
            connection.execute(
                statement.on_conflict_do_update(
                    index_elements=["model_id", "readers", "number"],
                    set_={name: statement.excluded[name] for name in values},
                    where=(packed_blocks.c.revision <= row.revision) & (packed_blocks.c.layout <= LAYOUT),
                )
            )


def _current(model_id: int, readers: Versions) -> ColumnElement[bool]:
    return and_(
        packed_blocks.c.model_id == model_id,
        packed_blocks.c.readers == label_of(readers),
        packed_blocks.c.number == blocks.c.number,
        packed_blocks.c.revision == blocks.c.revision,
        packed_blocks.c.layout == LAYOUT,
    )


def _pack(block: Block) -> bytes:
    return bytes(
        save(
            block.arrays | {"names": np.frombuffer(json.dumps([block.names, block.words]).encode(), np.uint8)}
        )
    )


def _unpack(content: bytes) -> Block:
    arrays = load(content)
    return Block(arrays, *json.loads(arrays.pop("names").tobytes()))
