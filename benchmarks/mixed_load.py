"""A long mixed load on the configured store, with imports and training under way. It adds to the store."""

import argparse
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import count
from urllib.parse import quote

import httpx
import numpy as np
from timing import resident_megabytes, serving

CLIENTS = 8


def calls(api: httpx.Client):
    """Each makes a request's arguments, and is drawn by its weight."""
    drugs = [
        quote(d["name"], safe="")
        for d in api.get("/v1/drugs?limit=1000").json()["items"]
        if d["reviews"] >= 100
    ]
    pages = (api.get(f"/v1/drugs/{drug}/reviews").json()["items"] for drug in drugs[:60])
    texts = [review["text"] for page in pages for review in page if review["probabilities"]]

    def batch():
        return {"items": [{"id": n, "text": text} for n, text in enumerate(random.sample(texts, 50))]}

    def rows():
        lines = (
            f"{random.choice(drugs)},{datetime.now():%F %T},4,Load test {random.random()}" for _ in range(20)
        )
        return "\n".join(["drug,date,satisfaction,text", *lines]).encode()

    def view(path: str):
        return lambda: {"method": "GET", "url": path.format(random.choice(drugs))}

    return {
        "classify": (
            60,
            lambda: {"method": "POST", "url": "/v1/classify", "json": {"text": random.choice(texts)}},
        ),
        "batch-score": (3, lambda: {"method": "POST", "url": "/v1/batch-score", "json": batch()}),
        "extract": (
            5,
            lambda: {
                "method": "POST",
                "url": "/v1/side-effects/extract",
                "json": {"text": random.choice(texts)},
            },
        ),
        **{
            name: (5, view(f"/v1/drugs/{{}}/{name}"))
            for name in ("sentiment", "trend", "side-effects", "reviews")
        },
        "page": (2, view("/drugs/{}")),
        "metrics": (1, view("/metrics")),
        "import": (0.05, lambda: {"method": "POST", "url": "/v1/imports", "files": {"file": rows()}}),
    }


def client(api: httpx.Client, mix: dict, until: float, pause: float, results: dict) -> None:
    while time.monotonic() < until:
        [name] = random.choices(list(mix), [weight for weight, _ in mix.values()])
        started = time.perf_counter()
        try:
            outcome = api.request(**mix[name][1]()).is_success
        except httpx.TransportError:
            outcome = False
        results[name].append((outcome, time.perf_counter() - started))
        time.sleep(pause)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--pause", type=float, default=0.1, help="Seconds between one client's requests.")
    parser.add_argument("--key", help="An admin key, if the store needs one.")
    arguments, results, seeds = parser.parse_args(), defaultdict(list), count()
    with serving() as (api, server), ThreadPoolExecutor(CLIENTS) as pool:
        api.headers.update({"X-API-Key": arguments.key} if arguments.key else {})
        mix, until, training = calls(api), time.monotonic() + 60 * arguments.minutes, None
        clients = [pool.submit(client, api, mix, until, arguments.pause, results) for _ in range(CLIENTS)]
        for tick in range(1, 12 * arguments.minutes + 1):
            if training is None or api.get(training).json()["finished_at"]:
                training = api.post("/v1/trainings", json={"recipe": "linear", "seed": next(seeds)}).headers[
                    "Location"
                ]
            time.sleep(5)
            if tick % 12 == 0:
                print(f"minute {tick // 12}: API process {resident_megabytes(server.pid):.0f} MB", flush=True)
        for done in clients:
            done.result()
        api.post(f"{training}/cancel")
        print(Counter((job["kind"], job["state"]) for job in api.get("/v1/jobs?limit=1000").json()["items"]))
    for name, found in results.items():
        outcomes, seconds = np.array(found).T
        median, p99 = 1000 * np.percentile(seconds, (50, 99))
        print(
            f"{name}: {len(found):,} requests, {(outcomes == 0).sum()} errors, median {median:.0f} ms, "
            f"p99 {p99:.0f} ms"
        )


if __name__ == "__main__":
    main()
