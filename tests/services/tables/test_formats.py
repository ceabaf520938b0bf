import csv
import gzip
import io
import json
import random
from datetime import datetime

import pandas
import pyarrow
import pytest
from openpyxl import Workbook, load_workbook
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
from rxpulse_services.tables.opening import open_table
from rxpulse_services.tables.writing import Table, write_table
from tests.support.mangling import mangled, rounds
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
    rows = [
        TYPED[0] | {"age": datetime(2024, 7, 12)},
        TYPED[0] | dict.fromkeys(("text", "satisfaction", "effectiveness", "ease_of_use")),
    ]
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


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("labels", [range(3, 15), [f"r{number}" for number in range(12)]])
def test_pandas_layouts_read_like_csv(orient, labels, tmp_path):
    clean = write_csv(tmp_path / "clean.csv", ROWS)
    content = pandas.DataFrame(TYPED, index=labels).to_json(orient=orient, date_format="iso")
    assert read(tmp_path / "f", content.encode()) == read(clean, clean.read_bytes())


def cells(path, content):
    path.write_bytes(content)
    table = open_table(path, lambda rows: 0)
    return [table.header, *(row.cells for row in table)]


@pytest.mark.parametrize(
    "content",
    [
        b'{"a": ["x", "y"], "b": [1, 2]}',
        b'{"range": "A1:B3", "values": [["a", "b"], ["x", 1], ["y", 2]]}',
        b'{"links": [{"c": ""}], "found": {"all": [{"a": "x", "b": 1}, {"a": "y", "b": 2}]}}',
        b'{"page": [{"a": "x", "b": 1}]}\n{"page": [{"a": "y", "b": 2}]}\n',
        '[{"a": "x", "b": 1}, {"a": "y", "b": 2}]'.encode("utf-16"),
        b"a;b\nx;1\ny;2",
    ],
)
def test_a_table_is_found_by_its_shape_alone(content, tmp_path):
    assert cells(tmp_path / "f", content) == [["a", "b"], ["x", "1"], ["y", "2"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("before", [0, 65_527, 65_528, 65_529, 65_530, 400_000])
def test_an_encoding_is_told_however_late_it_shows(encoding, before, tmp_path):
    rows = [["text"], ["a" * before + "é"], ["It didn’t help – not a bit."]]
    content = "\r\n".join(cell for [cell] in rows).encode(encoding)
    assert cells(tmp_path / "f", content) == rows


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_any_text_that_we_write_reads_back(ending, tmp_path):
    draw = random.Random(ending)
    pieces = [*"''=+-@1a,\"é", "_x000D_", " -"]
    texts = ["".join(draw.choices(pieces, k=draw.randint(1, 3))).strip() for _ in range(400)]
    rows = [[text, "b"] for text in ("'Tis", "'=1", "=1", *texts)]
    write_table(Table({"=a": str, "c": str}, rows), path := tmp_path / f"out.{ending}")
    assert cells(path, path.read_bytes()) == [["=a", "c"], *rows]


def test_a_workbooks_columns_fit_their_headings_and_values(tmp_path):
    columns = {"a_long_heading": float, "day": datetime, "text": str}
    write_table(Table(columns, [[1 / 3, datetime(2024, 3, 14, 9), "word " * 999]]), tmp_path / "out.xlsx")
    widths = load_workbook(tmp_path / "out.xlsx").active.column_dimensions
    assert [widths[letter].width for letter in "ABC"] == [16, 21, 60]


def test_written_csv_is_marked_as_utf_8_where_excel_needs_it(tmp_path):
    for texts, marked in ((["a"], False), (["é"], True), (["a"] * 6000 + ["é"], True)):
        write_table(Table({"text": str}, [[text] for text in texts]), tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbftext") == marked


def test_excels_escapes_are_undone(tmp_path):
    book = Workbook()
    book.active.append(["one_x000D_\ntwo", datetime(2024, 3, 14), 1.0])
    book.save(content := io.BytesIO())
    assert cells(tmp_path / "f", content.getvalue()) == [["one\r\ntwo", "2024-03-14", "1"]]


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
    for _ in rounds(60):
        try:
            rows = read(tmp_path / "f", mangled(draw, FORMATS[name]))
        except InvalidInputError as error:
            assert str(error).endswith(".")
        else:
            assert len(rows) <= len(ROWS) + 3
