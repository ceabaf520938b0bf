"""Makes the files in fixtures/, from invented reviews. It needs release 6d30615, not today's code.

In a checkout of that commit, with its own environment:

    PYTHONPATH=. python THIS_FILE THE_FIXTURES_FOLDER
"""

import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from rxpulse_services.backup import back_up, restore
from rxpulse_services.models.requests import TrainingRequest
from rxpulse_services.models.training import train
from rxpulse_services.settings import Settings
from rxpulse_services.tracking import scrape_and_record

from rxpulse_api.app import create_app
from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.training import train_model
from rxpulse_services.alerts.watch import check_watches
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.work import perform
from rxpulse_services.keys import create_key, revoke_key
from rxpulse_services.models.archives import export_model
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.startup import open_store
from tests.support.postgres import postgres_server
from tests.support.programs import program
from tests.support.reviews import invented_examples, invented_rows, write_csv
from tests.support.webmd import site_reviews, stand_in

ERASED = "My neighbour Quillfeather noticed the rash before I did, and drove me to the clinic."
ADVERT = "We sell all kinds of pills, no prescription needed, discreet shipping. WhatsApp us to order now."
REPOST = "The headaches eased after the second week, and I have been sleeping through the night ever since."
PROBE = "Awful nausea every morning, but wonderful relief at night."
DRUGS = ("sertraline", "orlavix", "veltrazine")
ASKED = (
    *(f"/v1/drugs/{drug}/reviews?limit=1000" for drug in DRUGS),
    *(f"/v1/drugs/{drug}/sentiment" for drug in DRUGS),
    "/v1/reviews/flagged?flag=advert",
    "/v1/reviews/flagged?flag=repost",
    "/v1/drug-names",
    "/v1/collections/mine",
    "/v1/tracked-drugs",
    "/v1/alerts",
)


def add_files(api, store, out):
    special = zip(invented_rows(4, 3, "Orlavix"), (ERASED, ADVERT, REPOST, REPOST), strict=True)
    same = {"condition": "Migraine", "age": "25-34", "sex": "Female", "satisfaction": 5}
    rows = [row | same | {"effectiveness": 5, "ease_of_use": 5, "text": text} for row, text in special]
    rows += [row | {"condition": "Migraine"} for row in invented_rows(20, 2, "Orlavix")]
    rows += [row | {"condition": "Migraine"} for row in invented_rows(200, 1, "Tolmarex")]
    upload = write_csv(out / "reviews.csv", rows).read_bytes()
    job = leases.claim(store, api.post("/v1/imports", files={"file": upload}).json()["id"])
    leases.succeed(store, job, perform(store, job, lambda *_: None))


def add_alerts(api, store, site):
    def dated(count, seed, days, **fields):
        return [r | {"date": r["date"] + timedelta(days=days), **fields} for r in site_reviews(count, seed)]

    calm = dated(60, 0, 0, satisfaction=5, text="It works, and I have no cough.")
    worse = dated(20, 1, 200, satisfaction=1, text="Then it gave me a dry cough. I stopped.")
    for reviews in (calm, worse + calm):
        url = site.add("veltrazine", reviews)
        api.post("/v1/tracked-drugs", json={"drug": url, "schedule": "30 4 * * 1"})
        scrape_and_record(store, url, scheduled=True)
        analyse_reviews(store)
        check_watches(store)


def fill(api, store, site, out):
    add_files(api, store, out)
    add_alerts(api, store, site)
    api.put("/v1/drug-names/tolmarex", json={"drug": "sertraline"})
    api.put("/v1/collections/mine", json={"drugs": ["orlavix", "sertraline"]})
    own = train(store, TrainingRequest(recipe="linear")).version
    for alias in ("production", "mine"):
        api.put(f"/v1/models/aliases/{alias}", json={"version": own})
    with (out / "model.zip").open("wb") as file:
        export_model(store, own, file)
    analyse_reviews(store)
    ids = {review["text"]: review["id"] for review in api.get(ASKED[1]).json()["items"]}
    api.delete(f"/v1/reviews/{ids[ERASED]}")
    api.put(f"/v1/reviews/{ids[min(set(ids) - {ERASED, REPOST})]}/verdict", json={"verdict": "advert"})
    failing = leases.claim(store, api.post("/v1/scrapes", json={"drug": "unheard"}).json()["id"])
    leases.fail(store, failing, "WebMD does not list it.")
    api.post("/v1/scrapes", json={"drug": "orlavix"}, headers={"Idempotency-Key": "once"})
    analyse_reviews(store)
    asked = [
        *ASKED,
        "/v1/models/mine",
        *(f"/v1/jobs/{job['id']}" for job in api.get("/v1/jobs").json()["items"]),
    ]
    expected = {
        "answers": {address: api.get(address).json() for address in asked},
        "erased": ERASED,
        "probe": {"text": PROBE, "answer": api.post("/v1/classify", json={"text": PROBE}).json()},
    }
    # These keys open nothing but the invented store.
    keys = {
        name: create_key(store, name, "admin" if name == "admin" else "read")
        for name in ("admin", "read", "revoked")
    }
    revoke_key(store, keys["revoked"][0].id)
    return expected | {"keys": {name: secret for name, (_, secret) in keys.items()}}


def main(out, work):
    # Tiny models stand in for the package's, whose weights would make each fixture 9 MB.
    for seed, alias in enumerate(SHIPPED_MODELS):
        SHIPPED_MODELS[alias] = work / alias
        train_model(invented_examples(200, seed), work / alias, TrainingRequest(recipe="linear"))
    with stand_in() as site:
        os.environ.update(RXPULSE_WEBMD_BASE_URL=site.url, RXPULSE_SCRAPE_DELAY_SECONDS="0")
        store = open_store(Settings(data_dir=work / "data"))
        api = TestClient(create_app(store, "127.0.0.1"), "http://127.0.0.1", client=("127.0.0.1", 1))
        api.event_hooks = {"response": [lambda response: response.raise_for_status()]}
        expected = fill(api, store, site, out)
    (out / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode()))
    back_up(store, out / "backup.zip")
    store.engine.dispose()
    with closing(sqlite3.connect(work / "data" / "rxpulse.db")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.make_archive(out / "data-folder", "zip", work / "data")
    with postgres_server() as server:
        restore(
            Settings(data_dir=work / "moved", database_url=(url := server.new_database())), out / "backup.zip"
        )
        dump = subprocess.check_output([program("pg_dump"), "--inserts", "--no-owner", url], text=True)
    statements = re.sub(r"(?m)^\\.*\n", "", dump)  # without psql's own commands
    (out / "postgres.sql.gz").write_bytes(gzip.compress(statements.encode()))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
