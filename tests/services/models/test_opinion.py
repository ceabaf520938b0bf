import pytest

from rxpulse_services.models.classify import read_text


@pytest.mark.parametrize(
    "text",
    [
        "[deleted]",
        "[removed]",
        "N/A",
        "n.a.",
        "No comment.",
        "None",
        "Blorptex zindle frambulous.",
        "sdfkjh qwrtp",
    ],
)
def test_a_text_without_an_opinion_gets_a_reason_and_no_score(text):
    assert "no opinion" in read_text(text)[1]


@pytest.mark.parametrize(
    "text", ["ok", "No.", "None of it helped", "nausia dizzyness", "greeeeat", "Ozempic rocks", "excelent"]
)
def test_a_brief_or_misspelt_opinion_is_read(text):
    assert read_text(text)[1] is None
