"""Listing, undoing and erasing, as a caller meets them."""

from rxpulse_services.jobs import leases
from rxpulse_services.jobs.files import expire_files
from rxpulse_services.jobs.work import perform
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.upkeep import finish_upkeep
from tests.support.reviews import invented_rows, write_csv
from tests.support.traces import traces

OWN = {"Origin": "http://127.0.0.1:8000"}
# Its words contradict its stars, so that an evaluation quotes it as a mistake.
SECRET = "Wonderful excellent amazing perfect relief, said my neighbour Quixotia next door, happy, grateful."
BEFORE_EDIT = "My sister Philomela took it first and warned me about the dizziness, so I knew what to expect."


def upload(api, path, address="/v1/imports", **form):
    return api.post(address, files={"file": (path.name, path.read_bytes())}, data=form)


def test_an_upload_is_listed_by_its_name_and_undone(api, finish, tmp_path):
    for name, seed in (("first.csv", 0), ("<second>.csv", 1)):
        finish(upload(api, write_csv(tmp_path / name, invented_rows(3, seed)), source="survey"))
    page = api.get("/v1/imports", params={"limit": 1}).json()
    [newest], [oldest] = (
        page["items"],
        api.get("/v1/imports", params={"cursor": page["next_cursor"]}).json()["items"],
    )
    assert (oldest["name"], oldest["options"], oldest["added"]) == ("first.csv", {"source": "survey"}, 3)
    address = f"/v1/imports/{oldest['id']}"
    assert api.delete(address, params={"drug": "veltrazine"}).status_code == 422
    assert api.delete(address).json()["removed"] == 3
    assert api.delete(address).status_code == 404

    undo = f"/operate/imports/{newest['id']}/undo"
    listed = api.get("/operate/imports").text
    assert undo in listed and "&lt;second&gt;.csv" in listed
    assert "Undo this import" in api.get(undo).text
    assert api.get("/v1/drugs").json()["items"]
    assert "3 reviews are removed" in api.post(undo, headers=OWN).text
    assert api.get("/v1/drugs").json()["items"] == []


def test_an_erased_review_is_in_no_byte_and_never_returns(api, store, finish, load, tmp_path):
    others = [row | {"source_id": f"r{number}"} for number, row in enumerate(invented_rows(120))]
    old = invented_rows(1, 1)[0] | {"source_id": "mine", "text": BEFORE_EDIT}
    new = old | {"text": SECRET, "satisfaction": 1, "effectiveness": 1, "ease_of_use": 1}
    repost = new | {
        "source_id": "again",
        "date": "2021-05-05",
        "text": SECRET.upper().replace("QUIXOTIA", "Quixotia"),
    }
    imported = [load([old]).import_id, load([new, repost, *others]).import_id]
    analyse_reviews(store)
    file, clean = (
        write_csv(tmp_path / "all.csv", [new, old, *others]),
        write_csv(tmp_path / "clean.csv", others),
    )
    evaluation = finish(api.post("/v1/evaluations", json={"recipe": "naive-bayes", "folds": 2}))
    dry_run = finish(upload(api, file, dry_run="true"))
    scored, unrelated = (finish(upload(api, path, "/v1/batch-score/files")) for path in (file, clean))
    waiting = leases.claim(store, upload(api, file, dry_run="true").json()["id"])
    result = perform(store, waiting, lambda *_: None)
    answers = [evaluation, f"{evaluation}/report", dry_run, f"{scored}/result", "/v1/reviews/export"]
    assert all("Quixotia" in api.get(address).text for address in answers)
    assert traces(store, "Philomela", tmp_path / "backup.zip")

    assert api.delete("/v1/reviews/1").status_code == 204
    leases.succeed(store, waiting, result)
    finish_upkeep(store)
    assert api.get(f"{unrelated}/result").status_code == api.get(f"{evaluation}/report").status_code == 200

    def assert_gone():
        for word in ("Quixotia", "Philomela"):
            assert [address for address in answers if word in api.get(address).text] == []
            assert traces(store, word, tmp_path / "backup.zip") == []

    assert_gone()
    for import_id in imported:
        assert api.delete(f"/v1/imports/{import_id}").status_code == 200
    anonymous = [row | {"source_id": "", "date": "2022-02-02"} for row in (old, new)]
    joined = new | {"source_id": "", "date": "", "text": f"A title\n\n{SECRET}"}
    for rows in ([old], [new | {"text": "Quixotia has edited it again."}], [*anonymous, joined]):
        assert load(rows).added == 0
    answers.append(finish(upload(api, file, dry_run="true")))
    expire_files(store)
    assert_gone()
