from datetime import timedelta

import pytest
from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.alerts.listing import list_alerts
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.imports import imports
from rxpulse_services.drugs.directory import list_drugs
from rxpulse_services.jobs.catching_up import catch_up
from rxpulse_services.operations.dump import stored_tables
from rxpulse_services.reviews.browse import get_review
from rxpulse_services.reviews.imports import list_imports
from rxpulse_services.reviews.pushing import erase_pushed, push_reviews
from rxpulse_services.reviews.undoing import undo_import
from tests.support.following import stored_ids, stored_reviews

LONG = "After three weeks the fog lifted and I could finally work a whole day again without lying down."
FULL = {
    "id": "r1",
    "drug": "Zoloft",
    "text": LONG,
    "date": "2020-03-14T09:26:53Z",
    "ratings": {"satisfaction": 8, "ease_of_use": 10},
    "scale": 10,
    "condition": "Depression",
    "age": 30,
    "sex": "f",
    "role": "patient",
    "time_on_drug": "3 weeks",
    "helpful_votes": 2,
    "fields": {"Home country": "Chile"},
}
ROW = {"drug": "Zoloft", "text": LONG, "date": "2020-03-14", "satisfaction": 4, "sex": "Female"}
SAME = {"id": "r1", "drug": "Zoloft", "text": LONG, "date": "2020-03-14", "ratings": {"satisfaction": 4}}


def push(store, *items, source="clinic"):
    return [(one["review_id"], one["outcome"]) for one in push_reviews(store, source, items)]


def every_row(store):
    with store.read() as connection:
        return {t.name: sorted(map(repr, connection.execute(select(t)))) for t in stored_tables(connection)}


def next_day(store):
    with store.write() as connection:
        connection.execute(imports.update().values(created_at=now() - timedelta(days=1)))


def test_an_edit_replaces_the_whole_review(store):
    assert push(store, FULL) == [(1, "added")]
    review = get_review(store, 1)
    assert (review.source, review.source_id, review.drugs) == ("clinic", "r1", ["sertraline"])
    assert (review.age, review.sex, review.time_on_drug) == ("25-34", "Female", "less than 1 month")
    assert (review.ratings, review.fields) == (FULL["ratings"], {"home_country": "Chile"})
    assert not review.analysed
    catch_up(store)
    assert get_review(store, 1).analysed
    edit = {"id": "r1", "drug": "Lexapro", "ratings": {"effectiveness": 1}}
    assert push(store, edit, source="Clinic") == [(1, "updated")]
    review = get_review(store, 1)
    assert (review.products, review.text, review.ratings) == (["Lexapro"], "", {"effectiveness": 1})
    assert (review.date, review.sex, review.fields, review.probabilities) == (None, None, {}, {})
    assert [(drug.name, drug.reviews) for drug in list_drugs(store).items] == [("escitalopram", 1)]
    assert push(store, edit | {"drug": "Zoloft"}) == push(store, FULL) == [(1, "updated")]
    assert get_review(store, 1).text == LONG


def test_ids_alone_tell_pushed_reviews_apart(store):
    short = SAME | {"text": "Works great"}
    items = [SAME, SAME | {"id": 2}, short | {"id": "r3"}, short | {"id": "r4"}]
    assert push(store, *items) == [(n, "added") for n in (1, 2, 3, 4)]
    assert push(store, *items, source="survey") == [(n, "added") for n in (5, 6, 7, 8)]
    assert push(store, SAME | {"id": "2"}, SAME | {"id": "r9"}) == [(2, "unchanged"), (9, "added")]
    assert [get_review(store, n).flag for n in (1, 2, 3, 4)] == [None, "repost", None, None]


def test_repeating_a_call_writes_nothing(store):
    push(store, FULL | {"id": "gone", "text": "Erase me."})
    erase_pushed(store, "clinic", "gone")
    items = [FULL | {"text": "First."}, FULL, FULL, {"id": "bad"}, FULL | {"id": "gone", "text": "Again."}]
    rejected = (None, "rejected")
    assert push(store, *items) == [rejected, (2, "added"), (2, "unchanged"), rejected, rejected]
    next_day(store)
    before = every_row(store)
    assert push(store, *items) == [rejected, (2, "unchanged"), (2, "unchanged"), rejected, rejected]
    assert erase_pushed(store, "clinic", "gone") == [1]
    assert every_row(store) == before


BAD = [
    ({"drug": None}, "drug"),
    ({"drug": "?"}, "drug"),
    ({"id": "x" * 65}, "id"),
    ({"id": True}, "id"),
    ({"id": "a\0"}, "id"),
    ({"text": "x" * 20_001}, "text"),
    ({"text": "\ud800"}, "text"),
    ({"text": " ", "ratings": {}}, "neither text nor a rating"),
    ({"date": "3/4/2020"}, "date"),
    ({"date": "2999-01-01"}, "date is in the future"),
    ({"ratings": {"satisfaction": 6}}, "satisfaction is off the scale"),
    ({"ratings": {"satisfaction": 0}}, "satisfaction is off the scale"),
    ({"ratings": {"satisfaction": 2.5}}, "ratings.satisfaction"),
    ({"ratings": {"satisfaction": float("nan")}}, "ratings.satisfaction"),
    ({"ratings": {"taste": 2}}, "ratings.taste"),
    ({"scale": 7}, "scale"),
    ({"sex": "yes"}, "sex is none of"),
    ({"helpful_votes": 2**70}, "helpful_votes"),
    ({"fields": {"!": "x"}}, "fields"),
    ({"reviewer": "Ann"}, "reviewer"),
]


