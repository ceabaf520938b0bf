"""Enlarges an analysed SQLite store in place, by repeating its rows. Nothing is imported or read again.

Each round has ids and hashes of its own, so that no review counts as a repost. It goes by the tables that
the store has, and so serves a store of any version. The result is good for timing alone.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

BLOCK_SIZE = 4096
OF_REVIEWS = ("reviews", "review_listings", "scores", "findings", "mentions")
OF_BLOCKS = ("blocks", "packed_blocks", "word_postings")


def shifted_block(content: bytes, ids: int, round_: int) -> bytes:
    arrays = load(content)
    for name, array in arrays.items():
        if name.endswith("review"):
            arrays[name] = array + ids
        elif name == "long_text":
            arrays[name] = np.where(array == 0, array, array + round_)
    return save(arrays)


def tile(folder: Path, rounds: int) -> int:
    """Returns how many reviews it then holds."""
    with closing(sqlite3.connect(folder / "rxpulse.db")) as database, database:
        database.create_function("shifted_block", 3, shifted_block)
        for pragma in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-1000000"):
            database.execute(f"PRAGMA {pragma}")
        [[blocks]] = database.execute("SELECT max(number) + 1 FROM blocks")
        ids = blocks * BLOCK_SIZE
        changed = {
            **{name: f"{name} + :round * {ids}" for name in ("id", "review_id")},
            **{name: f"{name} + :round" for name in ("text_hash", "match_key")},
            "number": f"number + :round * {blocks}",
            "packed_blocks.content": f"shifted_block(content, :round * {ids}, :round)",
        }
        for table in (*OF_REVIEWS, *OF_BLOCKS):
            if columns := [row[1] for row in database.execute(f"PRAGMA table_info({table})")]:
                values = ", ".join(
                    changed.get(f"{table}.{name}") or changed.get(name, name) for name in columns
                )
                key, end = ("number", blocks) if table in OF_BLOCKS else ("review_id", ids)
                first_round = f"{'id' if table == 'reviews' else key} < {end}"
                copy = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {first_round}"
                database.executemany(copy, [{"round": round_} for round_ in range(1, rounds)])
        database.execute("UPDATE corpus SET last_review_id = (SELECT max(id) FROM reviews)")
        if database.execute("PRAGMA table_info(arrivals)").fetchall():
            database.execute("UPDATE arrivals SET checked_through = (SELECT max(id) FROM reviews)")
        database.commit()
        database.execute("PRAGMA journal_mode=WAL")
        return database.execute("SELECT count(*) FROM reviews").fetchone()[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="A data folder, after `rxpulse analyse`.")
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    print(f"{tile(arguments.folder, arguments.rounds):,} reviews")
