import re

from rxpulse_ml.side_effects import vocabulary
from rxpulse_ml.side_effects.vocabulary import concepts, fingerprint, groups, synonyms
from rxpulse_ml.story.lexicon.entries import entries
from rxpulse_ml.story.manifest import read_manifest


def test_the_vocabulary_is_wide_and_plainly_named():
    names = [name for _, name, _ in entries("vocabulary.txt")]
    assert len(set(names)) == len(names)
    assert len(concepts()) >= 320
    assert {
        "cough",
        "muscle pain",
        "weight gain",
        "death",
        "perforation",
        "gastroparesis",
    } <= concepts().keys()
    assert all(re.fullmatch("[a-z][a-z .-]+", name) for item in concepts().items() for name in item)


def test_the_shipped_reader_knows_exactly_these_concepts():
    assert read_manifest().concepts == list(concepts())


def test_a_synonym_names_one_concept_and_nothing_else():
    assert (synonyms()["myalgia"], synonyms()["alopecia"]) == ("muscle pain", "hair loss")
    assert set(synonyms().values()) <= concepts().keys()
    assert len(synonyms()) == sum(len(names.split(", ")) for _, _, names in entries("synonyms.txt"))
    assert synonyms().keys().isdisjoint([*concepts(), *groups()])


def test_groups_hold_concepts_and_whole_body_systems():
    members = {member for _, _, listed in entries("groups.txt") for member in listed.split(", ")}
    assert members <= {*concepts(), *concepts().values()}
    assert groups().keys().isdisjoint(concepts())
    assert {"death", "suicide attempt", "blood clots"} <= set(groups()["serious"])
    assert "menstrual clots" not in groups()["serious"]
    assert "anxiety" in groups()["psychiatric"] and "nausea" in groups()["digestive"]


def test_the_fingerprint_follows_the_readers_version(monkeypatch):
    before = fingerprint()
    monkeypatch.setattr(vocabulary, "VERSION", vocabulary.VERSION + 1)
    assert fingerprint() != before
