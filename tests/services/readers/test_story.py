"""The shipped reader's findings, from the text to each interface's counts."""

import csv

import pandas
import polars
import pytest

import rxpulse
from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.model import load_model
from rxpulse_ml.story import reader
from rxpulse_ml.story.findings import Course, Dose, Ground, Mention, Story, Switch, Topic
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.drugs import side_effects
from rxpulse_services.files.exporting import review_table
from rxpulse_services.files.scoring import score_file
from rxpulse_services.names.mapping import correct_name
from rxpulse_services.readers.versions import label_of
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.corrections import correct_finding, list_corrections
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.moderation import erase_review
from tests.support.reviews import write_csv

LEFT = "10 mg gave me a dry cough, so I stopped taking it and my doctor switched me to Cozar."
CAME = "I switched to this from Norvasc because of swollen ankles. I am still taking it and it works."
COST = "It worked, but my insurance will not cover it and it is too expensive, so I had to stop."
ZAPS = "If I miss a dose I get terrible withdrawal with brain zaps."
ACHES = "This drug gave me muscle pain and made me depressed."
TEXTS = LEFT, CAME, COST, ZAPS, ACHES


def at(text, words):
    return text.index(words), text.index(words) + len(words)


def story(status="unclear", reasons=(), came=(), went=(), mentions=(), topics=(), doses=()):
    return Story(
        mentions,
        Course(status, tuple(Ground(0, 0, reason, 1) for reason in reasons), came, went, 0, 0),
        topics,
        doses,
    )


STORIES = {
    LEFT: story(
        "stopped",
        ["side_effects"],
        went=[Switch(*at(LEFT, "Cozar"), None)],
        mentions=[Mention(*at(LEFT, "cough"), "cough", "experienced", 0.9)],
        doses=[Dose(0, 5, 10.0, "mg")],
    ),
    CAME: story(
        "continuing",
        came=[Switch(*at(CAME, "Norvasc"), "side_effects")],
        mentions=[Mention(*at(CAME, "swollen"), "swelling", "other_drug", 0.9)],
    ),
    COST: story("stopped", ["cost"], topics=[Topic(0, len(COST), "cost", 0.9)]),
    ZAPS: story(mentions=[Mention(*at(ZAPS, "zaps"), "brain zaps", "withdrawal", 0.9)]),
    ACHES: story(
        mentions=[Mention(0, 4, name, "experienced", 0.9) for name in ("muscle pain", "depression")],
        doses=[Dose(0, 4, 10.0, None)],
    ),
}


@pytest.fixture
def having(store, load, monkeypatch):
    """The stories are given, so that what becomes of them does not depend on the network's weights."""
    monkeypatch.setattr(reader, "read_stories", lambda texts, *_: [STORIES[text] for text in texts])
    load([{"drug": "lisinopril", "text": text, "satisfaction": 3} for text in (*TEXTS, "")])
    analyse_reviews(store)
    return lambda **filters: {r.text: r for r in list_reviews(store, "lisinopril", Filters(**filters)).items}


def test_every_kind_filters(having):
    for filters, expected in [
        ({"course": "stopped"}, {LEFT, COST}),
        ({"course": "Stopped", "reason": "side effects"}, {LEFT}),
        ({"reason": "cost", "topic": "cost"}, {COST}),
        ({"dose": "10MG"}, {LEFT, ACHES}),
        ({"dose": "10 mcg"}, {ACHES}),
        ({"dose": "20 mg"}, set()),
        ({"switched_to": "cozaar"}, {LEFT}),
        ({"switched_from": "amlodipine"}, {CAME}),
        ({"switched_from": "any", "switch_reason": "side_effects"}, {CAME}),
        ({"switch_reason": "cost"}, set()),
        ({"withdrawal_effect": "brain zaps"}, {ZAPS}),
        ({"side_effect": "brain zaps"}, set()),
        ({"side_effect": ["myalgia", "psychiatric"]}, {ACHES}),
        ({"any_side_effect": ["myalgia", "cough"]}, {LEFT, ACHES}),
        ({"without_side_effect": "any"}, {CAME, COST, ZAPS}),
        ({"read_for": "course"}, set(TEXTS)),
    ]:
        assert set(having(**filters)) == expected, filters
    for filters in ({"course": "paused"}, {"dose": "lots"}, {"read_for": "mood"}, {"switch_reason": "x"}):
        with pytest.raises(InvalidInputError):
            having(**filters)
    with pytest.raises(NotFoundError, match="Did you mean: myalgia"):
        having(wanted_effect="myalga")


