import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import load_model
from rxpulse_ml.text.language import is_foreign
from rxpulse_ml.text.sentences import sentence_spans
from rxpulse_services.models.classify import classify, classify_many, score_texts
from rxpulse_services.models.explain import explain

MODELS = {alias: load_model(folder) for alias, folder in SHIPPED_MODELS.items()}
SUITE = {
    kind: [line.split(" ", 1) for line in lines.splitlines()]
    for kind, lines in re.findall(
        r"\[(.*)\]\n([^\[]*)", Path(__file__).with_name("behaviour.txt").read_text()
    )
}
TEXTS = [text for cases in SUITE.values() for _, text in cases]


def test_both_models_fit_in_thirty_megabytes():
    assert sum(path.stat().st_size for folder in SHIPPED_MODELS.values() for path in folder.iterdir()) < 30e6


@pytest.mark.parametrize("kind", SUITE)
def test_production_gets_paper_1s_error_cases_right(kind):
    answers = classify_many(MODELS["production"], [text for _, text in SUITE[kind]])
    for (mark, text), answer in zip(SUITE[kind], answers, strict=True):
        assert answer["label"] == ("positive" if mark == "+" else "negative"), text


@pytest.mark.parametrize("alias", MODELS)
def test_an_answer_is_the_same_alone_and_in_any_batch(alias):
    texts = [*TEXTS, "It helped a little. " * 900]
    together = score_texts(MODELS[alias], texts).probabilities
    alone = np.concatenate([score_texts(MODELS[alias], [text]).probabilities for text in texts])
    assert np.abs(together - alone).max() < 1e-6


@pytest.mark.parametrize("alias", MODELS)
def test_a_masked_address_says_nothing(alias):
    plain, masked = (
        classify(MODELS[alias], f"It helped. {end}") for end in ("", "a@example.org 202-555-0143")
    )
    assert plain == masked


@pytest.mark.parametrize(
    "text",
    [
        "Este medicamento me dio náuseas y mareos.",
        "No me gustó nada",
        "muy bueno",
        "Ich hatte starke Kopfschmerzen von Zoloft.",
        "Ce médicament ne marche pas",
        "Ottimo farmaco, nessun effetto collaterale",
        "Werkt goed, geen bijwerkingen",
        "Obat ini sangat membantu saya",
        "Очень хороший препарат Zoloft",
        "Zoloft 效果很好",
        "Este medicamento es very bueno para el dolor de cabeza",
        "TOME ESTA MEDICINA POR DOS MESES AND NO ME AYUDO NADA",
        "Ich nehme die Tabletten with Wasser und habe keine Probleme",
        "Je le prends avec du the le matin et je dors mieux",
    ],
)
def test_another_language_is_refused(text):
    assert "English" in classify_many(MODELS["fast"], [text])[0]["error"]


def test_brief_or_misspelt_english_is_not():
    others = [
        "Zoloft 50mg",
        "lisinopril hctz",
        "nausia dizzyness",
        "im calm",
        "tardive dyskinesia, akathesia",
        "Café au lait spots — très annoying, but I’m fine",
    ]
    assert [text for text in (*TEXTS, *others) if is_foreign(text)] == []


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=60))
def test_any_text_has_a_language_verdict_and_sentences_that_cover_it(text):
    assert is_foreign(text) in (True, False)
    assert "".join("".join(text[a:b].split()) for a, b in sentence_spans(text)) == "".join(text.split())


def test_sentences_end_where_a_reader_would_end_them():
    text = "Dr. Lee gave me 2.5 mg.It worked!!  Then\nit stopped... why?"
    assert [text[a:b] for a, b in sentence_spans(text)] == [
        "Dr. Lee gave me 2.5 mg.",
        "It worked!!",
        "Then",
        "it stopped...",
        "why?",
    ]


@pytest.mark.parametrize("alias", MODELS)
def test_an_explanation_points_at_the_text_as_it_was_sent(alias):
    text = "  😀 The taste is &quot;great&quot;. But this drug is horrible and I quit. 123."
    answer = explain(MODELS[alias], text)
    why = answer.pop("explanation")
    assert answer == classify(MODELS[alias], text)
    assert [sentence["label"] for sentence in why["sentences"]] == ["positive", "negative"]
    assert all(text[part["start"] : part["end"]] == part["text"] for parts in why.values() for part in parts)

    # The words are the strongest of all, in order, by what the model really answers without each.
    def odds(asked):
        chance = classify(MODELS[alias], asked)["probabilities"][answer["label"]]
        return math.log(chance / (1 - chance))

    spans = [word.span() for word in re.finditer(r"\b(?!quot\b)\w+", text)]
    falls = {(a, b): odds(text) - odds(text[:a] + text[b:]) for a, b in spans}
    for word in why["words"] + why["words_against"]:
        assert word["weight"] == pytest.approx(falls[word["start"], word["end"]], abs=0.02)
    assert (why["words"][0]["start"], why["words"][0]["end"]) == max(falls, key=falls.get)
    assert "horrible" in [word["text"] for word in why["words"][:3]]
    assert "great" in [word["text"] for word in why["words_against"]]
    assert "quot" not in str(why["words"] + why["words_against"])


def test_the_end_of_a_long_text_is_explained():
    text = "I take the tablet in the morning with water. " * 100 + "It is horrible."
    words = explain(MODELS["production"], text)["explanation"]
    assert (
        max(words["words"] + words["words_against"], key=lambda word: abs(word["weight"]))["text"]
        == "horrible"
    )
