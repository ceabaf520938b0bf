import csv
import io
import json
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pandas
import pyarrow
import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from pyarrow import parquet

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import load_model
from rxpulse_services.files import scoring
from rxpulse_services.models.classify import classify
from rxpulse_services.records.reader import ReadOptions

MODEL = load_model(SHIPPED_MODELS["fast"])
OURS = list(scoring._columns(MODEL))
GOOD, BAD = "Wonderful, it works", "Awful pain and it didn’t help"


def positive(text):
    return pytest.approx(classify(MODEL, text)["probabilities"]["positive"], abs=1e-6)


@pytest.fixture
def score(tmp_path):
    def score(content, name="in.csv", output=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        output = tmp_path / (output or f"scored-{name}")
        scoring.score_file(MODEL, tmp_path / name, output, ReadOptions(**options))
        return output.read_bytes()

    return score


def records(content, **dialect):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r\n")])
def test_csv_comes_back_as_written_with_cells_added(score, encoding, separator, end):
    lines = [
        "Export",
        "id|text|note",
        f'007|"{GOOD}"|  x',
        "",
        f'"8"|  {BAD}|y',
        '9|"It is\nthe best"|',
        "10|Fine",
    ]
    lines = [line.replace("|", separator) for line in lines]
    content = (end.join(lines) + end).encode(encoding)
    scored = score(content)
    assert scored.startswith(f"Export{end}".encode(encoding))
    text = scored.decode(encoding)
    assert all(f"{end}{line}{separator}" in text for line in lines[1:] if line) and end * 2 in text
    rows = records(text.partition(end)[2].encode(), delimiter=separator)
    assert [float(row["satisfaction_positive"]) for row in rows] == list(
        map(positive, (GOOD, BAD, "It is\nthe best", "Fine"))
    )


def test_taken_names_formulas_and_empty_texts(score):
    rows = records(
        score('id,Review,model\n-1.5, Good stuff,a\n2,,b\n @x,=cmd|"awful pain",c\n4,\'=It is ok,d\n')
    )
    assert [(row["id"], row["model"]) for row in rows[:3]] == [("-1.5", "a"), ("2", "b"), ("' @x", "c")]
    assert [row["Review"] for row in rows[2:]] == ['\'=cmd|"awful pain"', "'=It is ok"]
    assert [bool(row["rxpulse_error"]) for row in rows] == [False, True, False, False]


def test_a_row_with_a_misplaced_quote_keeps_its_text(score):
    doubtful, clear, long, _ = records(score('id,text\n7,"So" good, really\n8,"So" good\n9,a, b\n10,fine\n'))
    assert (doubtful["text"], clear["text"], long["text"]) == ('"So" good, really', '"So" good', "a,b")
    assert "Line 2" in doubtful["error"] and float(clear["satisfaction_positive"]) == positive('"So" good')


def test_one_column_gains_a_separator(score):
    assert [row["text"] for row in records(score(f"text\n{GOOD}\n{BAD}\n"))] == [GOOD, BAD]


def test_a_failed_scoring_loses_neither_input_nor_earlier_output(score, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    for output, message in (("in.csv", "replace the input"), ("out.csv", "opens a quote")):
        with pytest.raises(InvalidInputError, match=message):
            score("text\n" + "fine\n" * 1500 + '"never closed\nmore\n', output=output)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def workbook():
    book = Workbook()
    book.active.append(["text"])
    book.active.append([BAD])
    sheet = book.create_sheet("Reviews")
    for cells in (
        ["Exported reviews"],
        ["date", None, "text"],
        [datetime(2024, 3, 14), "007", GOOD, 1.5],
        [],
        [datetime(2024, 3, 15), True, None, "=D3*2"],
    ):
        sheet.append(cells)
    sheet["A2"].font = sheet["F3"].font = sheet["Z3"].font = Font(bold=True)
    (chart := BarChart()).add_data(Reference(sheet, 4, 3, 4, 5))
    sheet.add_chart(chart)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_workbook_keeps_everything(score):
    scored = score(original := workbook(), "in.xlsx", sheet="Reviews")
    before, after = (zipfile.ZipFile(io.BytesIO(content)) for content in (original, scored))
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == [
        "xl/worksheets/sheet2.xml"
    ]
    old, new = (list(load_workbook(io.BytesIO(c))["Reviews"].values) for c in (original, scored))
    assert [row[:4] for row in new] == [row[:4] for row in old]
    first, _, last = (dict(zip(new[1], row, strict=True)) for row in new[2:])
    assert list(new[1][4 : 4 + len(OURS)]) == OURS and first["satisfaction_positive"] == positive(GOOD)
    assert last["error"] and last["satisfaction_positive"] is None


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "parquet", "csv.gz"])
def test_the_outputs_name_can_ask_for_another_format(score, ending):
    content = io.BytesIO(score(workbook(), "in.xlsx", f"out.{ending}", sheet="Reviews"))
    frame = {
        "csv": pandas.read_csv,
        "tsv": pandas.read_table,
        "json": lambda file: pandas.DataFrame(json.load(file)),
        "jsonl": lambda file: pandas.DataFrame(map(json.loads, file)),
        "parquet": pandas.read_parquet,
        "csv.gz": lambda file: pandas.read_csv(file, compression="gzip"),
    }[ending](content)
    assert list(frame.iloc[0, :3]) == ["2024-03-14", "007", GOOD]
    assert frame["satisfaction_positive"][0] == positive(GOOD)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
def test_pandas_reads_its_own_json_back(score, orient):
    frame = pandas.DataFrame({"id": [7, 8, 9], "text": [GOOD, None, BAD]}, index=[3, 5, 6])
    back = pandas.read_json(io.BytesIO(score(frame.to_json(orient=orient), "in.json")), orient=orient)
    assert list(back.columns) == ["id", "text", *OURS] and list(back["id"]) == [7, 8, 9]
    assert list(back["satisfaction_positive"].iloc[::2]) == [positive(GOOD), positive(BAD)]


def test_json_keeps_what_stands_around_and_inside_its_records(score):
    record = {"text": GOOD, "id": 10**20, "by": {"tags": ["é", None, 0.1]}}
    document = {"page": [1, {}], "found": {"items": [record, 3]}, "next": None}
    back = json.loads(score(json.dumps(document, indent=1), "in.json"))
    assert [back["found"]["items"][0].pop(name) for name in OURS][3] == positive(GOOD) and back == document

    lines = score(f"{json.dumps(record)}\n\nbroken\n{{}}\n", "in.jsonl").decode().splitlines()
    assert lines[0].startswith(json.dumps(record)[:-1]) and lines[1:3] == ["", "broken"]
    assert json.loads(lines[0])["satisfaction_positive"] == positive(GOOD) and json.loads(lines[3])["error"]


def test_parquet_keeps_its_types_and_empty_rows(score):
    typed = {"day": date(2024, 3, 14), "price": Decimal("1.50"), "by": {"tags": ["a"]}}
    table = pyarrow.Table.from_pylist([typed | {"text": GOOD}, {}, {"text": BAD}, {}])
    parquet.write_table(table, content := io.BytesIO())
    back = parquet.read_table(io.BytesIO(score(content.getvalue(), "in.parquet")))
    assert back.select(table.column_names).to_pylist() == table.to_pylist()
    assert back["satisfaction_positive"].to_pylist() == [positive(GOOD), None, positive(BAD), None]
