import asyncio
import json

import pytest

from rxpulse_api import batching
from rxpulse_ml.model import load_model
from rxpulse_services.core.errors import BusyError
from rxpulse_services.models.classify import classify_many

GOOD, BAD = "It worked wonderfully and gave me my life back.", "Horrible cough, and it did nothing for me."


def test_classify(connect):
    answer = connect().post("/v1/classify", json={"text": GOOD}).json()
    assert list(answer) == ["label", "probabilities", "aspects", "model"]
    assert list(answer["aspects"]) == ["satisfaction", "effectiveness", "ease_of_use"]
    assert answer["aspects"]["satisfaction"] == {
        "label": "positive",
        "probabilities": answer["probabilities"],
    }
    assert sum(answer["probabilities"].values()) == pytest.approx(1, abs=1e-5)


def test_in_a_batch_only_the_bad_item_fails(connect):
    api = connect()
    texts = [GOOD, " ", None, "?!", "a " * 10_001, BAD, "fine\0 " + "b" * 19_990]
    batch = api.post(
        "/v1/batch-score", json={"items": [{"id": n, "text": t} for n, t in enumerate(texts)]}
    ).json()
    assert [result["id"] for result in batch["results"]] == list(range(7))
    assert ["error" in result for result in batch["results"]] == [False, True, True, True, True, False, False]
    assert batch["results"][5] == {
        "id": 5,
        **api.post("/v1/classify", json={"text": BAD}).json(),
    }


@pytest.mark.parametrize(
    ("path", "body", "status", "hint"),
    [
        ("classify", '{"text": "..."}', 422, "no English words"),
        ("classify", '{"text": "%s"}' % ("private " * 3000), 422, "20,000"),
        ("classify", '{"text": "private", "model": "prod"}', 404, "production"),
        ("classify", '{"text": "private", "modle": "fast"}', 422, "modle"),
        ("classify", '{"text": "private es muy malo para mi, no lo recomiendo"}', 422, "English"),
        ("classify", '{"text": ["private", NaN, 1e999, "\\ud800"]}', 422, "text"),
        ("classify", '{"text": "private", "model": "\\ud800"}', 422, "model"),
        ("classify", '{"text": "private', 422, "JSON"),
        ("classify", '{"text": "%s"}' % ("private " * 200_000), 413, "1 MB"),
        ("batch-score", json.dumps({"items": [{"id": 1, "text": "private"}] * 1001}), 422, "1000"),
        ("nowhere", "{}", 404, "/docs"),
    ],
    ids=range(11),
)
def test_errors_are_problem_details_that_never_echo_the_text(connect, path, body, status, hint):
    response = connect().post(f"/v1/{path}", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert hint in response.json()["detail"] and "private" not in response.text


def test_lone_surrogates_in_a_batch_break_nothing(connect):
    body = '{"items": [{"id": "a", "text": "good \\ud800 drug"}]}'
    response = connect().post("/v1/batch-score", content=body, headers={"Content-Type": "application/json"})
    assert response.json()["results"][0]["label"] == "positive"


def test_a_body_without_a_length_is_limited_too(connect):
    assert connect().post("/v1/classify", content=iter([b" " * 2**19] * 3)).status_code == 413


def test_explain(connect):
    why = (
        connect().post("/v1/classify", json={"text": f"{GOOD} {BAD}", "explain": True}).json()["explanation"]
    )
    assert [(s["text"], s["label"]) for s in why["sentences"]] == [(GOOD, "positive"), (BAD, "negative")]


def test_texts_that_arrive_together_get_their_own_answers_and_too_many_are_shed(monkeypatch):
    monkeypatch.setattr(batching, "MAX_WAITING_TEXTS", 100)
    model, texts, batcher = load_model(), [GOOD, "?", BAD, "fine"] * 26, batching.Batcher()

    async def ask():
        return await asyncio.gather(
            *(batcher.classify(model, text) for text in texts), return_exceptions=True
        )

    for _ in range(2):
        answers = asyncio.run(ask())
        assert answers[:100] == classify_many(model, texts[:100])
        assert [type(answer) for answer in answers[100:]] == [BusyError] * 4
