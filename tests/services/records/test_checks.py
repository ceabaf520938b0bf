from datetime import date, datetime, timedelta

import pytest

from rxpulse_services.records.checks import Checks, UnusableReviewError
from rxpulse_services.records.review import Review


def test_a_value_that_cannot_be_true_is_unknown_and_the_text_stays():
    checks = Checks()
    wrong = [
        Review("s", "Fine", day=date(9999, 1, 1), posted_at=datetime(9999, 1, 1, 8)),
        Review("s", "Fine", day=date.today() + timedelta(days=3)),
        Review("s", "Fine", day=date(1970, 1, 1)),
        Review("s", "Fine", condition="x" * 301),
        Review("s", "Fine", helpful_votes=-1),
        Review("s", "Fine", scale=5, satisfaction=6),
        Review("s", "Fine", scale=7, satisfaction=6),
    ]
    assert [checks.check(review) for review in wrong] == [Review("s", "Fine")] * 7
    assert checks.warnings()[0] == "2 date values were in the future and count as unknown."
    assert len(checks.warnings()) == 5


def test_a_sound_review_passes_untouched():
    checks = Checks()
    assert checks.check(Review("s", "", day=date.today(), scale=10, satisfaction=10)).satisfaction == 10
    assert checks.warnings() == []


@pytest.mark.parametrize(
    "review",
    [
        Review("s", "x" * 20_001),
        Review("s", "Fine", "1" * 65),
        Review("s"),
        Review("s", scale=5, satisfaction=0),
    ],
)
def test_what_cannot_be_stored_is_rejected(review):
    with pytest.raises(UnusableReviewError):
        Checks().check(review)
