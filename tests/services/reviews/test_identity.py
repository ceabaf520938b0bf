"""One review is stored once, and two reviews are never taken for one."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.files import importing
from rxpulse_services.files.exporting import export_reviews, review_table
from rxpulse_services.files.importing import import_file
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.undoing import undo_import
from rxpulse_services.webmd.scraping import scrape
from tests.support.contents import contents
from tests.support.reviews import invented_rows, write_csv
from tests.support.webmd import site_reviews

LONG = 'After three weeks the "fog" lifted & I could finally work a whole day again without lying down.'
BASE = {
    "drug": "Zoloft oral",
    "condition": "Depression",
    "date": "2020-03-14 09:26:53",
    "age": "45-54",
    "sex": "Female",
    "effectiveness": 5,
    "satisfaction": 4,
    "text": LONG,
}
DAY = {"date": "2020-03-14"}
SHORT = {**DAY, "text": "Works great"}
SAME = {
    "escaped text": ({}, {"text": LONG.replace("&", "&amp;").replace('"', "&quot;")}),
    "other labels": ({}, {"drug": "sertraline HCL", "condition": "Other"}),
    "age and sex missing": ({}, {"age": "", "sex": ""}),
    "text missing": ({}, {"text": ""}),
    "a rating missing": ({}, {"satisfaction": ""}),
    "time missing": ({}, DAY),
    "seconds missing": ({}, {"date": "3/14/2020 9:26"}),
    "date missing": ({}, {"date": ""}),
    "masked address": (
        {"text": "Mail jo@example.org\nI can help"},
        {"text": "Mail [email protected] can help"},
    ),
    "short text under two names": (SHORT, {**SHORT, "drug": "sertraline"}),
    "no text under two names": ({**DAY, "text": ""}, {**DAY, "text": "", "drug": "sertraline"}),
}
DIFFERENT = {
    "a minute apart": ({}, {"date": "2020-03-14 09:27:53"}),
    "another day": (DAY, {"date": "2020-03-15"}),
    "another rating": ({}, {"satisfaction": 5}),
    "another age": ({"text": ""}, {"text": "", "age": "25-34"}),
    "another sex": (SHORT, {**SHORT, "sex": "Male"}),
    "another text": ({}, {"text": LONG.replace("three", "four")}),
    "another number": ({"text": "Lost 20 lbs"}, {"text": "Lost 30 lbs"}),
    "short text about another drug": (SHORT, {**SHORT, "drug": "Lexapro"}),
}


@pytest.mark.parametrize("together", [True, False], ids=["one file", "two files"])
def test_each_pair_is_counted_rightly_in_either_order(load, together):
    year = 1980
    for expected, cases in ((1, SAME), (2, DIFFERENT)):
        for name, pair in cases.items():
            for ordered in (pair, pair[::-1]):
                year += 1  # keeps the cases apart in one store
                rows = [BASE | change for change in ordered]
                for row in rows:
                    row["date"] = row["date"].replace("2020", str(year))
                    row["text"] = row["text"].replace("lifted", f"lifted in {year}")
                files = [rows] if together else [[row] for row in rows]
                assert sum(load(file).added for file in files) == expected, name
                assert load(rows).added == 0, name


@pytest.mark.parametrize("text", ["Works great", ""])
@pytest.mark.parametrize("date", ["2020-03-14", "2020-03-14 00:00:00", ""])
def test_look_alike_rows_of_one_file_are_different_people(load, text, date):
    row = BASE | {"text": text, "date": date}
    assert [load([row] * count).added for count in (2, 2, 1, 3)] == [2, 0, 0, 1]


def test_a_copy_fills_gaps_and_links_its_listing(store, load):
    load([BASE | DAY | {"age": "", "satisfaction": ""}])
    load([BASE | {"drug": "sertraline HCL", "sex": ""}])
    [review] = list_reviews(store, "zoloft").items
    assert (review.age, review.sex, review.ratings) == (
        "45-54",
        "Female",
        {"effectiveness": 5, "satisfaction": 4},
    )
    assert drug_sentiment(store, "sertraline").drug.products == ["sertraline HCL", "Zoloft oral"]


def test_order_batches_and_repeats_change_nothing(load, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 7)
    draw = random.Random(0)
    choices = {
        "text": ["", "ok", "Works great"],
        "age": ["", "25-34"],
        "sex": ["", "Male"],
        "satisfaction": [4, 5],
    }
    rows = [
        BASE | DAY | {field: draw.choice(values) for field, values in choices.items()} for _ in range(120)
    ]
    assert load(rows[:50]).added == 50
    assert load(rows).added == 70
    for _ in range(3):
        draw.shuffle(rows)
        assert load(rows).added == 0


def test_simultaneous_imports_store_each_review_once(store, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 50)
    path = write_csv(tmp_path / "rows.csv", invented_rows(400))
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(lambda _: import_file(store, path).added, range(3))) == 400


def test_an_interrupted_import_is_completed_by_the_next(store, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 50)
    path = write_csv(tmp_path / "rows.csv", [invented_rows(1)[0] | SHORT] * 70 + invented_rows(100))

    steps = []

    def crash(done, step):
        steps.append(step)
        if steps.count("reading reviews") == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_file(store, path, progress=crash)
    again = import_file(store, path)
    assert (again.added, again.already_known) == (120, 50)


@pytest.mark.parametrize(
    "change",
    [{"date": ""}, {"date": "", "text": ""}, {"age": "", "sex": ""}, {"helpful_votes": 9}],
    ids=["no date", "no date or text", "no person", "other votes"],
)
def test_rows_of_one_file_are_not_merged_on_missing_evidence(load, change):
    first = BASE | SHORT | {"helpful_votes": ""} | change
    rows = [first | {"helpful_votes": 1 if "helpful_votes" in change else ""}, first | {"drug": "sertraline"}]
    assert [load(rows).added, load(rows[::-1]).added] == [2, 0]


def test_a_sources_id_decides(store, load):
    rows = [
        BASE | change | {"source_id": id_} for id_, change in zip("abcd", (SHORT, SHORT, {}, {}), strict=True)
    ]
    assert load(rows).added == 4
    edit = load([rows[0] | {"text": "Stopped working", "satisfaction": 1}])
    assert (edit.added, edit.updated) == (0, 1)
    for older in (rows[:1], [row | {"source_id": ""} for row in rows]):
        again = load(older)
        assert (again.added, again.updated) == (0, 0)
    assert "Stopped working" in [review.text for review in list_reviews(store, "zoloft").items]


def test_ids_of_no_named_source_may_only_number_the_rows(load):
    load([BASE | {"source_id": "1"}])
    other = load([BASE | {"source_id": "1", "drug": "Lexapro", "text": "Fine"}, BASE | {"source_id": "2"}])
    assert (other.added, other.updated) == (1, 0)


@pytest.mark.parametrize("order", ["file first", "file last", "old words seen", "export"])
def test_a_review_that_was_edited_on_the_site_counts_once(store, load, webmd, tmp_path, order):
    on_site = site_reviews(3)
    url = webmd.add("veltrazine", on_site)
    older = [{name: review[name] for name in review if name != "id"} for review in on_site]
    if order == "file first":
        load(older)
    elif order != "file last":
        scrape(store, url)
        export_reviews(store, tmp_path / "export.csv")
        older = [row | {"date": row["date"].date()} for row in older]
    on_site[0] |= {"text": "Update: it has stopped working.", "satisfaction": 2}
    scrape(store, url)
    assert (import_file(store, tmp_path / "export.csv") if order == "export" else load(older)).added == 0
    found = list_reviews(store, "veltrazine").items
    assert sorted(review.text for review in found) == sorted(review["text"] for review in on_site)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_export_carries_id_ingredient_brand_and_kept_columns(store, load, tmp_path, suffix):
    rows = [BASE | SHORT | {"source_id": id_, "country": "Peru"} for id_ in ("a", "", "")]
    load(rows, keep=["country"])
    before = contents(store)
    table, _ = review_table(store)
    first = dict(zip(table.columns, next(iter(table.rows)), strict=True))
    carried = [first[name] for name in ("source_id", "ingredient", "brand", "field.country")]
    assert carried == ["a", "sertraline", "zoloft", "Peru"]
    export_reviews(store, path := tmp_path / f"export.{suffix}")
    undo_import(store, 1)
    assert [import_file(store, path).added for _ in range(2)] == [3, 0]
    assert contents(store) == before


def test_a_scraped_review_passes_the_checks_of_a_file(store, webmd):
    on_site = site_reviews(3)
    on_site[0]["date"] = on_site[0]["date"].replace(year=9999)
    on_site[1]["text"] = "So long. " * 3000
    done = scrape(store, webmd.add("veltrazine", on_site))
    assert "in the future" in str(done.warnings) and "longer than 20,000" in str(done.warnings)
    assert [review.date for review in list_reviews(store, "veltrazine").items] == [
        on_site[2]["date"].date(),
        None,
    ]
