"""An analyst's questions, by REST alone."""

import csv
import io
import json

import pyarrow.parquet
import pytest
from openpyxl import load_workbook

from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.tables import writing
from tests.support.reviews import invented_rows

FORMULA = '=HYPERLINK("http://example.org","awful")'
VIEWS = [
    "drugs/zoloft/sentiment?sex=female",
    "drugs/zoloft/breakdown?by=age,sex",
    "drugs/zoloft/trend?interval=month&since=2019-12-01",
    "drugs/zoloft/side-effects?sort=impact&against=condition",
    "compare?drugs=zoloft&drugs=lexapro&condition=migraine&by=age&by=sex",
    "conditions/Migraine/drugs?aspect=effectiveness",
    "drugs?q=o",
    "conditions?q=",
]


@pytest.fixture
def stocked(api, store, load):
    rows = invented_rows(90, 0, "Zoloft") + invented_rows(70, 1, "Lexapro")
    rows[89]["text"], rows[88]["text"] = FORMULA, "#N/A is what it\x07 did"
    load(rows)
    analyse_reviews(store)
    return api


def counted(value):
    """Every part of an answer that leads to reviews."""
    if isinstance(value, dict) and value.get("reviews_url"):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from counted(part)


def rows_of(content, kind):
    if kind == "csv":
        return list(csv.DictReader(io.StringIO(content.decode())))
    if kind == "jsonl":
        return [json.loads(line) for line in content.splitlines()]
    if kind == "parquet":
        return pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()
    header, *rows = load_workbook(io.BytesIO(content)).active.rows
    assert {cell.data_type for row in rows for cell in row}.isdisjoint("fe")
    return [{name.value: cell.value for name, cell in zip(header, row, strict=True)} for row in rows]


def test_every_number_leads_to_exactly_its_reviews(stocked):
    for view in VIEWS[:6]:
        answer = stocked.get(f"/v1/{view}").json()
        assert "self-selected" in answer["notice"] and list(counted(answer)), view
        for part in counted(answer):
            assert stocked.get(part["reviews_url"]).json()["total"] == part["reviews"], part["reviews_url"]


def test_every_table_downloads_in_every_format(stocked):
    for view in VIEWS:
        tables = {
            kind: rows_of(stocked.get(f"/v1/{view}&format={kind}").content, kind)
            for kind in ("csv", "xlsx", "jsonl", "parquet")
        }
        assert len({(len(rows), tuple(rows[0])) for rows in tables.values()}) == 1, view
        assert [row["reviews"] for row in tables["xlsx"]] == [row["reviews"] for row in tables["parquet"]]
    first = rows_of(stocked.get(f"/v1/{VIEWS[0]}&format=parquet").content, "parquet")[0]
    shares = stocked.get(f"/v1/{VIEWS[0]}").json()["ratings"]["satisfaction"]["positive"]
    assert (first["stars_positive"], first["stars_positive_low"]) == (shares["share"], shares["low"])


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "parquet"])
def test_exported_reviews_stay_text_and_come_back_as_known(stocked, finish, kind, monkeypatch):
    monkeypatch.setattr(writing, "_ROWS_AT_ONCE", 40)
    rows = rows_of(stocked.get(f"/v1/drugs/zoloft/reviews?format={kind}&limit=5").content, kind)
    assert (len(rows), rows[0]["text"]) == (90, "'" * (kind == "csv") + FORMULA)
    content = stocked.get(f"/v1/reviews/export?format={kind}").content
    result = stocked.get(finish(stocked.post("/v1/imports", files={"file": content}))).json()["result"]
    assert (result["already_known"], result["added"]) == (160, 0)


def test_an_admin_moderates_and_renames(stocked):
    assert stocked.put("/v1/reviews/1/verdict", json={"verdict": "advert"}).status_code == 204
    assert [review["id"] for review in stocked.get("/v1/reviews/flagged").json()["items"]] == [1]
    assert [stocked.delete("/v1/reviews/2").status_code for _ in range(2)] == [204, 404]
    assert stocked.put("/v1/drug-names/Lexapro", json={"drug": "Zoloft"}).json()["drug"] == "sertraline"
    assert stocked.get("/v1/drugs/sertraline/sentiment").json()["reviews"] == 158
    assert stocked.get("/v1/drug-names").json()["items"][0]["name"] == "lexapro"
    assert stocked.delete("/v1/drug-names/lexapro").status_code == 204
    loaded = stocked.post(
        "/v1/drug-names/fda", files={"file": b"DrugName\tActiveIngredient\nVELTRIX\tVELTRAZINE\n"}
    )
    assert (loaded.json()["names"], stocked.get("/v1/drug-names/veltrix").json()["drug"]) == (1, "veltrazine")


def test_side_effects_are_extracted_from_a_text(connect):
    api, text = connect(), "No nausea, but it gave me a cough."
    mentions = api.post("/v1/side-effects/extract", json={"text": text}).json()["mentions"]
    assert [(text[m["start"] : m["end"]], m["status"]) for m in mentions] == [
        ("nausea", "denied"),
        ("cough", "experienced"),
    ]
    assert api.post("/v1/side-effects/extract", json={"text": "a " * 10_001}).status_code == 422
    assert len(api.get("/v1/side-effects?limit=1000").json()["items"]) >= 200
