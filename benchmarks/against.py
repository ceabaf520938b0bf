"""Times this install against another, such as the last release, in one run.

The other is the command that runs it: `/path/to/venv/bin/rxpulse`, or `env PYTHONPATH=… rxpulse`.
"""

import csv
import os
import shlex
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from stores import read_rows
from tile_store import tile
from timing import RXPULSE, command, corpus_argument, fastest, resident_megabytes, serving

DRUG = "lisinopril"
VIEWS = (
    *(f"/v1/drugs/{{drug}}/{view}" for view in ("sentiment", "side-effects", "course", "topics", "doses")),
    "/v1/drugs/{drug}/rate?of=nausea",
    "/v1/side-effects/nausea/drugs",
    f"/v1/compare/findings?drugs={{drug}},{DRUG}",
    "/v1/conditions/Depression/drugs",
    "/v1/drugs/{drug}/reviews?q=the",
    "/drugs/{drug}",
)


def first_answer(run, corpus: Path):
    importing, _, _ = run("import", corpus)
    asking, _, found = run("drug", DRUG)
    assert found["scored"] and not found["unscored"]
    yield "Import the corpus", f"{importing:.1f} s"
    yield f"From the file to {DRUG}'s `drug` answer", f"{importing + asking:.1f} s"
    yield "Read every text, that `drug` command included", f"{asking + run('analyse')[0]:.0f} s"


def refusals(run, program: list[str]):
    names = [item["name"] for item in run("drugs")[2]["items"] if item["name"].isalpha()]
    with serving(program) as (api, _):
        asking = (partial(api.get, f"/v1/drugs/{name[:3]}{name[4:]}x/sentiment") for name in names)
        times = [
            seconds for seconds, answer in (fastest(ask, 1) for ask in asking) if answer.status_code == 404
        ]
    yield "Refuse a misspelled drug, p99", f"{1000 * quantiles(times[1:], n=100)[-1]:.1f} ms"


def scoring(run, program: list[str], texts: list[str], folder: Path):
    sent = [{"id": n, "text": text} for n, text in enumerate(texts[:3000])]
    batches = [sent[at : at + 1000] for at in range(0, len(sent), 1000)]
    with serving(program) as (api, _):
        for model in ("production", "fast"):
            bodies = [{"items": items, "model": model} for items in batches]
            seconds, _ = fastest(
                lambda bodies=bodies: [api.post("/v1/batch-score", json=b).raise_for_status() for b in bodies]
            )
            yield f"batch-score, `{model}`", f"{len(sent) / seconds:,.0f} reviews/s"
    with (source := folder / "texts.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(rows := texts * 2)])
    # An install without this option adds no findings.
    alone = ["--sentiment-only"] * ("--sentiment-only" in help_of(program, "score"))
    seconds, _, _ = run("score", source, "-o", folder / "scored.csv", "--model", "fast", *alone)
    yield f"`score FILE`, `fast`, {len(rows):,} rows", f"{len(rows) / seconds:,.0f} reviews/s"


def large_store(run, program: list[str]):
    drug = max(run("drugs")[2]["items"], key=lambda item: item["reviews"])["name"]
    for name, subject in (("drug", drug), ("side-effects", drug), ("course", drug), ("rank", "Depression")):
        if help_of(program, name):
            seconds, megabytes = min(run(name, subject)[:2] for _ in range(3))
            yield f"At 1.5 million: `{name}`", f"{seconds:.2f} s, {megabytes:.0f} MB"
    with serving(program) as (api, server):

        def milliseconds(path: str) -> float:
            return 1000 * fastest(lambda: api.get(path.format(drug=drug)).raise_for_status(), 1)[0]

        def after_a_write(path: str) -> float:
            api.put(
                f"/v1/reviews/{next(reviews)['id']}/verdict", json={"verdict": "advert"}
            ).raise_for_status()
            return milliseconds(path)

        paths = [path for path in VIEWS if api.get(path.format(drug=drug)).status_code != 404]
        warm = [median(milliseconds(path) for _ in range(5)) for path in paths]
        reviews = iter(api.get(f"/v1/drugs/{drug}/reviews").json()["items"])
        for path, usual in zip(paths, warm, strict=True):
            after = median(after_a_write(path) for _ in range(3))
            yield f"At 1.5 million: `{path.format(drug='D')}`", f"{usual:.0f} ms, {after:.0f} after a write"
        yield "At 1.5 million: the service's peak", f"{resident_megabytes(server.pid, 'VmHWM'):.0f} MB"


def help_of(program: list[str], name: str) -> str:
    """Empty if it has no such command."""
    return subprocess.run([*program, name, "--help"], capture_output=True, text=True, check=False).stdout


def measure(program: list[str], corpus: Path, texts: list[str]):
    def run(*arguments):
        return command(*arguments, program=program)

    with TemporaryDirectory(ignore_cleanup_errors=True) as name:  # a job may outlast its server by a moment
        folder = Path(name)
        os.environ["RXPULSE_DATA_DIR"] = str(folder / "empty")
        yield from scoring(run, program, texts, folder)
        run("drug", "veltrazine", "--demo")  # so that no timed command has to compile its modules
        os.environ["RXPULSE_DATA_DIR"] = str(store := folder / "store")
        yield from first_answer(run, corpus)
        os.environ["RXPULSE_DATA_DIR"] = str(shutil.copytree(store, folder / "copy"))
        yield "Import the corpus again", f"{run('import', corpus)[0]:.1f} s"
        yield from refusals(run, program)
        os.environ["RXPULSE_DATA_DIR"] = str(store)
        yield "Reviews in the large store", f"{tile(store, 10):,}"
        yield from large_store(run, program)


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("other", type=shlex.split, help="The command that runs the other install.")
    arguments, table = parser.parse_args(), {}
    texts = [row["text"] for row in read_rows(arguments.corpus) if row["text"]]
    Random(0).shuffle(texts)
    for side, program in (("This", [RXPULSE]), ("Other", arguments.other)):
        for work, figure in measure(program, arguments.corpus, texts):
            print(f"{side}: {work}: {figure}", file=sys.stderr, flush=True)
            table.setdefault(work, {})[side] = figure
    print("| Work | Other | This |\n|---|---|---|")
    for work, figures in table.items():
        print(f"| {work} | {figures.get('Other', '')} | {figures.get('This', '')} |")


if __name__ == "__main__":
    main()
