"""One signed request to a receiver, bounded in where it goes and in how long it takes."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from ipaddress import ip_address
from typing import NamedTuple

import httpx
from pydantic import BaseModel, Field
from standardwebhooks import Webhook as Signer

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services import __version__
from rxpulse_services.db.tables.base import now
from rxpulse_services.webhooks.addresses import Address, Networks, permitted, read_url, spelled_addresses
from rxpulse_services.webhooks.events import Event

TIMEOUT_SECONDS = 10.0  # for the look-up, the connection and the answer together


class Receiver(NamedTuple):
    url: str
    secret: str


class Attempt(BaseModel):
    at: datetime
    seconds: float
    status: int | None = Field(description="The receiver's HTTP status, if it answered.")
    error: str | None = Field(description="Null if the event was delivered.")


def send(receiver: Receiver, delivery_id: str, event: Event, allowed: Networks) -> Attempt:
    """The error never quotes the receiver's words, nor more of its address than the host."""
    started, body, url = now(), event.model_dump_json(), read_url(receiver.url)
    headers = {
        "content-type": "application/json",
        "user-agent": f"RxPulse/{__version__}",
        "webhook-id": delivery_id,
        "webhook-timestamp": str(int(started.timestamp())),
        "webhook-signature": Signer(receiver.secret).sign(delivery_id, started, body),
    }
    request = httpx.Request("POST", url, headers=headers, content=body)
    if url.userinfo:
        request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
    status = None
    try:
        # Only asyncio can put one deadline on a whole exchange. A notebook's thread has a loop already, and
        # `asyncio.run` would wait for a stuck look-up.
        with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
            status = thread.submit(loop.run_until_complete, _post(request, allowed)).result()
        error = _fault_of(status)
    except InvalidInputError as refusal:
        error = str(refusal)
    except socket.gaierror:
        error = f"The name {url.host} was not found."
    except (TimeoutError, httpx.TimeoutException):
        error = f"There was no answer within {TIMEOUT_SECONDS:g} seconds."
    except httpx.ConnectError as cause:
        error = f"Could not connect: {cause}".removesuffix(": ")
    except (httpx.TransportError, OSError):
        error = "The connection broke, or the answer was not HTTP."
    seconds = round((now() - started).total_seconds(), 3)
    return Attempt(at=started, seconds=seconds, status=status, error=error)


async def _post(request: httpx.Request, allowed: Networks) -> int:
    """The request goes to the very address that was checked, so a name cannot change its meaning between."""
    url, host = request.url, request.url.raw_host.decode()
    # A bare transport follows no redirect, and takes no proxy from the environment.
    async with httpx.AsyncHTTPTransport() as transport, asyncio.timeout(TIMEOUT_SECONDS):
        addresses = permitted(spelled_addresses(url) or await _look_up(host), allowed)
        request.extensions = {
            "sni_hostname": host.removesuffix("."),  # the certificate must still be the name's
            "timeout": {"connect": max(TIMEOUT_SECONDS / len(addresses), 2)},
        }
        while True:
            request.url = url.copy_with(host=str(addresses.pop(0)))
            try:
                response = await transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not addresses:
                    raise
            else:
                await response.aclose()  # its body is never read
                return response.status_code


async def _look_up(host: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [ip_address(address[0]) for *_, address in found]


def _fault_of(status: int) -> str | None:
    if httpx.codes.is_success(status):
        return None
    advice = " Redirects are not followed: add the final address." if httpx.codes.is_redirect(status) else ""
    return f"The receiver answered {status}.{advice}"
