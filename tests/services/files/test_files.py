import gzip
from datetime import date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.drugs.directory import list_drugs
from rxpulse_services.files import importing
from rxpulse_services.records.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.reviews.examples import stored_examples
from tests.support.reviews import invented_rows

CLEAN = """drug,date,age,sex,satisfaction,text
Veltrazine,2021-03-04,45-54,Female,5,"Calm, at last"
Veltrazine,2021-03-25,7-12,Male,1,"A rash
and fever"
"""


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "f").write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            row if isinstance(row, Rejected) else row[1:]
            for row in ReviewFile(tmp_path / "f", ReadOptions(**options))
        ]

    return read


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"Calm{separator}", "Calm,")


def dated(first, second):
    return CLEAN.replace("2021-03-04", first).replace("2021-03-25", second)


SPELLINGS = {
    "gzip": gzip.compress(CLEAN.encode()),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + separated(";"),
    "tabs": separated("\t"),
    "pipes": separated("|"),
    "spaces after commas": separated(", "),
    "title": "Reviews\nExported today, by hand\n,,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace('last"\n', 'last"\n\n,,,,,\n') + "\n \n",
    "repeated header": CLEAN + CLEAN.splitlines()[0],
    "other headings": "Drug Name,Review Date,AGE,Gender,Satisfaction (1-5),Comment"
    + CLEAN[CLEAN.index("\n") :],
    "other values": CLEAN.replace("Female,5", "f,5.0")
    .replace("7-12,Male,1", "12-Jul,MALE,1/5")
    .replace("45-54", "50"),
    "month first": dated("3/4/2021", "3/25/2021"),
    "day first": dated("04.03.2021", "25/03/21"),
    "month names": dated("4-Mar-21", '"March 25, 2021"'),
    "spreadsheet numbers": dated("44259", "44280.25")
    .replace(",5,", ",5.0E+00,")
    .replace("Male,1", "Ｍale,１"),
    "midnight": dated("2021-03-04T00:00:00Z", "2021/03/25 12:00:00 AM"),
    "labels and quotes": CLEAN.replace('"Calm, at last"', '"""Calm, at last"""').replace('"A', '"Comment:A'),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, name):
    clean = read(CLEAN)
    assert [(r.day, r.satisfaction, r.age, r.text) for _, r in clean] == [
        (date(2021, 3, 4), 5, "45-54", "Calm, at last"),
        (date(2021, 3, 25), 1, "7-12", "A rash\nand fever"),
    ]
    assert read(SPELLINGS[name]) == clean


def test_a_footnote_is_not_a_review(read):
    assert read("text,drug,stars\nFine,X\nExported on Monday\n")[1] == Rejected(
        3, "one cell under 3 headings"
    )


def test_twelve_hour_times(read):
    rows = read(dated("3/4/2021 12:05:09 AM", "3/25/2021 12:05:09 PM"))
    assert [r.posted_at for _, r in rows] == [datetime(2021, 3, 4, 0, 5, 9), datetime(2021, 3, 25, 12, 5, 9)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (dated("3/4/2021", "5/6/2021"), "date_order='mdy'"),
        (dated("3/24/2021", "25/6/2021"), "mix two orders"),
        (CLEAN.replace("satisfaction", "rating"), "scale=5 or scale=10"),
        (CLEAN.replace(",5,", ",4/5,").replace(",1,", ",3/10,"), "mix scales"),
        (CLEAN.replace("sex", "posted").replace("Female", "2020-01-02"), "{'date': 'posted'}"),
        (CLEAN.replace('last"', "last"), "Line 2 opens a quote"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        ("", "No header"),
        ("a,b\n1,2\n", "No header"),
        (gzip.compress(b"text\n" + b"a" * 2**22), "too large"),
    ],
    ids=range(10),
)
def test_what_a_file_leaves_open_is_asked_for(read, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content)


def test_options_settle_it(read):
    content = dated("3/4/2021", "5/6/2021").replace("satisfaction,text", "rating,What they said")
    _, review = read(content, scale=10, date_order="dmy", columns={"text": "what they said"})[0]
    assert (review.day, review.scale, review.text) == (date(2021, 4, 3), 10, "Calm, at last")


def test_a_stray_high_rating_is_rejected_instead_of_changing_the_scale(read):
    rows = read("satisfaction\n" + "5\n" * 40 + "10\n6\n")
    assert [row[1].scale for row in rows[:40]] == [5] * 40
    assert [row.line for row in rows[40:]] == [42, 43]
    assert read("rating\n9\n3\n")[1][1].scale == 10


def test_a_bad_cell_is_unknown_and_only_an_unusable_row_is_rejected(load):
    cells = [{"satisfaction": "great"}, {"date": "March 2020"}, {"date": "9999-01-01"}, {"age": "old"}]
    faults = [{"drug": ""}, {"text": "x" * 20_001}, *cells]
    done = load([row | fault for row, fault in zip(invented_rows(6), faults, strict=True)])
    assert (done.rows, done.added, [row.line for row in done.rejections]) == (6, 4, [2, 3])
    assert done.warnings == [
        "1 satisfaction values were not understood and count as unknown.",
        "1 date values were not understood and count as unknown.",
        "1 date values were in the future and count as unknown.",
        "1 age values were not understood and count as unknown.",
    ]


def test_a_large_file_is_read_in_another_process_with_the_same_result(load, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 7)
    rows = [*invented_rows(20), invented_rows(1)[0] | {"drug": ""}]
    here = load(rows)
    monkeypatch.setattr(importing, "is_worth_a_process", lambda _: True)
    assert load(rows) == here.model_copy(update={"added": 0, "already_known": 20, "import_id": 2})
    with pytest.raises(InvalidInputError, match="dataset="):
        load([{"text": "Fine"}])


def test_rows_without_a_drug_form_a_data_set_outside_the_aggregates(store, load):
    rows = [{"comment": row["text"], "effectiveness": row["effectiveness"]} for row in invented_rows(30)]
    with pytest.raises(InvalidInputError, match="dataset="):
        load(rows)
    assert [load(rows, dataset="Trial").added for _ in range(2)] == [30, 0]
    assert list_drugs(store).items == []
    assert len(stored_examples(store, "trial")) == len(stored_examples(store)) == 30
    load(invented_rows(5, 1), dataset="Trial")
    assert (len(stored_examples(store, "trial")), list_drugs(store).items[0].reviews) == (35, 5)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*',;"\n\r\0 5x/-', "12/13/2020", "1e999", "é", "99:99", "Jan", "٣"]), max_size=30
    )
)
def test_any_content_is_read_or_refused_with_a_message(read, pieces):
    try:
        rows = read("date,satisfaction,age,text\n" + "".join(pieces))
    except InvalidInputError as error:
        assert str(error).endswith(".")
    else:
        assert all(isinstance(row, Rejected) or row[1].text or row[1].satisfaction for row in rows)
