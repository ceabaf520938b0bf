"""Pushes, undos and erasures meet killed processes and a failing database. The feed must still tell all."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg

from rxpulse_services.files.importing import import_file
from rxpulse_services.reviews import pushing, undoing
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.imports import list_imports
from rxpulse_services.reviews.pushing import erase_pushed, push_reviews
from rxpulse_services.startup import open_store
from tests.support.contents import assert_same, contents
from tests.support.following import Follower, stored_reviews
from tests.support.killing import kills
from tests.support.programs import wait_until
from tests.support.reviews import invented_rows, write_csv
from tests.support.servers import frozen
from tests.support.traces import traces

ROWS = [row | {"source_id": f"r{number}"} for number, row in enumerate(invented_rows(12))]
SECRET = {"id": "secret", "drug": "Veltrazine", "text": "My neighbour Quixotia takes it."}
# Six edits of the file's reviews, and six new ones.
ITEMS = [{"id": f"r{n}", "drug": "Veltrazine", "text": f"I stopped after {n} days."} for n in range(6, 18)]
REVIEWS = "/v1/sources/clinic/reviews"


def push(settings):
    pushing.MAX_PUSHED = 4
    push_reviews(open_store(settings), "clinic", [*ITEMS, SECRET])


def erase(settings):
    erase_pushed(open_store(settings), "clinic", "secret")


def undo(settings, import_id):
    undoing._BATCH = 3
    undoing.undo_import(open_store(settings), import_id)


def test_a_push_an_erasure_and_an_undo_are_killed_again_and_again(store, load, tmp_path):
    load(ROWS, source="clinic")
    follower, before = Follower(), contents(store)["reviews"]

    def sizes(*call):
        found = []
        for _ in kills(*call):
            follower.catch_up(store)
            assert follower.reviews == stored_reviews(store)
            found.append(len(follower.reviews))
        return found

    assert set(sizes(push, store.settings)) == {12, 14, 18}
    assert {one["outcome"] for one in push_reviews(store, "clinic", [*ITEMS, SECRET])} == {"unchanged"}
    pushed = list_imports(store).items[0]
    assert (pushed.added, pushed.updated) == (7, 6)
    assert set(sizes(erase, store.settings)) == {19, 18}
    assert traces(store, "Quixotia", tmp_path / "backup.zip") == []
    assert any(12 < size < 18 for size in sizes(undo, store.settings, pushed.id))
    follower.catch_up(store)
    assert follower.reviews == stored_reviews(store) and len(list_imports(store).items) == 1
    assert [row for row in contents(store)["reviews"] if "erased" not in row] == before


def test_postgres_and_redis_fail_under_a_push_an_undo_the_feed_and_a_brief(cluster, calm, tmp_path):
    api, store, copy, cursor = cluster.api, cluster.store, {}, {}
    mistake = import_file(store, write_csv(tmp_path / "mistake.csv", invented_rows(5, 1))).import_id
    for one in (store, calm):
        import_file(one, write_csv(tmp_path / "rows.csv", ROWS))
    writes = [
        lambda: api.put(REVIEWS, json={"items": ITEMS}),
        lambda: api.delete(f"/v1/imports/{mistake}"),
    ]
    reads = [lambda: api.get("/v1/changes", params=cursor), lambda: api.get("/v1/brief?drugs=veltrazine")]

    def follow():
        page = reads[0]().raise_for_status().json()
        cursor["cursor"] = page["next_cursor"]
        copy.update({item["review_id"]: item["review"] for item in page["items"]})
        return {id_: review["text"] for id_, review in copy.items() if review}

    def statuses(calls):
        return {call.result().status_code for call in calls}

    before = follow()
    cluster.redis.kill()  # none of these calls needs it
    with ThreadPoolExecutor(4) as pool:
        # One write has done all but note its changes, and the other waits behind it.
        with suppress(psycopg.OperationalError), cluster.locked("changes", "EXCLUSIVE") as waiting:
            held = [*map(pool.submit, writes)]
            wait_until(lambda: waiting() >= 2)
            with cluster.postgres.down():
                assert statuses([*held, *map(pool.submit, reads)]) == {503}
        assert follow() == before
        with frozen(cluster.postgres.process):
            assert statuses([pool.submit(call) for call in (*writes, *reads)]) == {503}
    # The calls that were given up on may now end by themselves, beside their repeats.
    assert writes[0]().is_success and writes[1]().status_code in (200, 404)
    push_reviews(calm, "clinic", ITEMS)
    for one in (store, calm):
        analyse_reviews(one)
    assert_same(contents(store), contents(calm))
    assert follow() == {id_: review.text for id_, review in stored_reviews(store).items()}
    assert "24 reviews" in reads[1]().text and "Unexpected" not in cluster.log.read_text()
