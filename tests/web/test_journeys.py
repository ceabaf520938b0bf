import csv
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rxpulse_services.keys import create_key
from rxpulse_services.startup import open_store
from tests.support.reviews import invented_rows, write_csv
from tests.support.servers import serving
from tests.support.webmd import Reply, site_reviews

MARKUP = '<img src=x onerror="document.title=1"> <b>gave me a rash</b>'


def click(page, name, role="link"):
    page.get_by_role(role, name=name).first.click()


def test_from_an_empty_install_to_a_drugs_reviews(visit, webmd, tmp_path):
    rows = invented_rows(200, 0, "Zoloft") + invented_rows(60, 1, "Lexapro")
    rows[199] |= {"text": MARKUP, "condition": "<i>Gout</i>"}
    with serving(tmp_path / "log") as (api, _):
        page = visit(api)
        expect(page.get_by_text("There are no reviews yet")).to_be_visible()
        page.set_input_files("[type=file]", write_csv(tmp_path / "reviews.csv", rows))
        click(page, "Preview", "button")
        click(page, "Import the file", "button")
        click(page, "See the drugs")  # it appears without a reload

        page.get_by_label("Find a drug").fill("zolo")
        expect(page.locator("#names option[value=zoloft]")).to_have_text("sertraline")
        page.get_by_label("Find a drug").fill("zoloft")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Zoloft")
        page.select_option("[name=sex]", "Female")
        click(page, "Apply", "button")
        expect(page).to_have_url(re.compile("sex=Female"))
        women = [row for row in rows[:200] if row["sex"] == "Female"]
        page.get_by_label(re.compile("^45-54: ")).click()
        expect(page.locator("h1")).to_contain_text(f"{sum(row['age'] == '45-54' for row in women)} reviews")
        with page.expect_download() as download:
            click(page, "as CSV")
        with download.value.path().open(encoding="utf-8") as file:
            assert {(row["sex"], row["age"]) for row in csv.DictReader(file)} == {("Female", "45-54")}

        for path in ("/drugs/zoloft/reviews", "/drugs/zoloft"):
            page.goto(path)
            assert page.locator("main :is(img, i:not(.swatch), .written b)").count() == 0
        page.goto("/drugs/zoloft/reviews")
        expect(page.locator(".written").first).to_have_text(MARKUP)

        page.goto("/drugs/zoloft")
        click(page, "Compare with another drug")
        page.get_by_label("Drug 2").fill("lexapro")
        page.get_by_label("Split by").select_option("sex")
        click(page, "Compare", "button")
        expect(page.get_by_role("heading", name="By sex")).to_be_visible()
        click(page, "Rank")
        click(page, "Migraine")
        expect(page.get_by_role("heading", name="2 drugs by satisfaction")).to_be_visible()


def test_trying_and_operating(visit, webmd, tmp_path):
    webmd.add("veltrazine", site_reviews(200))
    with serving(tmp_path / "log") as (api, _):
        page = visit(api, "/try")
        page.get_by_label("A review").fill(f"Horrible pills, I quit.\n{MARKUP}")
        click(page, "Read it", "button")
        expect(page.locator(".headline").first).to_have_text("Negative")
        expect(page.locator("td mark.effect")).to_contain_text(["rash"])
        assert page.locator("main img").count() == 0
        dropped = page.evaluate_handle(
            "() => { const d = new DataTransfer(); "
            "d.items.add(new File(['text\\nIt works well\\n'], 'a.csv')); return d }"
        )
        page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
        click(page, "Score the file", "button")
        with page.expect_download() as download:
            click(page, "Download the scored file")
        assert "It works well,positive" in download.value.path().read_text()

        click(page, "Operate")
        page.get_by_label("Drug name or WebMD address").fill("veltrazine")
        click(page, "Track", "button")
        expect(page.locator("#tracked td").first).to_have_text(re.compile("just now|ago"))
        webmd.faults[1] = [Reply(403)]
        click(page, "Collect now", "button")
        expect(page.locator(".trouble")).to_contain_text("blocked")

        click(page, "Models")
        click(page, "Train and register", "button")
        click(page, "Open the model's report")
        version, before = page.locator("h1").inner_text(), api.get("/v1/models/production").json()["version"]
        click(page, "Models")
        for button, expected in (("Promote", version), ("Roll back to this", before)):
            click(page, button, "button")
            expect(page.get_by_role("row", name=expected)).to_contain_text("production")


def test_signing_in(visit, webmd, tmp_path):
    secret = create_key(open_store(), "analyst", "read")[1]
    with serving(tmp_path / "log") as (api, _):
        page = visit(api, "/drugs?q=a b")
        for attempt in ("wrong", secret):
            page.get_by_label("API key").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.get_by_text("not valid" if attempt == "wrong" else "No stored drug")).to_be_visible()
        expect(page.get_by_label("Brand or ingredient")).to_have_value("a b")
        assert secret not in str(page.context.cookies()) and page.evaluate("document.cookie") == ""

        # Another port of this host counts as the same site, so the browser sends the cookie along.
        form = f'<form method="post" action="{api.base_url}/sign-out"><button>Go</button></form>'
        webmd.fixed["/elsewhere"] = Reply(body=form, headers={"Content-Type": "text/html"})
        page.goto(f"{webmd.url}/elsewhere")
        click(page, "Go", "button")
        expect(page.get_by_text("did not come from RxPulse")).to_be_visible()
        page.goto("/operate")
        assert page.get_by_role("button", name="Track").count() == 0
        click(page, "Sign out", "button")
        page.goto("/operate")
        expect(page.get_by_label("API key")).to_be_visible()


def test_every_page_is_accessible_and_fits_a_phone(visit, tmp_path):
    with serving(tmp_path / "log", "--demo") as (api, _):
        job = api.post("/v1/batch-score/files", files={"file": b"text\nfine\n"}).json()["id"]
        paths = [
            "/",
            "/drugs",
            "/drugs/veltrazine?sex=female",
            "/drugs/somnavera/reviews?limit=3",
            "/drugs/nope",
        ]
        paths += [
            "/compare?drugs=calmirex&drugs=brivanta&by=sex",
            "/conditions",
            "/conditions/Anxiety",
            "/operate",
        ]
        paths += ["/operate/flagged", f"/jobs/{job}", "/models", "/models/fast", "/sign-in", "/try"]
        for scheme, width in (("light", 1280), ("dark", 375)):
            page = visit(api, color_scheme=scheme, viewport={"width": width, "height": 800})
            for path in paths:
                page.goto(path)
                if path == "/try":
                    page.get_by_label("A review").fill("It works. It gave me a rash.")
                    click(page, "Read it", "button")
                    page.wait_for_selector("#answer")
                found = Axe().run(page).response["violations"]
                serious = [
                    (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
                ]
                assert (serious, page.evaluate("document.documentElement.scrollWidth")) == ([], width), path
        page.goto("/docs")
        expect(page.locator('[data-path="/v1/drugs/{name}/sentiment"]')).to_be_visible()
