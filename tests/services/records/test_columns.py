import pytest

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.questions import OpenQuestionError
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.describing import describe_file
from rxpulse_services.records.reader import ReviewFile, open_texts
from rxpulse_services.records.reviewers import reviewer_line

VALUES = {
    "text": ["I slept better within a week.", "It gave me a rash and I quit.", "No change at all for me."],
    "more": ["My mouth was dry.", "Nothing that I liked.", "I would not pay for it again."],
    "short": ["works great", "bad headaches", "waste of money"],
    "reply": ["Thank you for your review.", "We are sorry to hear that.", "Please contact our team."],
    "leaflet": ["Drowsiness or dizziness may occur."] * 3,
    "drug": ["sertraline", "metformin", "lisinopril"],
    "brand": ["Zoloft", "Glucophage", "Zestril"],
    "other": ["Prozac", "Januvia", "Cozaar"],
    "invented": ["Veltrazine", "Veltrazine", "Cormidol"],
    "date": ["2024-03-14", "2024-04-25", "2023-11-30"],
    "later": ["2025-01-05", "2025-01-05", "2025-01-06"],
    "birth": ["1961-02-17", "1978-09-21", "1990-12-30"],
    "german": ["14. März 2024", "25. April 2024", "30. Dezember 2023"],
    "epoch": ["1710400000000", "1714003200000", "1701300000000"],
    "stars": ["5", "1", "3"],
    "stars2": ["4", "2", "2"],
    "likert": ["Very satisfied", "Very dissatisfied", "Neutral"],
    "percent": ["90", "15", "55"],
    "counter": ["1", "2", "3"],
    "id": ["R-901", "R-377", "R-512"],
    "big": ["48113", "90210", "77302"],
    "name": ["Ann Example", "Bo Sample", "Cy Placeholder"],
    "sex": ["weiblich", "männlich", "weiblich"],
    "years": ["34", "61", "47"],
    "band": ["25-34", "55-64", "45-54"],
    "illness": ["Depression", "Type 2 Diabetes", "High Blood Pressure"],
    "country": ["Ireland", "New Zealand", "Canada"],
}


@pytest.fixture
def file(tmp_path):
    def file(columns, above=""):
        """From "heading=kind|…", where a kind is one of VALUES."""
        pairs = [pair.split("=")[:2] for pair in columns.split("|")]
        rows = [[heading for heading, _ in pairs], *zip(*(VALUES[kind] for _, kind in pairs), strict=True)]
        (tmp_path / "f").write_text(above + "\n".join(map("\t".join, rows)), "utf-8")
        return tmp_path / "f"

    return file


def uses(path, **options):
    found = describe_file(path, ImportOptions(**options))
    return [column.read_as for column in found.columns], [question.open for question in found.questions]


