"""Sign in with GitHub: the App's own user authorisation, with a state cookie and PKCE."""

import base64
import hashlib
import hmac
import logging
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote, unquote

import httpx
from fastapi import APIRouter, Request, Response

from ghapp.credentials import SignIn
from ghapp.github.api import TIMEOUT_SECONDS, tls_context
from ghapp.github.errors import Refused
from ghapp.settings import Settings
from ghapp.web.dependencies import CurrentSettings, Form
from ghapp.web.memory import rates
from ghapp.web.messages import Message, Step, message_page
from ghapp.web.page.sessions import SIGN_IN_IS_OFF, Session, read_cookie, set_cookie, sign_in_of
from ghapp.web.page.visit import require_own_form
from ghapp.web.templating import redirect, with_query

log = logging.getLogger(__name__)
router = APIRouter(include_in_schema=False)

REPOSITORIES = Step("Your repositories", "/")
INSTALL = Step("Install Lockstep", "/install")
_SECONDS = 600
_OWN_PAGE = re.compile(r"/install|/repos/[!-~]{1,1000}")


@contextmanager
def signed_in(request: Request) -> Iterator[Session]:
    """The session ends if GitHub refuses its token inside."""
    settings, session = request.app.state.settings, Session(request)
    step = sign_in_step(settings, session.page)
    if not session.token():
        if request.method == "GET":
            raise Message(303, "", step)
        raise _failed(401, "Your sign-in has ended, so nothing was changed.", step)
    try:
        yield session
    except Refused as error:
        if error.status != 401:
            raise
        session.end()
        raise _failed(401, "GitHub has ended your sign-in.", step) from None


def sign_in_step(settings: Settings, page: str = "", *, choose: bool = False) -> Step:
    """The cookies must be set under the address that GitHub sends the browser back to."""
    url = with_query(f"{_configured(settings).public_url}/sign-in", next=page, choose=int(choose))
    return Step("Sign in with GitHub", url)


@router.get("/sign-in")
def begin(request: Request, settings: CurrentSettings, next: str = "", choose: str = "") -> Response:
    sign_in, verifier = _configured(settings), secrets.token_urlsafe(48)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    response = redirect(
        with_query(
            f"{settings.github_url}/login/oauth/authorize",
            client_id=sign_in.client_id,
            redirect_uri=sign_in.callback_url,
            state=_state(verifier),
            code_challenge=challenge,
            code_challenge_method="S256",
            prompt=choose and "select_account",
        )
    )
    started = f"{verifier}.{quote(_own_page(next), safe='')}"
    set_cookie(request, response, _cookie_for(_state(verifier)), started, _SECONDS)
    return response


@router.get("/sign-in/callback")
def finish(request: Request, settings: CurrentSettings, code: str = "", state: str = "") -> Response:
    verifier, _, wanted = read_cookie(request, _cookie_for(state)).partition(".")
    page, session = _own_page(unquote(wanted)), Session(request)
    again = sign_in_step(settings, page)
    if not (verifier and hmac.compare_digest(state.encode(), _state(verifier).encode())):
        raise _failed(403, "This sign-in was not started in this browser, or took too long.", again)
    if not code:
        raise _failed(403, "GitHub did not sign you in.", again)
    response = redirect(page)
    if not session.token():  # otherwise another tab was quicker, and its forms must stay valid
        session.begin(_exchange(request, settings, code, verifier, again), request, response)
    set_cookie(request, response, _cookie_for(state), "", 0)
    return response


@router.post("/sign-out")
def sign_out(request: Request, settings: CurrentSettings, form: Form) -> Response:
    session = Session(request)
    if session.token():
        require_own_form(form, session.form_token)
        session.end()
    again = sign_in_step(settings, form.get("next", ""), choose=True)
    return message_page(200, "You are signed out", "You are still signed in to GitHub itself.", again)


def _configured(settings: Settings) -> SignIn:
    if (sign_in := sign_in_of(settings)).missing:
        raise Message(503, SIGN_IN_IS_OFF, Step("Go to GitHub", settings.github_url), title="Sign-in is off")
    return sign_in


def _failed(status: int, text: str, again: Step) -> Message:
    return Message(status, text, again, title="You are not signed in")


def _own_page(path: str) -> str:
    return path if _OWN_PAGE.fullmatch(path) else "/"


def _cookie_for(state: str) -> str:
    """Each sign-in has its own, since several tabs may start one."""
    return f"lockstep_sign_in_{state[:16]}"


def _state(verifier: str) -> str:
    return hmac.digest(verifier.encode(), b"state", "sha256").hex()


def _exchange(request: Request, settings: Settings, code: str, verifier: str, again: Step) -> str:
    sign_in, redis = _configured(settings), request.app.state.redis
    address = request.client.host if request.client else ""
    rates.BAD_SIGN_INS.require_unspent(redis, address)
    fields = {
        "client_id": sign_in.client_id,
        "client_secret": sign_in.client_secret,
        "code": code,
        "code_verifier": verifier,
        "redirect_uri": sign_in.callback_url,
    }
    try:
        answer = httpx.post(
            f"{settings.github_url}/login/oauth/access_token",
            data=fields,
            headers={"Accept": "application/json"},
            timeout=TIMEOUT_SECONDS,
            verify=tls_context(),
        )
        granted = dict(answer.raise_for_status().json())
    except (httpx.HTTPError, ValueError, TypeError) as failure:
        log.warning("GitHub did not finish a sign-in: %r", failure)
        raise _failed(502, "GitHub gave no usable answer.", again) from None
    if token := granted.get("access_token"):
        return str(token)
    # GitHub answers a refusal with 200.
    rates.BAD_SIGN_INS.add(redis, address)
    if (error := str(granted.get("error"))[:100]) == "bad_verification_code":
        raise _failed(403, "This sign-in has expired, or was already used.", again)
    advice = "Check the client id, the client secret and the callback URL against the App's settings on GitHub."
    log.error("GitHub refused a sign-in (%s). %s", error, advice)
    raise _failed(502, f"GitHub refused the sign-in (`{error}`). For the operator: {advice}", again)
