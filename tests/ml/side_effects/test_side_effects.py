import re
import subprocess
import sys
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_ml.side_effects import vocabulary
from rxpulse_ml.side_effects.extract import extract
from rxpulse_ml.side_effects.matcher import matcher
from rxpulse_ml.side_effects.vocabulary import concepts, entries, fingerprint
from rxpulse_ml.side_effects.words import pieces_of, words_of


def statuses(text, *context):
    return {mention.concept: mention.status for mention in extract(text, *context)}


def quoted(text):
    return [text[mention.start : mention.end] for mention in extract(text)]


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ("couldn't sleep", ["insomnia"]),
        ("having a hard time staying asleep", ["insomnia"]),
        ("packed on 20 lbs", ["weight gain"]),
        ("put on about twelve pounds", ["weight gain"]),
        ("dropped 7.5 kg", ["weight loss"]),
        ("felt like a zombie", ["feeling like a zombie"]),
        ("a DRY COUGH", ["cough"]),
        ("muscle aches", ["muscle pain"]),
        ("sore muscles", ["muscle pain"]),
        ("my muscles started to really hurt", ["muscle pain"]),
        ("sick to my stomache", ["nausea"]),
        ("diarhea and dizzyness", ["diarrhea", "dizziness"]),
        ("both ankles were swollen", ["leg swelling"]),
        ("swelling of the tongue", ["facial swelling"]),
        ("muscle and joint pain", ["muscle pain", "joint pain"]),
        ("pain in my neck and my legs", ["neck pain", "leg pain"]),
        ("hair loss weight gain", ["hair loss", "weight gain"]),
        ("no taste", ["loss of taste"]),
        ("no bad taste", ["altered taste"]),
        ("my pain pills and cough syrup", []),
        ("I'll sleep on it", []),
        ("my back. Pain", ["pain"]),
    ],
)
def test_wordings_map_to_concepts(wording, expected):
    assert [concept for _, _, concept in matcher().find(words_of(pieces_of(wording)))] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("By day three I had hives and a fever.", {"hives": "experienced", "fever": "experienced"}),
        ("The heartburn wore off after the first week.", {"heartburn": "experienced"}),
        ("I get brain zaps whenever I skip a pill.", {"brain zaps": "experienced"}),
        ("My father became confused on it.", {"confusion": "experienced"}),
        (
            "Since then, no energy and no appetite.",
            {"fatigue": "experienced", "loss of appetite": "experienced"},
        ),
        ("So far no sleep problems.", {"insomnia": "denied"}),
        ("We never saw any rash, gas or chills.", {"rash": "denied", "gas": "denied", "chills": "denied"}),
        ("It did not cause nausea but my hair fell out.", {"nausea": "denied", "hair loss": "experienced"}),
        ("These tablets relieved my migraines.", {"migraine": "relieved"}),
        ("The nurse warned me about bruising.", {"bruising": "feared"}),
        ("I was put on this for arthritis.", {"arthritis": "condition"}),
        ("Celexa made me dizzy, so we switched to this.", {"dizziness": "other_drug"}),
    ],
)
def test_statuses(text, expected):
    assert statuses(text) == expected


def test_the_reviewed_drug_is_told_from_others_by_name():
    text = "I tried Paxil and it made me drowsy."
    assert statuses(text, None, ["paroxetine", "paxil"]) == {"drowsiness": "experienced"}
    assert statuses(text, None, ["sertraline", "zoloft"]) == {"drowsiness": "other_drug"}


@pytest.mark.parametrize(
    ("effect", "concept", "condition", "names"),
    [
        ("insomnia", "insomnia", "Chronic Trouble Sleeping", []),
        ("a cough", "cough", "Cough", []),
        ("hot flashes", "hot flashes", "&amp;quot;Change of Life&amp;quot; Signs", []),
        ("weight loss", "weight loss", "Other", ["phentermine"]),
        ("joint pain", "joint pain", None, ["hydrocodone / acetaminophen"]),
    ],
)
def test_what_is_treated_is_never_a_side_effect(effect, concept, condition, names):
    text = f"It gave me {effect} and diarrhea."
    assert statuses(text)[concept] == "experienced"
    assert statuses(text, condition, names) == {concept: "condition", "diarrhea": "experienced"}


def test_offsets_index_the_text_as_given():
    text = "İß😀\ud800 &quot;Awful&quot;: I couldn&#39;t sleep, can’t focus &amp; had NAUSEA, couldnâ€™t eat"
    assert quoted(text) == ["couldn&#39;t sleep", "can’t focus", "NAUSEA", "couldnâ€™t eat"]


FRAGMENTS = [
    "no ",
    "leg",
    " and ",
    "back ",
    "pain",
    " in my ",
    "&#39;",
    "&amp;",
    "&#1;",
    "'",
    "ll",
    ".",
    "9",
    ",",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join))
def test_mentions_are_ordered_and_apart_in_any_text(text):
    assert sum(map(len, pieces_of(text))) == len(text)
    mentions = extract(text)
    assert all(0 <= mention.start < mention.end <= len(text) for mention in mentions)
    assert all(one.end <= following.start for one, following in pairwise(mentions))


@pytest.mark.parametrize(
    "piece", ["nausea, ", "rash then ", "no ", "leg was ", "a'", "&amp;", "1", "é", "Paxil "]
)
def test_time_is_linear(piece):
    def seconds(length):
        text = "cough " + piece * (length // len(piece))
        started = time.process_time()
        extract(text)
        return time.process_time() - started

    seconds(2_000)
    assert min(seconds(20_000) for _ in range(3)) < 30 * seconds(2_000) + 0.02


def test_the_vocabulary_is_wide_and_plainly_named():
    names = [name for _, name, _ in entries("vocabulary.txt")]
    assert len(set(names)) == len(names)
    assert len(concepts()) >= 200
    assert {"cough", "muscle pain", "weight gain", "insomnia", "nausea"} <= concepts().keys()
    assert all(re.fullmatch("[a-z][a-z -]+", name) for item in concepts().items() for name in item)


def test_data_files_name_only_known_concepts():
    lists = [value for _, _, value in entries("indications.txt")]
    lists += [value for section, _, value in entries("cues.txt") if section == "kinds"]
    assert {name.strip() for names in lists for name in re.split("[,|]", names)} - {""} <= concepts().keys()


def test_the_fingerprint_follows_code_and_data(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setattr(vocabulary, "DATA", tmp_path / "data")
    seen = set()
    for name, content in ("extract.py", "1"), ("extract.py", "2"), ("data/cues.txt", "1"):
        (tmp_path / name).write_text(content)
        seen.add(fingerprint.__wrapped__())
    assert len(seen) == 3


def test_extraction_loads_no_heavy_library():
    script = "import sys, rxpulse_ml.side_effects.extract as e; e.extract('rash'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "sklearn", "torch"}.isdisjoint(loaded)
