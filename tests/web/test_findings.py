import docx
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import rxpulse
from tests.support.reviews import write_csv
from tests.support.servers import serving
from tests.support.stories import TWO_DRUGS


def follow(page, name):
    page.get_by_role("link", name=name).first.press("Enter")


def test_from_a_side_effect_to_a_brief_on_a_phone_by_keyboard(visit, tmp_path):
    store = rxpulse.open()
    store.import_file(write_csv(tmp_path / "reviews.csv", TWO_DRUGS))
    store.course("lisinopril")  # which waits for the texts to be read
    with serving(tmp_path / "log") as (api, _):
        page = visit(api, "/side-effects", viewport={"width": 390, "height": 800})

        def arrive(heading):
            expect(page.locator("h1")).to_contain_text(heading)
            page.wait_for_load_state()
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            assert [violation["id"] for violation in Axe().run(page).response["violations"]] == []

        arrive("Which drugs")
        page.get_by_label("Find a drug").fill("cough")
        page.keyboard.press("Enter")
        arrive("Drugs by reports of cough")
        follow(page, "lisinopril")
        arrive("Cough in reviews of lisinopril")
        expect(page.get_by_text("Falling.")).to_be_visible()
        follow(page, "lisinopril")
        arrive("Lisinopril")
        opening = page.locator(".headlines dd").all_inner_texts()
        with page.expect_download() as download:
            follow(page, "Brief for Word")
        bullets = [
            one.text
            for one in docx.Document(download.value.path()).paragraphs
            if one.style.name == "List Bullet"
        ]
        assert [bullet.partition(". ")[2] for bullet in bullets] == opening
        follow(page, "losartan 36")
        expect(page.locator("h1")).to_have_text("36 reviews of losartan")

        page.goto("/compare?drugs=lisinopril&drugs=losartan")
        arrive("Compare")
        expect(page.get_by_role("heading", name="Reasons for stopping")).to_be_visible()
        follow(page, "Brief to print")
        arrive("What patients say about lisinopril and losartan")
