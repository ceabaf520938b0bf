import json
import os
import subprocess

from rxpulse_ml.papers.published import PAPER_2
from tests.support.programs import IN_ONE_PROCESS, RXPULSE
from tests.support.reviews import invented_rows, write_csv


def reproduce(*arguments):
    env = os.environ | IN_ONE_PROCESS
    printed = subprocess.check_output([RXPULSE, "reproduce", *map(str, arguments), "--json"], env=env)
    return {table["title"].partition(":")[0]: table["rows"] for table in json.loads(printed)["tables"]}


def test_paper_1(tmp_path):
    drugs = "Zoloft", "Arimidex", "Januvia", "Zestril", "Xanax", "Veltrazine"
    corpus = write_csv(
        tmp_path / "all.csv", [row for n, d in enumerate(drugs) for row in invented_rows(90, n, d)]
    )
    cancer = write_csv(tmp_path / "cancer.csv", invented_rows(80, 9))
    tables = reproduce("paper1", cancer, "--corpus", corpus, "--folds", 2, "--most", 50, "-o", tmp_path)
    assert {"Table 2", "Table 3", "Table 4", "Table 5", "Table 6", "Tables 7 and 8", "Table 9"} <= set(tables)
    common, original = tables["Table 2"][:2]
    assert (common[:2], common[-1]) == (["common (stand-in)", "50"], "")
    assert (original[0], original[-2:]) == ("cancer", ["80.1 / 89.9 / 84.6", "better"])
    assert len(tables["Tables 7 and 8"]) == 16
    assert "| cancer |" in (tmp_path / "paper1.md").read_text()


def test_paper_2(tmp_path):
    tables = reproduce("paper2", write_csv(tmp_path / "r.csv", invented_rows(120)), "-o", tmp_path)
    rows = {row[0]: row for row in tables["Tables 2 and 3"]}
    assert list(rows) == ["always the majority", *PAPER_2]
    assert float(rows["logistic-regression-counts"][1].split()[0]) > 90
    assert tables["Class shares by labelling"][0][1:] == ["46.5", "4.4", "49.0"]
