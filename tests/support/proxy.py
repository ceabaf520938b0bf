"""A proxy on loopback that ends TLS, as one in front of a real server would."""

import ssl
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import trustme


@contextmanager
def https_proxy(port):
    """Like nginx by default, it sends the server's own address as Host."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server = HTTPConnection("127.0.0.1", port)
            server.request(self.command, self.path, body, headers | {"X-Forwarded-Proto": "https"})
            with server.getresponse() as answer:
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.read())
            server.close()

        def do_POST(self):
            self.do_GET()

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"https://localhost:{proxy.server_port}"
        finally:
            proxy.shutdown()
