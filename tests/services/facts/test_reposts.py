from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_services.facts.reposts import RepeatedTexts

# Some end alike, and some in zeros, as the hash of no text does.
hashes = st.sampled_from([0, *range(1, 12), 2**32, 2**32 + 1, 2**63 + 1])


@given(st.lists(st.one_of(*(st.lists(hashes, min_size=n, max_size=n) for n in (12, 12, 20))), max_size=6))
def test_repeated_texts_do_not_depend_on_those_that_were_asked_about_before(moments):
    repeats = RepeatedTexts()
    for texts in moments:
        counts = Counter(texts)
        expected = [id_ for id_, text in enumerate(texts) if text and counts[text] > 1]
        assert repeats.among(np.array(texts, np.uint64)).tolist() == expected
