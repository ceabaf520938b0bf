import pandas as pd
import polars as pl
import pytest

import rxpulse

COLUMNS = {
    "id": [1, 2],
    "drug": ["Zoloft", "Lexapro"],
    "text": ["It gave me a rash.", None],
    "satisfaction": [None, 4],
    "age": [30, None],
}


def test_frames_and_dicts_say_the_same(tmp_path):
    store, frame = rxpulse.open(), pd.DataFrame(COLUMNS).assign(date=pd.to_datetime(["2020-03-14", None]))
    assert store.add(frame).to_dict()["outcome"] == ["added", "added"]
    polars = pl.DataFrame(COLUMNS).with_columns(date=pl.Series(["2020-03-14", None]).str.to_date())
    for same in (frame.convert_dtypes(), polars, frame.to_dict("records")):
        assert store.add(same).to_dict()["outcome"] == ["unchanged", "unchanged"]
    with pytest.warns(UserWarning, match="1 of 1 reviews were rejected. The first: drug"):
        store.add({"id": 3, "text": "Fine."})
    first = store.changes()
    assert sorted(first.to_pandas()["source_id"]) == ["1", "2"]
    first.save(tmp_path / "changes.parquet")
    assert store.review(1).side_effects[0].concept == "rash"
    assert store.erase(2, source="python") == [2]
    assert [(row["review_id"], row["gone"]) for row in store.changes(first.answer.next_cursor)] == [(2, True)]
