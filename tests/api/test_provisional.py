import pytest

from rxpulse_services.reviews.analysis import analyse_reviews
from tests.support.reviews import rated_rows

COUNTS = [
    "/drugs/a/reviews?side_effect=cough",
    "/drugs/a/reviews?reads_as=negative",
    "/reviews?q=cough&course=stopped",
]
ANSWERS = [
    *COUNTS,
    *(f"/drugs/a/{view}" for view in ("sentiment?reads_as=negative", "side-effects", "course")),
    "/conditions/Gout/drugs",
    "/side-effects/cough/drugs",
]
PAGES = [
    *COUNTS,
    *(f"/drugs/a{page}" for page in ("", "/side-effects", "/rate?of=cough")),
    "/conditions/Gout",
    "/side-effects/cough",
    "/compare?drugs=a&drugs=b",
]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_every_count_that_rests_on_unread_texts_says_so_until_they_are_read(api, store, load):
    def provisional():
        return [
            *(api.get(f"/v1{path}").json()["provisional"] for path in ANSWERS),
            *('role="status">Provisional: 0 of the ' in api.get(path).text for path in PAGES),
        ]

    text = "It gave me a dry cough, so I stopped."
    load([row for drug in "ab" for row in rated_rows(drug, 2, 1, text=text, condition="Gout")])
    assert all(provisional())
    assert not api.get("/v1/drugs/a/reviews?rating=positive").json()["provisional"]
    analyse_reviews(store)
    assert not any(provisional())
