"""Schemathesis over the whole OpenAPI document. RXPULSE_TESTS_EXAMPLES asks for a longer run."""

import os
import subprocess

from rxpulse_services.keys import create_key
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.webhooks.registry import list_deliveries, list_webhooks
from tests.support.programs import BIN, free_port
from tests.support.reviews import invented_rows
from tests.support.servers import serving

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# The one call that would look up and reach an address that the fuzzer invented. Adding one does neither.
SENDS = "/v1/webhooks/{webhook_id}/test"


def test_no_call_fails_or_breaks_its_schema(store, load, tmp_path):
    load(
        [row | {"condition": "Depression"} for row in invented_rows(40, 0, "lisinopril")]
        + invented_rows(30, 1, "sertraline")
    )
    analyse_reviews(store)
    secret = create_key(store, "fuzzer", "admin")[1]
    # With a broker that nobody runs, the jobs that it starts only wait, and so do their webhooks' events.
    env = os.environ | {"RXPULSE_BROKER_URL": f"redis://127.0.0.1:{free_port()}"}
    examples = os.environ.get("RXPULSE_TESTS_EXAMPLES")
    with serving(tmp_path / "log", env=env) as (api, _):
        command = [
            BIN / "schemathesis",
            "run",
            f"{api.base_url}/openapi.json",
            "--checks",
            CHECKS,
            "--seed",
            "1",
        ]
        command += ["--header", f"Authorization: Bearer {secret}", "--generation-database", "none"]
        command += [
            "--max-examples",
            examples or "5",
            "--phases",
            f"examples,fuzzing{',coverage' if examples else ''}",
        ]
        command += ["--exclude-path", "/readyz"]  # which here rightly answers 503
        command += ["--exclude-path", SENDS]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert not any(d.attempts for one in list_webhooks(store) for d in list_deliveries(store, one.id).items)
    assert run.returncode == 0, run.stdout
    assert "Traceback" not in (logged := (tmp_path / "log").read_text()) and '"level": "error"' not in logged
