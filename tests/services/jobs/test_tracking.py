import pytest

from rxpulse_services.core.errors import NotFoundError, ScrapeError
from rxpulse_services.jobs import leases, tracking
from rxpulse_services.jobs.queue import get_job
from rxpulse_services.jobs.submit import Submitter
from rxpulse_services.jobs.work import perform
from rxpulse_services.reviews.imports import list_imports
from tests.support.webmd import Reply, site_reviews


def test_stopping_a_drug_ends_its_scrape_and_no_other(store):
    names = ("queuedol", "runnex", "keepix")
    for name in names:
        tracking.track(store, name)
    started = [Submitter(store).scrape(name).id for name in names]
    running = leases.claim(store, started[1])
    for name in names[:2]:
        tracking.untrack(store, name)
    assert [get_job(store, id_).state for id_ in started] == ["cancelled", "cancelled", "queued"]
    assert not leases.heartbeat(store, running)


def test_an_id_never_comes_to_mean_another_drug(store):
    old = str(tracking.track(store, "veltrazine").id)
    tracking.untrack(store, old)
    tracking.track(store, "somnavera")
    with pytest.raises(NotFoundError):
        tracking.untrack(store, old)


def test_a_resumed_scrape_reports_all_its_attempts(store, webmd):
    reviews = site_reviews(130)
    tracking.scrape_and_record(store, webmd.add("veltrazine", reviews[-5:]))
    url = webmd.add("veltrazine", reviews)
    webmd.pages_asked()
    job = leases.claim(store, Submitter(store).scrape(url).id)

    def die_at_page_four(_, step):
        if step.startswith("page 4"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        perform(store, job, die_at_page_four)
    result = perform(store, job, lambda *_: None)
    assert (result["added"], result["already_known"]) == (125, 5)
    assert result["pages"] == len(webmd.pages_asked())
    assert [result["import_id"], *result["earlier_import_ids"]] == [
        i.id for i in list_imports(store).items[:2]
    ]
    assert tracking.drugs_at(store, [url, url + "x"]) == {url: "veltrazine"}


def test_a_changed_layout_is_named_on_a_first_scrape(store, webmd):
    webmd.fixed["/drugs/drugreview-sertraline-zoloft"] = Reply(body="<html>A new design</html>")
    with pytest.raises(ScrapeError, match=r"^The page cannot be read.*sertraline-zoloft.*changed its layout"):
        tracking.scrape_and_record(store, "sertraline")
