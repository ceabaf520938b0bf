from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import load_model
from rxpulse_services.files import scoring

MODEL = load_model(SHIPPED_MODELS["fast"])


def test_a_large_file_scored_in_a_second_process_comes_out_the_same(tmp_path, monkeypatch):
    cells = ('"Wonderful, it works"', "Awful pain and it didn’t help", "", "N/A", "one,too many")
    rows = [f"{row},{cells[row % 5]}\n" for row in range(2300)]
    (source := tmp_path / "in.csv").write_text("id,text\n" + "".join(rows), "utf-8")
    alone = scoring.score_file(MODEL, source, tmp_path / "alone.csv", sentiment_only=True)
    monkeypatch.setattr(scoring, "is_worth_a_process", lambda _: True)
    monkeypatch.setattr(scoring, "score_texts", None)  # so only the other process can score
    assert scoring.score_file(MODEL, source, tmp_path / "shared.csv", sentiment_only=True) == alone
    assert (tmp_path / "shared.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()
    assert (alone.rows, alone.scored) == (2300, 920)
