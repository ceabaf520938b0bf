"""The shipped models beside their peers: accuracy, speed in process, and speed over HTTP. Needs wrk."""

import csv
import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import peers
from timing import command, corpus_argument, fastest, resident_megabytes, serving

from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import load_model
from rxpulse_services.models.classify import classify_many
from rxpulse_services.reviews.examples import file_examples

PEERS = (
    peers.paper_svm,
    peers.naive_bayes,
    peers.fasttext,
    peers.scikit_learn,
    peers.vader,
    peers.distilbert,
)
SLOW, TURNS = ("paper_svm", "vader", "distilbert"), 5
RATIOS = (
    ("production", "paper_svm"),
    ("production", "distilbert"),
    ("fast", "fasttext"),
    ("fast", "scikit_learn"),
)
# Each connection sends the texts in turn.
WRK_SCRIPT = """
local prepared, n = {}, 0
init = function(args)
  for body in io.lines(args[1]) do
    prepared[#prepared + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
request = function() n = n % #prepared + 1; return prepared[n] end
"""


def ours(alias: str):
    """Through the call that the manual shows, which builds every answer in full."""
    model = load_model(SHIPPED_MODELS[alias])

    def predict(texts):
        return [
            (chances := answer.get("probabilities")) is not None and chances["positive"] > chances["negative"]
            for answer in classify_many(model, texts)
        ]

    return model.manifest.data.train, predict


def in_process(contenders: dict, test) -> dict[str, float]:
    """Passes over the test part, in batches of 1,000, give both figures. Contenders take turns."""
    rates, (every, truth) = dict.fromkeys(contenders, 0.0), peers.polar(test)
    for turn in range(TURNS):
        for name, (trained, predict) in contenders.items():
            if turn and name in SLOW:
                continue
            step = 25 if name == "distilbert" else 1
            texts = every[::step]
            predict(texts[:20])
            started = time.perf_counter()
            found = [predict(texts[start : start + 1000]) for start in range(0, len(texts), 1000)]
            rates[name] = max(rates[name], len(texts) / (time.perf_counter() - started))
            if not turn:
                right = np.mean(np.concatenate(found) == truth[::step])
                print(f"{name}: trained on {trained:,}; {right:.2%} of {len(texts):,}")
    print(*(f"{name}: {rate:,.0f} reviews/s" for name, rate in rates.items()), sep="\n")
    for first, second in RATIOS:
        print(f"{first} against {second}: {rates[first] / rates[second]:.2f}×")
    return rates


@contextmanager
def plain_app(model: Path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start = [sys.executable, "-m", "uvicorn", "plain_app:app", "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        start, cwd=Path(__file__).parent, env=os.environ | {"PLAIN_APP_MODEL": model}, **quiet
    ) as server:
        try:
            api = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    api.get("/docs")
                    break
                time.sleep(0.2)
            yield api
        finally:
            server.terminate()


def batch_rate(api: httpx.Client, texts: list[str], **model) -> float:
    """Reviews a second."""
    items = [{"id": n, "text": text} for n, text in enumerate(texts[:10_000])]
    bodies = [json.dumps({"items": items[at : at + 1000], **model}) for at in range(0, len(items), 1000)]
    headers = {"Content-Type": "application/json"}
    seconds, _ = fastest(
        lambda: [api.post("/v1/batch-score", content=b, headers=headers).raise_for_status() for b in bodies]
    )
    return len(items) / seconds


def single_rate(api: httpx.Client, texts: list[str], folder: Path) -> tuple[float, str]:
    """Requests a second to classify, and their p99."""
    (folder / "bodies").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    (folder / "script.lua").write_text(WRK_SCRIPT)
    load = [
        "wrk",
        "-t1",
        "-c32",
        "-d10s",
        "--latency",
        "-s",
        "script.lua",
        f"{api.base_url}/v1/classify",
        "--",
        "bodies",
    ]
    subprocess.check_output([part.replace("-d10s", "-d2s") for part in load], cwd=folder)  # to warm up
    report = subprocess.check_output(load, cwd=folder, text=True)
    total, failed = (
        int((re.search(p, report) or [0, 0])[1]) for p in (r"(\d+) requests in", r"3xx responses: (\d+)")
    )
    assert failed < total / 1000 and "Socket errors" not in report, report  # a few texts are not in English
    rate, p99 = (re.search(pattern, report)[1] for pattern in (r"Requests/sec:\s+(\S+)", r"\n\s+99%\s+(\S+)"))
    return float(rate), p99


def servers(texts: list[str], cache: Path, folder: Path) -> None:
    with plain_app(cache / "scikit-learn.joblib") as api:
        their_batch, (their_single, their_p99) = batch_rate(api, texts), single_rate(api, texts, folder)
    started = time.perf_counter()
    with serving() as (api, server):
        api.post("/v1/classify", json={"text": "It works"}).raise_for_status()
        print(
            f"first start to first answer: {time.perf_counter() - started:.1f} s; idle API "
            f"{resident_megabytes(server.pid):.0f} MB"
        )
        for alias in SHIPPED_MODELS:
            batch = batch_rate(api, texts, model=alias)
            print(
                f"batch-score, {alias}: {batch:,.0f} against {their_batch:,.0f}/s, {batch / their_batch:.2f}×"
            )
        single, p99 = single_rate(api, texts, folder)
    print(
        f"classify, 32 connections: {single:,.0f} (p99 {p99}) against {their_single:,.0f} (p99 "
        f"{their_p99}), {single / their_single:.2f}×"
    )


def score_file(texts: list[str], rows: int, alias: str, rate: float, folder: Path) -> None:
    with (folder / "texts.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text")])
        csv.writer(file).writerows(enumerate(islice(cycle(texts), rows)))
    seconds, megabytes, _ = command(
        "score", folder / "texts.csv", "-o", folder / "out.csv", "--model", alias, "--sentiment-only"
    )
    print(
        f"score FILE, {alias}, {rows:,} rows: {rows / seconds:,.0f}/s, {rows / seconds / rate:.0%} of "
        f"in-process, {megabytes:.0f} MB"
    )


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--cache", type=Path, help="A folder that keeps the fitted peers between runs.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="For `score FILE`; 0 skips it.")
    arguments = parser.parse_args()
    examples = file_examples(arguments.corpus)[0]
    train, test = examples.part("train"), examples.part("test")
    with TemporaryDirectory() as name:
        folder, cache = Path(name), (arguments.cache or Path(name)).resolve()
        cache.mkdir(exist_ok=True)
        os.environ["RXPULSE_DATA_DIR"] = name
        rates = in_process(
            {a: ours(a) for a in SHIPPED_MODELS} | {p.__name__: p(train, cache) for p in PEERS}, test
        )
        servers(test.texts, cache, folder)
        for alias in SHIPPED_MODELS if arguments.rows else ():
            score_file(peers.polar(examples)[0], arguments.rows, alias, rates[alias], folder)


if __name__ == "__main__":
    main()
