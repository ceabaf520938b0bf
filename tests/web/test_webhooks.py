from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.servers import serving


def test_a_webhook_is_added_tested_told_of_a_job_and_removed(receiver, visit, tmp_path):
    with serving(tmp_path / "log") as (api, _):
        page = visit(api, "/operate/webhooks")
        page.get_by_label("Address").fill("ftp://127.0.0.1/hook")
        page.get_by_label("alert.raised").uncheck()
        page.get_by_role("button", name="Add").click()
        expect(page.get_by_role("alert")).to_contain_text("starts with https://")
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_role("button", name="Add").click()
        secret = page.locator("#secret").inner_text()
        assert "alert.raised" not in api.get("/v1/webhooks").text and not Axe().run(page).violations_count

        page.get_by_role("button", name="Send a test").click()
        expect(page.locator("#deliveries tr", has_text="webhook.test")).to_contain_text("answered 204")
        api.post("/v1/imports", files={"file": b"\0"})
        expect(page.locator("#deliveries tr", has_text="job.failed")).to_contain_text("delivered")
        assert len(receiver.events(secret)) == 2 and not Axe().run(page).violations_count

        page.get_by_text("Remove this webhook").click()
        page.get_by_role("button", name="Remove it").click()
        expect(page.get_by_text("None yet. A webhook")).to_be_visible()
