import csv
import re
from threading import Event

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rxpulse_services.keys import create_key, revoke_key
from rxpulse_services.startup import open_store
from tests.support.proxy import https_proxy
from tests.support.reviews import invented_rows, write_csv
from tests.support.servers import serving
from tests.support.webmd import Reply, site_reviews

MARKUP = '<img src=x onerror="document.title=1"> <b>gave me a rash</b>'
CUT_OFF = """[...document.querySelectorAll(":is(.sides, .ranking, .stacks) td")]
    .filter(cell => cell.getBoundingClientRect().right > innerWidth).map(cell => cell.innerText)"""


def click(page, name, role="link"):
    page.get_by_role(role, name=name).first.click()


def apply_and_go_back(page, name, value):
    field = page.locator(f"select[name={name}]")
    field.select_option(value)
    page.locator("form", has=field).get_by_role("button").click()
    page.wait_for_url(re.compile(f"{name}={value}"))
    page.go_back()
    expect(field).to_have_value("", timeout=5000)


def test_from_an_empty_install_to_a_drugs_reviews(visit, webmd, tmp_path):
    rows = invented_rows(200, 0, "Zoloft") + invented_rows(60, 1, "Lexapro")
    rows[199] |= {"text": MARKUP, "condition": "<i>Gout</i>"}
    with serving(tmp_path / "log") as (api, _):
        waiting, page = visit(api), visit(api)
        expect(page.get_by_text("There are no reviews yet")).to_be_visible()
        waiting.get_by_label("A review").fill("half typed")
        page.set_input_files("[type=file]", write_csv(tmp_path / "reviews.csv", rows))
        click(page, "Preview", "button")
        click(page, "Import the file", "button")
        click(page, "See the drugs")  # it appears without a reload
        expect(waiting.get_by_role("heading", name="Most reviewed")).to_be_visible()
        expect(waiting.get_by_label("A review")).to_have_value("half typed")
        waiting.close()

        page.get_by_label("Find a drug").fill("zolo")
        expect(page.locator("#names option[value=zoloft]")).to_have_text("sertraline")
        page.get_by_label("Find a drug").fill("zoloft")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Zoloft")
        apply_and_go_back(page, "sex", "Female")
        page.go_forward()
        expect(page).to_have_url(re.compile("sex=Female"))
        page.get_by_label("From", exact=True).fill("2021-01-01")
        page.get_by_label("To", exact=True).fill("2020-01-01")
        assert "earlier than From" in page.locator("[name=until]").evaluate("to => to.validationMessage")

        page.locator(".trend a").last.focus()
        page.keyboard.press("Home")
        expect(page.locator(".trend a").first).to_be_focused()
        page.keyboard.press("Tab")
        assert page.locator(".trend a").count() > 1 and page.locator(".trend :focus").count() == 0

        women = [row for row in rows[:200] if row["sex"] == "Female"]
        page.get_by_label(re.compile("^45-54: ")).click()
        expect(page.locator("h1")).to_contain_text(f"{sum(row['age'] == '45-54' for row in women)} reviews")
        with page.expect_download() as download:
            click(page, "as CSV")
        with download.value.path().open(encoding="utf-8-sig") as file:
            assert {(row["sex"], row["age"]) for row in csv.DictReader(file)} == {("Female", "45-54")}

        for path in ("/drugs/zoloft/reviews", "/drugs/zoloft"):
            page.goto(path)
            assert page.locator("main :is(img, i:not(.swatch), .written b)").count() == 0
        page.goto("/drugs/zoloft/reviews")
        expect(page.locator(".written").first).to_have_text(MARKUP)
        apply_and_go_back(page, "rating", "negative")
        page.locator("#review-180").get_by_role("button", name="Flag as an advert").click()
        expect(page.locator("#review-179")).to_be_in_viewport()
        expect(page.locator(".notice")).to_be_in_viewport()
        page.locator(".notice").get_by_role("button", name="Undo").click()
        expect(page.locator("#review-180")).to_be_in_viewport()
        click(page, "Close", "button")
        expect(page.locator(".notice")).to_be_hidden()

        page.goto("/drugs/zoloft")
        click(page, "Compare with another drug")
        page.get_by_label("Drug 2").fill("lexapro")
        page.get_by_label("Split by").select_option("sex")
        click(page, "Compare", "button")
        expect(page.get_by_role("heading", name="By sex")).to_be_visible()
        apply_and_go_back(page, "age", "45-54")
        click(page, "Rank")
        click(page, "Migraine")
        expect(page.get_by_role("heading", name="2 drugs by satisfaction")).to_be_visible()
        apply_and_go_back(page, "sex", "Male")


