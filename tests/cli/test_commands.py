import json
import re
import subprocess
import sys

import pytest

from rxpulse_cli import stores
from rxpulse_cli.main import main
from rxpulse_services.drugs.catalog import VIEWS
from rxpulse_services.reviews.filters import Filters
from tests.support.programs import free_port
from tests.support.reviews import invented_rows, write_csv
from tests.support.webmd import Reply, site_reviews


@pytest.fixture
def rxpulse(monkeypatch, capsys, tmp_path):
    """Runs a command, and returns its JSON or, without --json, all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["rxpulse", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == code, printed.err
        assert "Unexpected" not in printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run


@pytest.fixture
def reviews(tmp_path):
    return write_csv(tmp_path / "reviews.csv", invented_rows(400))


def test_from_a_file_to_a_drugs_numbers(rxpulse, reviews):
    assert "missing.csv is not a file" in rxpulse("import", "missing.csv", reviews, code=1)
    assert rxpulse("import", reviews, "--json")["already_known"] == 400
    assert rxpulse("drug", "veltrazine", "--json")["scored"] == 400
    assert "stars, scored only" in rxpulse("drug", "veltrazine", "--sex", "male", "--since", "2020-02-01")
    assert "veltrazine" in rxpulse("drugs")
    assert "Did you mean: veltrazine" in rxpulse("drug", "veltrazin", "--json", code=1)["error"]
    assert "use one of" in rxpulse("drug", "veltrazine", "--age", "old", code=1)
    assert "invented" in rxpulse("drug", "calmirex", "--demo")


def test_classify_and_score(rxpulse, reviews):
    assert rxpulse("classify", "Worst drug ever", "--json")["label"] == "negative"
    assert "ease_of_use" in rxpulse("classify", "Worst drug ever")
    assert "no English words" in rxpulse("classify", "", code=1)
    assert rxpulse("score", reviews, "-o", "out.csv", "--model", "fast", "--json")["scored"] == 400


def test_train_promote_and_move_a_model(rxpulse, reviews):
    rxpulse("import", reviews)
    version = rxpulse("train", "--recipe", "sgd", "--set", "alpha=0.001", "--set", "cleaning=[]", "--json")[
        "version"
    ]
    assert version in rxpulse("models", "compare", version)
    rxpulse("models", "export", version, "-o", "model.zip")
    rxpulse("models", "delete", version)
    assert rxpulse("models", "import", "model.zip", "--json")["manifest"]["settings"]["alpha"] == 0.001
    rxpulse("models", "promote", version)
    assert rxpulse("drug", "veltrazine", "--json")["model"] == version
    assert [model["aliases"] for model in rxpulse("models", "--json")["items"]] == [
        [],
        ["fast"],
        ["production"],
    ]
    assert "Majority" in rxpulse("models")


def test_evaluate(rxpulse, reviews, tmp_path):
    plan = "--recipe", "naive-bayes", "--aspect", "effectiveness", "--classes", 2, "--folds", 3
    found = rxpulse("evaluate", reviews, *plan, "--report", "report.html", "--json")
    for name in ("accuracy", "f1_macro", "f1_positive"):
        assert found["metrics"][name] == {"mean": 1, "std": 0}
    assert "Learning curve" in (tmp_path / "report.html").read_text()
    printed = rxpulse("evaluate", reviews, *plan, "--grid", "alpha=1,1e9", "--grid", "features=counts,tfidf")
    assert '{"alpha": 1, "features": "tfidf"}' in printed and "hold-out" in printed
    other = write_csv(tmp_path / "other.csv", invented_rows(40, 1))
    rxpulse("import", reviews)
    assert rxpulse("evaluate", "--on", "veltrazine", "--test-on", other, "--json")["n"] == 40
    assert "bigru-pretrained" in rxpulse("recipes") and "widths" in rxpulse("recipes", "cnn")


def test_scrape_track_and_collections(rxpulse, webmd):
    webmd.add("veltrazine", site_reviews(25))
    rxpulse("collections", "save", "mine", "veltrazine", "nosuchdrug")
    done = rxpulse("scrape", "--collection", "mine", "--json", code=1)
    assert (done["added"], ["error" in item for item in done["items"]]) == (25, [True, False])
    assert len(rxpulse("track", "--collection", "mine", "--json")["items"]) == 2
    assert "nosuchdrug" not in rxpulse("track", "--remove", "nosuchdrug")
    assert "reconstruction" in rxpulse("collections")
    assert rxpulse("jobs", "--json")["items"] == []


def test_a_file_of_names_is_scraped_until_webmd_blocks(rxpulse, webmd, tmp_path):
    urls = [webmd.add(slug, site_reviews(3, seed)) for seed, slug in enumerate(("veltrazine", "b", "c"))]
    webmd.fixed["/drugs/drugreview-b"] = Reply(403)
    (tmp_path / "drugs.txt").write_text(f"\ufeffDrug\r\n# mine\r\nveltrazine\r\n\r\n{urls[1]}\r\n{urls[2]}")
    items = rxpulse("scrape", "drugs.txt", "--json", code=1)["items"]
    assert [item.get("error", "")[:9] for item in items] == ["", "WebMD has", "Not tried"]
    assert "drugreview-c" not in str(webmd.requests)
    assert "not a file" in rxpulse("scrape", "absent.txt", code=1)


def test_dry_run(rxpulse, reviews):
    assert re.search(r"\n +satisfaction +satisfaction ", rxpulse("import", reviews, "--dry-run"))
    assert rxpulse("drugs", "--json")["items"] == []


def test_doctor_names_what_broke(rxpulse, webmd, tmp_path):
    def failed(*options, code=1):
        return [
            item["check"]
            for item in rxpulse("doctor", *options, "--json", code=code)["items"]
            if not item["ok"]
        ]

    assert failed(code=0) == [] and webmd.requests == []
    reviews = site_reviews(20)
    assert failed("--webmd", webmd.add("a", reviews), code=0) == []
    assert failed("--webmd", webmd.add("a", [r | {"condition": ""} for r in reviews])) == ["webmd condition"]
    assert failed("--webmd", webmd.add("a", reviews, cards=False)) == [
        "webmd cards",
        "webmd sex",
        "webmd role",
    ]
    assert failed("--webmd", webmd.add("a", reviews, state=False)) == [
        "webmd JSON",
        "webmd site_id",
    ]
    rxpulse("track", "veltrazine")
    [words] = tmp_path.glob("data/models/*/words.txt")
    words.write_text("damaged")
    assert failed() == ["schedule", f"model {words.parent.name}"]


def test_doctor_without_servers(rxpulse, monkeypatch):
    monkeypatch.setenv("RXPULSE_BROKER_URL", f"redis://127.0.0.1:{free_port()}")
    monkeypatch.setenv("RXPULSE_DATABASE_URL", f"postgresql://u:hunter2@127.0.0.1:{free_port()}/db")
    printed = rxpulse("doctor", code=1)
    assert printed.count("FAILED") == 3 and "hunter2" not in printed


def test_names_cannot_steer_the_terminal(rxpulse, tmp_path):
    rxpulse("import", write_csv(tmp_path / "r.csv", invented_rows(1, drug="[red]x\x1b[2J")))
    assert "[red]x?[2J" in rxpulse("drugs")


def test_keys_and_secrets(rxpulse, tmp_path):
    made = rxpulse("keys", "create", "analyst", "--json")
    rxpulse("keys", "revoke", made["id"])
    assert rxpulse("keys", "--json")["items"][0]["revoked_at"] and made["key"] not in rxpulse("keys")
    key, env = rxpulse("secrets", "--json")["key"], tmp_path / ".env"
    assert key not in env.read_text() and env.stat().st_mode & 0o077 == 0
    assert "exists" in rxpulse("secrets", code=1)


def test_celery_commands_need_a_broker(rxpulse):
    assert "RXPULSE_BROKER_URL" in rxpulse("health", "worker", code=1)


def test_help_loads_no_heavy_library():
    script = (
        "import sys, rxpulse_cli.main; print({'numpy', 'sqlalchemy', 'fastapi', 'celery'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"


def test_an_analysts_questions(rxpulse, tmp_path):
    rows = invented_rows(90, 0, "Zoloft") + invented_rows(70, 1, "Lexapro")
    rxpulse("import", write_csv(tmp_path / "two.csv", rows))
    for command, shown in (
        (
            ("compare", "zoloft", "lexapro", "--condition", "migraine", "--by", "age", "--by", "sex"),
            "zoloft minus lexapro",
        ),
        (("drug", "zoloft", "--by", "age,product"), "75 or over"),
        (("trend", "zoloft", "--interval", "month", "--until", "2020-03-31"), "not covered"),
        (("rank", "migraine"), "escitalopram"),
        (("side-effects", "zoloft", "--sort", "impact"), "nausea"),
        (("reviews", "zoloft", "--side-effect", "nausea", "--search", "rash"), "satisfaction 1/5"),
        (("conditions", "mig"), "Migraine"),
        (("alerts",), "No alerts"),
    ):
        assert shown in rxpulse(*command) and rxpulse(*command, "--json")
        assert "Wrote" in rxpulse(*command, "-o", "out.xlsx")
    group = rxpulse("drug", "zoloft", "--by", "sex", "--json")["groups"][0]
    assert (
        rxpulse("reviews", "zoloft", "--sex", group["filters"]["sex"], "--json")["total"] == group["reviews"]
    )
    assert ".parquet" in rxpulse("trend", "zoloft", "-o", "out.pdf", code=1)
    assert "denied" in rxpulse("extract", "No nausea so far")
    assert "For negative: " in rxpulse("classify", "Horrible. I quit.", "--explain")

    rxpulse("mark", 1, "advert")
    rxpulse("erase", 2)
    assert (rxpulse("flagged", "--json")["total"], rxpulse("drug", "zoloft", "--json")["reviews"]) == (1, 88)
    rxpulse("names", "set", "lexapro", "zoloft")
    assert "correction" in rxpulse("names", "show", "Lexapro oral") and "sertraline" in rxpulse("names")
    assert "escitalopram again" in rxpulse("names", "unset", "lexapro")


@pytest.mark.parametrize("command", sorted({"reviews", *(entry.command for entry in VIEWS)}))
def test_commands_offer_every_filter(rxpulse, command):
    offered = rxpulse(command, "--help")
    assert [name for name in Filters.model_fields if f"--{name.replace('_', '-')}" not in offered] == []


def test_a_long_backlog_waits_for_the_first_command_that_needs_it(rxpulse, reviews, monkeypatch):
    monkeypatch.setattr(stores, "_QUICK_BLOCKS", 0)
    assert "rxpulse analyse" in rxpulse("import", reviews)
    assert rxpulse("drug", "veltrazine", "--json")["scored"] == 400
    assert rxpulse("analyse", "--json")["scored"] == 0


def test_evaluate_reports_the_rows_that_it_left_out(rxpulse, tmp_path):
    rows = invented_rows(100)
    rows[0]["satisfaction"], rows[1]["text"] = "lots", "long " * 5000
    command = ("evaluate", write_csv(tmp_path / "some.csv", rows), "--recipe", "naive-bayes", "--folds", 2)
    for said in (" ".join(rxpulse(*command, "--json")["warnings"]), rxpulse(*command)):
        assert "1 rows were left out" in said and "1 satisfaction values were not understood" in said


def test_analysing_a_text_and_correcting_a_stored_finding(rxpulse, tmp_path):
    text = "It gave me a dry cough, so I stopped taking it."
    found = rxpulse("analyse", text, "--drug", "lisinopril", "--json")
    assert (found["mentions"][0]["concept"], found["course"]["status"]) == ("cough", "stopped")
    assert "side_effects" in rxpulse("analyse", text)
    assert "go with a TEXT" in rxpulse("analyse", "--drug", "lisinopril", code=1)
    rxpulse("import", write_csv(tmp_path / "one.csv", [{"drug": "a", "text": text, "satisfaction": 1}]))
    assert "course stopped" in rxpulse("reviews", "a", "--reason", "side_effects")
    rxpulse("correct", 1, "side-effect", "cough")
    assert rxpulse("side-effects", "a", "--json")["items"] == [] and "cough" in rxpulse("corrections")
    rxpulse("correct", 1, "side_effect", "cough", "--undo")
    assert rxpulse("side-effects", "a", "--json")["items"][0]["concept"] == "cough"
