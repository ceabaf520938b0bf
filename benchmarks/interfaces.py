"""Times the commands, endpoints and pages on a new store. RXPULSE_DATABASE_URL may name an empty database."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import command, corpus_argument, fastest, resident_megabytes, serving

TEXT = "It cleared my migraines in a week, though at first it made me dizzy and I could not sleep. " * 4


def timed(name: str, *arguments: object):
    seconds, megabytes, result = command(*(arguments or name.split()))
    print(f"rxpulse {name}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)
    return result


def stock(corpus: Path, model: str) -> tuple[str, str, str]:
    """Returns the two drugs and the condition with the most reviews."""
    command("models", "promote", model)
    timed("import", "import", corpus)
    with ThreadPoolExecutor() as pool:  # two at once, as two workers would
        list(pool.map(timed, ["analyse"] * 2))
    drugs, conditions = (
        sorted(timed(name)["items"], key=lambda item: -item["reviews"]) for name in ("drugs", "conditions")
    )
    print(f"{drugs[0]['name']} has {drugs[0]['reviews']:,} reviews")
    return drugs[0]["name"], drugs[1]["name"], next(c["name"] for c in conditions if c["name"] != "Other")


def time_commands(drug: str, other: str, condition: str, folder: Path) -> None:
    for name, *arguments in (
        *((view, drug) for view in ("drug", "trend", "side-effects", "course", "topics", "doses", "reviews")),
        ("side-effect", "nausea"),
        ("compare", drug, other, "--by", "age,sex"),
        ("rank", condition),
        *((name, TEXT) for name in ("classify", "extract")),
        ("export", drug, "-o", folder / "reviews.csv"),
        ("backup", "-o", folder / "backup.zip"),
        *(
            [name]
            for name in ("flagged", "alerts", "models", "jobs", "keys", "names", "collections", "doctor")
        ),
    ):
        timed(name, name, *arguments)


def time_requests(drug: str, other: str, condition: str) -> None:
    with serving() as (api, server):
        seconds, _ = fastest(lambda: api.get(f"/v1/drugs/{drug}/sentiment").raise_for_status(), 1)
        print(f"start to the first sentiment: {seconds:.2f} s")
        items = [
            {"id": r["id"], "text": r["text"]}
            for r in api.get(f"/v1/drugs/{drug}/reviews?limit=1000").json()["items"]
        ]
        posts = {
            "/v1/classify": {"text": TEXT},
            "/v1/classify?explain": {"text": TEXT, "explain": True},
            "/v1/batch-score": {"items": items},
            "/v1/analyse": {"items": items[:100]},
            "/v1/side-effects/extract": {"text": TEXT},
        }
        views = (
            "sentiment",
            "breakdown?by=age,sex",
            "trend?interval=month",
            "side-effects",
            "side-effects?against=condition",
            "course",
            "topics",
            "doses",
            "rate?of=nausea",
        )
        paths = [f"/v1/drugs/{drug}/{view}" for view in (*views, "reviews", "reviews?q=dizzy")]
        paths += [f"/v1/compare?drugs={drug},{other}&by=age,sex", f"/v1/conditions/{condition}/drugs"]
        paths += [f"/v1/compare/findings?drugs={drug},{other}", "/v1/side-effects/nausea/drugs"]
        paths += [f"/v1/brief?drugs={drug}", "/v1/reviews?q=dizzy"]
        lists = (
            "classes",
            "imports",
            "changes",
            "webhooks",
            "drugs",
            "conditions",
            "reviews/flagged",
            "alerts",
            "jobs",
            "models",
            "tracked-drugs",
            "collections",
            "recipes",
        )
        paths += [*(f"/v1/{name}" for name in lists), "/readyz", "/metrics", *posts]
        paths += [
            "/",
            f"/drugs/{drug}",
            f"/drugs/{drug}/reviews",
            f"/compare?drugs={drug}&drugs={other}&by=age",
        ]
        paths += [
            f"/conditions/{condition}",
            "/suggestions?q=ser",
            "/drugs",
            "/conditions",
            "/operate",
            "/models",
        ]
        for path in paths:
            times, until = [], time.perf_counter() + 2
            while len(times) < 6 or (len(times) < 41 and time.perf_counter() < until):
                started = time.perf_counter()
                api.request("POST" if path in posts else "GET", path, json=posts.get(path)).raise_for_status()
                times.append(1000 * (time.perf_counter() - started))
            print(
                f"{path}: p95 {np.percentile(times[1:], 95):.0f} ms, median {np.median(times):.0f}, "
                f"first {times[0]:.0f}",
                flush=True,
            )
        review = items[0]["id"]
        api.put(f"/v1/reviews/{review}/verdict", json={"verdict": "genuine"}).raise_for_status()
        print(f"sentiment just after a change: {1000 * fastest(lambda: api.get(paths[0]), 1)[0]:.0f} ms")
        print(f"API process: {resident_megabytes(server.pid):.0f} MB")


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--model", default="production", help="The one that scores the stored reviews.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["RXPULSE_DATA_DIR"] = folder
        subjects = stock(arguments.corpus, arguments.model)
        time_commands(*subjects, Path(folder))
        time_requests(*subjects)


if __name__ == "__main__":
    main()