def test_a_bad_item_fails_alone_with_its_reason(store):
    items = [SAME | {"id": n} | change for n, (change, _) in enumerate(BAD)]
    *results, strange, good = push_reviews(store, "clinic", [*items, "text", SAME])
    for result, (_, reason) in zip(results, BAD, strict=True):
        assert result["outcome"] == "rejected" and reason in result["error"], reason
    assert (strange["id"], strange["outcome"], good["outcome"]) == (None, "rejected", "added")
    assert stored_ids(store) == [1]
    for source in ("WebMD", " ", "a/b", "a\0"):
        with pytest.raises(InvalidInputError):
            push_reviews(store, source, [SAME])


def test_an_erased_review_stays_erased(store):
    push(store, SAME, SAME | {"id": "r2", "text": "Fine."})
    assert erase_pushed(store, "clinic", "r1") == [1]
    undo_import(store, list_imports(store).items[0].id)
    push(store, SAME | {"id": "r2", "text": "Fine."})
    again = [SAME | {"text": "New words.", "drug": "Lexapro"}, SAME | {"id": "r2"}, SAME | {"id": "r3"}]
    for result in push_reviews(store, "clinic", again):
        assert result["outcome"] == "rejected" and "stays erased" in result["error"]
    assert [review.text for review in stored_reviews(store).values()] == ["Fine."]
    with pytest.raises(NotFoundError):
        erase_pushed(store, "survey", "r2")


@pytest.mark.parametrize("with_id", [False, True])
def test_a_push_takes_over_a_files_review_and_no_file_changes_it(store, load, with_id):
    own, options = ({"source_id": "r1"}, {"source": "clinic"}) if with_id else ({}, {})
    options |= {"scale": 5, "columns": {"id": "source_id"} if with_id else {}}
    load([ROW | own], **options)
    from_file = stored_reviews(store)
    assert push(store, SAME) == [(1, "updated")]
    pushes = list_imports(store).items[0]
    assert push(store, SAME | {"drug": "Lexapro", "text": "Changed my mind."}) == [(1, "updated")]
    pushed = stored_reviews(store)
    stale = load([ROW | own | {"age": "25-34"}], **options)
    assert stale.added == 0 and stored_reviews(store) == pushed and pushed[1].sex is None
    undo_import(store, stale.import_id)
    assert stored_reviews(store) == pushed
    undo_import(store, pushes.id)
    assert stored_reviews(store) == from_file


def test_a_sources_pushes_of_a_day_are_one_import(store):
    for number in range(5):
        push(store, SAME | {"id": number, "text": "Fine."})
    first_day = stored_reviews(store)
    next_day(store)
    push(store, SAME | {"id": 0, "drug": "Lexapro"}, SAME)
    second, first = list_imports(store).items
    assert [(one.kind, one.name, one.added, one.updated) for one in (first, second)] == [
        ("push", "clinic", 5, 0),
        ("push", "clinic", 1, 1),
    ]
    undo_import(store, second.id)
    assert stored_reviews(store) == first_day
    assert push(store, SAME | {"id": 0, "drug": "Lexapro"}) == [(1, "updated")]
    undo_import(store, first.id)
    assert [review.products for review in stored_reviews(store).values()] == [["Lexapro"]]


def test_recent_reviews_raise_alerts_and_a_backfill_does_not(store):
    def rated(drug, count, stars, days, text):
        shared = {"drug": drug, "date": str(now().date() - timedelta(days)), "text": text}
        return [
            shared | {"id": f"{drug} {days} {n}", "ratings": {"satisfaction": stars}} for n in range(count)
        ]

    for drug, age in (("Lately", 3), ("Long ago", 400)):
        push(store, *rated(drug, 100, 5, age + 200, "It works well."))
        catch_up(store)
        push(store, *rated(drug, 20, 1, age, "It gave me a dry cough."))
        catch_up(store)
    raised = {(alert.drug, alert.kind) for alert in list_alerts(store).items}
    assert raised == {("lately", "sentiment"), ("lately", "side_effect")}


def test_words_sent_for_an_erased_review_do_not_shut_out_the_review_that_has_them(store, load):
    push(store, SAME | {"text": "Gone."})
    erase_pushed(store, "clinic", "r1")
    call = [SAME, SAME | {"id": "r2"}]
    assert push(store, *call) == [(None, "rejected"), (2, "added")]
    assert push(store, *call) == [(None, "rejected"), (2, "unchanged")]
    load([ROW | {"source_id": "r1"}], source="clinic")
    assert push(store, SAME | {"id": "r2", "ratings": {"satisfaction": 2}}) == [(2, "updated")]