def test_trying_and_operating(visit, webmd, tmp_path):
    webmd.add("veltrazine", site_reviews(200))
    with serving(tmp_path / "log") as (api, server):
        page = visit(api, "/try")
        page.get_by_label("A review").fill(f"Horrible pills, I quit. They gave me a bad rash.\n{MARKUP}")
        click(page, "Read it", "button")
        expect(page.locator(".headline").first).to_have_text("Negative")
        expect(page.locator("td mark.effect")).to_contain_text(["rash"])
        assert page.locator("main img").count() == 0
        page.locator("dd a").click()
        page.wait_for_url(re.compile("/models/"))
        page.go_back()
        expect(page.locator(".headline").first).to_have_text("Negative")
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
        held = Event()
        webmd.faults[3] = [lambda: held.wait(60) and None]
        page.get_by_label("Drug name or WebMD address").fill("veltrazine")
        click(page, "Track", "button")
        expect(page.locator("#tracked progress")).to_be_visible()
        page.get_by_role("button", name="Stop").focus()
        held.set()
        expect(page.locator("#tracked td").first).to_have_text(re.compile("just now|ago"))
        expect(page.get_by_role("button", name="Stop")).to_be_focused()
        webmd.faults[1] = [Reply(403)]
        click(page, "Collect now", "button")
        expect(page.locator(".trouble")).to_contain_text("blocked")

        click(page, "Models")
        click(page, "Train and register", "button")
        click(page, "All versions")
        page.locator("#versions").get_by_role("link", name="linear").nth(1).wait_for()  # without a reload
        before = api.get("/v1/models/production").json()["version"]
        version = page.locator("#versions a", has_text="linear").first.inner_text()
        click(page, "Compare with production", "button")
        expect(page.get_by_role("columnheader", name=version)).to_be_visible()
        for button, expected in (("Promote", version), ("Roll back to this", before)):
            click(page, button, "button")
            expect(page.locator("#versions tbody th").first).to_have_text(f"{expected} production")

        server.terminate()
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer")


def test_signing_in(visit, webmd, tmp_path):
    key, secret = create_key(open_store(), "analyst", "read")
    with serving(tmp_path / "log") as (api, _):
        page = visit(api, "/drugs?q=a b")
        for attempt in ("wrong", secret):
            page.get_by_label("API key").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.get_by_text("not valid" if attempt == "wrong" else "No stored drug")).to_be_visible()
        expect(page.get_by_label("Brand, ingredient")).to_have_value("a b")
        expect(page.get_by_text("Signed in as analyst (read)")).to_be_visible()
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

        with https_proxy(api.base_url.port) as address:
            page = visit(api, f"{address}/try", ignore_https_errors=True)
            page.get_by_label("API key").fill(secret)
            page.keyboard.press("Enter")
            page.get_by_label("A review").fill("It works.")
            click(page, "Read it", "button")
            expect(page.locator(".headline").first).to_have_text("Positive")
            [cookie] = page.context.cookies()
            assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Lax")
            click(page, "Operate")
            page.wait_for_url(f"{address}/operate")
            revoke_key(open_store(), key.id)
            page.get_by_role("alert").get_by_role("link", name="Sign in").click()
            expect(page).to_have_url(f"{address}/sign-in?then=%2Foperate")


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
        paths += ["/reviews?q=???&sex=", "/reviews/1/erase", "/operate/imports", "/operate/names"]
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
                assert page.evaluate(CUT_OFF) == [], path
        page.goto("/docs")
        expect(page.locator('[data-path="/v1/drugs/{name}/sentiment"]')).to_be_visible()
