"""No library reports home. onnxruntime keeps quiet under CI anyway, so only its variable can be tested."""

import json
import os
import subprocess
import sys

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from opentelemetry import trace

from rxpulse_api.app import create_app
from rxpulse_services.startup import open_store
from tests.end_to_end.journey import finished
from tests.support.programs import ROOT, RXPULSE
from tests.support.servers import serving

SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION")
WITNESS = """
import json, os, sys

def note(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        with open({log!r}, "a") as log:
            print(json.dumps([os.getpid(), [os.environ.get(name) for name in {names!r}]]), file=log)
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # so that even a failing test sends nothing

sys.addaudithook(note)
"""


@pytest.fixture
def first_imports(tmp_path, monkeypatch):
    """For each process started from now on, the switches as they stood when it imported onnxruntime."""
    log = tmp_path / "imports"
    (tmp_path / "sitecustomize.py").write_text(WITNESS.format(log=str(log), names=SWITCHES))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    for name in SWITCHES:
        monkeypatch.delenv(name)
    return lambda: list(dict(map(json.loads, reversed(log.read_text().splitlines()))).values())


@pytest.mark.parametrize(
    "command",
    [
        [RXPULSE, "classify", "It works."],
        [sys.executable, "-c", "import rxpulse, onnxruntime"],
        [sys.executable, "-c", "from rxpulse_ml.model import load_model; load_model()"],
        [sys.executable, "-c", "import rxpulse_worker.celery_app, onnxruntime"],
    ],
    ids=["command", "library", "ml", "worker"],
)
def test_it_is_off_before_onnxruntime_loads(first_imports, command):
    subprocess.run(command, check=True, capture_output=True)
    assert first_imports() == [["1"] * len(SWITCHES)]


def test_it_is_off_in_the_server_and_its_jobs(first_imports, tmp_path):
    with serving(tmp_path / "log") as (api, _):
        finished(api, api.post("/v1/batch-score/files", files={"file": b"text\nfine\n"}))
    assert len(first_imports()) >= 2 and all(found == ["1"] * len(SWITCHES) for found in first_imports())


def test_it_is_off_in_the_image():
    assert all(f"{name}=1" in (ROOT / "Dockerfile").read_text() for name in SWITCHES)


def test_an_opentelemetry_agent_is_told_of_no_request(monkeypatch):
    asked = []

    class Agent(trace.TracerProvider):
        def get_tracer(self, name, *_, **__):
            asked.append(name)
            return trace.NoOpTracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Agent)
    TestClient(create_app(open_store(), "127.0.0.1")).get("/healthz")
    assert not asked
    TestClient(FastAPI()).get("/")
    assert asked
