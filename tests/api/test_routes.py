from concurrent.futures import ThreadPoolExecutor

import pytest

from rxpulse_ml.evaluation.report import CONTENT_POLICY
from tests.support.reviews import SWAPPED, invented_rows, write_csv
from tests.support.webmd import site_reviews


def test_import_then_read(api, finish, tmp_path):
    rows = [{"said": row["text"], "rating": row["satisfaction"]} for row in invented_rows(30)]
    upload = {"file": write_csv(tmp_path / "r.csv", rows).read_bytes()}
    started = api.post(
        "/v1/imports", files=upload, data={"drug": "Lorcet 10/650", "scale": "5", "column": "text=said"}
    )
    assert api.get(f"{started.headers['Location']}/result").status_code == 409
    assert api.get(f"{finish(started)}/result").json()["added"] == 30
    assert api.get("/v1/drugs?q=vicodin").json() == {
        "items": [
            {"name": "hydrocodone-acetaminophen", "products": ["Lorcet 10/650"], "routes": [], "reviews": 30}
        ],
        "next_cursor": None,
    }
    sentiment = api.get("/v1/drugs/Lorcet 10/650/sentiment").json()
    assert (sentiment["ratings"]["satisfaction"]["n"], sentiment["unscored"]) == (30, 30)
    assert sentiment["ratings"]["effectiveness"]["positive"] == {"share": None, "low": None, "high": None}
    assert len(api.get("/v1/drugs/norco/reviews?limit=7").json()["items"]) == 7
    unknown = api.get("/v1/drugs/vicodine/sentiment")
    assert (unknown.status_code, unknown.json()["suggestions"][0]) == (404, "vicodin")


def test_bad_queries_are_refused_and_never_ignored(api, load):
    load(invented_rows(3))
    drug = "/v1/drugs/veltrazine"
    for address in (
        f"{drug}/sentiment?gender=Male",
        f"{drug}/sentiment?age=old",
        f"{drug}/sentiment?since=2021-01-02&until=2020-01-01",
        f"{drug}/sentiment?condition=a%00",
        f"{drug}/reviews?limit=1001",
        f"{drug}/reviews?cursor=%C3%A9",
        "/v1/drugs/a%00/sentiment",
        "/v1/drugs?q=%00",
        "/v1/jobs?cursor=WzEsMl0=",
        "/v1/jobs/%00",
    ):
        assert api.get(address).status_code == 422, address


def test_file_scoring(api, finish):
    job = finish(api.post("/v1/batch-score/files", files={"file": b"n,review\n1,Works wonderfully\n"}))
    assert api.get(f"{job}/result").text.splitlines()[1].startswith("1,Works wonderfully,positive,")
    assert api.post(f"{job}/cancel").status_code == 409


def test_an_idempotency_key_gives_the_same_job(api, store, finish):
    def upload(key, content=b"text\nfine\n"):
        return api.post("/v1/batch-score/files", files={"file": content}, headers={"Idempotency-Key": key})

    with ThreadPoolExecutor(4) as pool:
        assert len({response.json()["id"] for response in pool.map(upload, "aaaa")}) == 1
    assert len(list(store.job_files.iterdir())) == 1
    finish(upload("a"))
    assert [upload(key).json()["state"] for key in "ab"] == ["succeeded", "queued"]
    assert upload("a", b"text\nother\n").status_code == 422


def test_a_dry_run_and_an_evaluation_store_nothing(api, finish, tmp_path):
    upload = {"file": write_csv(tmp_path / "r.csv", invented_rows(60)).read_bytes()}
    preview = api.get(finish(api.post("/v1/imports", files=upload, data={"dry_run": "true"}))).json()[
        "result"
    ]
    assert (preview["rows"], preview["reading"]["columns"]["text"], len(preview["first_rows"])) == (
        60,
        "text",
        3,
    )
    started = api.post(
        "/v1/evaluations/files", files=upload, data={"plan": '{"recipe": "naive-bayes", "folds": 2}'}
    )
    assert api.get(finish(started)).json()["result"]["n"] == 60
    assert api.get("/v1/drugs").json()["items"] == []


def test_scraping_and_tracking(api, finish, webmd):
    url = webmd.add("veltrazine", site_reviews(3))
    assert api.get(finish(api.post("/v1/scrapes", json={"drug": url}))).json()["result"]["added"] == 3
    assert api.post("/v1/scrapes", json={"drug": f"{webmd.url}/other"}).status_code == 422
    assert api.put("/v1/collections/mine", json={"drugs": ["B", "a"]}).json()["drugs"] == ["a", "b"]
    assert len(api.post("/v1/collections/mine/scrape").json()["items"]) == 2
    assert api.post("/v1/collections/mine/track").status_code == 200
    assert api.post("/v1/tracked-drugs", json={"drug": "B", "schedule": "0 * * * *"}).status_code == 201
    assert api.post("/v1/tracked-drugs", json={"drug": "b"}).json()["schedule"] == "0 * * * *"
    assert [api.delete("/v1/tracked-drugs/a").status_code for _ in range(2)] == [204, 404]
    assert [(t["drug"], t["schedule"]) for t in api.get("/v1/tracked-drugs").json()["items"]] == [
        ("b", "0 * * * *")
    ]


def test_a_models_whole_life(api, finish, load):
    load(invented_rows(400, 0, "Zoloft", SWAPPED) + invented_rows(60, 1, "Zestril"))
    for bad, status in (({"recipe": "nope"}, 422), ({"recipe": "linear", "on": "nope"}, 404)):
        assert api.post("/v1/trainings", json=bad).status_code == status
    plan = {"recipe": "naive-bayes", "on": "depression"}
    evaluation = finish(api.post("/v1/evaluations", json={**plan, "test_on": ["hypertension"]}))
    assert api.get(f"{evaluation}/result").json()["n"] == 60
    assert api.get(f"{evaluation}/report").headers["Content-Security-Policy"] == CONTENT_POLICY

    version = api.get(f"{finish(api.post('/v1/trainings', json=plan))}/result").json()["version"]
    comparison = api.get(finish(api.post("/v1/comparisons", json={"first": version}))).json()["result"]
    assert comparison["aspects"]["satisfaction"]["winner"] == version
    archive = api.get(f"/v1/models/{version}/archive").content
    assert api.delete(f"/v1/models/{version}").status_code == 204
    assert api.post("/v1/classify", json={"text": "ok", "model": version}).status_code == 404
    assert api.post("/v1/models", files={"file": archive}).json()["version"] == version
    assert api.put("/v1/models/aliases/production", json={"version": version}).json()["aliases"] == [
        "production"
    ]
    assert api.post("/v1/classify", json={"text": "ok"}).json()["model"] == version
    assert api.delete(f"/v1/models/{version}").status_code == 409


def test_the_examples_in_the_docs_are_accepted(connect):
    api = connect()
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    for path, schema in (("classify", "ClassifyRequest"), ("batch-score", "BatchRequest")):
        response = api.post(f"/v1/{path}", json=schemas[schema]["examples"][0])
        assert response.status_code == 200 and "error" not in response.text


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_without_the_database_classify_goes_on_and_readiness_says_so(api, store, postgres):
    assert api.get("/readyz").json() == {"ready": True, "checks": {"database": True, "model": True}}
    name = store.engine.url.database
    postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")
    assert [api.get(path).status_code for path in ("/healthz", "/readyz", "/v1/drugs")] == [200, 503, 503]
    assert api.post("/v1/classify", json={"text": "Works well"}).status_code == 200
