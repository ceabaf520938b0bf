"""The main job, by HTTP alone, for either way of running."""

from tests.support.programs import wait_until
from tests.support.webmd import REVIEWER, site_reviews

REVIEWS = site_reviews(330)


def finished(api, response):
    assert response.status_code == 202, response.text
    job = wait_until(lambda: (job := api.get(response.headers["Location"]).json())["finished_at"] and job)
    assert job["state"] == "succeeded", job["error"]
    return job["result"]


def aggregate(api, **expected):
    def ready():
        found = api.get("/v1/drugs/veltrazine/sentiment").json()
        return all(found.get(name) == value for name, value in expected.items()) and found

    return wait_until(ready)


def track_train_promote(api, webmd):
    assert webmd.requests == []
    for on_site in (REVIEWS[30:], REVIEWS):  # a newly tracked drug is due at once
        webmd.add("veltrazine", on_site)
        assert api.post("/v1/tracked-drugs", json={"drug": "veltrazine", "schedule": "daily"}).is_success
        before = aggregate(api, scored=len(on_site))
        wait_until(lambda: api.get("/v1/tracked-drugs").json()["items"][0]["last_success_at"])
        assert api.delete("/v1/tracked-drugs/veltrazine").is_success
    stars = sum(review["satisfaction"] > 3 for review in REVIEWS) / 330
    assert before["ratings"]["satisfaction"]["positive"]["share"] == stars

    version = finished(api, api.post("/v1/trainings", json={"recipe": "linear", "settings": {"c": 50}}))[
        "version"
    ]
    for target in (version, before["model"]):
        assert api.put("/v1/models/aliases/production", json={"version": target}).is_success
        assert api.post("/v1/classify", json={"text": REVIEWS[0]["text"]}).json()["model"] == target
        found = aggregate(api, model=target, scored=330)
        if target == version:
            assert abs(found["text"]["satisfaction"]["positive"]["share"] - stars) < 0.02
    assert found["text"] == before["text"]


def assert_nothing_private(log):
    logged = log.read_text()
    assert "succeeded" in logged and "Traceback" not in logged
    assert REVIEWER not in logged and not any(review["text"] in logged for review in REVIEWS)
