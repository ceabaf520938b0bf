"""Pushing and following over HTTP, in CPU time of the server and of Postgres together. On Linux."""

import os
import socket
from contextlib import contextmanager
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psycopg
import uvicorn
from import_rate import scratch_database
from timing import corpus_argument

from rxpulse_api.app import create_app
from rxpulse_ml.labels import ASPECTS
from rxpulse_services.core.memory import collect_rarely, tune_for_serving
from rxpulse_services.models.registry import set_alias
from rxpulse_services.records.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.startup import open_store

PAGE = 1000


def serve(listener: socket.socket) -> None:
    """Without the worker, whose reading of the texts is no part of either figure."""
    app = create_app(open_store(), "127.0.0.1")
    collect_rarely()
    tune_for_serving()
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600)).run([listener])


def items(corpus: Path):
    for row in ReviewFile(corpus, ReadOptions()):
        if not isinstance(row, Rejected):
            line, drug, review = row
            yield {
                "id": line,
                "drug": drug,
                "date": review.day and str(review.posted_at or review.day),
                "ratings": {aspect: getattr(review, aspect) for aspect in ASPECTS},
                **{name: getattr(review, name) for name in ("text", "scale", "condition", "age", "sex")},
            }


def status(pid: int) -> list[int]:
    """From the parent's id on, as proc(5) lists them."""
    return [*map(int, Path(f"/proc/{pid}/stat").read_text().split(")")[-1].split()[1:15])]


def cpu_seconds(server: int) -> list[float]:
    """Of the server, and of all processes of the database, which must be on this machine and else idle."""
    with psycopg.connect(os.environ["RXPULSE_DATABASE_URL"]) as connection:
        pids = [pid for (pid,) in connection.execute("SELECT pid FROM pg_stat_activity")]
        # Their parent has the time of those that have ended.
        database = sum(sum(status(pid)[10:14]) for pid in (*pids, status(pids[0])[0]))
    return [ticks / os.sysconf("SC_CLK_TCK") for ticks in (sum(status(server)[10:12]), database)]


@contextmanager
def measured(name: str, server: int, count: int):
    before = cpu_seconds(server)
    yield
    ours, theirs = (after - first for after, first in zip(cpu_seconds(server), before, strict=True))
    print(f"{name}: {count / (ours + theirs):,.0f} a second ({ours:.2f} s server, {theirs:.2f} s database)")


def follow(api: httpx.Client) -> int:
    page, count = {"more": True, "next_cursor": ""}, 0
    while page["more"]:
        page = api.get("/v1/changes", params={"limit": PAGE, "cursor": page["next_cursor"]}).json()
        count += len(page["items"])
    return count


def run(api: httpx.Client, server: int, reviews: list) -> None:
    count, edited = len(reviews), [item | {"text": f"Update: {item['text']}"} for item in reviews]
    for outcome, sent in (("added", reviews), ("unchanged", reviews), ("updated", edited)):
        with measured(f"push, {outcome}", server, count):
            for start in range(0, count, PAGE):
                answer = api.put("/v1/sources/bench/reviews", json={"items": sent[start : start + PAGE]})
                assert {one["outcome"] for one in answer.json()["results"]} == {outcome}
    with measured("feed, before analysis", server, count):
        assert follow(api) == count
    set_alias(store := open_store(), "fast")
    analyse_reviews(store)
    with measured("feed, with scores and findings", server, count):
        assert follow(api) == count


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("server", help="A Postgres URL whose user may create databases.")
    parser.add_argument("--rows", type=int, default=20_000)
    arguments = parser.parse_args()
    reviews = list(islice(items(arguments.corpus), arguments.rows))
    with TemporaryDirectory() as folder, scratch_database(arguments.server):
        os.environ["RXPULSE_DATA_DIR"] = folder
        listener = socket.create_server(("127.0.0.1", 0))
        (server := get_context("spawn").Process(target=serve, args=[listener])).start()
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as api:
                api.get("/v1/changes").raise_for_status()
                run(api, server.pid, reviews)
        finally:
            server.terminate()
            server.join()


if __name__ == "__main__":
    main()
