import io
from urllib.parse import unquote

import pytest
from openpyxl import Workbook, load_workbook

from rxpulse_services.jobs.files import scored_file
from rxpulse_services.jobs.queue import get_job
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.tables.names import copy_name, upload_name
from tests.support.reviews import invented_rows


def test_a_scored_file_keeps_its_name_and_format(api, finish):
    book = Workbook()
    book.active.append(["review"])
    book.active.append(["It works wonderfully and I am glad"])
    book.save(content := io.BytesIO())
    job = finish(api.post("/v1/batch-score/files", files={"file": ("März; x=1.xlsx", content.getvalue())}))
    answer = api.get(f"{job}/result")
    kind, name = answer.headers["Content-Disposition"].split(";")
    assert (kind, unquote(name)) == ("attachment", " filename*=utf-8''März; x=1.xlsx")
    assert answer.headers["Content-Type"].endswith("spreadsheetml.sheet")
    assert load_workbook(io.BytesIO(answer.content)).active["B2"].value == "positive"


@pytest.mark.parametrize(
    ("sent", "own", "name"),
    [
        ("C:\\mine\\a.CSV.gz", ".csv", "a.CSV"),
        ("../a\r\n.txt", ".tsv", "a.txt"),
        ("a.csv", ".xlsx", "a.csv.xlsx"),
        ("a.bat", ".csv", "a.bat.csv"),
    ],
)
def test_a_downloads_name_suits_its_content(sent, own, name):
    assert copy_name(upload_name(sent), own) == name


def test_a_result_of_the_first_release_is_still_found(api, store):
    job = get_job(store, api.post("/v1/batch-score/files", files={"file": b"text\nfine\n"}).json()["id"])
    (path := store.job_files / f"{job.id}.csv").touch()
    with scored_file(store, job.model_copy(update={"params": {}, "result": {}})) as found:
        assert found == (path, "scored.csv")


def test_a_browser_gets_the_mark_that_excel_needs_and_a_program_does_not(api, store, load):
    load([invented_rows(1)[0] | {"text": "It didn’t help at the café"}])
    analyse_reviews(store)
    address = "/v1/drugs/veltrazine/reviews?format=csv"
    program, browser = api.get(address), api.get(address, headers={"Accept": "text/html,*/*"})
    assert program.text.startswith("drug,") and browser.content == b"\xef\xbb\xbf" + program.content
