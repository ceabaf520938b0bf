"""Times each feature through REST, the pages, Python and the commands, on the stores of `stores.py`.

What it writes to a store it takes back, apart from one erasure for each interface.
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from multiprocessing import get_context
from os import environ, getpid
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from types import SimpleNamespace
from typing import NamedTuple
from uuid import uuid4

from features import Asked, Read, reads
from stores import SIZES, place_of, read_rows, write_rows
from timing import command, corpus_argument, fastest, resident_megabytes, serving

import rxpulse

WAYS = ("REST", "after a write", "page", "Python", "command")
FIRST = "A new process's first answer"
SOURCE, WRITTEN = "timing", 1000

Timings = Iterator[tuple[str, str, float]]  # the work, the way, and seconds (or megabytes)


class Inputs(NamedTuple):
    asked: Asked
    rows: list[dict[str, str]]
    folder: Path
    receiver: str

    def items(self, count: int = WRITTEN) -> list[dict]:
        """New to the store each time."""
        return [
            {"id": (own := uuid4().hex), "drug": row["drug"], "text": f"{own} {row['text']}"}
            for row in self.rows[:count]
        ]

    def file(self) -> Path:
        rows = [
            row | {"text": item["text"], "date": row["date"][:10]}
            for row, item in zip(self.rows, self.items(), strict=True)
        ]
        return write_rows(self.folder / "new.csv", rows)


def typical(work) -> float:
    """Of three runs after the first, or one if it is slow."""
    first = fastest(work, 1)[0]
    return first if first > 1 else median(fastest(work, 1)[0] for _ in range(3))


def writes(way: str, inputs: Inputs, store) -> Timings:
    """`store` has the methods of the Python interface."""
    asked = inputs.asked

    def timed(work: str, call, *arguments, **keywords):
        seconds, result = fastest(partial(call, *arguments, **keywords), 1)
        yield work, way, seconds
        return result

    imported = yield from timed("Import 1,000 rows", store.import_file, inputs.file())
    yield from timed("Undo that", store.undo, imported.import_id)
    yield from timed("Push 1,000", store.add, items := inputs.items(), SOURCE)
    yield from timed("Erase one", store.erase, items[0]["id"], source=SOURCE)
    store.undo(store.imports().answer.items[0].id)
    yield from timed("Correct a finding", store.correct, asked.review, "side_effect", asked.effect)
    store.correct(asked.review, "side_effect", asked.effect, wrong=False)
    yield from timed("Correct a condition", store.correct_condition, asked.condition, "Timing")
    store.correct_condition(asked.condition, None)
    yield from timed("Correct a name", store.correct_name, asked.rare, asked.drug)
    store.correct_name(asked.rare, None)
    webhook = yield from timed("Add a webhook", store.add_webhook, inputs.receiver)
    delivery = yield from timed("Test it", store.test_webhook, webhook.id)
    assert delivery.state == "delivered", delivery
    store.remove_webhook(webhook.id)


def as_fields(answer) -> SimpleNamespace:
    """JSON, read as the Python interface's results are."""
    return json.loads(json.dumps(answer), object_hook=lambda fields: SimpleNamespace(**fields))


class Commands:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *arguments):
        return as_fields(command(*arguments)[2])

    def import_file(self, path):
        return self.run("import", path).items[0]

    def undo(self, import_id):
        return self.run("imports", "undo", import_id)

    def imports(self):
        return SimpleNamespace(answer=self.run("imports"))

    def add(self, items, source):
        (path := self.folder / "items.json").write_text(json.dumps(items))
        return self.run("push", source, path)

    def erase(self, own_id, source):
        return self.run("erase", own_id, "--source", source)

    def correct(self, review, kind, value, wrong=True):
        return self.run("correct", review, kind, value, *["--undo"] * (not wrong))

    def correct_name(self, name, meant, group="names"):
        return self.run(group, *(("set", name, meant) if meant else ("unset", name)))

    def correct_condition(self, name, meant):
        return self.correct_name(name, meant, "condition-names")

    def add_webhook(self, url):
        return self.run("webhooks", "add", url)

    def test_webhook(self, webhook_id):
        return self.run("webhooks", "test", webhook_id)

    def remove_webhook(self, webhook_id):
        return self.run("webhooks", "remove", webhook_id)


class Rest:
    def __init__(self, api) -> None:
        self.api = api

    def call(self, method, path, **sent):
        answer = self.api.request(method, f"/v1/{path}", **sent).raise_for_status()
        return as_fields(answer.json() if answer.content else {})

    def import_file(self, path):
        job = self.call("POST", "imports", files={"file": (path.name, path.read_bytes())})
        while (state := self.call("GET", f"jobs/{job.id}").state) in ("queued", "running"):
            time.sleep(0.02)
        assert state == "succeeded", state
        return self.call("GET", f"jobs/{job.id}/result")

    def undo(self, import_id):
        return self.call("DELETE", f"imports/{import_id}")

    def imports(self):
        return SimpleNamespace(answer=self.call("GET", "imports"))

    def add(self, items, source):
        return self.call("PUT", f"sources/{source}/reviews", json={"items": items})

    def erase(self, own_id, source):
        return self.call("DELETE", f"sources/{source}/reviews/{own_id}")

    def correct(self, review, kind, value, wrong=True):
        body = {"kind": kind, "value": value, "wrong": wrong}
        return self.call("PUT", f"reviews/{review}/corrections", json=body)

    def correct_name(self, name, meant, of="drug"):
        path = f"{of}-names/{name}"
        return self.call("PUT", path, json={of: meant}) if meant else self.call("DELETE", path)

    def correct_condition(self, name, meant):
        return self.correct_name(name, meant, "condition")

    def add_webhook(self, url):
        return self.call("POST", "webhooks", json={"url": url})

    def test_webhook(self, webhook_id):
        return self.call("POST", f"webhooks/{webhook_id}/test")

    def remove_webhook(self, webhook_id):
        return self.call("DELETE", f"webhooks/{webhook_id}")


