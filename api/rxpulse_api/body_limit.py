"""Refusing oversized bodies as problem details; Starlette's own limit answers in plain text."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rxpulse_services.files.formats.source import MAX_FILE_BYTES

# A batch holds 1,000 texts of 20,000 characters, with room for escapes.
_LIMITS = {
    "/v1/batch-score": 64 * 2**20,
    "/v1/batch-score/files": MAX_FILE_BYTES,
    "/v1/drug-names/fda": 64 * 2**20,
    "/v1/imports": MAX_FILE_BYTES,
    "/v1/evaluations/files": MAX_FILE_BYTES,
    "/v1/models": MAX_FILE_BYTES,
}
_USUAL_LIMIT = 2**20


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = _LIMITS.get(scope["path"], _USUAL_LIMIT)
        announced = next((int(value) for name, value in scope["headers"] if name == b"content-length"), 0)
        received = 0

        async def limited() -> Message:
            nonlocal received
            if announced <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise HTTPException(
                413, f"The body is over this call's limit of {limit >> 20} MB. Send it in parts."
            )

        return await self._app(scope, limited, send)
