"""Saying what a form did. The words travel to the next page in a cookie, so no address repeats them."""

from base64 import b32decode, b32encode

from fastapi import Request, Response
from pydantic import BaseModel

from rxpulse_services.reviews.moderation import Verdict

_COOKIE = "rxpulse_notice"
_SECONDS = 60


class EarlierVerdict(BaseModel):
    review: int
    verdict: Verdict | None


class Notice(BaseModel):
    text: str
    undo: EarlierVerdict | None = None


def send(response: Response, notice: Notice) -> None:
    encoded = b32encode(notice.model_dump_json().encode()).decode()
    response.set_cookie(_COOKIE, encoded, _SECONDS, httponly=True, samesite="strict")


def received(request: Request) -> Notice | None:
    try:
        return Notice.model_validate_json(b32decode(request.cookies[_COOKIE]))
    except (KeyError, ValueError):
        return None


def clear(response: Response) -> None:
    response.delete_cookie(_COOKIE)