def by_service(inputs: Inputs) -> Timings:
    with serving() as (api, server):

        def get(path: str, read: Read) -> None:
            answer = api.get(path)
            assert answer.status_code == (404 if read.refused else 200), (path, answer.text[:300])

        listed, rest = reads(inputs.asked, inputs.folder), Rest(api)
        yield FIRST, "REST", fastest(partial(get, listed[0].rest, listed[0]), 1)[0]
        for read in listed:
            for way, path in (("REST", read.rest), ("page", read.page)):
                if path:
                    yield read.work, way, typical(partial(get, path, read))
        yield "Memory, MB", "REST", resident_megabytes(server.pid, "VmHWM")
        for read in listed:
            after = []
            for item in inputs.items(3 * read.counts):
                rest.add([item | {"drug": inputs.asked.drug}], SOURCE)
                after.append(fastest(partial(get, read.rest or read.page, read), 1)[0])
            if after:
                yield read.work, "after a write", median(after)
        rest.undo(rest.imports().answer.items[0].id)
        yield from writes("REST", inputs, rest)
        yield "Memory, MB", "after a write", resident_megabytes(server.pid, "VmHWM")


def by_python(inputs: Inputs) -> list[tuple[str, str, float]]:
    store, timings = rxpulse.open(), []

    def ask(read: Read) -> None:
        with suppress(*[rxpulse.NotFoundError] * read.refused):
            read.python(store)

    listed = reads(inputs.asked, inputs.folder)
    timings.append((FIRST, "Python", fastest(partial(ask, listed[0]), 1)[0]))
    for read in listed:
        if read.python:
            timings.append((read.work, "Python", typical(partial(ask, read))))
    timings.append(("Memory, MB", "Python", resident_megabytes(getpid(), "VmHWM")))
    return [*timings, *writes("Python", inputs, store)]


def by_commands(inputs: Inputs) -> Timings:
    most = 0.0
    for read in reads(inputs.asked, inputs.folder):
        if read.command:
            seconds, megabytes, _ = command(*read.command, fails=read.refused)
            print(f"{read.work}: {megabytes:.0f} MB", file=sys.stderr)
            most = max(most, megabytes * read.counts)
            yield read.work, "command", seconds
    yield "Memory, MB", "command", most
    yield from writes("command", inputs, Commands(inputs.folder))


def in_new_process(inputs: Inputs) -> Timings:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield from pool.submit(by_python, inputs).result()


def subjects(place: int) -> Asked:
    """The drug, condition and side effect that stand in this place by their number of reviews."""
    drugs, conditions = (
        sorted(command(name)[2]["items"], key=lambda item: -item["reviews"])
        for name in ("drugs", "conditions")
    )
    drug, other, rare = (drugs[at]["name"] for at in (place, place + 1, 100 + place))
    effects = command("side-effects", drug)[2]["items"]
    effect = effects[place % len(effects)]["concept"]
    review = command("reviews", drug, "--side-effect", effect)[2]["items"][0]["id"]
    print(f"{drug} has {drugs[place]['reviews']:,} reviews", file=sys.stderr)
    condition = [one["name"] for one in conditions if one["name"] != "Other"][place]
    return Asked(drug, other, rare, condition, effect, review)


@contextmanager
def receiving() -> Iterator[str]:
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    environ["RXPULSE_WEBHOOK_ALLOWED_NETWORKS"] = "127.0.0.1"
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def main() -> None:
    through = {"service": by_service, "python": in_new_process, "commands": by_commands}
    parser = corpus_argument(__doc__)
    parser.add_argument("folder", type=Path, help="As given to stores.py.")
    parser.add_argument("--postgres", metavar="URL", help="Time the stores on this server, not SQLite's.")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--through", nargs="+", choices=through, default=through)
    parser.add_argument(
        "--place", type=int, default=1, help="Ask about the Nth most reviewed drug, and so on."
    )
    arguments, table = parser.parse_args(), defaultdict(dict)
    rows = Random(arguments.place).sample(
        [row for row in read_rows(arguments.corpus) if row["text"]], WRITTEN
    )
    with TemporaryDirectory() as folder, receiving() as receiver:
        for size in arguments.sizes:
            place_of(arguments.folder, size, arguments.postgres).enter()
            inputs = Inputs(subjects(arguments.place - 1), rows, Path(folder), receiver)
            for name in arguments.through:
                command("analyse")
                for work, way, figure in through[name](inputs):
                    table[work][size, way] = shown = f"{figure * (1 if 'MB' in work else 1000):,.0f}"
                    print(f"{size}: {work}: {way}: {shown}", file=sys.stderr, flush=True)
    print(f"Milliseconds: {' / '.join(WAYS)}\n\n| Work | {' | '.join(arguments.sizes)} |")
    print("|---" * (len(arguments.sizes) + 1) + "|")
    for work, figures in table.items():
        cells = (" / ".join(figures.get((size, way), "–") for way in WAYS) for size in arguments.sizes)
        print(f"| {work} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
