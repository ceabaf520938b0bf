import csv
import json
from pathlib import Path
from random import Random

import numpy as np
import pytest

from rxpulse_ml.story import outputs as out
from rxpulse_ml.story.findings import REASONS
from rxpulse_ml.story.lexicon.entries import concepts
from rxpulse_ml.story.manifest import SHIPPED, Thresholds, read_manifest
from rxpulse_ml.story.reader import Network, Reader
from rxpulse_ml.story.training.corpus import Review
from rxpulse_ml.story.training.examples import UNKNOWN, labelled_example
from rxpulse_ml.story.training.invented import invent
from rxpulse_ml.story.training.labels import Labelled, Labels, read_labels
from rxpulse_ml.story.training.scoring import choose_thresholds, labelled_claims, score
from rxpulse_ml.story.training.selection import training_texts
from rxpulse_ml.text.split import split_of, text_hash
from tests.support.encoders import tiny_encoder

LABELS = Path(__file__).parents[3] / "benchmarks" / "side_effects_labels"


def test_offsets_survive_another_spelling_of_the_punctuation(tmp_path):
    labels = Labels(hash=1, mentions=[(1, 13, "insomnia", "experienced")])
    (tmp_path / "labels").write_text(labels.model_dump_json())
    for text in "I couldn't sleep.", '  "I" couldnâ??t  sleep':
        (start, end, *_), *_ = read_labels(tmp_path / "labels", {1: Review(text)})[0].labels.mentions
        assert text[start:end].startswith("could") and text[start:end].endswith("sleep")


@pytest.mark.parametrize("path", sorted(LABELS.glob("*.jsonl")), ids=lambda path: path.stem)
def test_labels_keep_to_their_split_and_to_known_concepts(path):
    stored = [Labels.model_validate_json(line) for line in path.read_text().splitlines()]
    assert {split_of(labels.hash) for labels in stored} == {path.stem.split("-")[0]}
    assert {mention[2] for labels in stored for mention in labels.mentions} <= {*concepts(), "other"}


def test_invented_sentences_leave_no_slot_unfilled():
    texts = invent(LABELS / "invented.txt", ["nausea"], 2, Random(0))
    assert not any(set(one.review.text) & set("{}[]|\\") for one in texts)
    assert {mention[2] for one in texts for mention in one.labels.mentions} <= concepts().keys()


def test_no_held_out_text_or_near_copy_is_learned_from():
    opening = "This long opening is shared by a test review and by its edited copy in the training split, "
    corpus = {
        0: Review(opening + "a"),
        11: Review("validation"),
        50: Review(opening + "b"),
        51: Review("own"),
    }
    assert list(training_texts(corpus)) == [51]


def test_a_score_compares_claims_review_by_review():
    wanted, given = [{"x": {"a", "b"}}, {"x": {"c"}}], [{"x": {"a"}}, {"x": {"b"}}]
    assert dict(score(wanted, given, "x")) == {"precision": 0.5, "recall": 0.333, "f1": 0.4, "labelled": 3}
    assert score(wanted, given, "x", {"a"}).f1 == 1


def test_a_review_labelled_for_its_course_alone_teaches_and_scores_nothing_else():
    text = "The nausea made me quit, so I use Paxil."
    labels = Labels(whole=False, course="stopped", evidence=[(19, 23)], switched_to=[(34, 39, "", None)])
    labelled = Labelled(Review(text), labels)
    reading = Network(SHIPPED, read_manifest().concepts).reading(text, (), None)
    example = labelled_example(labelled, reading.inputs, list(concepts()))
    assert not example.words[:, out.STATUS].any() and (example.whole[out.TEXT_TOPICS] == UNKNOWN).all()
    marked = [example.words[:, column].nonzero()[0] for column in (out.EVIDENCE, out.SWITCH.stop - 1)]
    assert [[reading.inputs.words[place] for place in places] for places in marked] == [["quit"], ["paxil"]]
    wanted = [labelled_claims(labelled), {"side effects": {"rash"}}]
    assert score(wanted, [{"side effects": {"nausea"}}, wanted[1]], "side effects").precision == 1


def test_only_a_reason_with_many_labels_gets_a_threshold_of_its_own():
    reading = Network(SHIPPED, read_manifest().concepts).reading("I stopped.", (), None)
    readings, validation = [], []
    for reason, labelled in ("not_working", 20), ("cost", 19):
        for chance, reasons in [(0.62, [reason])] * labelled + [(0.57, [])] * 30:
            whole = np.zeros_like(reading.answer.whole)
            whole[out.COURSE.start], whole[out.STOP_REASONS.start + REASONS.index(reason)] = 1, chance
            readings.append(reading._replace(answer=reading.answer._replace(whole=whole)))
            validation.append(Labelled(Review(reading.text), Labels(course="stopped", reasons=reasons)))
    chosen = choose_thresholds(validation, readings, list(concepts()), set()).reasons
    assert (chosen["not_working"], chosen["cost"]) == (0.6, Thresholds().reasons["cost"])


def test_training_makes_a_reader_and_resumes(tmp_path, capsys):
    from rxpulse_ml.story.training.__main__ import main

    texts = [f"Day {day}: it gave me {effect}." for day in range(60) for effect in ("nausea", "hives")]
    with (tmp_path / "reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("drug", "text"), *(("aspirin", text) for text in texts)])
    for part, some in ("train", texts[20:80]), ("validation", texts[80:100]):
        lines = []
        for text in some:
            effect, end = text.split()[-1][:-1], sum(map(str.isalnum, text))
            mention = [end - len(effect), end, effect, "experienced"]
            lines.append(json.dumps({"hash": text_hash(text), "course": "unclear", "mentions": [mention]}))
        (tmp_path / f"{part}.jsonl").write_text("\n".join(lines))
    (tmp_path / "invented.txt").write_text("No {dn}.\n")
    folder = tmp_path / "reader"
    command = [tmp_path / "reviews.csv", "-o", folder, "--labels", tmp_path, "--teacher", tiny_encoder()]
    command = [*map(str, command), "--teacher-epochs", "12", "--distilled", "9"]
    command += ["--student-epochs", "20", "--finishing-epochs", "8"]

    main(command)
    reader = Reader(folder)
    assert (reader.manifest.labelled_reviews, reader.manifest.distilled_reviews) == (60, 9)
    assert [one[:4] for one in reader.read(["Day 99: it gave me hives."])[0].mentions] == [
        (19, 24, "hives", "experienced")
    ]

    saved = {path: path.stat().st_mtime_ns for path in (folder / "work").iterdir()}
    graph = (folder / "network.onnx").read_bytes()
    main(command)
    assert {path: path.stat().st_mtime_ns for path in saved} == saved
    assert (folder / "network.onnx").read_bytes() == graph

    (tmp_path / "reviews.csv").write_text("text\nnothing that is labelled\n")
    with pytest.raises(SystemExit):
        main(command)
    assert "labels point to no training" in capsys.readouterr().err
