"""Times the commands and endpoints on a new store. RXPULSE_DATABASE_URL may name an empty database."""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from timing import RXPULSE, command, corpus_argument, fastest


def time_commands(corpus: Path, drug: str, folder: Path) -> None:
    for name, arguments in {
        "import, with scoring": ("import", corpus),
        "import again": ("import", corpus),
        "score": ("score", corpus, "-o", folder / "scored.csv"),
        "drug": ("drug", drug),
        "classify": ("classify", "It works"),
    }.items():
        seconds, megabytes, _ = command(*arguments)
        print(f"rxpulse {name}: {seconds:.1f} s, {megabytes:.0f} MB")


def time_endpoints(drug: str) -> None:
    started = time.perf_counter()
    serve = [RXPULSE, "serve", "--port", "0", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = json.loads(b"".join(iter(server.stdout.readline, b"}\n")) + b"}")["url"]
            api = httpx.Client(base_url=f"{url}/v1", timeout=60, trust_env=False)
            api.post("/classify", json={"text": "It works"}).raise_for_status()
            print(f"start to first answer: {time.perf_counter() - started:.1f} s")
            items = api.get(f"/drugs/{drug}/reviews?limit=1000").json()["items"]
            batch = {"items": [{"id": item["id"], "text": item["text"]} for item in items]}
            longest = max((item["text"] for item in items[:10]), key=len)
            for name, call in {
                "classify": lambda: api.post("/classify", json={"text": longest}),
                f"batch-score of {len(items)}": lambda: api.post("/batch-score", json=batch),
                "sentiment": lambda: api.get(f"/drugs/{drug}/sentiment"),
                "reviews": lambda: api.get(f"/drugs/{drug}/reviews"),
                "drugs": lambda: api.get("/drugs"),
            }.items():
                times = [1000 * fastest(lambda c=call: c().raise_for_status(), 1)[0] for _ in range(40)]
                print(f"{name}: median {statistics.median(times):.1f} ms, p95 {sorted(times)[37]:.1f} ms")
        finally:
            server.terminate()


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--drug", default="lisinopril")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["RXPULSE_DATA_DIR"] = folder
        time_commands(arguments.corpus, arguments.drug, Path(folder))
        time_endpoints(arguments.drug)


if __name__ == "__main__":
    main()
