from io import BytesIO

import docx
import pytest
from selectolax.lexbor import LexborHTMLParser

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.story.manifest import HeldOut, Score, read_manifest
from rxpulse_services.brief.as_docx import as_docx
from rxpulse_services.brief.as_html import as_html
from rxpulse_services.brief.composing import BriefQuery, compose
from rxpulse_services.brief.document import Chart, Document, Heading, Headline, Headlines, Note, Quote, Table
from rxpulse_services.brief.wording import figure
from rxpulse_services.brief.writing import write_brief
from rxpulse_services.models.registry import get_model
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.statistics.shares import share_of
from tests.support.stories import BALDING, CONTENT, COUGHED, TWO_DRUGS, story_rows

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def brief(store, load):
    def brief(rows, drugs, **filters):
        if rows:
            load(rows)
            analyse_reviews(store)
        return compose(store, BriefQuery(drugs=drugs, **filters))

    return brief


def blocks(document, kind):
    return [block for block in document.blocks if isinstance(block, kind)]


def findings(document):
    return {one.lead: one.text for one in blocks(document, Headlines)[0].items}


def word_text(content):
    return [
        "".join(paragraph.xpath(".//w:t/text()"))
        for paragraph in docx.Document(BytesIO(content)).element.xpath("//w:p")
    ]


def test_one_drug(brief):
    document = brief(TWO_DRUGS, "lisinopril")
    said = findings(document)
    assert said["Satisfaction"].startswith("Most reviewers rate lisinopril badly. Of 60 ratings, 27% (17–39)")
    assert "rose" in said["Satisfaction"]
    assert "Of 60 writers, 73% (61–83) say that they stopped, more than" in said["Stopping"]
    assert "The main reason for stopping is side effects" in said["Stopping"]
    assert "switched to losartan (44 reviews)" in said["Switching"]
    assert "left lisinopril for losartan (36 reviews)" in said["Switching"]
    assert said["Side effects"].startswith("The most reported side effect is cough, in 73% (61–83)")
    assert [quote.text for quote in blocks(document, Quote)] == [
        CONTENT.split(" It is")[0],
        COUGHED.split(" I stop")[0],
    ]
    assert blocks(document, Chart)
    women = brief([], "lisinopril", sex="female")
    assert "Of 30 ratings" in findings(women)["Satisfaction"]
    assert "sex: Female" in women.subtitles[1]


def test_nothing_is_set_against_other_drugs_while_their_texts_wait(brief, load):
    assert "other drugs' do" in findings(brief(TWO_DRUGS, "lisinopril"))["Side effects"]
    load(story_rows(("atenolol", COUGHED, 1, 2019, 5)))
    document = brief([], "lisinopril")
    assert document.subtitles[-1].startswith("Provisional: 108 of the 113")
    assert "other drugs" not in findings(document)["Side effects"] + findings(document)["Stopping"]


def test_a_narrow_lead_is_not_called_the_first(brief):
    rows = story_rows(("atenolol", COUGHED, 1, 2020, 20), ("atenolol", BALDING, 5, 2020, 23))
    said = findings(brief(rows, "atenolol"))
    assert said["Satisfaction"].startswith("Of 43 ratings")
    assert said["Side effects"].startswith("The side effects in the texts include hair loss at 53%")


def test_only_tested_differences_are_stated(brief):
    alike = story_rows(("atenolol", COUGHED, 1, 2019, 38), ("atenolol", CONTENT, 5, 2023, 22))
    said = findings(brief(TWO_DRUGS + alike, "lisinopril,losartan"))
    assert "Losartan is rated above lisinopril by 48 points" in said["Satisfaction"]
    assert "Writers on lisinopril report cough more often than those on losartan" in said["Side effects"]
    said = " ".join(findings(brief([], ["lisinopril", "atenolol"])).values())
    assert "No side effect differs clearly" in said
    assert "more often" not in said and "rated above" not in said


def test_few_reviews_or_no_text_make_no_headline(brief):
    rows = story_rows(("nadolol", COUGHED, 1, 2020, 12), ("ramipril", "", 5, 2020, 40))
    few = brief(rows, "nadolol")
    assert list(findings(few)) == ["Satisfaction", "What they write"]
    assert "%" not in str([findings(few), blocks(few, Table)])
    silent = brief([], "ramipril")
    assert findings(silent)["What they write"].startswith("No review has text")
    assert [one.text for one in blocks(silent, Heading)] == ["Findings", "Ratings", "Methods and limits"]
    for document in (few, silent, brief([], "nadolol,ramipril"), brief([], "nadolol,ramipril", q="absent")):
        assert document.title in word_text(as_docx(document))
        assert document.title in as_html(document).decode()


def test_accuracy_is_the_manifests(brief, store, monkeypatch):
    score = Score(precision=0.61, recall=0.37, f1=0.46, labelled=9)
    held_out = HeldOut(reviews=1234, scores={"side effects": score})
    manifest = read_manifest().model_copy(update={"held_out": held_out})
    monkeypatch.setattr("rxpulse_services.readers.accuracy.read_manifest", lambda: manifest)
    document = brief(story_rows(("nadolol", COUGHED, 1, 2020, 2)), "nadolol")
    [accuracy] = [note.text for note in blocks(document, Note) if note.lead == "Accuracy"]
    assert "1,234 model-labelled" in accuracy and "61% and 37% for side effects" in accuracy
    assert (
        f"{get_model(store, 'production').manifest.metrics['satisfaction']['accuracy']:.0%} of the"
        in accuracy
    )


def test_text_stays_text(database):
    markup = '<script>alert(1)</script> & {{ 7*7 }} </w:t><w:br/> "q"'
    text = f"{markup}\x00\x0b\x1b\ud800\uffff\u202e{'long ' * 60}end"
    content = [Heading(text), Headlines([Headline(text, [text])]), Note(text, text), Quote(text, text)]
    document = Document(text, [text], "notice", [*content, Table([text], [9], [[text]])])
    page, expected = LexborHTMLParser(as_html(document).decode()), f"{markup} {'long ' * 60}end"
    assert not page.css("script")
    assert page.body.text().count(expected) == "\n".join(word_text(as_docx(document))).count(expected) == 11


def test_a_refused_brief_leaves_the_file(brief, store, tmp_path):
    brief(story_rows(("nadolol", COUGHED, 1, 2020, 2)), "nadolol")
    (path := tmp_path / "brief.docx").write_text("earlier")
    with pytest.raises(InvalidInputError, match="different drugs"):
        write_brief(store, BriefQuery(drugs="nadolol,nadolol"), path)
    with pytest.raises(InvalidInputError, match=r"\.docx or \.html"):
        write_brief(store, BriefQuery(drugs="nadolol"), tmp_path / "brief.pdf")
    assert path.read_text() == "earlier"


def test_some_never_reads_as_none(database):
    shares = share_of(1, 10**5), share_of(3, 1000), share_of(0, 40), share_of(999, 1000)
    assert [*map(figure, shares)] == ["<0.1% (0–<0.1)", "0.3% (0.1–0.9)", "0% (0–9)", "99.9% (99.4–100)"]
    assert figure(share_of(1500, 25_000)) == "6.0% (5.7–6.3)"
