"""Times this install against another, such as the last release, in one run.

The other is the command that runs it: `/path/to/venv/bin/rxpulse`, or `env PYTHONPATH=… rxpulse`.
"""

import csv
import gzip
import os
import shlex
import subprocess
import sys
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from tile_store import tile
from timing import RXPULSE, command, corpus_argument, fastest, serving

DRUG = "lisinopril"
VIEWS = (
    *(f"/v1/drugs/{{drug}}/{view}" for view in ("sentiment", "side-effects", "course", "topics", "doses")),
    "/v1/drugs/{drug}/rate?of=nausea",
    "/v1/side-effects/nausea/drugs",
    f"/v1/compare/findings?drugs={{drug}},{DRUG}",
    "/v1/conditions/Depression/drugs",
    "/drugs/{drug}",
)


def first_answer(run, corpus: Path):
    importing, _, _ = run("import", corpus)
    asking, _, found = run("drug", DRUG)
    assert found["scored"] and not found["unscored"]
    yield "Import the corpus", f"{importing:.1f} s"
    yield f"From the file to {DRUG}'s `drug` answer", f"{importing + asking:.1f} s"
    yield "Read every text, that `drug` command included", f"{asking + run('analyse')[0]:.0f} s"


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
            seconds, megabytes = min(run(name, subject)[:2] for _ in range(2))
            yield f"Large store: `{name}`", f"{seconds:.2f} s, {megabytes:.0f} MB"
    with serving(program) as (api, _):

        def milliseconds(path: str) -> float:
            return 1000 * fastest(lambda: api.get(path.format(drug=drug)).raise_for_status(), 1)[0]

        for path in VIEWS:
            if api.get(path.format(drug=drug)).status_code != 404:
                yield f"Large store: `{path}`", f"{median(milliseconds(path) for _ in range(5)):.0f} ms"
        after = []
        for review in api.get(f"/v1/drugs/{drug}/reviews?limit=5").json()["items"]:
            api.put(f"/v1/reviews/{review['id']}/verdict", json={"verdict": "advert"}).raise_for_status()
            after.append(milliseconds(VIEWS[0]))
        yield "Large store: sentiment just after a write", f"{median(after):.0f} ms"


def help_of(program: list[str], name: str) -> str:
    """Empty if it has no such command."""
    return subprocess.run([*program, name, "--help"], capture_output=True, text=True, check=False).stdout


def measure(program: list[str], corpus: Path, texts: list[str], rounds: int):
    def run(*arguments):
        return command(*arguments, program=program)

    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["RXPULSE_DATA_DIR"] = str(folder / "empty")
        yield from scoring(run, program, texts, folder)
        os.environ["RXPULSE_DATA_DIR"] = str(store := folder / "store")
        yield from first_answer(run, corpus)
        yield "Reviews in the large store", f"{tile(store, rounds):,}"
        yield from large_store(run, program)


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("other", type=shlex.split, help="The command that runs the other install.")
    parser.add_argument("--rounds", type=int, default=10, help="How often the large store holds the corpus.")
    arguments, table = parser.parse_args(), {}
    with gzip.open(arguments.corpus, "rt", newline="", encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file) if row["text"]]
    Random(0).shuffle(texts)
    for side, program in (("This", [RXPULSE]), ("Other", arguments.other)):
        for work, figure in measure(program, arguments.corpus, texts, arguments.rounds):
            print(f"{side}: {work}: {figure}", file=sys.stderr, flush=True)
            table.setdefault(work, {})[side] = figure
    print("| Work | Other | This |\n|---|---|---|")
    for work, figures in table.items():
        print(f"| {work} | {figures.get('Other', '')} | {figures.get('This', '')} |")


if __name__ == "__main__":
    main()
