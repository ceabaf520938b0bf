import csv
import gzip
import io
import json
import os
import random
import zipfile
from datetime import datetime

import pyarrow
import pytest
from openpyxl import Workbook
from pyarrow import parquet

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.model import load_model
from rxpulse_services.core.settings import Settings
from rxpulse_services.files.exporting import export_reviews
from rxpulse_services.files.importing import import_file
from rxpulse_services.files.scoring import score_file
from rxpulse_services.records.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.startup import open_store
from tests.support.reviews import invented_rows, write_csv

ROWS = invented_rows(12)
ROWS[1] |= {"text": 'Zwölf "Wochen",\nthen relief', "ease_of_use": None}
ROWS[2] |= {"text": ""}
TYPED = [{name: value or None for name, value in row.items()} for row in ROWS]


def xlsx(rows=TYPED, sheets=("Reviews",)):
    book = Workbook()
    book.active.append(["Only notes here"])
    for name in sheets:
        sheet = book.create_sheet(name)
        for cells in (["Exported reviews"], [], list(rows[0]), *(list(row.values()) for row in rows), []):
            sheet.append(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_parquet(rows=TYPED):
    parquet.write_table(pyarrow.Table.from_pylist(rows), content := io.BytesIO())
    return content.getvalue()


def as_json(value, **layout):
    return json.dumps(value, default=str, **layout).encode()


def nested(row):
    aspects = ("satisfaction", "effectiveness", "ease_of_use")
    return {k: v for k, v in row.items() if k not in aspects} | {"ratings": {a: row[a] for a in aspects}}


def in_milliseconds(row):
    return row | {"date": int((row["date"] - datetime(1970, 1, 1)).total_seconds() * 1000)}


FORMATS = {
    "xlsx": xlsx(),
    "parquet": as_parquet(),
    "nested parquet": as_parquet([nested(row) for row in TYPED]),
    "json": b"\xef\xbb\xbf" + as_json(TYPED, indent=2),
    "json under a key": as_json(
        {"note": {"tags": ["a"]}, "items": [nested(row) for row in TYPED], "next": None}
    ),
    "json, an object a line": b'{"reviews": [\n' + b",\n".join(map(as_json, TYPED)) + b"\n]}",
    "json from pandas": as_json([in_milliseconds(row) for row in TYPED]),
    "json lines": b"\n\n".join(as_json({k: v for k, v in row.items() if v}) for row in TYPED),
}


def read(path, content, **options):
    path.write_bytes(content)
    return [row if isinstance(row, Rejected) else row[1:] for row in ReviewFile(path, ReadOptions(**options))]


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_reads_and_scores_like_csv(name, pack, tmp_path):
    clean = write_csv(tmp_path / "clean.csv", ROWS)
    assert read(tmp_path / "f", pack(FORMATS[name])) == read(clean, clean.read_bytes())
    scored = []
    for path in (clean, tmp_path / "f"):
        score_file(load_model(), path, tmp_path / "out.csv")
        with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
            scored.append([(row["text"], row["satisfaction_positive"]) for row in csv.DictReader(file)])
    assert scored[0] == scored[1] and len(scored[0]) == len(ROWS)


def test_a_workbooks_own_troubles(tmp_path):
    with pytest.raises(InvalidInputError, match="sheet='A' or sheet='B'"):
        read(tmp_path / "f", xlsx(sheets="AB"))
    rows = [TYPED[0] | {"age": datetime(2024, 7, 12)}, TYPED[0] | {"satisfaction": 9.5}]
    (_, review), rejected = read(tmp_path / "f", xlsx(rows, "AB"), sheet="B")
    assert (review.age, rejected.line) == ("7-12", 5)


def test_a_bad_json_line_is_rejected_alone(tmp_path):
    rows = read(
        tmp_path / "f", b'# note\n{"text": "a \\ud800", "stars": NaN}\n{"text": \n[1]\n{"text": "b"}\n'
    )
    assert [row.line if isinstance(row, Rejected) else row[1].text for row in rows] == [1, "a", 3, 4, "b"]


@pytest.mark.parametrize("name", ["xlsx", "parquet", "json", "json under a key"])
def test_a_cut_file_is_refused(name, tmp_path):
    with pytest.raises(InvalidInputError, match=r"cut short|not a whole"):
        read(tmp_path / "f", FORMATS[name][:-40])


def test_bombs_are_refused(tmp_path):
    with zipfile.ZipFile(workbook := io.BytesIO(xlsx()), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", bytes(70 * 2**20))
    for bomb in (
        workbook.getvalue(),
        gzip.compress(b"text\n" + b"\n" * 70 * 2**20),
        gzip.compress(b'[{"text": "a"}' + b" " * 70 * 2**20 + b"]"),
        as_parquet([{"text": "a" * 10_000}] * 8000),
    ):
        with pytest.raises(InvalidInputError, match="too large"):
            read(tmp_path / "f", bomb)


def test_an_export_comes_back_whole_and_in_the_papers_layout(store, load, tmp_path):
    load(
        [
            *ROWS,
            ROWS[3] | {"drug": "Veltrazine XR"},
            ROWS[4] | {"text": "=1+1 cannot be", "date": "2021-02-03"},
        ]
    )
    load([{"drug": "Veltrazine", "rating": 9, "text": "Nine out of ten"}])
    load(invented_rows(2, 1, "Somnavera"))
    assert export_reviews(store, tmp_path / "all.csv").rows == 16
    assert import_file(store, tmp_path / "all.csv").already_known == 16
    other = open_store(Settings(data_dir=tmp_path / "other", database_url=None))
    import_file(other, tmp_path / "all.csv")
    here, there = (
        [r.model_dump(exclude={"text", "products"}) for r in list_reviews(s, "veltrazine").items]
        for s in (store, other)
    )
    assert here == there

    done = export_reviews(store, tmp_path / "paper.csv", ["veltrazine"], "paper")
    with (tmp_path / "paper.csv").open(newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert header == ["comment", "date", "drug", "effectiveness", "ease of use", "satisfaction"]
    assert (done.rows, done.left_out, rows[1][1]) == (13, 1, "1/13/2020 3:30:01 PM")
    assert rows[-1][:2] == ["'=1+1 cannot be", "2/3/2021"]


@pytest.mark.parametrize("name", FORMATS)
def test_a_mangled_file_is_read_or_refused_with_a_message(name, tmp_path):
    draw = random.Random(name)
    for _ in range(int(os.environ.get("RXPULSE_TESTS_EXAMPLES", 60))):
        content = bytearray(FORMATS[name])
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(content))
            content[at : at + draw.choice((1, 1, 1, 30))] = draw.choice(
                (draw.randbytes(1), b"", b'"', b"[", b"9" * 30)
            )
        try:
            rows = read(tmp_path / "f", bytes(content))
        except InvalidInputError as error:
            assert str(error).endswith(".")
        else:
            assert len(rows) <= len(ROWS) + 3
