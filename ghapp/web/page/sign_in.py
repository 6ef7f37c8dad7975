"""Sign in with GitHub: the App's own user authorisation, with a state cookie and PKCE."""

import base64
import hashlib
import hmac
import logging
import re
import secrets
from urllib.parse import quote, unquote

import httpx
from fastapi import APIRouter, HTTPException, Request, Response

from ghapp.credentials import SignIn
from ghapp.github.api import TIMEOUT_SECONDS, tls_context
from ghapp.settings import Settings
from ghapp.web.body import read_form
from ghapp.web.dependencies import CurrentSettings
from ghapp.web.memory import rates
from ghapp.web.page.routes import as_page, redirect, require_own_form
from ghapp.web.page.sessions import Session, read_cookie, set_cookie
from ghapp.web.templating import html_page, with_query

log = logging.getLogger(__name__)
router = APIRouter(include_in_schema=False)

_COOKIE, _SECONDS = "lockstep_sign_in", 600
_OWN_PAGE = re.compile(r"/repos/[!-~]{1,1000}")
_AGAIN = "Open the link in the check again."


def sign_in_first(request: Request) -> HTTPException:
    """The cookies must be set under the address that GitHub sends the browser back to."""
    sign_in = _configured(request.app.state.settings)
    if request.method != "GET":
        return HTTPException(401, "You are no longer signed in, so nothing was changed. Go back and reload.")
    here = quote(request.scope["path"]) + f"?{request.url.query}" * bool(request.url.query)
    return HTTPException(303, headers={"Location": with_query(f"{sign_in.public_url}/sign-in", next=here)})


@router.get("/sign-in")
async def begin(request: Request, settings: CurrentSettings, next: str = "") -> Response:
    def work() -> Response:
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
            )
        )
        set_cookie(request, response, _COOKIE, f"{verifier}.{quote(_own_page(next), safe='')}", _SECONDS)
        return response

    return await as_page(work)


@router.get("/sign-in/callback")
async def finish(request: Request, settings: CurrentSettings, code: str = "", state: str = "") -> Response:
    def work() -> Response:
        verifier, _, destination = read_cookie(request, _COOKIE).partition(".")
        if not (verifier and hmac.compare_digest(state.encode(), _state(verifier).encode())):
            raise HTTPException(403, f"This sign-in was not started in this browser, or took too long. {_AGAIN}")
        if not code:
            raise HTTPException(403, f"GitHub did not sign you in. {_AGAIN}")
        response = redirect(_own_page(unquote(destination)))
        Session(request).begin(_exchange(request, settings, code, verifier), request, response)
        set_cookie(request, response, _COOKIE, "", 0)
        return response

    return await as_page(work)


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    form = await read_form(request)

    def work() -> Response:
        session = Session(request)
        if session.token():
            require_own_form(form, session.form_token)
            session.end()
        return html_page("message", title="You are signed out", message="You are still signed in to GitHub itself.")

    return await as_page(work)


def _configured(settings: Settings) -> SignIn:
    if (sign_in := settings.sign_in()).missing:
        raise HTTPException(
            503,
            "Sign-in is not turned on for this server. Its operator can run `lockstep doctor` to learn how. "
            "Meanwhile, `lockstep browse` shows this page for a clone.",
        )
    return sign_in


def _own_page(path: str) -> str:
    return path if _OWN_PAGE.fullmatch(path) else "/"


def _state(verifier: str) -> str:
    return hmac.digest(verifier.encode(), b"state", "sha256").hex()


def _exchange(request: Request, settings: Settings, code: str, verifier: str) -> str:
    sign_in, redis = _configured(settings), request.app.state.redis
    address = request.client.host if request.client else ""
    rates.BAD_TOKENS.require_unspent(redis, address)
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
    except (httpx.HTTPError, ValueError, TypeError):
        raise HTTPException(502, f"GitHub gave no usable answer. {_AGAIN}") from None
    if token := granted.get("access_token"):
        return str(token)
    # GitHub answers a refusal with 200.
    rates.BAD_TOKENS.add(redis, address)
    if (error := str(granted.get("error"))[:100]) == "bad_verification_code":
        raise HTTPException(403, f"This sign-in has expired, or was already used. {_AGAIN}")
    advice = "Check the client id, the client secret and the callback URL against the App's settings on GitHub."
    log.error("GitHub refused a sign-in (%s). %s", error, advice)
    raise HTTPException(502, f"GitHub refused the sign-in (`{error}`). For the operator: {advice}")
