"""One caller against a real server, whose memory is capped."""

import asyncio
import json
import re
import resource
import socket
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest

from tests.support.programs import wait_until
from tests.support.servers import serving

MB = 2**20
LONGEST = ("I took the tablet every morning and it helped me a great deal. " * 400)[:20_000]
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "log") as (api, process):
        api.post("/v1/classify", json={"text": "Fine.", "explain": True}).raise_for_status()
        # The cap counts what is reserved, such as threads' stacks. What is used is measured below.
        resource.prlimit(
            process.pid, resource.RLIMIT_DATA, (kilobytes(process, "VmData") * 1024 + 600 * MB,) * 2
        )
        yield api, process
        assert api.get("/readyz").status_code == 200


def kilobytes(process, name):
    return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def peak_megabytes(process):
    return kilobytes(process, "VmHWM") / 1024


def cpu_seconds(process):
    return (
        sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / 100
    )


@pytest.mark.parametrize(
    ("path", "kind", "body"),
    [
        ("/v1/classify", "application/json", json.dumps({"text": LONGEST, "explain": True})),
        ("/try", "application/x-www-form-urlencoded", urlencode({"text": LONGEST})),
    ],
    ids=["api", "page"],
)
def test_a_flood_of_explanations_is_shed_and_stops_when_its_callers_leave(server, path, kind, body):
    api, process = server

    async def flood():
        async with httpx.AsyncClient(
            base_url=api.base_url, headers={"Content-Type": kind}, timeout=60
        ) as client:
            calls = [asyncio.create_task(client.post(path, content=body)) for _ in range(45)]
            arriving = asyncio.as_completed(calls)
            answers = [await next(arriving) for _ in range(40)]
            others = [
                api.get("/readyz"),
                api.get("/v1/drugs"),
                api.post("/v1/classify", json={"text": "Fine."}),
            ]
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)
        return answers, others

    answers, others = asyncio.run(flood())
    left_at = cpu_seconds(process)
    assert Counter((a.status_code, a.headers.get("Retry-After")) for a in answers) == {(429, "1"): 40}
    assert [answer.status_code for answer in others] == [200] * 3

    def idle():
        before = cpu_seconds(process)
        time.sleep(0.5)
        return cpu_seconds(process) - before < 0.02

    wait_until(idle)
    assert peak_megabytes(process) < 500
    assert cpu_seconds(process) - left_at < 3  # finishing the five would take over ten
    assert api.post("/v1/classify", json={"text": "Fine.", "explain": True}).status_code == 200


def test_each_stated_limit_refuses_quickly_and_names_itself(server):
    api, process = server
    item = {"id": 1, "text": "fine"}

    def one_text(text):
        return json.dumps({"items": [{"id": 1, "text": text}]}, ensure_ascii=False)

    def spaces(megabytes):
        return (b" " * MB for _ in range(megabytes))

    for path, body, status, limit in (
        ("classify", json.dumps({"text": "a" * 20_001}), 422, "20,000"),
        ("classify", json.dumps({"text": "a" * 900_000, "explain": True}), 422, "20,000"),
        ("side-effects/extract", json.dumps({"text": "a" * 20_001}), 422, "20,000"),
        ("classify", spaces(2), 413, "1 MB"),
        ("classify", "[" * 500_000, 400, "parsed"),
        ("batch-score", json.dumps({"items": [item] * 1001}), 422, "1000"),
        ("batch-score", '{"items": [' + "{}," * 490_000 + "{}]}", 422, "1000"),
        ("batch-score", "{" + ",".join(f'"k{n}": 0' for n in range(990_000)) + "}", 413, "50,000 fields"),
        ("batch-score", '{"items": [' + "{}," * 10_000_000 + "{}]}", 413, "1,000,000"),
        ("batch-score", one_text("😀" + "a" * 23 * MB), 200, "20,000"),
        ("batch-score", one_text("😀" + "\1" * 6_000_000), 200, "20,000"),  # 36 MB of escapes
        ("batch-score", one_text("😀" + "\1" * 10 * MB), 413, "25,000,000 characters"),
        ("batch-score", one_text("😀" + "a" * 63 * MB), 413, "25,000,000 characters"),
        ("batch-score", ("€".encode() * MB for _ in range(22)), 413, "64 MB"),
    ):
        before = cpu_seconds(process)
        answer = api.post(f"/v1/{path}", content=body, headers=JSON)
        assert (answer.status_code, limit in answer.text) == (status, True), answer.text
        assert cpu_seconds(process) - before < 5

    assert peak_megabytes(process) < 500

    for path, size, limit in (("imports", 2**31 + 1, "2048 MB"), ("drug-names/fda", 64 * MB + 1, "64 MB")):
        with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=30) as connection:
            head = f"POST /v1/{path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
            head += f"Content-Length: {size}\r\n"
            connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=x\r\n\r\n".encode())
            reply = connection.makefile().read()
        assert " 413 " in reply and limit in reply
