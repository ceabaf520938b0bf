import pytest

import rxpulse as library
from tests.cli.test_commands import rxpulse  # noqa: F401
from tests.support.reviews import invented_rows, write_csv


@pytest.fixture
def files(tmp_path):
    return [write_csv(tmp_path / f"part{count}.csv", invented_rows(count)) for count in (2, 5)]


def test_imports_are_listed_and_undone_by_command(rxpulse, files):  # noqa: F811
    rxpulse("import", *files, "--source", "survey")
    assert "source: survey" in rxpulse("imports")
    assert [found["name"] for found in rxpulse("imports", "--json")["items"]] == ["part5.csv", "part2.csv"]
    assert "3 reviews are removed. 2 stay" in rxpulse("imports", "undo", 2)
    assert "There is no import 2" in rxpulse("imports", "undo", 2, code=1)


def test_imports_are_listed_and_undone_in_python(files, tmp_path):
    store = library.open(tmp_path / "own")
    done = [store.import_file(path) for path in files]
    assert store.imports().to_polars()["added"].to_list() == [3, 2]
    assert [store.undo(found.import_id).removed for found in done] == [0, 5]
    assert len(store.imports()) == 0