def test_an_export_has_every_kind_and_says_what_waits(store, load, having):
    load([{"drug": "lisinopril", "text": "It is new to me.", "satisfaction": 3}])
    table, _ = review_table(store)
    rows = {
        row["text"]: row for row in (dict(zip(table.columns, cells, strict=True)) for cells in table.rows)
    }
    names = "side_effects", "course", "stop_reasons", "switched_to", "topics", "doses", "reader"
    assert [rows[LEFT][name] for name in names] == [
        "cough",
        "stopped",
        "side_effects",
        "losartan",
        "",
        "10 mg",
        label_of(),
    ]
    assert [rows["It is new to me."][name] for name in names] == [None] * 6 + ["not analysed"]


def test_a_wrong_stop_takes_its_reasons_along_and_the_mark_goes_with_the_review(store, having):
    review_id = having()[LEFT].id
    correct_finding(store, review_id, "course", "stopped")
    found = {(finding.kind, finding.value) for finding in having(course="unclear")[LEFT].findings}
    assert {kind for kind, _ in found}.isdisjoint({"reason", "switched_to"})
    assert ("side_effect", "cough") in found
    erase_review(store, review_id)
    assert list_corrections(store).items == []


def test_a_renamed_drugs_reviews_are_read_for_the_new_drug(store, load):
    load([{"drug": "Mypill", "text": "Lisinopril gave me a dry cough.", "satisfaction": 1}])
    correct_name(store, "Mypill", "losartan")
    analyse_reviews(store)
    assert side_effects.VIEW.ask(store, "losartan").items == []
    correct_name(store, "Mypill", "lisinopril")
    assert side_effects.VIEW.ask(store, "lisinopril").waiting == 1
    analyse_reviews(store)
    assert [effect.concept for effect in side_effects.VIEW.ask(store, "lisinopril").items] == ["cough"]


@pytest.mark.parametrize("frames", [pandas, polars])
def test_a_frames_drug_column_guides_the_reading(frames):
    texts = ["Lisinopril gave me a dry cough."] * 3 + [None]
    frame = frames.DataFrame({"text": texts, "Drug": ["Zestril", "losartan", None, "losartan"]})
    table = rxpulse.analyse(frame, drug="valsartan")
    assert table.to_dict()["side_effects"] == ["cough", "", "", None]
    assert table.answer[1]["mentions"][0]["status"] == "other_drug"


def test_a_scored_file_gains_the_findings_unless_it_asks_for_sentiment_alone(tmp_path):
    def scored(**options):
        score_file(load_model(), source, tmp_path / "out.csv", **options)
        return list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))

    rows = [{"text": text, "drug": "lisinopril", "topics": "own"} for text in (LEFT, "...")]
    source = write_csv(tmp_path / "in.csv", rows)
    read, refused = scored()
    found = [read[f"rxpulse_{name}"] for name in ("side_effects", "course", "switched_to", "doses")]
    assert found == ["cough", "stopped", "losartan", "10 mg"]
    assert (read["topics"], refused["rxpulse_course"], bool(refused["error"])) == ("own", "", True)
    assert scored(sentiment_only=True)[0] == {k: v for k, v in read.items() if not k.startswith("rxpulse_")}
