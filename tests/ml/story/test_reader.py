import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_ml.story.doses import doses_at
from rxpulse_ml.story.grounds import with_grounds_placed
from rxpulse_ml.story.lexicon.words import pieces_of
from rxpulse_ml.story.outputs import TEXT_COLUMNS, Answer
from rxpulse_ml.story.reader import read_stories

WHOLE = (
    "I switched from Paxil because it stopped working. Zoloft 50 mg really helped my anxiety. "
    "But it gave me terrible diarrhea, and my insurance would not cover it. "
    "I stopped taking it last week and switched to Lexapro."
)


def read(text, *names):
    return read_stories([text], [names])[0]


def test_a_whole_story():
    story = read(WHOLE, "sertraline", "zoloft")

    def quoted(finding):
        return WHOLE[finding.start : finding.end]

    assert [(quoted(one), one.status) for one in story.mentions] == [
        ("anxiety", "relieved"),
        ("diarrhea", "experienced"),
    ]
    course = story.course
    assert course.status == "stopped" and "side_effects" in course.reasons
    assert quoted(course) == "I stopped taking it last week and switched to Lexapro."
    assert [(quoted(one), one.reason) for one in course.switched_from] == [("Paxil", "not_working")]
    assert [quoted(one) for one in course.switched_to] == ["Lexapro"]
    assert {one.topic: quoted(one) for one in story.topics} == {
        "benefit": "Zoloft 50 mg really helped my anxiety.",
        "cost": "But it gave me terrible diarrhea, and my insurance would not cover it.",
    }
    assert [(quoted(one), one.amount, one.unit) for one in story.doses] == [("50 mg", 50, "mg")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I quit because of the nausea.", ("side_effects",)),
        ("It did nothing for my pain, so I quit.", ("not_working",)),
        ("Too expensive, so I stopped.", ("cost",)),
        ("I had to stop because it is on backorder and no pharmacy has it in stock.", ("supply",)),
        ("I finished the ten day course and the infection is gone.", ("finished",)),
        ("I stopped taking it.", ()),
        ("It is too expensive, but I still take it every day.", ()),
    ],
)
def test_why_the_writer_stopped(text, expected):
    assert read(text).course.reasons == expected


def test_each_reason_has_the_sentence_that_gives_it():
    why = {
        "side_effects": "It gave me a terrible headache.",
        "not_working": "It did nothing at all for my blood pressure.",
        "cost": "My insurance will not cover it and I cannot afford it.",
    }
    for reason, sentence in why.items():
        text = f"My doctor prescribed this in March. {sentence} So I stopped taking it. Good luck to you all."
        (ground,) = read(text).course.grounds
        assert (ground.reason, text[ground.start : ground.end]) == (reason, sentence)


@pytest.mark.parametrize("name", ["Veltrazine", "Zorbexa", "quillomab"])
def test_a_switch_to_a_drug_that_no_table_knows_is_found(name):
    text = f"It gave me cramps all night. I stopped it and switched to {name}."
    assert [text[one.start : one.end] for one in read(text, "lisinopril").course.switched_to] == [name]


def test_a_text_of_thousands_of_sentences_is_not_read_again_thousands_of_times():
    text = "It did nothing for me, so I quit. " + "Oh well. " * 2000
    story, asked = read("It did nothing for me, so I quit."), []
    answer = Answer(None, np.zeros(TEXT_COLUMNS), None, None)
    placed = with_grounds_placed(story, text, lambda sentence: asked.append(sentence) or answer)
    assert placed.course.reasons == ("not_working",) and len(asked) == 20


def test_a_known_wording_names_a_mention_that_a_figure_of_speech_describes():
    story = read("After a week my tendons felt like old rubber bands.", "levofloxacin")
    assert [one[2:4] for one in story.mentions] == [("tendon problems", "experienced")]


def test_a_drug_is_never_switched_for_itself():
    text = "I switched from Paxil to this one and am still on it."
    assert len(read(text, "zoloft").course.switched_from) == 1
    assert read(text, "paroxetine", "paxil").course.switched_from == ()


