"""Schemathesis over the whole OpenAPI document. RXPULSE_TESTS_EXAMPLES asks for a longer run."""

import os
import subprocess

from rxpulse_services.keys import create_key
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.imports import list_imports
from rxpulse_services.reviews.pushing import push_reviews
from rxpulse_services.webhooks.registry import (
    WebhookRequest,
    add_webhook,
    list_deliveries,
    list_webhooks,
    remove_webhook,
)
from tests.support.programs import BIN, free_port
from tests.support.reviews import invented_rows
from tests.support.servers import serving

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# The one call that reaches a webhook's address, so it never shares a run with the adding of invented ones.
SENDS = "/v1/webhooks/{webhook_id}/test"
# These get more examples, and names that exist, since invented ones end at a 404.
DEEPER = (
    *("push_reviews", "erase_pushed_review", "list_changes", "get_review", "undo_import", "brief"),
    *("test_webhook", "resume_webhook", "list_deliveries"),
)
EXISTING = """
[parameters]
"path.webhook_id" = "{webhook}"
"path.import_id" = 2
"query.drugs" = ["lisinopril", "sertraline"]
"""


def fuzz(api, secret, folder, examples, *options):
    longer = os.environ.get("RXPULSE_TESTS_EXAMPLES")
    command = [BIN / "schemathesis", "run", f"{api.base_url}/openapi.json", "--checks", CHECKS, "--seed", "1"]
    command += ["--header", f"Authorization: Bearer {secret}", "--generation-database", "none"]
    command += ["--max-examples", longer or str(examples)]
    command += ["--phases", f"examples,fuzzing{',coverage' if longer else ''}"]
    return subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True)


def test_no_call_fails_or_breaks_its_schema(receiver, store, load, tmp_path):
    load(
        [row | {"condition": "Depression"} for row in invented_rows(40, 0, "lisinopril")]
        + invented_rows(30, 1, "sertraline")
    )
    push_reviews(store, "clinic", [{"id": "r-1", "drug": "lisinopril", "text": "It gave me a cough."}])
    analyse_reviews(store)
    hook = add_webhook(store, WebhookRequest(url=receiver.url))
    secret = create_key(store, "fuzzer", "admin")[1]
    # With a broker that nobody runs, the jobs that it starts only wait, and so do their webhooks' events.
    env = os.environ | {"RXPULSE_BROKER_URL": f"redis://127.0.0.1:{free_port()}"}
    (config := tmp_path / "schemathesis.toml").write_text(EXISTING.format(webhook=hook.id))
    with serving(tmp_path / "log", env=env) as (api, _):
        deep = fuzz(api, secret, tmp_path, 15, *(f"--include-operation-id={name}" for name in DEEPER))
        assert deep.returncode == 0 and f"Tested: {len(DEEPER)}" in deep.stdout, deep.stdout
        assert receiver.received and 2 not in [entry.id for entry in list_imports(store).items]
        config.unlink()
        remove_webhook(store, hook.id)
        # Readiness here rightly answers 503.
        run = fuzz(api, secret, tmp_path, 5, "--exclude-path", "/readyz", "--exclude-path", SENDS)
    assert not any(d.attempts for one in list_webhooks(store) for d in list_deliveries(store, one.id).items)
    assert run.returncode == 0, run.stdout
    assert "Traceback" not in (logged := (tmp_path / "log").read_text()) and '"level": "error"' not in logged
