"""Following the feed alone rebuilds the store."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import func, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ConflictError, NotFoundError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.tables.changes import changes
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.importing import import_file
from rxpulse_services.models.registry import model_names, set_alias
from rxpulse_services.names.mapping import correct_name
from rxpulse_services.operations.backup import back_up, restore
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.corrections import correct_finding
from rxpulse_services.reviews.feed import changes_json, list_changes
from rxpulse_services.reviews.imports import list_imports
from rxpulse_services.reviews.moderation import erase_review, set_verdict
from rxpulse_services.reviews.pushing import erase_pushed, push_reviews
from rxpulse_services.reviews.undoing import undo_import
from rxpulse_services.startup import open_store
from tests.support.following import Follower, stored_ids, stored_reviews
from tests.support.reviews import write_csv

LONG = "After three weeks the fog lifted and I could work a whole day again, though it gave me nausea."
ADVERT = "We sell it without a prescription. Discreet delivery, write on WhatsApp."
# So few values that reviews keep becoming reposts, and ceasing to be.
CELLS = {
    "drug": ["Zoloft", "ZOLOFT", "sertraline", "Lexapro", "Veltrazine"],
    "date": ["", "2020-03-12", "2020-03-13", "2020-03-14", "2020-03-15"],
    "text": [
        "",
        "A dry cough.",
        ADVERT,
        *(LONG.replace("three", n) for n in ("two", "three", "four", "six")),
    ],
    "helpful_votes": [0, 1],
}


def item(id_, **more):
    return {"id": id_, "drug": "Zoloft", "text": f"Review {id_} gave me a rash."} | more


def write_something(store, draw, folder):
    def row():
        return {name: draw.choice(cells) for name, cells in CELLS.items()}

    some = draw.choice(stored_ids(store) or [1])
    with suppress(NotFoundError, ConflictError):  # another writer, or an earlier step, has removed it
        match draw.choice(["push"] * 6 + ["file", "undo", "erase", "mark", "name", "correct", "analyse"]):
            case "push":
                rated = [row() | {"id": draw.randrange(8), "ratings": {"satisfaction": 4}} for _ in range(2)]
                push_reviews(store, draw.choice("abc"), rated)
            case "file":
                path = write_csv(folder / f"{draw.random()}.csv", [row() | {"stars": 4} for _ in range(4)])
                import_file(store, path, ImportOptions(columns={"text": "text"}, scale=5))
            case "undo":
                undo_import(store, draw.choice([one.id for one in list_imports(store).items] or [0]))
            case "erase":
                erase_review(store, some)
            case "mark":
                set_verdict(store, some, draw.choice(["advert", "genuine", None]))
            case "name":
                correct_name(store, "Veltrazine", draw.choice(["sertraline", "escitalopram"]))
            case "correct":
                correct_finding(store, some, "side_effect", draw.choice(["nausea", "cough"]))
            case "analyse":
                analyse_reviews(store)


def test_any_sequence_of_changes_is_followed(store, across_blocks, tmp_path):
    draw, eager, slow = random.Random(0), Follower(), Follower()
    for step in range(70):
        write_something(store, draw, tmp_path)
        if step % 25 == 24:
            store.engine.dispose()
            store = open_store()
        slow.step(store, draw.randint(1, 3))
        eager.catch_up(store)
        late = Follower()
        given = late.catch_up(store)
        assert len(given) == len(set(given)) and sorted(late.reviews) == stored_ids(store)
        assert eager.reviews == late.reviews, step
    slow.catch_up(store, 7)
    assert slow.reviews == eager.reviews == stored_reviews(store)
    store.engine.dispose()


def test_concurrent_writers_are_followed(store, tmp_path):
    def write(seed):
        draw, own = random.Random(seed), open_store()
        for number in range(12):
            write_something(own, draw, tmp_path)
            push_reviews(own, "steady", [item(f"{seed}-{number}")])
        own.engine.dispose()

    follower = Follower()
    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write, seed) for seed in range(3)]
        while not all(writer.done() for writer in writers):
            follower.step(store, 5)
    for writer in writers:
        writer.result()
    assert follower.reviews
    follower.catch_up(store)
    assert follower.reviews == stored_reviews(store)


def test_a_flag_follows_the_other_reviews_with_its_text(store):
    def flags():
        follower.catch_up(store)
        return {review.source_id: review.flag for review in follower.reviews.values()}

    follower = Follower()
    push_reviews(store, "a", [item("late", text=LONG, date="2021-01-01")])
    assert flags() == {"late": None}
    early = item("early", text=LONG, date="2020-01-01")
    for change in ({"text": "Other words."}, {"drug": "Lexapro"}, {"date": "2022-01-01"}):
        push_reviews(store, "b", [early])
        assert flags() == {"late": "repost", "early": None}
        push_reviews(store, "b", [early | change])
        assert flags()["late"] is None
    push_reviews(store, "b", [early])
    assert flags()["late"] == "repost"
    set_verdict(store, 2, "advert")
    assert flags() == {"late": None, "early": "advert"}
    set_verdict(store, 2, None)
    assert flags()["late"] == "repost"
    undo_import(store, list_imports(store).items[0].id)
    assert flags() == {"late": None}


def test_only_what_changed_is_given_and_the_feed_does_not_grow(store):
    follower = Follower()
    push_reviews(store, "a", [item(n) for n in range(5)])
    analyse_reviews(store)
    assert follower.catch_up(store, 2) == [1, 2, 3, 4, 5]
    for votes in range(5):
        push_reviews(store, "a", [item(2, helpful_votes=votes), item(3)])
    assert follower.catch_up(store) == [3]
    push_reviews(store, "a", [item(5)])
    assert follower.catch_up(store) == [6] and not follower.reviews[6].analysed
    analyse_reviews(store)
    assert follower.catch_up(store) == [6] and follower.reviews[6].side_effects[0].concept == "rash"
    erase_pushed(store, "a", "2")
    assert follower.catch_up(store) == [3] and 3 not in follower.reviews
    assert b"Review 2" not in changes_json(store)
    assert list_changes(store).model_dump(mode="json") == json.loads(changes_json(store))
    with store.read() as connection:
        assert connection.scalar(select(func.count()).select_from(changes)) == 3


def test_another_models_scores_are_followed_there_and_back(store):
    follower = Follower()
    versions = model_names(store)
    for number, alias in enumerate(("production", "fast", "production")):
        set_alias(store, versions[alias])
        push_reviews(store, "a", [item(number)])
        follower.catch_up(store)
        analyse_reviews(store)
        follower.catch_up(store)
        assert {review.model for review in follower.reviews.values()} == {versions[alias]}


def test_a_cursor_survives_a_restore_unless_it_is_newer_than_the_backup(store, tmp_path):
    before, after = Follower(), Follower()
    push_reviews(store, "a", [item(1), item(2)])
    before.step(store, 1)
    back_up(store, tmp_path / "backup.zip")
    push_reviews(store, "a", [item(3)])
    after.catch_up(store)
    settings = Settings(data_dir=tmp_path / "restored", database_url=None)
    restore(settings, tmp_path / "backup.zip")
    restored = open_store(settings)
    for number in (4, 5):
        push_reviews(restored, "a", [item(number)])
    assert before.catch_up(restored) == [2, 3, 4] and before.reviews == stored_reviews(restored)
    for follower, other in ((after, restored), (before, store)):
        with pytest.raises(ConflictError, match="cursor is void"):
            follower.step(other, 1)
    with pytest.raises(InvalidInputError, match="not valid"):
        list_changes(store, cursor="nonsense")
    restored.engine.dispose()
