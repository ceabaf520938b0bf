import os
import re
import subprocess
import sys
from itertools import chain

import pytest
from typer.main import get_command

from rxpulse_cli.main import build_app
from rxpulse_ml.manifest import SHIPPED_MODELS, read_manifest
from rxpulse_services.core.settings import Settings
from tests.support.programs import BIN, IN_ONE_PROCESS, ROOT
from tests.support.reviews import invented_rows, write_csv
from tests.support.servers import serving

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_every_setting_and_command_is_documented():
    for name in Settings.model_fields:
        assert f"`RXPULSE_{name.upper()}`" in page("cli")
    for name in get_command(build_app()).commands:
        assert f"`rxpulse {name}" in page("cli")


@pytest.mark.parametrize("alias", SHIPPED_MODELS)
def test_the_shipped_models_figures_are_their_manifests(alias):
    manifest = read_manifest(SHIPPED_MODELS[alias])[1]
    for scores in manifest.metrics.values():
        names = ("binary_accuracy", "accuracy", "majority_accuracy", "f1_macro")
        assert " | ".join(f"{scores[name]:.1%}" for name in names) in page("model-card")
    assert f"{manifest.metrics['satisfaction']['binary_accuracy']:.1%}" in PAGES[0].read_text("utf-8")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-").replace("'", "") for heading in headings]


def test_the_examples_run(tmp_path):
    drugs = ("lisinopril", "sertraline", "escitalopram", "metformin")
    rows = [row for n, drug in enumerate(drugs) for row in invented_rows(150, n, drug)]
    write_csv(tmp_path / "reviews.csv", [row | {"condition": "Depression"} for row in rows])
    for script in (script for path in PAGES[1:] for script in examples(path.stem, "python")):
        assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    env = os.environ | IN_ONE_PROCESS | {"PATH": f"{BIN}:{os.environ['PATH']}"}

    def run(line):
        assert subprocess.check_output(["sh", "-c", line], cwd=tmp_path, env=env) or " -o " in line

    commands = [
        examples(name, "sh") for name in ("files", "evaluation", "statistics", "questions", "conditions")
    ]
    commands += [examples("models", "sh")[:2], examples("operations", "sh")[1:]]
    for line in "".join(chain.from_iterable(commands)).splitlines():
        run(line)
    calls = re.findall(r"^curl (?:.*\\\n)*.*", PAGES[0].read_text("utf-8") + page("api"), re.MULTILINE)
    assert len(calls) > 5
    with serving(tmp_path / "log") as (api, _):
        for call in calls:
            run(
                call.replace("curl", "curl --fail").replace(
                    "localhost:8000", f"127.0.0.1:{api.base_url.port}"
                )
            )


def test_the_example_script_runs(tmp_path):
    stopped = {
        "drug": "lisinopril",
        "text": "I stopped taking it because it gave me a dry cough.",
        "satisfaction": 1,
    }
    reviews = write_csv(tmp_path / "reviews.csv", [stopped] * 2)
    script = ROOT / "examples" / "why_people_stop.py"
    assert "2 stopped for side_effects" in subprocess.check_output(
        [sys.executable, script, reviews, "lisinopril"], text=True
    )
