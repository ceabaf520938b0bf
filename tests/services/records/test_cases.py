"""Invented files in the shapes that people really have, imported into an empty store."""

from pathlib import Path

import pytest
from sqlalchemy import select

from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import links_with_listings, review_listings, reviews
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.importing import import_file

CASES = {
    "textual-review.csv": {
        "text": ["Smaller meals fill me up but I am queasy on Mondays."],
        "name": ["Wegovy"],
        "drug": ["semaglutide"],
        "role": ["Patient"],
        "time_on_drug": ["1 to 6 months"],
        "helpful_votes": [2],
        "satisfaction": [3],
    },
    "different-dates-merged.csv": {"day": ["2009-03-14", "2014-07-22"]},
    "columns-dropped-silently.csv": {
        "day": ["2019-03-14", "2019-04-25"],
        "condition": ["Depression", "Panic Disorder"],
        "time_on_drug": ["1 to 6 months", "less than 1 month"],
        "ease_of_use": [5, 4],
        "effectiveness": [4, 1],
        "satisfaction": [2, 1],
    },
    "row-like-a-header.csv": {
        "text": [
            f"hdr report number {n}: it helped my symptoms a great deal "
            "but I had some nausea in the first weeks."
            for n in range(10)
        ],
        "site_id": [None] * 10,
    },
    "askapatient.json": {
        "text": [
            "Dry mouth and a rash on both arms.",
            "Nausea in the mornings.\n\nGlad that I stayed with it.",
        ],
        "day": ["2021-02-27", "2020-05-19"],
        "condition": ["Low mood", "Worry"],
        "time_on_drug": ["less than 1 month", "2 to less than 5 years"],
    },
    "druglib.tsv": {
        "drug": ["lisinopril"] * 2,
        "satisfaction": [8, 2],
        "scale": [10, 10],
        "text": [
            "My readings came down within a month.\n\nA dry cough at night.\n\nOne tablet with breakfast.",
            "None that I could measure.\n\nDizzy whenever I stood up.\n\nTen milligrams for six weeks.",
        ],
    },
    "averaged-rating.csv": {"satisfaction": [4, 2, 5]},
    "page-buttons-in-text.csv": {
        "text": [
            "After two months on these tablets my readings are finally where the clinic wants them to be."
        ]
    },
    "webmd-apostrophe.csv": {
        "text": [
            "I didn't have any nausea.",
            "I haven't had headaches or diarrhea on it.",
            "It doesn't work and I wouldn't recommend it.",
        ]
    },
    "reviewer-line.csv": {
        "age": ["45-54", "65-74"],
        "sex": ["Female", "Male"],
        "time_on_drug": ["1 to 6 months", "2 to less than 5 years"],
        "role": ["Patient", "Caregiver"],
    },
    "x000D.xlsx": {"text": ["It works well.\nNo nausea\nso far.", "Bad headaches\nevery day."]},
    "reddit.jsonl": {
        "text": [
            "Hair loss in month three\n\nIt comes out in the shower.",
            "Constant nausea since the second dose",
            "Week one",
        ],
        "day": ["2024-03-14", "2024-03-15", "2024-03-16"],
        "scale": [None] * 3,
    },
}
OPTIONS = {
    "row-like-a-header.csv": {"drug": "x"},
    "askapatient.json": {"scale": 5},
    "reddit.jsonl": {"drug": "semaglutide"},
}


@pytest.mark.parametrize("name", CASES)
def test_the_right_values_are_stored(store, name):
    done = import_file(store, Path(__file__).parent / "cases" / name, ImportOptions(**OPTIONS.get(name, {})))
    query = (
        select(reviews, listings.c.name, listings.c.drug)
        .select_from(links_with_listings.join(reviews, reviews.c.id == review_listings.c.review_id))
        .order_by(reviews.c.id)
    )
    with store.read() as connection:
        rows = [{**row, "day": str(row["day"])} for row in connection.execute(query).mappings()]
    assert {field: [row[field] for row in rows] for field in CASES[name]} == CASES[name]
    assert done.rejected == 0 and "someone" not in str(rows)
    assert ("2 ratings were rounded to whole stars." in done.warnings) == (name == "averaged-rating.csv")
