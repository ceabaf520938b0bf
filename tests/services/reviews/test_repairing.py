"""Stores from before imports were recorded: repaired once, matched by today's reader, and removable."""

from datetime import date

import pytest
from sqlalchemy import MetaData

import rxpulse_migrations
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.settings import load_settings
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.importing import import_file
from rxpulse_services.names.listings import product_listing
from rxpulse_services.records.review import REVIEW_FIELDS, Review
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.identity import Record
from rxpulse_services.reviews.imports import list_imports
from rxpulse_services.reviews.undoing import Part, undo_import
from rxpulse_services.startup import open_store
from tests.support.reviews import write_csv
from tests.support.traces import traces

DAY = date(2019, 3, 14)
LONG = "After two months on these tablets my readings are finally where the clinic wants them to be."
OTHER = "My neighbour Quixotia told me to take it with food, and since then it has not troubled me once."


@pytest.fixture
def upgraded(database):
    """Writes reviews as schema 0003 held them, each a drug and its cells, and opens the store."""
    opened = []

    def upgrade(*rows, job_result=None):
        opened.append(old := Store(load_settings()))
        with old.write() as connection:
            rxpulse_migrations.upgrade(connection, "0003")
            (schema := MetaData()).reflect(connection)

            def insert(table, **values):
                return connection.execute(schema.tables[table].insert().values(values)).inserted_primary_key

            places = {}
            for listing in dict.fromkeys(product_listing(drug) for drug, _ in rows):
                drugs = {"drug": listing.drug, "stated_drug": listing.drug}
                places[listing.name] = insert("listings", key=listing.key, name=listing.name, **drugs)[0]
            for id_, (drug, cells) in enumerate(rows, 1):
                cells = {"scale": 5, "satisfaction": 4, **cells}
                verdict = cells.pop("verdict", None)
                record = Record.of(Review("import", **cells))
                values = {name: getattr(record.review, name) for name in REVIEW_FIELDS if name != "fields"}
                values |= {"text": ""} if verdict == "erased" else {}
                keys = {"text_hash": record.text_hash, "match_key": record.match_key}
                insert("reviews", id=id_, verdict=verdict, **keys, **values)
                insert("review_listings", listing_id=places[drug], review_id=id_)
            insert("blocks", number=0, revision=1)
            connection.execute(schema.tables["corpus"].update().values(last_review_id=len(rows), revision=1))
            times = dict.fromkeys(("created_at", "finished_at"), now().replace(tzinfo=None))
            job = {"kind": "import", "params": {}, "state": "succeeded", "progress": 1, "attempt": 1}
            insert("jobs", id="a1", result=job_result, **job, **times)
        opened.append(open_store())
        return opened[-1]

    yield upgrade
    for store in opened:
        store.engine.dispose()


def texts(store, drug):
    return sorted((review.text, review.date or date.min) for review in list_reviews(store, drug).items)


def test_texts_and_dates_are_repaired_and_copies_become_one(upgraded):
    store = upgraded(
        ("lisinopril", {"text": f"Comment:{LONG}Hide Full Comment", "day": DAY, "age": "45-54"}),
        ("lisinopril", {"text": LONG, "day": DAY}),
        ("Zestril", {"text": f"{LONG}   Read More  Read Less", "day": DAY}),
        ("lisinopril", {"text": "I didnâ??t cough._x000D_\nGood.", "day": date(9999, 1, 1)}),
    )
    assert texts(store, "lisinopril") == [(LONG, DAY), ("I didn't cough.\nGood.", date.min)]
    [review] = list_reviews(store, "zestril").items
    assert (review.age, review.products) == ("45-54", ["Zestril", "lisinopril"])
    assert undo_import(store, list_imports(store).items[0].id).removed == 2


def test_an_old_erasure_is_finished(upgraded, tmp_path):
    store = upgraded(
        ("lisinopril", {"text": OTHER, "day": DAY, "verdict": "erased"}),
        ("lisinopril", {"text": OTHER, "day": date(2020, 1, 1)}),
        ("lisinopril", {"text": f"{OTHER} Read More Read Less", "day": date(2021, 1, 1)}),
        ("lisinopril", {"text": f"{LONG} Read More Read Less", "day": DAY, "verdict": "erased"}),
        ("lisinopril", {"text": "Fine", "day": DAY}),
        job_result={"first_rows": [{"text": OTHER}]},
    )
    assert traces(store, "Quixotia", tmp_path / "backup.zip") == []
    rows = [{"drug": "lisinopril", "text": text} for text in (OTHER, f"{LONG} Read More Read Less")]
    assert import_file(store, write_csv(tmp_path / "again.csv", rows)).added == 0
    assert texts(store, "lisinopril") == [("Fine", DAY)]


def test_a_file_that_is_understood_better_now_completes_its_reviews(upgraded, tmp_path):
    store = upgraded(
        ("Semaglutide", {"day": DAY, "age": "45-54"}),  # the text column was missed
        ("Semaglutide", {"day": DAY}),
        ("Semaglutide", {"text": "Works great"}),  # the date column was
        ("Semaglutide", {"text": OTHER}),  # and a second text column
        ("Semaglutide", {}),
    )
    before = texts(store, "semaglutide")
    cells = [
        ("", LONG, ""),
        ("", "Hungry", "45-54"),
        ("", "Works great", ""),
        ("Tip", OTHER, ""),
        ("", "", ""),
    ]
    same = {"drug": "Semaglutide", "brand": "Wegovy", "date": DAY, "satisfaction": 4}
    rows = [same | {"title": title, "text": text, "age": age} for title, text, age in cells]
    options = ImportOptions(columns={"text": ["title", "text"]})
    done = import_file(store, write_csv(tmp_path / "again.csv", rows), options)
    assert done.added == 0
    assert texts(store, "wegovy") == sorted(
        (t, DAY) for t in ("", LONG, "Hungry", "Works great", f"Tip\n\n{OTHER}")
    )
    undo_import(store, done.import_id)
    assert texts(store, "semaglutide") == before


def test_a_part_of_what_was_stored_can_be_removed(upgraded, tmp_path):
    store = upgraded(
        ("Actos", {"day": DAY}),
        ("Actos", {"day": DAY, "text": LONG}),
        ("Wrong", {"day": DAY, "text": "Fine"}),
        ("Lexapro", {"day": DAY}),
        ("Lexapro", {"day": DAY, "text": OTHER}),
    )
    [earlier] = list_imports(store).items
    for part in (Part(drug="actos", without_text=True), Part(drug="wrong"), Part(first_review=5)):
        assert undo_import(store, earlier.id, part).removed == 1
    assert (texts(store, "actos"), texts(store, "lexapro")) == ([(LONG, DAY)], [("", DAY)])
    assert [(found.kind, found.added) for found in list_imports(store).items] == [("earlier", 2)]
    later = import_file(store, write_csv(tmp_path / "new.csv", [{"drug": "Actos", "text": "Good"}]))
    with pytest.raises(InvalidInputError, match="whole"):
        undo_import(store, later.import_id, Part(drug="actos"))
