from datetime import date

import pytest
from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.blocks import next_revision
from rxpulse_services.db.tables.alerts import alerts, watches
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.names import drug_names, listings
from rxpulse_services.drugs.directory import list_drugs
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.names import mapping
from rxpulse_services.names.collections import get_collection, save_collection
from rxpulse_services.names.fda import load_fda_names
from rxpulse_services.startup import open_store
from tests.support.reviews import invented_rows, write_csv


def sizes(store):
    return {drug.name: drug.reviews for drug in list_drugs(store).items}


def test_a_correction_moves_reviews_and_can_be_undone(store, load):
    rows = (
        invented_rows(3, 0, "Veltrix XR Oral")
        + invented_rows(2, 1, "Veltrazine")
        + invented_rows(4, 2, "Zoloft")
    )
    load(rows)
    before = sizes(store)
    mapping.correct_name(store, "VELTRIX", "Veltrazine oral")
    mapping.correct_name(store, "zoloft", "zoloft")
    assert load(rows + invented_rows(1, 3, "Veltrix 5 mg")).added == 1
    assert sizes(store) == {"veltrazine": 6, "zoloft": 4}
    assert drug_sentiment(store, "veltrix").drug.name == "veltrazine"
    mapping.correct_name(store, "veltrazine", "Lexapro")
    assert sizes(store) == {"escitalopram": 6, "zoloft": 4}
    for name in ("veltrix", "veltrazine", "Zoloft"):
        mapping.undo_correction(store, name)
    assert sizes(store) == before | {"veltrix": 4}
    with pytest.raises(NotFoundError):
        mapping.undo_correction(store, "zoloft")


def test_the_fdas_file_fills_gaps_and_never_guesses(store, load, tmp_path):
    products = [
        ("VELTRIX", "VELTRAZINE HYDROCHLORIDE"),
        ("VELTRIX", "VELTRAZINE"),
        ("VELTRAZINE HYDROCHLORIDE", "VELTRAZINE HYDROCHLORIDE"),
        ("VELTRIX PLUS", "VELTRAZINE HYDROCHLORIDE; ACETAMINOPHEN"),
        ("EITHERWAY", "VELTRAZINE"),
        ("EITHERWAY", "SOMNAVERA"),
        ("ZINCLET", "ZINC ACETATE"),
        ("ZOLOFT", "SOMNAVERA"),
    ]
    names = ["Veltrix Oral", "veltrazine hydrochloride", "Veltrix Plus", "Eitherway", "Zinclet", "Zoloft"]
    load([row for seed, name in enumerate(names) for row in invented_rows(1, seed, name)])
    rows = [{"ApplNo": "1", "DrugName": name, "ActiveIngredient": listed} for name, listed in products]
    done = load_fda_names(store, write_csv(tmp_path / "Products.txt", rows, delimiter="\t"))
    assert (done.names, done.ambiguous, done.listings_moved) == (5, 1, 4)
    assert sizes(store) == {
        "veltrazine": 2,
        "acetaminophen-veltrazine": 1,
        "eitherway": 1,
        "zinc acetate": 1,
        "sertraline": 1,
    }
    assert [mapping.show_name(store, name).origin for name in ("veltrix", "zoloft", "eitherway")] == [
        "fda",
        "built-in",
        "none",
    ]
    with pytest.raises(InvalidInputError, match="ActiveIngredient"):
        load_fda_names(store, tmp_path / "rows.csv")


@pytest.mark.parametrize("content", ["", "ApplNo\tForm\n1\tTABLET\n"])
def test_a_file_without_the_fdas_headings_is_told_which_it_needs(store, tmp_path, content):
    (path := tmp_path / "Products.txt").write_text(content)
    with pytest.raises(InvalidInputError, match="DrugName and ActiveIngredient"):
        load_fda_names(store, path)


def test_alerts_watches_and_collections_follow_a_correction_both_ways(store, load):
    load(invented_rows(3, 0, "Veltrix") + invented_rows(5, 1, "Veltrazine") + invented_rows(2, 2, "Zoloft"))
    save_collection(store, "mine", ["veltrix", "wegovy"])
    day = date(2020, 1, 1)
    with store.write() as connection:
        for drug in ("veltrix", "veltrazine", "sertraline"):
            connection.execute(
                alerts.insert().values(drug=drug, since=day, until=day, evidence={}, created_at=now())
            )
        connection.execute(watches.insert().values(drug="veltrix", checked_through=3, due=True))

    def names():
        with store.read() as connection:
            raised = connection.scalars(select(alerts.c.drug).order_by(alerts.c.id)).all()
            watched = connection.scalars(
                select(watches.c.drug).where(watches.c.due).order_by(watches.c.drug)
            ).all()
        return raised, watched, get_collection(store, "mine").drugs

    before = names()
    mapping.correct_name(store, "veltrix", "veltrazine")
    mapping.correct_name(store, "zoloft", "zoloft")
    assert names() == (["veltrazine", "veltrazine", "zoloft"], ["veltrazine"], ["veltrazine", "wegovy"])
    assert drug_sentiment(store, "mine").reviews == 8
    mapping.undo_correction(store, "veltrix")
    mapping.undo_correction(store, "zoloft")
    assert names() == (before[0], ["veltrazine", "veltrix"], before[2])


def test_listings_that_other_built_in_tables_filed_are_filed_again(store, load):
    load(
        invented_rows(2, 0, "Dilt-XR Oral") + invented_rows(3, 1, "Cardizem") + invented_rows(1, 2, "Veltrix")
    )
    with store.write() as connection:
        old = {"drug": "dilt-xr", "stated_drug": "dilt-xr", "names_version": None}
        connection.execute(listings.update().where(listings.c.name == "Dilt-XR Oral").values(old))
        page = {
            "key": "webmd:/drugs/drugreview-x:inspra",
            "name": "Inspra",
            "drug": "inspra",
            "stated_drug": "inspra",
        }
        connection.execute(listings.insert().values(page))
        connection.execute(drug_names.insert().values(origin="admin", name="veltrix", drug="dilt-xr"))
        next_revision(connection)
    assert sizes(store) == {"dilt-xr": 2, "diltiazem": 3, "inspra": 0, "veltrix": 1}
    assert sizes(open_store()) == {"diltiazem": 6, "eplerenone": 0}
    with store.read() as connection:
        assert connection.scalar(select(listings.c.key).where(listings.c.name == "Inspra")).endswith(
            "x:eplerenone"
        )
