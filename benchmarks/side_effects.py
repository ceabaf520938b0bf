"""How well and how fast side effects are found, on texts that the extractor was not built from."""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Collection

import numpy as np
from side_effects_data import Review, data_arguments, model_labelled, overlap, read_corpus, read_psytar

from rxpulse_ml.side_effects.extract import Mention, extract

START = """
import time
started = time.process_time()
from rxpulse_ml.side_effects.extract import extract
imported = time.process_time()
extract("nausea", "Pain", ["aspirin"])
print(f"import {imported - started:.2f} s, set-up {time.process_time() - imported:.2f} s")
"""


def main() -> None:
    arguments = data_arguments(__doc__)
    corpus = read_corpus(arguments.corpus)
    report_speed(list(corpus.values()))
    psytar = read_psytar(arguments.psytar, held_out=True)
    found = [extract(review.text) for review in psytar]
    print(f"PsyTAR, {len(psytar) // 2} reviews")
    report_spans("  ADR", psytar, found, ["ADR"], fields=2)
    report_spans("  ADR and withdrawal", psytar, found, ["ADR", "WD"], fields=2)
    webmd = model_labelled(corpus, "test")
    print(f"WebMD, {len(webmd)} model-labelled reviews")
    report_spans("  text alone", webmd, [extract(review.text) for review in webmd], ["experienced"])
    found = [extract(review.text, review.condition, review.drug_names) for review in webmd]
    report_spans("  with condition and drug", webmd, found, ["experienced"])
    report_agreement(webmd, found)


def report_spans(
    name: str, reviews: list[Review], found: list[list[Mention]], gold: Collection[str], fields: int = 1
) -> None:
    """A mention is right, and a gold span is found, when it overlaps one of the other side."""
    counts = []
    for review, mentions in zip(reviews, found, strict=True):
        wanted = [span for span in review.spans if span[3] in gold]
        given = [mention for mention in mentions if mention.status == "experienced"]
        right = sum(any(overlap(mention, span) for span in wanted) for mention in given)
        hit = sum(any(overlap(mention, span) for mention in given) for span in wanted)
        counts.append((right, len(given), hit, len(wanted)))
    by_review = np.array(counts).reshape(-1, fields, 4).sum(axis=1)
    draws = np.random.default_rng(0).integers(len(by_review), size=(2000, len(by_review)))
    lows, highs = np.percentile(scores(by_review[draws].sum(axis=1)), [2.5, 97.5], axis=1)
    figures = zip(("precision", "recall", "F1"), scores(by_review.sum(axis=0)), lows, highs, strict=True)
    shown = ", ".join(f"{label} {score:.3f} ({low:.2f}–{high:.2f})" for label, score, low, high in figures)
    print(f"{name}: {by_review[:, 3].sum()} gold spans, {shown}")


def scores(counts: np.ndarray) -> np.ndarray:
    right, given, hit, wanted = counts.T
    precision, recall = right / given, hit / wanted
    return np.array([precision, recall, 2 * precision * recall / (precision + recall)])


def report_agreement(reviews: list[Review], found: list[list[Mention]]) -> None:
    concepts, given, labelled, agreed = [], Counter[str](), Counter[str](), Counter[str]()
    for review, mentions in zip(reviews, found, strict=True):
        labelled.update(span[3] for span in review.spans)
        for mention in mentions:
            given[mention.status] += 1
            same = [span[2] for span in review.spans if overlap(mention, span) and span[3] == mention.status]
            agreed[mention.status] += bool(same)
            if same and mention.status == "experienced":
                concepts.append(mention.concept in same)
    print(f"  concept right for {sum(concepts)} of {len(concepts)} side effects found")
    for status, count in labelled.most_common():
        print(f"  {status}: {count} labelled, {given[status]} given, {agreed[status]} of those right")


def report_speed(reviews: list[Review]) -> None:
    print(subprocess.check_output([sys.executable, "-c", START], text=True), end="")
    calls = [(review.text, review.condition, review.drug_names) for review in reviews]
    started = time.process_time()
    for call in calls:
        extract(*call)
    rate = len(calls) / (time.process_time() - started)
    length = np.mean([len(review.text) for review in reviews])
    print(f"{rate:,.0f} reviews per CPU second over {len(calls):,} reviews of {length:.0f} characters")


if __name__ == "__main__":
    main()
