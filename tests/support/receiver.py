"""A webhook receiver on loopback."""

from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple

from standardwebhooks import Webhook


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.received.append(
            Received(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        )
        reply = self.server.replies.pop(0) if self.server.replies else 204
        with suppress(OSError):  # the sender has hung up
            if callable(reply):
                reply(self.wfile)
            else:
                self.send_response(reply)
                self.send_header("Location", "/moved")
                self.end_headers()

    do_GET = do_CONNECT = do_POST

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """`replies` holds the next answers: a status, or a function that writes to the connection."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.received, self.replies, self.closing, self.connections = [], [], Event(), 0

    def verify_request(self, *_):
        self.connections += 1
        return True

    def hang(self, _):
        self.closing.wait()

    def events(self, secret):
        """Each is verified as a real receiver would verify it."""
        return [Webhook(secret).verify(one.body, one.headers) for one in self.received]


@contextmanager
def receiving(tls=None):
    with Receiver() as receiver:
        if tls:
            receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)
        Thread(target=receiver.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.closing.set()
            receiver.shutdown()
