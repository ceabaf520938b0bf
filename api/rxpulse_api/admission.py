"""Refusing at once what the process could not do in bounded time and memory."""

import asyncio
import time
from contextlib import suppress

from fastapi import Request, params
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rxpulse_api.policy import MB, Policy
from rxpulse_api.problems import problem
from rxpulse_services.core.settings import Settings

MAX_IN_FLIGHT = 256
MAX_BYTES_IN_FLIGHT = 128 * 2**20
# Parsed JSON takes memory by the value, not the byte. A batch of the longest texts has a fifth of this.
MAX_JSON_VALUES = 1_000_000
# Each unknown field becomes a fault of a kilobyte. A batch of the fullest reviews has half of this.
MAX_JSON_FIELDS = 50_000
# One emoji makes every character of a parsed body take four bytes. The longest texts come to 20 million.
MAX_JSON_CHARACTERS = 25_000_000

_CONTINUATIONS = bytes(range(0x80, 0xC0))
_SMALL_BODY = 2**16
_PROBE_SECONDS = 5
_RETRY = {"Retry-After": "1"}


async def refuse_countless_fields(request: Request) -> None:
    """A dependency of every route, which runs between parsing a body and validating it."""
    field = request.scope["route"].body_field
    if (
        not field
        or isinstance(field.field_info, params.Form)
        or (await request.body()).count(b":") <= MAX_JSON_FIELDS
    ):
        return
    fields, waiting = 0, []
    with suppress(ValueError, RecursionError):  # it was not sent as JSON, which validation will say
        waiting.append(await request.json())
    while waiting:
        if isinstance(value := waiting.pop(), list):
            waiting += value
        elif isinstance(value, dict):
            waiting += value.values()
            if (fields := fields + len(value)) > MAX_JSON_FIELDS:
                raise HTTPException(
                    413, f"The body is over the limit of {MAX_JSON_FIELDS:,} fields. Send it in parts."
                )


def _characters(chunk: bytes) -> int:
    """A letter of several bytes counts once, as does an escape; a numeric one's six bytes count as four."""
    plain = chunk.translate(None, _CONTINUATIONS).replace(b"\\\\", b"_")
    return len(plain) - plain.count(b"\\") - plain.count(b"\\u")


class Admission:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._requests = self._bytes = 0
        self._second, self._calls = 0, dict[str | None, int]()  # by key, in that second

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        policy: Policy = scope["state"]["policy"]
        if not policy.probe and (reason := self._too_busy(scope, policy)):
            return await problem(scope, 429, reason, _RETRY)(scope, receive, send)
        limit, patience = policy.body_bytes, self._settings.request_seconds
        patience = min(patience, _PROBE_SECONDS) if policy.probe else patience
        announced = next((int(value) for name, value in scope["headers"] if name == b"content-length"), 0)
        received = held = values = characters = 0
        answered, loop = False, asyncio.get_running_loop()
        refusal: asyncio.Task[None] | None = None

        def give_up() -> None:
            """Answers from a task of its own: a handler in a thread ends only when the database lets it."""
            nonlocal refusal
            detail = f"Nothing moved for {patience:g} seconds. The database may be stuck; try again shortly."
            refusal = loop.create_task(problem(scope, 503, detail, _RETRY)(scope, receive, send))
            handling.reschedule(loop.time())

        deadline = loop.call_later(patience, give_up)

        async def limited() -> Message:
            nonlocal received, held, values, characters, deadline
            if announced <= limit:
                message = await receive()
                body = message.get("body", b"")
                received += len(body)
                if not policy.upload:
                    if limit > MAX_JSON_VALUES + MB:  # a smaller body cannot hold many more
                        values += sum(map(body.count, (b",", b"[", b"{")))
                    if (announced or limit) > MAX_JSON_CHARACTERS:
                        characters += _characters(body)
                    held, self._bytes = held + len(body), self._bytes + len(body)
                    if self._bytes > MAX_BYTES_IN_FLIGHT and held > _SMALL_BODY:
                        raise HTTPException(
                            429, "Too many large bodies are in progress. Retry shortly.", _RETRY
                        )
                if message.get("more_body") and not (answered or refusal):
                    deadline.cancel()  # an upload may take as long as it keeps moving
                    deadline = loop.call_later(patience, give_up)
                if received <= limit and values <= MAX_JSON_VALUES and characters <= MAX_JSON_CHARACTERS:
                    return message
            over = (
                f"{MAX_JSON_VALUES:,} commas and brackets"
                if values > MAX_JSON_VALUES
                else f"{MAX_JSON_CHARACTERS:,} characters"
                if characters > MAX_JSON_CHARACTERS
                else f"{limit >> 20} MB"
            )
            raise HTTPException(413, f"The body is over this call's limit of {over}. Send it in parts.")

        async def watched(message: Message) -> None:
            nonlocal answered
            if not refusal:
                deadline.cancel()  # a download may take long
                answered = True
                await send(message)

        self._requests += 1
        try:
            async with asyncio.timeout(None) as handling:
                await self._app(scope, limited, watched)
        except TimeoutError:
            if not refusal:
                raise
        finally:
            deadline.cancel()
            self._requests, self._bytes = self._requests - 1, self._bytes - held
            if refusal:
                await refusal
        return None

    def _too_busy(self, scope: Scope, policy: Policy) -> str | None:
        if self._requests >= MAX_IN_FLIGHT + policy.own_line:
            return "Too many requests are in progress. Retry shortly."
        if (second := int(time.monotonic())) != self._second:
            self._second, self._calls = second, {}
        key = scope["state"].get("key")
        calls = self._calls[key and key.id] = self._calls.get(key and key.id, 0) + 1
        if calls > self._settings.requests_per_second:
            return (
                f"A key may send {self._settings.requests_per_second:,} requests a second. Use batch-score."
            )
        return None
