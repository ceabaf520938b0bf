"""How well and how fast the reader reads, on reviews that it was not trained on."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path

from rxpulse_ml.story.findings import STATUSES, TOPICS
from rxpulse_ml.story.manifest import SHIPPED, HeldOut, Score
from rxpulse_ml.story.reader import Reader
from rxpulse_ml.story.training.corpus import Review, read_corpus
from rxpulse_ml.story.training.labels import Labelled, Labels, read_labels
from rxpulse_ml.story.training.psytar import read_psytar
from rxpulse_ml.story.training.scoring import (
    Claims,
    common_effects,
    found_claims,
    labelled_claims,
    score,
    score_of,
)
from rxpulse_services.names.classes import classes_of
from rxpulse_services.names.ingredients import drug_name, names_of

LABELS = Path(__file__).with_name("side_effects_labels")
MEASURES = ("side effects", "stopped", "reasons", "switches", "topics", "doses")
LEAST_IN_CLASS = 100
EARLIER = """
import json, sys, time
from rxpulse_ml.side_effects.extract import extract
reviews = json.load(sys.stdin)
[extract(text, condition, names) for text, names, condition in reviews]
started = time.process_time()
found = [extract(text, condition, names) for text, names, condition in reviews]
json.dump([found, time.process_time() - started], sys.stdout)
"""

Table = dict[str, dict[str, Score]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="The review files that the labels point to.")
    parser.add_argument("--psytar", type=Path, required=True, help="PsyTAR_dataset.xlsx")
    parser.add_argument("--reader", type=Path, default=SHIPPED, help="A folder that training wrote.")
    parser.add_argument("--validation", action="store_true", help="Leave the held-out reviews unread.")
    parser.add_argument("--earlier", type=Path, help="The ml folder of version 0.1.0, to compare with.")
    parser.add_argument("--record", action="store_true", help="Keep the headline figures in the manifest.")
    arguments = parser.parse_args()
    if arguments.record and arguments.validation:
        parser.error("Only held-out figures can be recorded.")
    reader, corpus = Reader(arguments.reader), read_corpus(arguments.files)
    common = common_effects(read_labels(LABELS / "train.jsonl", corpus))
    # The reviews that were labelled twice count once for each labelling.
    parts = ["validation"] if arguments.validation else ["test-a", "test-b", "test-course"]
    labellings = {part: read_labels(LABELS / f"{part}.jsonl", corpus) for part in parts}
    labelled = [one for part in labellings.values() for one in part]
    reviews, gold = [as_in_a_store(one.review) for one in labelled], list(map(labelled_claims, labelled))
    named, bare = (
        [found_claims(*pair) for pair in zip(labelled, stories, strict=True)]
        for stories in (reader.read(*zip(*reviews, strict=True)), reader.read([one.text for one in reviews]))
    )
    table = {"with drug": scores(gold, named, common), "text alone": scores(gold, bare, common)}
    if not arguments.validation:
        twice = len(labellings["test-a"])
        table["test-b against test-a"] = scores(gold[:twice], gold[twice : 2 * twice], common)
        table["with drug, labelled whole"] = scores(gold[: 2 * twice], named[: 2 * twice], common)
    if arguments.earlier:
        found = earlier_findings(arguments.earlier, reviews)[0]
        claims = [
            labelled_claims(Labelled(one, Labels(mentions=spans)))
            for one, spans in zip(reviews, found, strict=True)
        ]
        table["0.1.0, with drug"] = scores(gold, claims, common)
    count = len({one.labels.hash for one in labelled})
    print(f"{count} reviews. Precision / recall / F1 (labelled).")
    show(table)
    for title, given in ("with drug", named), ("text alone", bare):
        print(f"By class, {title}")
        show(by_class(reviews, gold, given, common))
    show({"with drug": (details := in_detail(gold, named))}, across=False)

    if not arguments.validation:
        show(psytar_scores(reader, read_psytar(arguments.psytar, held_out=True)))
    report_speed(reader, list(corpus.values()), arguments.earlier)
    if arguments.record:
        reader.manifest.held_out = HeldOut(reviews=count, scores=table["with drug"] | details)
        reader.manifest.save(arguments.reader)


def as_in_a_store(review: Review) -> Review:
    """With the drug's ingredient and all its brands."""
    names = {name for product in review.drug_names for name in names_of(drug_name(product))}
    return review._replace(drug_names=tuple(sorted(names)))


