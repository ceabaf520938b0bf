import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.facts import scans
from rxpulse_services.facts.columns import Columns

numbers = st.lists(st.integers(0, 30), max_size=40).map(lambda listed: np.array(listed, np.int32))


@pytest.fixture(autouse=True, scope="module")
def small_pieces():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scans, "_FITS_IN_CACHE", 7)
        yield


@given(numbers, numbers)
def test_scans_in_pieces_equal_plain_indexing(codes, wanted):
    table, chosen = np.arange(31) * 3, codes % 3 == 0
    assert scans.looked_up(table, codes).tolist() == table[codes].tolist()
    assert scans.kept(codes, chosen).tolist() == codes[chosen].tolist()
    assert scans.counts_of(codes, 31, chosen).tolist() == np.bincount(codes[chosen], minlength=31).tolist()
    assert scans.is_among(codes - 1, wanted.tolist()).tolist() == np.isin(codes - 1, wanted).tolist()
    assert np.flatnonzero(scans.mask_of(codes, 31)).tolist() == sorted(set(codes.tolist()))


@given(numbers, numbers)
def test_places_are_found_for_runs_repeats_and_absent_ids(ids, stored):
    stored = np.sort(stored)
    for asked in (ids, np.sort(ids)):
        expected = [place for id_ in asked for place in np.flatnonzero(stored == id_)]
        assert scans.places_of(asked, stored).tolist() == expected


@pytest.mark.parametrize("only", [(), (0, 2)])
@pytest.mark.parametrize("ids", [[], [3 * BLOCK_SIZE - 1, 5, BLOCK_SIZE, 5]])
def test_rows_are_the_same_before_and_after_their_array_is_joined(only, ids):
    whole = np.arange(6 * BLOCK_SIZE).reshape(3, BLOCK_SIZE, 2)

    def fetch(_, numbers):
        return ((number, {"pairs": whole[number]}) for number in numbers)

    columns, ids = Columns(3 * BLOCK_SIZE, fetch, only), np.array(ids, np.int32)
    gathered = columns.rows("pairs", ids)
    assert "pairs" not in columns
    np.testing.assert_array_equal(gathered, columns["pairs"][ids], strict=True)
