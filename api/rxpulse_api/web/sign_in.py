"""Trading an API key for a session cookie."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from rxpulse_api.access import SESSION_COOKIE
from rxpulse_api.context import AppStore
from rxpulse_api.policy import OPEN, READ
from rxpulse_api.web.rendering import page, see, see_own
from rxpulse_services import keys

router = APIRouter()


@router.get("/sign-in")
@OPEN
def form(request: Request, then: str = "/") -> Response:
    return page(request, "sign_in", then=then, refused=False)


@router.post("/sign-in")
@OPEN
def sign_in(
    request: Request, store: AppStore, secret: Annotated[str, Form()], then: Annotated[str, Form()] = "/"
) -> Response:
    if (token := keys.open_session(store, secret.strip())) is None:
        return page(request, "sign_in", 401, then=then, refused=True)
    response = see_own(then)
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        SESSION_COOKIE, token, int(keys.SESSION.total_seconds()), httponly=True, secure=secure
    )
    return response


@router.post("/sign-out")
@READ
def sign_out(request: Request, store: AppStore) -> Response:
    keys.close_session(store, request.cookies.get(SESSION_COOKIE, ""))
    response = see("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response
