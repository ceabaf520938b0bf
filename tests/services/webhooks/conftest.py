import socket

import pytest


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Stands in for DNS. A name has a list of answers, of which the last repeats."""
    known, real = {}, socket.getaddrinfo

    def look_up(host, *arguments, **options):
        if host == "127.0.0.1":
            return real(host, *arguments, **options)
        if not (answers := known.get(host)):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        return [(0, 0, 0, "", (address, 0)) for address in (answer() if callable(answer) else answer)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known