# heading=kind of values=what it is read as
LAYOUTS = [
    "source_id=counter=ignore|drug=drug=drug|text=text=text",
    "review_id=id=id|drug=drug=drug|Said=short=text|stars=stars=rating",
    "drug=drug=drug|say=text=text|satisfaction_label=likert=ignore|error=reply=ignore|side_effects=more=ignore"
    "|stop_reasons=illness=ignore|reader=id=ignore",
    "BRND_NM=invented=brand|OVRL_STARS=stars=rating|EFCTV_STARS=stars2=effectiveness|CMNT=text=text",
    "marketplace=country=ignore|drug_route=short=ignore|Name of medicine=invented=drug|text=text=text",
    "Q1=drug=drug|Q2=text=text|Q3=date=date|Q4=band=age|Q5=illness=condition|Q6=name=ignore",
    "RVW_KEY=big=id|PROD_NM=invented=drug|CRT_DT=date=date|ETL_LOAD_TS=later=ignore|STAR_RTG=stars=rating"
    "|RVW_TXT=text=text|CUST_ID=id=ignore",
    "Medikament=brand=drug|Datum=german=date|Sterne=stars=rating|Erfahrungsbericht=text=text"
    "|Geschlecht=sex=sex|Alter=years=age|Erkrankung=illness=condition",
    "Marque=brand=brand|DCI=drug=ingredient|Date de naissance=birth=ignore"
    "|Publié le=date=date|Avis=text=text",
    "Which medicine do you take?=drug=drug|How satisfied are you overall?=likert=satisfaction"
    "|Please describe your experience.=text=text|Anything else?=more=text|Your name=name=ignore",
    "drug=drug=drug|review=stars=ignore|stars=stars2=rating|comment=text=text|response=reply=ignore",
    "drug=drug=drug|pros=text=text|cons=more=text|info=leaflet=ignore|previous drug=other=ignore",
    "a=brand=drug|b=drug=ingredient|c=text=text|sent=epoch=ignore|createdAt=epoch=date",
    "drug=drug=drug|text=text=text|text_clean=text=ignore|pain score=stars=ignore|user_id=id=ignore",
    "drug=drug=drug|text=text=text|review_id=counter=ignore|DrugId=big=ignore|scraped_at=later=ignore",
    "drug=drug=drug|text=text=text|id=id=id|review_author=name=ignore",
    "drug=drug=drug|text=text=text|review_id=big=ignore|side_effects=more=ignore"
    "|model=id=ignore|source_id=id=id",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_columns_are_known_by_their_values_and_hints(file, layout):
    expected = [column.split("=")[2] for column in layout.split("|")]
    assert uses(file(layout, "Reviews\nExported on\t2025-02-20\n\n")) == (expected, [])


@pytest.mark.parametrize(
    ("layout", "asked", "answer"),
    [
        ("drug=drug|text=text|Q7=stars", "'Q7' could hold the rating.", {"ignore": "q7"}),
        (
            "drug=drug|text=text|a=date|b=later",
            "Each of 'a', 'b' could hold the date.",
            {"columns": {"date": "a"}},
        ),
        ("drug=drug|text=text|Started=date", "'Started' could hold the date.", {"ignore": ["Started"]}),
        ("a=drug|b=other|text=text", "Each of 'a', 'b' could hold the drug.", {"columns": {"drug": "a"}}),
        ("drug=drug|stars=stars|Q9=short", "'Q9' could hold the text.", {"columns": {"text": "#3"}}),
        ("drug=drug|text=text|rating=percent", "'rating' seems to hold ratings", {"ignore": "rating"}),
        ("drug=drug|text=text|Rating (1-7)=stars", "'Rating (1-7)' seems to", {"ignore": "Rating (1-7)"}),
        ("x=invented|text=text", "The file has no drug column.", {"columns": {"drug": "x"}}),
    ],
)
def test_a_doubt_is_asked_and_an_option_settles_it(file, layout, asked, answer):
    with pytest.raises(OpenQuestionError) as raised:
        ReviewFile(file(layout), ImportOptions())
    [question] = raised.value.questions
    assert question.open.startswith(asked)
    assert len(list(ReviewFile(file(layout), ImportOptions(**answer)))) == 3


def test_a_column_that_is_empty_at_first_is_still_found(tmp_path):
    (tmp_path / "f").write_text(
        "drug,stars,Q1,Q2\n" + "x,4,,\n" * 2500 + "x,2,It made me so dizzy.,25/3/2024\n"
    )
    *_, (_, _, last) = ReviewFile(tmp_path / "f", ImportOptions())
    assert (last.text, str(last.day)) == ("It made me so dizzy.", "2024-03-25")


def test_a_survey_tools_captions_explain_the_columns_and_are_no_reviews(tmp_path):
    (tmp_path / "f").write_text(
        "ResponseId,Q1,Q2,Q3\n"
        "Response ID,Which medicine?,How many stars?,What happened?\n"
        + ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(4))
        + "\nR_1x,Zoloft,4,I felt calmer.\nR_9k,Zoloft,2,I could not sleep.\n"
    )
    rows = [(drug, r.satisfaction, r.text) for _, drug, r in ReviewFile(tmp_path / "f", ImportOptions())]
    assert rows == [("Zoloft", 4, "I felt calmer."), ("Zoloft", 2, "I could not sleep.")]


