import re
from html import unescape

import pytest

from rxpulse_services.db.blocks import touch
from rxpulse_services.db.forgetting import forget_analysis
from rxpulse_services.keys import create_key
from rxpulse_services.reviews.analysis import analyse_reviews
from tests.support.reviews import rated_rows

COUGH = "It gave me a dry cough and it made me dizzy, so I stopped taking it."
OWN = {"Origin": "http://127.0.0.1:8000"}


@pytest.fixture
def review_id(api, store, load):
    load(rated_rows("A", 0, 3, text=COUGH))
    analyse_reviews(store)
    return api.get("/v1/drugs/a/reviews").json()["items"][0]["id"]


def effects(api):
    return {item["concept"]: item["reviews"] for item in api.get("/v1/drugs/a/side-effects").json()["items"]}


def test_a_correction_counts_at_once_outlives_reanalysis_and_can_be_reversed(api, store, review_id):
    address, mark = f"/v1/reviews/{review_id}/corrections", {"kind": "side_effect", "value": "Cough"}
    assert [api.put(address, json=mark).status_code for _ in range(2)] == [204, 204]
    assert effects(api) == {"dizziness": 3, "cough": 2}
    with store.write() as connection:
        forget_analysis(connection, [review_id])
        touch(connection, [review_id])
    assert analyse_reviews(store)["scored"] == 1
    assert effects(api) == {"dizziness": 3, "cough": 2}
    [review] = api.get("/v1/drugs/a/reviews?without_side_effect=cough").json()["items"]
    assert review["corrections"] == [{"kind": "side_effect", "value": "cough"}]
    assert [effect["concept"] for effect in review["side_effects"]] == ["dizziness"]
    assert [item["review_id"] for item in api.get("/v1/corrections").json()["items"]] == [review_id]
    assert api.put(address, json=mark | {"wrong": False}).status_code == 204
    assert effects(api) == {"dizziness": 3, "cough": 3}


def test_only_an_admin_corrects_and_only_what_a_review_has(api, store, review_id):
    def refusal(review, kind, value, **more):
        answer = api.put(f"/v1/reviews/{review}/corrections", json={"kind": kind, "value": value}, **more)
        return f"{answer.status_code} {answer.json()['detail']}"

    assert re.match("404 .* It has: cough, dizziness", refusal(review_id, "side_effect", "nausea"))
    assert re.match("422 .* Use one of: side_effect", refusal(review_id, "mood", "cough"))
    assert refusal(99, "side_effect", "cough") == "404 There is no review 99."
    reader = {"X-API-Key": create_key(store, "k", "read")[1]}
    assert refusal(review_id, "side_effect", "cough", headers=reader).startswith("403")


def test_a_listed_review_has_buttons_that_correct_it(api, review_id):
    def press(page, label):
        form = next(form for form in page.split("<form") if f'aria-label="{label}"' in form)
        fields = {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="(.*?)"', form)}
        return api.post(re.search('action="(.*?)"', form)[1], data=fields, headers=OWN)

    marked = press(api.get("/drugs/a/reviews?rating=negative").text, "Wrong: side effect cough")
    assert (marked.url.path, marked.url.query) == ("/drugs/a/reviews", b"rating=negative")
    assert effects(api)["cough"] == 2
    assert "marked as wrong" not in press(marked.text, "Undo: side effect cough").text
    assert effects(api)["cough"] == 3


def test_texts_are_analysed_in_order_and_fail_alone(api, store):
    text = "😀 10 mg gave me a dry cough, so I stopped taking it and my doctor switched me to Cozar."
    items = [{"id": "a", "text": text, "drug": "Zestril", "condition": None}, {"id": 2, "text": None}]
    reader = {"X-API-Key": create_key(store, "k", "read")[1]}
    found, refused = api.post("/v1/analyse", json={"items": items}, headers=reader).json()["results"]
    assert (found["id"], list(refused)) == ("a", ["id", "error"])
    assert found["aspects"] == api.post("/v1/classify", json={"text": text}, headers=reader).json()["aspects"]
    [mention], [dose], [switch] = found["mentions"], found["doses"], found["course"]["switched_to"]
    assert [text[span["start"] : span["end"]][-5:] for span in (mention, dose, switch)] == [
        "cough",
        "10 mg",
        "Cozar",
    ]
    assert (mention["status"], dose["amount"], dose["unit"], switch["drug"]) == (
        "experienced",
        10,
        "mg",
        "losartan",
    )
    assert (found["course"]["status"], found["course"]["reasons"]) == ("stopped", ["side_effects"])
    for faulty in (items * 501, [{"id": 1, "text": text, "drugs": "x"}]):
        assert api.post("/v1/analyse", json={"items": faulty}, headers=reader).status_code == 422


def test_try_it_shows_the_story(api):
    page = api.post("/try", data={"text": COUGH, "drug": "lisinopril"}, headers=OWN).text
    assert "<dd>stopped, because of: side effects</dd>" in page and "<dd>cough, dizziness</dd>" in page
