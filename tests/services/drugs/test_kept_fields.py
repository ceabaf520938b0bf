import pytest

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.drugs.breakdown import BreakdownOptions, breakdown
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import select_subject
from tests.support.reviews import invented_rows

COUNTRIES = ["Ireland"] * 20 + ["IRELAND"] * 5 + ["Côte d'Ivoire, a=b"] * 10 + [""] * 5


def count(store, **filters):
    return len(select_subject(store, "zoloft", Filters(**filters)).ids)


def test_a_kept_column_filters_and_groups(store, load, across_blocks):
    rows = invented_rows(40, 0, "Zoloft")
    rows = [row | {"Country": COUNTRIES[n], "Channel": ("app", "phone")[n % 2]} for n, row in enumerate(rows)]
    load(rows, keep=["Country", "Channel"])
    assert count(store, field="country=ireland") == 25
    assert count(store, field={"Country": "Ireland", "channel": "phone"}) == 12
    assert count(store, field="country=Peru") == 0

    found = breakdown(select_subject(store, "zoloft"), BreakdownOptions(by="field.country"))
    sizes = {group.group["field.country"]: group.reviews for group in found.groups}
    assert sizes == {"Côte d'Ivoire, a=b": 10, "Ireland": 25, "unknown": 5}
    assert all(count(store, **group.filters) == group.reviews for group in found.groups)


def test_a_field_that_was_not_kept_is_refused(store, load):
    load([row | {"Country": "Ireland"} for row in invented_rows(5, 0, "Zoloft")])
    with pytest.raises(InvalidInputError, match="No review has the field 'country'"):
        count(store, field="country=Ireland")