def test_a_second_row_of_headings_names_the_columns_of_a_grid(tmp_path):
    (tmp_path / "f").write_text(
        "Sent on,Medicine,Please rate,,In your own words\n"
        ",Response,Effectiveness,Satisfaction,Open-Ended Response\n"
        "2024-03-14,Lyrica,4,3,Pain is down.\n2024-03-15,Lyrica,1,2,Did nothing at all.\n"
    )
    assert uses(tmp_path / "f") == (["date", "drug", "effectiveness", "satisfaction", "text"], [])


@pytest.mark.parametrize(
    "content", ["x,2024-03-14,4,It works.\nx,2024-03-15,1,comment\n", "It works.\nso so\n"]
)
def test_no_row_is_made_the_header_of_a_file_without_one(tmp_path, content):
    (tmp_path / "f").write_text(content + content)
    with pytest.raises(OpenQuestionError, match="No header"):
        ReviewFile(tmp_path / "f", ImportOptions(drug="x"))


def test_an_id_that_two_reviews_share_is_none(tmp_path):
    (tmp_path / "f").write_text("id,drug,text\nu-71,x,Fine\nu-72,x,Good\nu-71,y,Awful\n")
    read = ReviewFile(tmp_path / "f", ImportOptions())
    assert [review.site_id for _, _, review in read] == [None] * 3
    assert "does not tell the reviews apart" in read.warnings()[0]


def test_only_chosen_columns_are_kept(file):
    path = file("drug=drug|text=text|Home country=country|Who=name")
    assert [row[2].fields for row in ReviewFile(path, ImportOptions())] == [None] * 3
    kept = ReviewFile(path, ImportOptions(keep="home country"))
    assert [row[2].fields for row in kept] == [{"home_country": name} for name in VALUES["country"]]
    assert kept.layout.reading().ignored_columns == ["Who"]
    with pytest.raises(InvalidInputError, match="no column 'Land'"):
        ReviewFile(path, ImportOptions(keep="Land"))


def test_scoring_asks_only_about_the_text(file):
    table, text_of, _ = open_texts(file("a=date|b=later|pros=text|cons=more"), ImportOptions(dataset="d"))
    assert text_of(next(iter(table)).cells) == "I slept better within a week.\n\nMy mouth was dry."


@pytest.mark.parametrize(
    ("line", "details"),
    [
        (
            "Ann | 25-34 | Female | On medication for 1 to 6 months | Patient",
            ("25-34", "Female", "Patient", "1 to 6 months"),
        ),
        (
            "Reviewer: Grumpy Male, 75 or over on Treatment for 10 years or more",
            ("75 or over", None, None, "10 years or more"),
        ),
        ("Reviewer: Alpha Male (Patient)", (None,) * 4),
        ("Reviewer: Alpha Male, (Caregiver)", (None, None, "Caregiver", None)),
    ],
)
def test_a_name_is_never_taken_for_a_detail(line, details):
    assert reviewer_line(line) == details


def test_describing_never_raises(tmp_path, file):
    (tmp_path / "numbers").write_text("a,b\n100,200\n")
    assert uses(tmp_path / "numbers", drug="x") == (
        ["ignore"] * 2,
        ["The file has no text or rating column."],
    )
    wrong = describe_file(file("drug=drug|text=text"), ImportOptions(columns={"date": "when"}))
    assert "no column 'when'" in wrong.error and wrong.columns[0].samples == VALUES["drug"]
    assert describe_file(tmp_path / "absent", ImportOptions()).error
