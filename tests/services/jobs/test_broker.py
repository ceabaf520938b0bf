"""Celery and the readiness check trust the same certificates, against a real Redis that speaks TLS."""

import pytest
import trustme
from redis import Redis

from rxpulse_services.core.settings import Settings
from rxpulse_services.jobs.broker import ANNOUNCEMENTS, announce, broker_answers, workers_answering
from tests.support.programs import free_port, listening, program, running, wait_until


@pytest.mark.parametrize(
    ("issued_to", "trust", "accepted"),
    [
        ("127.0.0.1", "url", True),
        ("127.0.0.1", "system", True),
        ("127.0.0.1", None, False),
        ("another.invalid", "url", False),
        ("another.invalid", "system", False),
    ],
)
def test_a_certificate_is_checked(tmp_path, monkeypatch, issued_to, trust, accepted):
    authority, port, plain_port = trustme.CA(), free_port(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert(issued_to).private_key_and_cert_chain_pem.write_to_path(tmp_path / "own.pem")
    url = f"rediss://127.0.0.1:{port}/0" + (f"?ssl_ca_certs={tmp_path / 'ca.pem'}" if trust == "url" else "")
    if trust == "system":
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    options = f"--bind 127.0.0.1 --port {plain_port} --tls-port {port} --tls-auth-clients no"
    options += " --tls-cert-file own.pem --tls-key-file own.pem"
    with running([program("redis-server"), *options.split()], cwd=tmp_path):
        wait_until(lambda: listening(port))
        with Redis("127.0.0.1", plain_port) as redis, redis.pubsub() as listener:
            listener.psubscribe(f"*{ANNOUNCEMENTS}*")
            assert listener.get_message(timeout=30)["type"] == "psubscribe"
            announce(Settings(broker_url=url), "a-job")
            heard = listener.get_message(timeout=30 if accepted else 0.1)
            assert (broker_answers(url), heard is not None) == (accepted, accepted)
        if trust is None:
            assert workers_answering(url) == []
