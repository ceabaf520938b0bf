import asyncio
import base64
import ssl
import time
from ipaddress import ip_network

import pytest
import trustme
from standardwebhooks import WebhookVerificationError

from rxpulse_services.db.tables.base import now
from rxpulse_services.webhooks import sending
from rxpulse_services.webhooks.events import Event
from tests.support.receiver import receiving

SECRET = "whsec_" + base64.b64encode(b"an invented secret").decode()
LOOPBACK = (ip_network("127.0.0.1"),)


def send(url, allowed=LOOPBACK):
    event = Event(type="webhook.test", timestamp=now(), data={"drug": "é"})
    return sending.send(sending.Receiver(url, SECRET), "msg_1", event, allowed)


def test_the_library_verifies_the_signature(receiver):
    attempt = send(receiver.url.replace("//", "//me:p%40ss@") + "?token=t")
    assert (attempt.status, attempt.error) == (204, None)
    assert receiver.events(SECRET)[0]["data"] == {"drug": "é"}
    assert receiver.received[0].path == "/hook?token=t"
    assert receiver.received[0].headers["authorization"] == "Basic " + base64.b64encode(b"me:p@ss").decode()
    with pytest.raises(WebhookVerificationError):
        receiver.events("whsec_AAAA")


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "localhost", "inside.test"])
def test_loopback_is_reached_only_if_it_is_allowed(receiver, names, host):
    names["inside.test"] = [["127.0.0.1"]]
    url = f"http://{host}:{receiver.server_port}/"
    assert "127.0.0.1 is not a public address" in send(url, allowed=()).error
    assert receiver.connections == 0
    assert send(url).error is None
    assert receiver.received[0].headers["host"] == f"{host}:{receiver.server_port}"


def test_the_address_that_was_checked_is_the_one_used(receiver, names):
    names["fickle.test"] = [["127.0.0.1"], lambda: pytest.fail("a second look-up could give another address")]
    assert send(f"http://fickle.test:{receiver.server_port}/").error is None
    assert "was not found" in send(f"http://unknown.test:{receiver.server_port}/").error


def test_a_proxy_in_the_environment_is_not_used(receiver, monkeypatch):
    with receiving() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert send(receiver.url).error is None
        assert (receiver.connections, proxy.connections) == (1, 0)


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(receiver, status):
    receiver.replies = [status]
    assert "Redirects are not followed" in send(receiver.url).error
    assert receiver.connections == 1


def endless(start, piece, pause=0):
    def reply(connection):
        connection.write(start)
        while True:
            connection.write(piece)
            time.sleep(pause)

    return reply


def test_an_answer_is_bounded_in_size_and_never_quoted(receiver):
    receiver.replies = [
        endless(b"HTTP/1.1 200 OK\r\n\r\n", b"body" * 1000),
        endless(b"HTTP/1.1 200 OK\r\n", b"Header: value\r\n" * 1000),
        lambda connection: connection.write(b"the banner of another service\r\n\r\n"),
    ]
    broken = "The connection broke, or the answer was not HTTP."
    assert [send(receiver.url).error for _ in range(3)] == [None, broken, broken]


def test_a_dripping_answer_and_a_stuck_look_up_are_bounded_in_time(receiver, names, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.5)
    receiver.replies = [endless(b"HTTP/1.1 200 OK\r\n", b"x", 0.05)]
    names["stuck.test"] = [lambda: receiver.closing.wait(60) and []]
    for url in (receiver.url, "http://stuck.test/"):
        attempt = send(url)
        assert attempt.error == "There was no answer within 0.5 seconds." and attempt.seconds < 10


def test_the_certificate_must_be_trusted_and_the_names(names, monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("right.test").configure_cert(tls)
    names["right.test"] = names["wrong.test"] = [["127.0.0.1"]]
    with receiving(tls) as receiver:
        assert "CERTIFICATE_VERIFY_FAILED" in send(f"https://right.test:{receiver.server_port}/").error
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "mismatch" in send(f"https://wrong.test:{receiver.server_port}/").error
        assert send(f"https://right.test:{receiver.server_port}/").error is None
        assert len(receiver.received) == 1


def test_it_sends_from_a_notebook_whose_loop_is_running(receiver):
    async def cell():
        return send(receiver.url)

    assert asyncio.run(cell()).error is None
