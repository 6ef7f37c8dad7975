"""Checks of the App's registration, as GitHub reports it."""

import time
from collections.abc import Iterator, Mapping, Sequence
from email.utils import parsedate_to_datetime

import httpx

from ghapp.credentials import signing_key
from ghapp.errors import LockstepError
from ghapp.github.api import TIMEOUT_SECONDS
from ghapp.github.app import App
from ghapp.github.errors import GitHubError, Refused
from ghapp.github.models import AppInfo, Installation
from ghapp.manifest import load_manifest
from ghapp.network import check_network_settings
from ghapp.ops.doctor.deliveries import check_deliveries, check_webhook
from ghapp.ops.doctor.result import Result, fail, ok, skip, warn
from ghapp.ops.doctor.sign_in import check_sign_in
from ghapp.settings import Settings

_NEED_THE_KEY = "permissions, events, installations, webhook, deliveries, sign-in"
_MAX_SKEW_SECONDS = 60  # by which a signed request is backdated
_LEVELS = {"read": 1, "write": 2, "admin": 3}
_SENT_WITH_CHECKS_WRITE = {"check_run", "check_suite"}


def check_github(settings: Settings) -> Iterator[Result]:
    try:
        check_network_settings()
    except LockstepError as error:
        yield fail("github", str(error))
        yield skip(f"clock, key, {_NEED_THE_KEY}", "without GitHub")
        return
    try:
        if not (credentials := settings.credentials()):
            raise LockstepError("There is no GitHub App yet. Open the set-up link that `lockstep serve` prints.")
        signing_key(credentials.private_key)
    except LockstepError as error:
        yield fail("key", str(error))
        yield skip(f"clock, {_NEED_THE_KEY}", "without a key")
        return
    try:
        yield _clock(settings)
        with App(settings.github_api_url, credentials) as app:
            yield from _registration(app, settings)
    except (GitHubError, httpx.HTTPError) as error:
        fix = "Try again. If it lasts, check LOCKSTEP_GITHUB_API_URL, HTTPS_PROXY and, for a private CA, SSL_CERT_FILE."
        yield fail("github", f"No usable answer from {settings.github_api_url}: {error}", fix)


def _registration(app: App, settings: Settings) -> Iterator[Result]:
    try:
        info = app.info()
    except Refused as error:
        fix = (
            "Correct the clock if it is wrong. Otherwise check that LOCKSTEP_APP_ID and the key belong to one App, "
            f"that the key has not been deleted, and that {settings.github_api_url} is your GitHub's API."
        )
        yield fail("key", str(error), fix)
        yield skip(_NEED_THE_KEY, "without a key")
        return
    manifest = load_manifest(settings)
    yield ok("key", f"GitHub accepts it for “{info.name}” (App {info.id}).")
    yield _permissions(info, manifest["default_permissions"])
    yield _events(info, manifest["default_events"])
    yield from _installations(info, list(app.installations()), settings)
    yield check_webhook(hook := app.hook_config())
    yield check_deliveries(app.deliveries())
    yield check_sign_in(settings, hook.url)


def _clock(settings: Settings) -> Result:
    """Asked without the key, since a wrong clock gets the key refused."""
    response = httpx.get(f"{settings.github_api_url}/rate_limit", timeout=TIMEOUT_SECONDS)
    try:
        skew = time.time() - parsedate_to_datetime(response.headers.get("date", "")).timestamp()
    except ValueError:
        return skip("clock", "as GitHub sent no date")
    detail = f"{abs(skew):.0f} s {'ahead of' if skew > 0 else 'behind'} GitHub's."
    if abs(skew) < _MAX_SKEW_SECONDS / 2:
        return ok("clock", "In step with GitHub's.")
    report = warn if abs(skew) < _MAX_SKEW_SECONDS else fail
    return report("clock", detail, "Turn on time synchronisation, such as `timedatectl set-ntp true`.")


def _beyond(these: Mapping[str, str], those: Mapping[str, str]) -> str:
    """The permissions among `these` that `those` do not cover."""
    return ", ".join(
        f"{name}: {level}"
        for name, level in sorted(these.items())
        if _LEVELS.get(level, 0) > _LEVELS.get(those.get(name, ""), 0)
    )


def _permissions(info: AppInfo, needed: Mapping[str, str]) -> Result:
    where = "under “Permissions & events” in the App's settings"
    if missing := _beyond(needed, info.permissions):
        return fail("permissions", f"The App lacks {missing}.", f"Grant that {where}.")
    if spare := _beyond(info.permissions, needed):
        return warn("permissions", f"The App has more than it needs: {spare}.", f"Lower that {where}.")
    return ok("permissions", "Exactly those needed.")


def _events(info: AppInfo, needed: Sequence[str]) -> Result:
    implied = _SENT_WITH_CHECKS_WRITE if info.permissions.get("checks") == "write" else set()
    if missing := ", ".join(sorted(set(needed) - set(info.events) - implied)):
        fix = "Subscribe under “Permissions & events” in the App's settings."
        return fail("events", f"The App is not subscribed to {missing}.", fix)
    return ok("events", "Subscribed to all that are needed.")


def _installations(info: AppInfo, installations: Sequence[Installation], settings: Settings) -> Iterator[Result]:
    if not installations:
        yield fail("installations", "The App is installed nowhere.", f"Open {info.html_url}/installations/new")
    working = []
    for installation in installations:
        account = installation.account.login if installation.account else ""
        if not settings.allows(account):
            yield warn(
                "installations", f"{account} is ignored.", "If it is yours, add it to LOCKSTEP_ALLOWED_ACCOUNTS."
            )
        elif installation.suspended_at:
            yield warn("installations", f"Suspended on {account}.", "Its owner can unsuspend it under “GitHub Apps”.")
        elif pending := _beyond(info.permissions, installation.permissions):
            fix = "Its owner must accept the request under “GitHub Apps” in the account's settings."
            yield fail("installations", f"{account} has not accepted {pending}.", fix)
        else:
            working.append(account)
    if working:
        yield ok("installations", ", ".join(working))
