import os
import re

from sqlalchemy import func, select

from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.jobs import staging
from rxpulse_services.jobs.files import expire_files
from tests.api.test_pages import OWN, signed_in

FILE = {"file": ("say.csv", b"Who,Said,rating\nAnn,It made me sleepy.,2\n")}


def token_in(response):
    return re.search(r'name="file" value="(\w+)"', response.text)[1]


def test_nothing_starts_while_a_question_is_open(api, store):
    shown = api.post("/operate/import", files=FILE, headers=OWN)
    assert "out of 10. Please choose one." in shown.text and "--" not in shown.text
    token = token_in(shown)
    form = {"file": token, "action": "confirm", f"{token}.drug": "Zoloft"}
    assert api.post("/operate/import/confirm", data=form, headers=OWN).status_code == 422
    twice = {**form, f"{token}.1": "date", f"{token}.2": "date"}
    assert "Only the text" in api.post("/operate/import/confirm", data=twice, headers=OWN).text
    with store.read() as connection:
        assert connection.scalar(select(func.count()).select_from(jobs)) == 0

    form |= {f"{token}.scale": "5", f"{token}.1": "ignore"}
    job = api.get("/v1" + api.post("/operate/import/confirm", data=form, headers=OWN).url.path).json()
    assert (job["params"]["name"], job["params"]["file"]["ignore"]) == ("say.csv", ["Who"])
    assert [path.stem for path in store.job_files.iterdir()] == [job["id"]]
    assert api.post("/operate/import/confirm", data=form, headers=OWN).status_code == 404


def test_an_upload_is_its_senders_alone_and_expires(connect, store):
    (sender, _), (admin, _) = (signed_in(connect, store, scope) for scope in ("read", "admin"))
    address = str(sender.post("/try/file", files=FILE, headers=OWN).url)
    assert admin.get(address).status_code == 404
    for path in store.job_files.iterdir():
        os.utime(path, (0, 0))
    assert sender.get(address).status_code == 404
    expire_files(store)
    assert list(store.job_files.iterdir()) == []


def test_uploads_that_nobody_confirms_do_not_pile_up(api, store, monkeypatch):
    monkeypatch.setattr(staging, "MAX_STAGED", 2)
    for _ in range(4):
        api.post("/try/file", files=FILE, headers=OWN, follow_redirects=False)
    assert len([path for path in store.job_files.iterdir() if b"sleepy" in path.read_bytes()]) == 2


def test_rest_previews_a_file_and_takes_the_answers(api, finish):
    found = api.post("/v1/imports/preview", files=FILE, data={"drug": "Zoloft", "keep": "Who"}).json()
    assert [column["read_as"] for column in found["columns"]] == ["keep", "text", "rating"]
    assert found["questions"][0]["answers"][0] == {"option": "scale", "values": ["5"], "field": None}
    started = api.post("/v1/imports", files=FILE, data={"drug": "Zoloft", "ignore": "rating"})
    assert api.get(finish(started)).json()["result"]["reading"]["ignored_columns"] == ["Who", "rating"]
