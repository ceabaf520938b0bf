"""Odd values that get past the door, followed through all that stores, counts and shows them."""

import json
import random
from base64 import urlsafe_b64encode
from contextlib import suppress
from io import BytesIO

import docx
import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.paging import read_cursor
from rxpulse_services.files.importing import import_file
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.feed import list_changes
from tests.cli.test_commands import rxpulse  # noqa: F401
from tests.services.reviews.test_pushing import FULL, LONG
from tests.support.following import Follower, stored_reviews
from tests.support.mangling import mangled, rounds
from tests.support.reviews import invented_rows, write_csv
from tests.support.stories import ARRIVED, BALDING, CONTENT, COUGHED

PIECES = [
    *"\0\x0b\x1b\x7f\x85\ud800\uffff\u202e\u0130ß😀%/,=|'\"\\ \n",
    "<script>",
    "&#0;",
    "&#xD800;",
    "..",
    "x" * 290,
]
ODD = [None, "", " ", True, 0, -1, 1.5, 2**31, 2**63, 1e308, [], {}, "unknown", "class:statins"]
USUAL = {
    "drug": ["Zoloft", "sertraline", "lisinopril", "Zestril", "Veltrix"],
    "text": [COUGHED, COUGHED, CONTENT, ARRIVED, BALDING, LONG, None],
    "date": ["1971-01-01", "2020-02-29", "2020-02-29T23:59:59-23:00", "2024-W01-1", None],
    "ratings": [{"satisfaction": 1}, {"satisfaction": 10}, {"effectiveness": 5}, None],
}
FILTERS = [
    *({}, {}, {}, {"sex": "unknown"}, {"since": "2020-02-29", "until": "2020-02-29"}, {"dated": False}),
    *({"course": "stopped"}, {"rating": "negative"}, {"status": "textless"}, {"q": "cough -dry"}),
    *({"aspect": "ease_of_use"}, {"flagged": "repost"}, {"until": "0001-01-01"}, {"field": "home_country=x"}),
]


def odd(draw, value):
    if isinstance(value, dict) and value and draw.random() < 0.9:
        key = draw.choice(list(value))
        return value | ({key: odd(draw, value[key])} if draw.random() < 0.9 else {odd_text(draw, key): 1})
    return odd_text(draw, value) if isinstance(value, str) and draw.random() < 0.8 else draw.choice(ODD)


def odd_text(draw, text):
    at = draw.randint(0, len(text))
    return text[:at] + "".join(draw.choices(PIECES, k=draw.randint(1, 2))) + text[at:]


def odd_item(draw):
    item = FULL | {name: draw.choice(values) for name, values in USUAL.items()} | {"id": draw.randrange(400)}
    item["text"] = item["text"] and item["text"] + draw.choice(["", f" Day {draw.randrange(999)}."])
    return odd(draw, item) if draw.random() < 0.7 else item


def call(api, method, address, body=None, **query):
    content = body and json.dumps(body)  # which escapes a lone surrogate
    answer = api.request(
        method, address, params=query, content=content, headers={"Content-Type": "application/json"}
    )
    assert answer.status_code < 500, (method, address, query)
    return answer


def undo_all(api, store):
    for entry in api.get("/v1/imports").json()["items"]:
        api.delete(f"/v1/imports/{entry['id']}").raise_for_status()
    assert stored_reviews(store) == {} and api.get("/v1/drugs").json()["items"] == []


def test_what_a_push_accepts_is_followed_briefed_and_undone(api, store):
    follower, written = Follower(), 0
    for seed in rounds(1):
        draw = random.Random(seed)
        for source in ("clinic", "a%20%E2%80%AE%3Cb%3E", "clinic")[: draw.randint(2, 3)]:
            items = [odd_item(draw) for _ in range(draw.choice((3, 150, 150)))]
            first, again = (
                call(api, "PUT", f"/v1/sources/{source}/reviews", {"items": items}).json()["results"]
                for _ in range(2)
            )
            assert [one["review_id"] for one in again] == [one["review_id"] for one in first]
            assert {one["outcome"] for one in again} <= {"unchanged", "rejected"}
            follower.step(store, 20)
        call(api, "DELETE", f"/v1/sources/clinic/reviews/{draw.randrange(400)}")
        if seed % 4 < 3:
            analyse_reviews(store)
        follower.catch_up(store)
        assert follower.reviews == stored_reviews(store)
        names = [one["name"] for one in api.get("/v1/drugs").json()["items"]] + USUAL["drug"] * 3
        for format_ in ("html", "docx") * 2:
            drugs = draw.sample(names, draw.choice((1, 1, 2, 3)))
            brief = call(api, "GET", "/v1/brief", drugs=drugs, format=format_, **draw.choice(FILTERS))
            if brief.is_success and format_ == "docx":
                assert docx.Document(BytesIO(brief.content)).paragraphs
            elif brief.is_success:
                assert not (page := LexborHTMLParser(brief.text)).css("script") and "nan%" not in page.text()
            written += brief.is_success
        undo_all(api, store)
        follower.catch_up(store)
        assert follower.reviews == {}
    assert written


def test_a_mangled_file_is_stored_and_undone_or_refused(api, store, tmp_path):
    draw, stored = random.Random(0), 0
    whole = write_csv(path := tmp_path / "rows.csv", invented_rows(8)).read_bytes()
    for _ in rounds(4):
        for _ in range(2):  # so that they share reviews
            path.write_bytes(mangled(draw, whole))
            with suppress(InvalidInputError):
                stored += import_file(store, path).added
        undo_all(api, store)
    assert stored


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_mangled_push_file_is_stored_or_refused(store, rxpulse, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr("rxpulse_cli.commands.sync.analyse_if_quick", lambda _: None)
    draw, items = random.Random(0), [FULL | {"id": n} for n in range(2)] + [{"id": "rejected"}] * 4
    for whole in (json.dumps({"items": items}), "\n".join(map(json.dumps, items))):
        for _ in rounds(4):
            (tmp_path / "f").write_bytes(mangled(draw, whole.encode()))
            assert rxpulse("push", "clinic", "f", code=1)
    assert stored_reviews(store)


def test_a_mangled_cursor_is_followed_or_refused(api, store, load):
    load(invented_rows(3))
    draw, cursor = random.Random(0), read_cursor(list_changes(store, 1).next_cursor, list)
    for _ in rounds(30):
        changed = list(cursor)
        changed[at] = odd(draw, cursor[(at := draw.randrange(len(cursor)))])
        written = urlsafe_b64encode(json.dumps(changed).encode()).decode()
        assert call(api, "GET", "/v1/changes", cursor=written).status_code in (200, 409, 422)


def test_a_mangled_address_or_answer_fails_only_its_delivery(receiver, api):
    draw, states = random.Random(0), set()
    reply = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 2\r\nLocation: /\r\n\r\nok"
    for _ in rounds(15):
        url = odd_text(draw, f"http://user:word@127.0.0.1:{receiver.server_port}/hook?token=1")
        if not (added := call(api, "POST", "/v1/webhooks", {"url": url})).is_success:
            continue
        own, stored = f"/v1/webhooks/{added.json()['id']}", httpx.URL(added.json()["url"])
        if (stored.raw_host, stored.port) == (b"127.0.0.1", receiver.server_port):  # nothing else is called
            receiver.replies = [lambda out: out.write(mangled(draw, reply))]
            states.add(call(api, "POST", f"{own}/test").json()["state"])
        for address in (f"{own}/deliveries", "/operate/webhooks"):
            assert call(api, "GET", address).is_success
        assert api.delete(own).is_success
    assert states == {"delivered", "failed"}
