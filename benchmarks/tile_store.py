"""Enlarges an analysed store in place, by repeating its rows. Nothing is imported or read again.

Each round has ids and hashes of its own, so that no review counts as a repost. It goes by the tables that
the store has, and so serves a store of any version. The result is good for timing alone.
"""

import argparse
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save
from sqlalchemy import Connection, MetaData, Table, func, select, text

from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.bulk import refresh_statistics
from rxpulse_services.db.engine import connect

# Each table, with the column that tells the first round's rows from the others.
REPEATED = {
    "reviews": "id",
    **dict.fromkeys(
        ("review_listings", "review_versions", "import_rows", "scores", "findings", "mentions"), "review_id"
    ),
    **dict.fromkeys(("blocks", "word_postings"), "number"),
    "changes": "first_id",
}


def shifted_block(content: bytes, ids: int, round_: int) -> bytes:
    arrays = load(content)
    for name, array in arrays.items():
        if name.endswith("review"):
            arrays[name] = array + ids
        elif name == "long_text":
            arrays[name] = np.where(array == 0, array, array + round_)
    return save(arrays)


def repeat_rows(connection: Connection, table: Table, blocks: int, rounds: int) -> None:
    key, ids = REPEATED[table.name], blocks * BLOCK_SIZE
    steps = {"last_id": ids, "text_hash": 1, "match_key": 1, key: blocks if key == "number" else ids}
    if "position" in table.c:
        steps["position"] = connection.scalar(select(func.max(table.c.position) + 1)) or 0
    for round_ in range(1, rounds):
        values = (c + round_ * steps[c.name] if c.name in steps else c for c in table.c)
        connection.execute(
            table.insert().from_select(table.c, select(*values).where(table.c[key] < steps[key]))
        )


def repeat_arrays(connection: Connection, table: Table, blocks: int, rounds: int) -> None:
    rows = connection.execute(select(table)).all()
    for round_ in range(1, rounds):
        first = round_ * blocks
        shifted = (
            {"number": row.number + first, "content": shifted_block(row.content, first * BLOCK_SIZE, round_)}
            for row in rows
        )
        connection.execute(
            table.insert(), [{**row._mapping, **own} for row, own in zip(rows, shifted, strict=True)]
        )


def tile(folder: Path, rounds: int, database_url: str | None = None) -> int:
    """Returns how many reviews it then holds."""
    engine, schema = connect(database_url, folder), MetaData()
    with engine.begin() as connection:
        if not database_url:
            connection.exec_driver_sql("PRAGMA cache_size=-1000000")
        schema.reflect(connection)
        blocks, tables = connection.scalar(text("SELECT max(number) + 1 FROM blocks")), schema.tables
        for name in REPEATED:
            if name in tables:
                repeat_rows(connection, tables[name], blocks, rounds)
        repeat_arrays(connection, tables["packed_blocks"], blocks, rounds)
        for name, column in (("corpus", "last_review_id"), ("arrivals", "checked_through")):
            if name in tables:
                connection.execute(text(f"UPDATE {name} SET {column} = (SELECT max(id) FROM reviews)"))
        refresh_statistics(connection, *tables.values())
        reviews = connection.scalar(text("SELECT count(*) FROM reviews"))
    engine.dispose()
    return reviews


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="A data folder, after `rxpulse analyse`.")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--database-url", help="Its database, if that is Postgres.")
    arguments = parser.parse_args()
    print(f"{tile(arguments.folder, arguments.rounds, arguments.database_url):,} reviews")