def scores(
    wanted: Sequence[Claims], given: Sequence[Claims], common: Collection[Hashable]
) -> dict[str, Score]:
    headline = {measure: score(wanted, given, measure) for measure in MEASURES}
    return {"common side effects": score(wanted, given, "side effects", common), **headline}


def in_detail(wanted: Sequence[Claims], given: Sequence[Claims]) -> dict[str, Score]:
    pairs = {pair for claims in (*wanted, *given) for pair in claims.get("other statuses", ())}
    reasons = sorted({reason for claims in wanted for reason in claims["reasons"]})
    return {
        **{
            f"status {status}": score(
                wanted, given, "other statuses", {one for one in pairs if one[1] == status}
            )
            for status in STATUSES[1:]
        },
        "switch reasons": score(wanted, given, "switch reasons"),
        "continuing": score(wanted, given, "continuing"),
        **{f"reason {reason}": score(wanted, given, "reasons", {reason}) for reason in reasons},
        **{f"topic {topic}": score(wanted, given, "topics", {topic}) for topic in TOPICS},
    }


def by_class(
    reviews: Sequence[Review],
    wanted: Sequence[Claims],
    given: Sequence[Claims],
    common: Collection[Hashable],
) -> Table:
    classes = [classes_of(drug_name(review.drug_names[0])) if review.drug_names else () for review in reviews]
    names = [found[0].name if found else "others" for found in classes]
    sizes = Counter(dict(zip(reviews, names, strict=True)).values())
    names = [name if sizes[name] >= LEAST_IN_CLASS else "others" for name in names]
    table = {}
    for name, _ in Counter(names).most_common():
        rows = [row for row, own in enumerate(names) if own == name]
        table[f"{name} ({len({reviews[row] for row in rows})})"] = scores(
            [wanted[i] for i in rows], [given[i] for i in rows], common
        )
    return table


def psytar_scores(reader: Reader, texts: Sequence[Labelled]) -> Table:
    """A mention is right, and a marked span is found, when it overlaps one of the other side."""
    table: Table = {}
    for title, drugs in ("with drug", [one.review.drug_names for one in texts]), ("text alone", None):
        stories = reader.read([one.review.text for one in texts], drugs)
        for name, statuses in (
            ("adverse", {"experienced"}),
            ("with withdrawal", {"experienced", "withdrawal"}),
        ):
            right, hit = [], []
            for one, story in zip(texts, stories, strict=True):
                marked, found = (
                    [s for s in spans if s[3] in statuses] for spans in (one.labels.mentions, story.mentions)
                )
                right += [any(a[0] < b[1] and b[0] < a[1] for b in marked) for a in found]
                hit += [any(a[0] < b[1] and b[0] < a[1] for b in found) for a in marked]
            table.setdefault(f"PsyTAR, {title}", {})[name] = score_of(
                sum(right) / len(right), sum(hit) / len(hit), len(hit)
            )
    return table


def earlier_findings(folder: Path, reviews: Sequence[Review]) -> tuple[list[list[tuple]], float]:
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return json.loads(
        subprocess.check_output(
            [sys.executable, "-c", EARLIER], input=json.dumps(reviews), text=True, env=environment
        )
    )


def report_speed(reader: Reader, corpus: Sequence[Review], earlier: Path | None) -> None:
    """Each is timed on its second pass, since a whole corpus pays once for what is cached."""
    reviews = [as_in_a_store(review) for review in corpus[::30]]
    for _ in range(2):
        started = time.process_time()
        reader.read(*zip(*reviews, strict=True))
    print(f"{len(reviews) / (time.process_time() - started):,.0f} reviews per CPU second")
    if earlier:
        print(f"0.1.0: {len(reviews) / earlier_findings(earlier, reviews)[1]:,.0f}")


def show(table: Table, across: bool = True) -> None:
    for title, row in table.items():
        cells = [
            f"{name} {s.precision:.3f} / {s.recall:.3f} / {s.f1:.3f} ({s.labelled})"
            for name, s in row.items()
        ]
        print(f"{title}:", *cells, sep=" | " if across else "\n  ")
    print()


if __name__ == "__main__":
    main()
