import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import program

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        yield playwright.chromium.launch(executable_path=program("chromium"), args=[offline, "--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, or anything that the security policy blocks, fails the test."""
    complaints, contexts = [], []

    def visit(api, path="/", **options):
        contexts.append(browser.new_context(base_url=str(api.base_url), **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on(
            "console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text)
        )
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert complaints == []