def test_welcome_weight_loss_is_no_side_effect():
    story = read("I have lost 30 pounds and I love it! Only a little nausea.", "tirzepatide", "mounjaro")
    assert {one.concept: one.status for one in story.mentions} == {
        "weight loss": "wanted",
        "nausea": "experienced",
    }
    assert story.course.status == "continuing"


@pytest.mark.parametrize(
    ("text", "start", "expected"),
    [
        ("on 50mg.", 3, ("50mg", 50, "mg")),
        ("on .25 MG", 4, (".25 MG", 0.25, "mg")),
        ("bad.25 mgs", 4, ("25 mgs", 25, "mg")),
        ("1,000 milligrams", 0, ("1,000 milligrams", 1000, "mg")),
        ("2,5 mg", 0, ("2,5 mg", 2.5, "mg")),
        ("1/2 mg", 0, ("1/2 mg", 0.5, "mg")),
        ("10/325 mg", 0, ("10/325 mg", 10, "mg")),
        ("50-100 mcg", 0, ("50", 50, "mcg")),
        ("88 µg", 0, ("88 µg", 88, "mcg")),
        ("20 units", 0, ("20 units", 20, "units")),
        ("0.05% cream", 0, ("0.05%", 0.05, "%")),
        ("7.5 gave me", 0, ("7.5", 7.5, None)),
        ("10/325 mg", 3, None),
        ("0 mg", 0, None),
        ("9" * 400, 0, None),
        ("ten mg", 0, None),
    ],
)
def test_a_doses_amount_and_unit(text, start, expected):
    found = [(text[dose.start : dose.end], dose.amount, dose.unit) for dose in doses_at(text, [start])]
    assert found == ([expected] if expected else [])


def test_each_strength_is_given_once():
    assert [dose[2:] for dose in doses_at("5 then 5 mg, 10 mg, 5mg", [0, 7, 13, 20])] == [
        (5, "mg"),
        (10, "mg"),
    ]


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
    " mg",
    "\n",
    "â??",
    "I stopped ",
    " switched to Paxil",
    ",",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join))
def test_spans_lie_in_the_text_and_mentions_are_apart(text):
    assert sum(map(len, pieces_of(text))) == len(text)
    mentions, course, topics, doses = read(text)
    spans = [*mentions, *course.switched_from, *course.switched_to, *topics, *doses]
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert 0 <= course.start <= course.end <= len(text)
    assert all(one.end <= following.start for one, following in pairwise(mentions))


def test_a_story_depends_on_no_other_text_or_thread():
    texts = [WHOLE, "", "nausea", "rash", "...", WHOLE * 90, "No headache at 5 mg.", WHOLE * 95, "headache"]
    alone = [read_stories([text])[0] for text in texts]
    with ThreadPoolExecutor(2) as pool:
        forward, backward = pool.map(read_stories, [texts, texts[::-1]])
    assert forward == backward[::-1] == alone
    assert read_stories([]) == []


def test_lists_of_unequal_length_are_refused():
    with pytest.raises(ValueError):
        read_stories(["a", "b"], [["aspirin"]])


def test_the_longest_text_is_read_to_its_end():
    text = "I take it each morning with my breakfast. " * 475 + "It gave me hives."
    assert [(one.concept, one.end) for one in read(text).mentions] == [("hives", len(text) - 1)]


@pytest.mark.parametrize(
    "piece",
    ["nausea, ", "rash then ", "no ", "leg was ", "a'", "&amp;", "1", "é", "Paxil ", "to Paxil. ", "5 mg "],
)
def test_time_is_linear(piece):
    def seconds(length):
        text = "cough " + piece * (length // len(piece))
        started = time.process_time()
        read(text)
        return time.process_time() - started

    seconds(2_000)
    assert min(seconds(20_000) for _ in range(3)) < 30 * seconds(2_000) + 0.02


def test_reading_loads_no_training_library():
    script = "import sys, rxpulse_ml.side_effects.extract as e; e.extract('rash'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"sklearn", "torch", "transformers"}.isdisjoint(loaded)
