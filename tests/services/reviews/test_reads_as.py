from rxpulse_ml.labels import ASPECTS, LABELS
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from tests.support.reviews import invented_rows, rated_rows


def test_each_scored_text_is_listed_under_its_likeliest_label(store, load):
    load(invented_rows(40))
    load(rated_rows("Veltrazine", 1, 1))
    analyse_reviews(store)
    scored = [review for review in list_reviews(store, "veltrazine").items if review.probabilities]
    assert len(scored) == 40
    for aspect in ASPECTS:
        for label in LABELS:
            found = list_reviews(store, "veltrazine", Filters(aspect=aspect, reads_as=label)).items
            assert found == [r for r in scored if max(LABELS, key=r.probabilities[aspect].get) == label]
