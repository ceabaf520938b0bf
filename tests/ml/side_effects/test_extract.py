import pytest

from rxpulse_ml.side_effects.extract import extract


def statuses(text, *context):
    return {mention.concept: mention.status for mention in extract(text, *context)}


def quoted(text):
    return [text[mention.start : mention.end] for mention in extract(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("By day three I had hives and a fever.", {"hives": "experienced", "fever": "experienced"}),
        ("The heartburn wore off after the first week.", {"heartburn": "experienced"}),
        ("I get brain zaps whenever I skip a pill.", {"brain zaps": "withdrawal"}),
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


def test_offsets_index_the_text_as_given():
    text = "İß😀\ud800 &quot;Awful&quot;: I couldn&#39;t sleep, can’t focus &amp; had NAUSEA, couldnâ€™t eat"
    assert quoted(text) == ["couldn&#39;t sleep", "can’t focus", "NAUSEA", "couldnâ€™t eat"]


def test_a_mention_unpacks_as_four_fields():
    assert extract("It gave me a rash.") == [(13, 17, "rash", "experienced")]
