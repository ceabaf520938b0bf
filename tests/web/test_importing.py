from axe_playwright_python.sync_playwright import Axe
from openpyxl import Workbook, load_workbook
from playwright.sync_api import expect

from tests.support.servers import serving
from tests.web.test_journeys import MARKUP, click

FILES = {
    "survey.csv": "Your name\tWhat happened?\trating\tCountry\n"
    f"Ann Example\tI felt calmer within a month.\t5\tIreland\nBo Sample\t{MARKUP}\t1\tCanada\n",
    "shop.csv": "PROD_NM,RVW_TXT,STAR_RTG,CRT_DT\nZoloft,It made me far too sleepy.,2,2024-03-14\n",
}
DROP = """files => { const data = new DataTransfer();
    for (const [name, content] of Object.entries(files)) data.items.add(new File([content], name));
    return data }"""


def test_dropped_files_are_previewed_and_stored_only_when_confirmed(visit, webmd, tmp_path):
    with serving(tmp_path / "log") as (api, _):
        page, uploads = visit(api, "/operate"), []
        page.on(
            "request",
            lambda sent: uploads.append(
                sent.method == "POST" and "multipart" in sent.headers["content-type"]
            ),
        )
        page.dispatch_event(".drop", "drop", {"dataTransfer": page.evaluate_handle(DROP, FILES)})
        survey = page.get_by_role("region", name="survey.csv", exact=True)
        expect(survey.locator(".trouble")).to_contain_text(
            ["no drug column", "out of 5 or out of 10"], timeout=20_000
        )
        expect(page.get_by_label("Read RVW_TXT as")).to_have_value("text")
        assert page.locator("main img").count() == 0 and not Axe().run(page).violations_count
        assert api.get("/v1/drugs").json()["items"] == []

        survey.get_by_label("Drug of rows").fill("sertraline")
        survey.get_by_label("Ratings").select_option("5")
        page.get_by_label("Read Country as").select_option("keep")
        click(page, "Import 2 files", "button")
        expect(page.locator("#jobs tr", has_text="import").filter(has_text="succeeded")).to_have_count(
            2, timeout=60_000
        )
        stored = api.get("/v1/drugs/sertraline/reviews")
        assert len(stored.json()["items"]) == 3 and "Ann" not in stored.text and sum(uploads) == 1
        page.goto("/drugs/sertraline")
        page.get_by_label("Ireland").click()
        expect(page.locator(".written")).to_have_text(["I felt calmer within a month."])


def test_a_sheet_and_its_text_column_are_chosen_for_scoring(visit, webmd, tmp_path):
    book = Workbook()
    for sheet in (book.active, book.create_sheet("June")):
        sheet.append(["review", "Afterwards"])
        sheet.append(["Wonderful, it works", "awful useless pills"])
    book.save(tmp_path / "two.xlsx")
    with serving(tmp_path / "log") as (api, _):
        page = visit(api, "/try")
        page.set_input_files("[type=file]", tmp_path / "two.xlsx")
        click(page, "Preview", "button")
        page.get_by_label("Sheet").select_option("June")
        page.get_by_label("Read review as").select_option("ignore")
        page.get_by_label("Read Afterwards as").select_option("text")
        click(page, "Score the file", "button")
        with page.expect_download(timeout=60_000) as download:
            click(page, "Download the scored file")
        download.value.save_as(tmp_path / "scored.xlsx")
    assert load_workbook(tmp_path / "scored.xlsx")["June"]["C2"].value == "negative"
