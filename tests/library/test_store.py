import subprocess
import sys

import pandas
import polars
import pytest

import rxpulse
from rxpulse_services.drugs.catalog import VIEWS
from rxpulse_services.models.registry import set_alias
from rxpulse_services.startup import open_store
from tests.support.reviews import invented_rows, write_csv

ARGUMENTS = {"name": "a", "condition": "gout", "drugs": ["a", "b"], "term": "nausea"}
OPTIONS = {"breakdown": {"by": "sex"}, "rate": {"of": "nausea"}}


@pytest.fixture
def opened(tmp_path):
    rows = [row | {"condition": "Gout"} for row in (*invented_rows(60, 1, "a"), *invented_rows(40, 2, "b"))]
    store = rxpulse.open(str(tmp_path / "own"))
    assert store.import_file(str(write_csv(tmp_path / "rows.csv", rows))).added == 100
    return store


def test_importing_it_loads_no_heavy_library():
    script = "import sys, rxpulse; print(*{'numpy', 'pydantic', 'sqlalchemy', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_every_view_is_a_typed_method_whose_table_becomes_a_frame(opened):
    for entry in VIEWS:
        method = getattr(opened, entry.name)
        table = method(ARGUMENTS[entry.argument], **OPTIONS.get(entry.name, {}))
        assert entry.name in rxpulse.Store.__annotations__ and entry.summary in method.__doc__
        assert table.to_pandas().shape == table.to_polars().shape == (len(table), len(table.columns))
        assert "<table>" in table._repr_html_() and table.answer.notice in repr(table)


def test_an_answer_counts_the_reviews_that_the_same_keywords_list(opened):
    found = opened.sentiment("a", rating="positive").answer
    assert 0 < found.reviews == len(opened.reviews("a", rating="positive")) < 60
    assert list(opened.reviews("a", limit=2)) == list(opened.reviews("a"))[:2]
    assert (len(first := opened.search(limit=3)), first.answer.total) == (3, len(opened.search()))
    assert found.unscored == 0


def test_keywords_are_checked(opened):
    with pytest.raises(rxpulse.InvalidInputError, match="Did you mean condition="):
        opened.sentiment("a", conditon="gout")
    with pytest.raises(rxpulse.InvalidInputError, match="sex=: use one of"):
        opened.trend("a", sex="femal")


def test_names_stay_text_in_a_notebook(opened, tmp_path):
    opened.import_file(write_csv(tmp_path / "odd.csv", invented_rows(3, 3, "<b>c</b>")))
    assert "<b>" not in opened.sentiment("<b>c</b>")._repr_html_() + opened.drugs()._repr_html_()


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame])
def test_a_missing_value_is_its_own_rows_error(frame):
    good, missing = rxpulse.analyse(frame({"comment": ["It works very well.", None]}), column="comment")
    assert (good["satisfaction_label"], good["error"]) == ("positive", None)
    assert missing["satisfaction_label"] is None and "missing" in missing["error"]


def test_a_store_answers_with_its_promoted_model():
    promoted = set_alias(open_store(), "fast").version
    assert (
        rxpulse.open().analyse("It works.")[0]["model"]
        == promoted
        != rxpulse.analyse("It works.")[0]["model"]
    )
