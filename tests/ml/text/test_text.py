from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_ml.labels import label_of
from rxpulse_ml.text.cleaning import WordReader
from rxpulse_ml.text.repair import clean_text, has_words
from rxpulse_ml.text.split import split_of, text_hash
from rxpulse_ml.text.tokens import tokenise


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("a &quot;miracle&quot; &amp;amp; more &#039;ok&#039;", "a \"miracle\" & more 'ok'"),
        ("nausea&not sleeping; R&D; <3", "nausea&not sleeping; R&D; <3"),
        ("it didnâ€™t work", "it didn’t work"),
        ("cafe\u0301", "café"),
        (" nul\0 and \ud800surrogate\r\nline ", "nul and surrogate\nline"),
        ("write to jo.x@mail.example.org. Thanks", "write to [email]. Thanks"),
        ("write to [email\xa0protected]", "write to [email]"),
        ("call (202) 555-0143 or +1 202.555.0143", "call [phone] or [phone]"),
        ("went from 250 500 1000 mg in 2009-2011 @ night", "went from 250 500 1000 mg in 2009-2011 @ night"),
    ],
)
def test_cleaning(raw, clean):
    assert clean_text(raw) == clean


@given(st.text(st.characters() | st.sampled_from("&;#@.[]\ud800 amp0123")))
def test_any_cleaned_text_can_be_stored_and_hashed(text):
    cleaned = clean_text(text)
    assert b"\0" not in cleaned.encode()
    assert 0 <= text_hash(cleaned) < 2**62


@pytest.mark.parametrize("text", ["", " \n", "10/10", "?!…", "👍", "jo@example.org", "&quot;"])
def test_wordless_texts(text):
    assert not has_words(clean_text(text))


def test_copies_share_a_hash_and_other_texts_do_not():
    copies = [
        'It\'s a "miracle": 20 mg! Write to jo@example.org',
        "IT’S A &quot;MIRACLE&quot;  20 MG write to [email protected]",
        "Itâ€™s a “miracle”\n20mg. Write to",
    ]
    assert len({text_hash(clean_text(text)) for text in copies}) == 1
    assert len({text_hash(text) for text in ("lost 20 lbs", "lost 30 lbs", "很好 5", "不好 5")}) == 4


def test_the_hash_and_the_split_never_change():
    hashes = [text_hash(text) for text in ("Works great", "It cleared my migraines in 3 days.", "很好")]
    assert hashes == [1807788218835851827, 3922379657992156435, 3720057764469677591]
    assert [split_of(n) for n in (0, 9, 10, 12, 13, 99)] == ["test"] * 2 + ["validation"] * 2 + ["train"] * 2


def test_the_split_has_its_stated_shares():
    parts = Counter(split_of(text_hash(f"review {n}")) for n in range(20_000))
    assert parts["test"] == pytest.approx(2000, abs=130)
    assert parts["validation"] == pytest.approx(600, abs=75)


def test_stars_become_classes():
    assert [label_of(n, 5) for n in (2, 3, 4)] == ["negative", "neutral", "positive"]
    assert [label_of(n, 10) for n in (4, 5, 6, 7)] == ["negative", "neutral", "neutral", "positive"]


def test_tokens():
    assert tokenise("Didn’t help—AT all!? Café, 10mg") == [
        "didnt",
        "help",
        "at",
        "all",
        "!",
        "?",
        "cafe",
        "10mg",
    ]


@pytest.mark.parametrize(
    ("step", "text", "words"),
    [
        ("markup", "good<br>drug<script>x()</script>", "good drug"),
        ("contractions", "I didn't shell out", "i did not shell out"),
        ("punctuation", "great! why?", "great why"),
        ("digits", "took 20 of 10mg", "took of mg"),
        ("spelling", "terible headach", "terrible headache"),
        ("stop-words", "it was not helpful", "helpful"),
        ("lemmas", "headaches worked", "headache work"),
    ],
)
def test_each_cleaning_step(step, text, words):
    assert list(WordReader([step])([text])) == [words.split()]
