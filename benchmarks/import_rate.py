"""Import against pandas' read_csv and to_sql, into the same indexed table of two new Postgres databases."""

import csv
import gzip
import os
import resource
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from timing import corpus_argument

from rxpulse_services.core.memory import collect_rarely
from rxpulse_services.files.importing import import_file
from rxpulse_services.startup import open_store


def enlarge(corpus: Path, rows: int, target: Path) -> None:
    """Repeats the corpus, with each round's reviews made distinct by their time and last word."""

    def rounds():
        for number in count():
            with gzip.open(corpus, "rt", newline="", encoding="utf-8") as file:
                for row in csv.DictReader(file):
                    row["date"] = datetime.fromisoformat(row["date"]) + timedelta(hours=25 * number)
                    row["text"] += f" Round {number}." if row["text"] else ""
                    yield row

    with target.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(next(rounds())))
        writer.writeheader()
        writer.writerows(islice(rounds(), rows))


def with_rxpulse(store, path: Path) -> None:
    import_file(store, path)


def with_pandas(store, path: Path) -> None:
    """It fills the columns that the table requires, and neither cleans nor looks for copies."""
    import pandas

    frame = (
        pandas.read_csv(path, parse_dates=["date"]).rename(columns={"date": "posted_at"}).drop(columns="drug")
    )
    frame["text"] = frame["text"].fillna("")
    keys = (pandas.util.hash_pandas_object(frame["text"], index=False) // 4).astype("int64")
    frame = frame.assign(
        source="webmd", scale=5, day=frame["posted_at"].dt.date, text_hash=keys, match_key=keys
    )
    frame.to_sql("reviews", store.engine, if_exists="append", index_label="id", chunksize=10_000)


def measure(load, path: Path) -> tuple[float, float]:
    collect_rarely()  # as the command does, and for both contenders
    store, started = open_store(), time.perf_counter()
    load(store, path)
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return time.perf_counter() - started, peak / 1024


@contextmanager
def scratch_database(server: str):
    name = f"rxpulse_benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        os.environ["RXPULSE_DATABASE_URL"] = f"{server.rpartition('/')[0]}/{name}"
        try:
            yield
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("server", help="A Postgres URL whose user may create databases.")
    parser.add_argument("--rows", type=int, default=1_500_000)
    arguments, seconds = parser.parse_args(), []
    with TemporaryDirectory() as folder:
        os.environ["RXPULSE_DATA_DIR"] = folder
        enlarge(arguments.corpus, arguments.rows, path := Path(folder) / "reviews.csv")
        for load in (with_rxpulse, with_pandas):
            # A fresh process each, so that peak memory is its own.
            with scratch_database(arguments.server), ProcessPoolExecutor(1, get_context("spawn")) as pool:
                taken, megabytes = pool.submit(measure, load, path).result()
            seconds.append(taken)
            print(
                f"{load.__name__}: {taken:.1f} s, {arguments.rows / taken:,.0f} rows/s, {megabytes:,.0f} MB"
            )
    print(f"{seconds[1] / seconds[0]:.2f}×")


if __name__ == "__main__":
    main()
