import pytest

from rxpulse_services.keys import create_key
from rxpulse_services.reviews.pushing import push_reviews
from tests.support.following import stored_reviews

REVIEWS = "/v1/sources/clinic/reviews"
ITEM = {"id": "2024/7", "drug": "Zoloft", "text": "It gave me a rash.", "ratings": {"satisfaction": 2}}


def test_a_review_is_pushed_followed_and_erased(api):
    start = api.get("/v1/changes").json()
    assert start["items"] == [] and start["next_cursor"]
    added, bad = api.put(REVIEWS, json={"items": [ITEM, {"id": 8, "drug": 1}]}).json()["results"]
    assert added == {"id": "2024/7", "review_id": 1, "outcome": "added", "error": None}
    assert (bad["id"], bad["outcome"]) == (8, "rejected") and "drug" in bad["error"]
    review = api.get("/v1/reviews/1").json()
    assert (review["source_id"], review["analysed"]) == ("2024/7", False)
    page = api.get("/v1/changes", params={"cursor": start["next_cursor"]}).json()
    assert page["items"] == [{"review_id": 1, "review": review}] and not page["more"]
    assert "pushes of 20" in api.get("/operate/imports").text
    assert "all that clinic pushed" in api.get("/operate/imports/1/undo").text
    assert [api.delete(f"{REVIEWS}/{id_}").status_code for id_ in ("2024%2F7", "2024/7", "9")] == [
        204,
        204,
        404,
    ]
    assert api.get("/v1/reviews/1").status_code == api.get("/v1/reviews/99999").status_code == 404
    for cursor in ({}, {"cursor": page["next_cursor"]}):
        assert api.get("/v1/changes", params=cursor).json()["items"] == [{"review_id": 1, "review": None}]
    assert api.put(REVIEWS, json={"items": [ITEM] * 1001}).status_code == 422


@pytest.mark.parametrize(("scope", "allowed"), [("read", 2), ("push", 4), ("admin", 6)])
def test_a_push_key_reads_and_pushes_but_does_not_administer(api, store, scope, allowed):
    api.headers["Authorization"] = f"Bearer {create_key(store, 'Clinic', scope)[1]}"
    answers = [
        api.get("/v1/changes"),
        api.post("/v1/side-effects/extract", json={"text": "A rash."}),
        api.put(REVIEWS, json={"items": [ITEM, ITEM | {"id": "b"}]}),
        api.delete(f"{REVIEWS}/b"),
        api.delete("/v1/reviews/1"),
        api.delete("/v1/imports/1"),
    ]
    assert all(answer.is_success for answer in answers[:allowed])
    assert all(answer.status_code == 403 for answer in answers[allowed:])
    assert scope != "read" or "--scope push" in answers[2].json()["detail"]


def test_each_call_is_described_with_one_kind_of_answer(api):
    """A generated client parses every answer of a call as the first kind that it knows."""
    document = api.get("/openapi.json").json()
    paths, titles = document["paths"], [one["title"] for one in document["components"]["schemas"].values()]
    assert len(titles) == len(set(titles))
    for path, operations in paths.items():
        for operation in operations.values():
            kinds = list(operation["responses"].get("200", {}).get("content", ()))
            if any(one["name"] == "format" for one in operation.get("parameters", ())):
                assert kinds[0] == "application/octet-stream" and "application/json" not in kinds, path
            if len(kinds) > 1 and kinds[0] != "application/octet-stream":
                assert path.replace("/v1", "/v1/downloads") in paths
    assert "Key scope: `push`" in paths["/v1/sources/{source}/reviews"]["put"]["description"]
    api.put(REVIEWS, json={"items": [ITEM]})
    for path in ("/drugs/zoloft/sentiment", "/drugs/zoloft/reviews", "/drugs", "/alerts"):
        assert api.get(f"/v1/downloads{path}?format=csv").text == api.get(f"/v1{path}?format=csv").text
        assert api.get(f"/v1/downloads{path}").status_code == 422


def test_a_push_key_neither_writes_to_nor_erases_from_another_source(api, store, load):
    texts = [
        f"It took {n} weeks before I noticed anything, and by then the cough had set in for good."
        for n in range(3)
    ]
    load([{"drug": "lisinopril", "text": texts[0]}])
    push_reviews(store, "pharmacy", [ITEM | {"id": "theirs", "text": texts[1]}])
    admin = {"Authorization": f"Bearer {create_key(store, 'admin', 'admin')[1]}"}
    api.headers["Authorization"] = f"Bearer {create_key(store, 'ours', 'push', ['Clinic', 'ward'])[1]}"
    others = "/v1/sources/pharmacy/reviews"
    for refused in (api.put(others, json={"items": [ITEM]}), api.delete(f"{others}/theirs")):
        assert refused.status_code == 403 and "only to 'clinic', 'ward'" in refused.json()["detail"]

    # A file's review that it has taken over, another source's text, and a text of its own two sources.
    items = [{"id": n, "drug": "lisinopril", "text": text} for n, text in enumerate(texts)]
    api.put(REVIEWS, json={"items": items}).raise_for_status()
    api.put("/v1/sources/ward/reviews", json={"items": items[2:]}).raise_for_status()
    assert [api.delete(f"{REVIEWS}/{n}").status_code for n in range(3)] == [403, 403, 204]
    assert [review.text for review in stored_reviews(store).values()] == [texts[0], texts[1], texts[1]]
    assert api.delete(f"{REVIEWS}/1", headers=admin).status_code == 204 and len(stored_reviews(store)) == 1
