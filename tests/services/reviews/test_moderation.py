from datetime import datetime

import pytest
from sqlalchemy import select

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.tables.analysis import findings, scores
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.drugs.directory import list_drugs
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.facts.adverts import is_advert
from rxpulse_services.files.exporting import export_reviews
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.examples import stored_examples
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.moderation import erase_review, list_flagged, set_verdict
from rxpulse_services.webmd.scraping import scrape
from tests.support.reviews import invented_rows, rated_rows
from tests.support.webmd import site_reviews

ADVERTS = [
    "Top quality pills, no prescription needed. WhatsApp [phone] for discreet delivery.",
    "We supply all strengths at wholesale prices, overnight shipping to every state.",
    "Calmed me right down. I got mine at best-pills-example.net, maybe that helps someone.",
    "ORDER NOW at www.tablets.example without a prescription",
    "Message me on Telegram, 100% legit, pay by bitcoin",
    "Works well. Bought it from meds24example(dot)com and it came in two days.",
]
PATIENTS = [
    "It costs me $40 a month, but goodrx.com brought that down to $12.",
    "I bought it on amazon.com, no prescription needed, and it works.",
    "I order it through my insurance at mailorder-example.com and pay a small copay.",
    "Read about the withdrawal at www.support-example.info before you start.",
    "Does anyone know where to buy it online? Write to me at [email].",
    "Beware: what I bought from pills-example.com was fake.",
    "My pharmacy has free delivery, which helps since it makes me dizzy.",
]
LONG = "After three weeks on these tablets my ankles swelled so much that none of my shoes would fit."


def test_adverts_are_told_from_patients_who_mention_a_price_or_a_website():
    assert [text for text in ADVERTS + PATIENTS if is_advert(text)] == ADVERTS


def test_an_advert_is_left_out_of_everything_until_an_admin_says_otherwise(store, load, tmp_path):
    load(rated_rows("X", 1, 0, text=ADVERTS[0]) + rated_rows("X", 0, 1, text=PATIENTS[0]))
    [advert] = list_flagged(store).items

    def counted():
        found = drug_sentiment(store, "x")
        others = (
            list_reviews(store, "x").total,
            list_drugs(store).items[0].reviews,
            len(stored_examples(store)),
        )
        assert {*others, export_reviews(store, tmp_path / "out.csv").rows} == {found.reviews}
        assert list_reviews(store, "x", Filters(flagged="advert")).total == found.left_out["advert"]
        return found.reviews, found.left_out["advert"]

    assert (advert.flag, counted()) == ("advert", (1, 1))
    for review_id, verdict, expected in ((1, "genuine", (2, 0)), (2, "advert", (1, 1)), (1, None, (0, 2))):
        set_verdict(store, review_id, verdict)
        assert counted() == expected
    assert export_reviews(store, tmp_path / "out.csv", with_flagged=True).rows == 2


def test_a_long_text_counts_once_under_each_drug(store, load, across_blocks):
    later = datetime(2021, 1, 1)
    load(rated_rows("Zoloft", 25, 0, later, LONG.upper()) + rated_rows("Other", 1, 0, later, LONG))
    load(rated_rows("sertraline", 0, 1, text=LONG) + rated_rows("Zoloft", 2, 0, text="Works great"))
    found = drug_sentiment(store, "sertraline")
    assert (found.reviews, found.left_out["repost"], drug_sentiment(store, "other").reviews) == (3, 25, 1)
    assert drug_sentiment(store, "sertraline", Filters(since="2021-01-01")).reviews == 0
    set_verdict(store, list_flagged(store, "repost").items[0].id, "genuine")
    assert drug_sentiment(store, "sertraline").reviews == 4


def test_an_erased_review_does_not_come_back(store, load, webmd):
    on_site = site_reviews(5)
    on_site[0]["text"] = f"{LONG} It gave me a rash. Write to someone@example.orgIf you like."
    rows = invented_rows(3, 1)
    rows[0] |= {"text": "", "date": "2020-03-01"}
    rows[1] |= {"text": "Bad rash", "date": "2020-03-01"}
    url = webmd.add("veltrazine", on_site)
    scrape(store, url)
    load(rows)
    analyse_reviews(store)
    for review_id in (1, 6, 7):
        erase_review(store, review_id)
    assert scrape(store, url).warnings == []
    copy = {
        **invented_rows(1)[0],
        **on_site[0],
        "text": f"{LONG} It gave me a rash. Write to [email protected]If you like.",
    }
    assert load([*rows, {name: copy[name] for name in rows[0]}]).added == 0
    analyse_reviews(store)
    assert [review.id for review in list_reviews(store, "veltrazine").items if review.id in (1, 6, 7)] == []
    assert drug_sentiment(store, "veltrazine").reviews == 5
    with store.read() as connection:
        assert "ankles" not in str(connection.execute(select(reviews)).all())
        assert {1, 7}.isdisjoint(
            connection.scalars(select(scores.c.review_id).union(select(findings.c.review_id)))
        )
    with pytest.raises(NotFoundError):
        set_verdict(store, 1, "genuine")
