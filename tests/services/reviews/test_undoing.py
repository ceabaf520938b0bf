"""After any imports and undos, a store is what the remaining imports alone would have made."""

import random
from contextlib import contextmanager

import pytest
from sqlalchemy import select

from rxpulse_services.core.errors import ConflictError, NotFoundError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.tables.imports import import_listings, import_rows
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import review_versions, reviews
from rxpulse_services.drugs.directory import list_drugs
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.files import importing
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.importing import import_file
from rxpulse_services.reviews import undoing
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.imports import list_imports
from rxpulse_services.reviews.moderation import erase_review
from rxpulse_services.reviews.undoing import undo_import
from rxpulse_services.startup import open_store
from rxpulse_services.webmd.scraping import scrape
from tests.support.contents import assert_same, contents
from tests.support.reviews import invented_rows, write_csv
from tests.support.webmd import site_reviews

LONG = "After three weeks the fog lifted and I could finally work a whole day again without lying down."
# So few values that rows keep meeting, by every rule.
CELLS = {
    "source_id": ["", "", "", "r1", "r2"],
    "drug": ["Zoloft", "ZOLOFT", "sertraline", "Lexapro"],
    "date": ["", "2020-03-14", "2020-03-14", "2020-03-14 09:26:53", "2020-03-15"],
    "age": ["", "25-34", "25-34", "45-54"],
    "sex": ["", "Female", "Female"],
    "condition": ["", "Depression", "Depression", "Anxiety"],
    "satisfaction": [4, 4, 4, 5],
    "text": ["", "Works great", LONG, LONG, LONG.replace("three", "four")],
}
OPTIONS = [{}, {}, {"source": "webmd"}, {"source": "survey"}, {"dataset": "study"}]


def state(store):
    with store.read() as connection:
        names = sorted(connection.execute(select(listings.c.key, listings.c.name)).all())
        rows = len(connection.execute(select(reviews.c.id)).all())
    return contents(store)["reviews"], names, rows, [(d.name, d.reviews) for d in list_drugs(store).items]


@contextmanager
def fresh_store(folder):
    store = open_store(Settings(data_dir=folder, database_url=None))
    yield store
    store.engine.dispose()


def test_any_sequence_leaves_what_the_remaining_imports_make(store, tmp_path, monkeypatch):
    monkeypatch.setattr(undoing, "_BATCH", 4)
    draw, remaining = random.Random(0), {}
    with fresh_store(tmp_path / "fresh") as fresh:
        for step in range(14):
            while len(remaining) < draw.randint(2, 5):
                rows = [{name: draw.choice(cells) for name, cells in CELLS.items()} for _ in range(12)]
                path = write_csv(tmp_path / f"{step}-{len(remaining)}.csv", rows)
                options = ImportOptions(columns={"text": "text", "id": "source_id"}, **draw.choice(OPTIONS))
                monkeypatch.setattr(importing, "_BATCH", 5)
                remaining[import_file(store, path, options).import_id] = path, options
            undo_import(store, undone := draw.choice(sorted(remaining)))
            del remaining[undone]
            monkeypatch.setattr(importing, "_BATCH", 100)
            made = [import_file(fresh, *again).import_id for again in remaining.values()]
            assert state(store) == state(fresh), step
            for import_id in made:
                undo_import(fresh, import_id)
            with fresh.read() as connection:
                for table in (reviews, review_versions, import_rows, import_listings, listings):
                    assert not connection.execute(select(table)).all(), table.name


def test_an_edit_is_taken_back_with_its_scores_and_findings(store, load, tmp_path):
    rows = [row | {"source_id": f"r{number}"} for number, row in enumerate(invented_rows(5))]
    load(rows)
    analyse_reviews(store)
    before, ids = contents(store), [review.id for review in list_reviews(store, "veltrazine").items]
    edit = load([rows[0] | {"text": "It gave me a rash.", "satisfaction": 1}, *invented_rows(2, 1)])
    analyse_reviews(store)
    assert (edit.added, edit.already_known, edit.updated) == (2, 1, 1)
    done = undo_import(store, edit.import_id)
    analyse_reviews(store)
    assert (done.removed, done.kept) == (2, 1)
    assert_same(contents(store), before)
    assert [review.id for review in list_reviews(store, "veltrazine").items] == ids
    with pytest.raises(NotFoundError):
        undo_import(store, edit.import_id)
    assert load(rows).import_id > edit.import_id


def test_other_options_replace_the_first_try(store, load):
    rows = [{"text": f"Fine, number {n}", "rating": n} for n in (1, 2, 3)]
    first = load(rows, drug="wrong", scale=10)
    with pytest.raises(Exception, match="nowhere"):
        load(rows, drug="right", columns={"text": "nowhere"})
    assert [found.id for found in list_imports(store).items] == [first.import_id]
    second = load(rows, drug="right", scale=5)
    assert (second.added, second.replaced) == (3, [first.import_id])
    assert f"replaces import {first.import_id}" in second.warnings[-1]
    assert [drug.name for drug in list_drugs(store).items] == ["right"]
    [listed] = list_imports(store).items
    assert (listed.name, listed.options, listed.rows) == ("rows.csv", {"drug": "right", "scale": 5}, 3)


def test_an_undone_scrape_is_collected_again(store, webmd):
    url = webmd.add("veltrazine", site_reviews(45))
    first = scrape(store, url)
    scrape(store, url)
    assert [(found.kind, found.added) for found in list_imports(store).items] == [
        ("scrape", 0),
        ("scrape", 45),
    ]
    undo_import(store, first.import_id)
    assert drug_sentiment(store, "veltrazine").reviews == 20
    assert scrape(store, url).added == 25


def test_an_erased_review_outlives_its_import(store, load):
    rows = [*invented_rows(3), invented_rows(1)[0] | {"text": "Bad rash", "date": "2020-03-01"}]
    first = load(rows)
    for review_id in (1, 4):
        erase_review(store, review_id)
    assert undo_import(store, first.import_id).removed == 2
    assert list_drugs(store).items == []
    assert load(rows).added == 2


def test_the_same_call_finishes_an_interrupted_import_or_undo(store, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 10)
    monkeypatch.setattr(undoing, "_BATCH", 10)
    path = write_csv(tmp_path / "rows.csv", invented_rows(35))

    def crash(_, step):
        if step != "checking the file" and list_drugs(store).items:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_file(store, path, progress=crash)
    assert [(found.state, found.added) for found in list_imports(store).items] == [("unfinished", 10)]
    import_id = import_file(store, path).import_id
    assert [(found.state, found.added) for found in list_imports(store).items] == [("finished", 35)]
    with pytest.raises(KeyboardInterrupt):
        undo_import(store, import_id, progress=crash)
    assert list_imports(store).items[0].state == "undoing"
    assert undo_import(store, import_id).removed == 25
    assert list_imports(store).items == list_drugs(store).items == []


def test_an_import_stops_when_it_is_undone(store, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 10)

    def undo(*_):
        for running in list_imports(store).items:
            undo_import(store, running.id)

    with pytest.raises(ConflictError):
        import_file(store, write_csv(tmp_path / "rows.csv", invented_rows(35)), progress=undo)
    assert list_drugs(store).items == []
