"""Makes the stores that `interfaces.py` times: a hundredth of the corpus, all of it, and ten times it.

With a Postgres server, each is also made there, as a new database whose name starts with `rxpulse_timing`.
"""

import csv
import gzip
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import psycopg
from tile_store import tile
from timing import command, corpus_argument

SIZES = ("small", "corpus", "large")


class Place(NamedTuple):
    folder: Path
    database_url: str | None = None

    def enter(self) -> None:
        """Commands and `rxpulse.open()` then use it."""
        os.environ |= {"RXPULSE_DATA_DIR": str(self.folder), "RXPULSE_DATABASE_URL": self.database_url or ""}


def place_of(folder: Path, size: str, server: str | None = None) -> Place:
    if server:
        return Place(folder / f"{size}-postgres", f"{server.rpartition('/')[0]}/rxpulse_timing_{size}")
    return Place(folder / size)


def read_rows(corpus: Path) -> list[dict[str, str]]:
    with gzip.open(corpus, "rt", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, rows: list[dict[str, str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def fill(place: Place, *arguments: object) -> None:
    """A store that is there already is only brought up to date."""
    place.enter()
    if not place.folder.exists():
        command(*arguments)
    command("analyse")


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("folder", type=Path, help="For the data folders.")
    parser.add_argument("--postgres", metavar="URL", help="Such as postgresql://me@localhost/postgres.")
    arguments = parser.parse_args()
    folder, server = arguments.folder, arguments.postgres
    folder.mkdir(parents=True, exist_ok=True)
    small, whole, large = (place_of(folder, size) for size in SIZES)
    fill(small, "import", write_rows(folder / "small.csv", read_rows(arguments.corpus)[::100]))
    fill(whole, "import", arguments.corpus)
    shutil.rmtree(large.folder, ignore_errors=True)
    tile(shutil.copytree(whole.folder, large.folder), 10)
    for size, source in zip(SIZES, (small, whole, whole), strict=True) if server else ():
        place = place_of(folder, size, server)
        with psycopg.connect(server, autocommit=True) as connection:
            for statement in ("DROP DATABASE IF EXISTS", "CREATE DATABASE"):
                connection.execute(f"{statement} rxpulse_timing_{size}")
        shutil.rmtree(place.folder, ignore_errors=True)
        source.enter()
        command("backup", "-o", backup := folder / "backup.zip")
        fill(place, "restore", backup)
        if size == "large":
            tile(place.folder, 10, place.database_url)
        with psycopg.connect(place.database_url, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")  # as autovacuum would, at a moment of its own


if __name__ == "__main__":
    main()
