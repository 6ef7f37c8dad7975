"""Checks that GitHub's webhooks arrive."""

from collections.abc import Iterable
from itertools import islice
from urllib.parse import urlsplit

from ghapp.github.models import Delivery, HookConfig
from ghapp.ops.doctor.result import Result, fail, ok, warn

_ATTEMPTS_READ = 100
_UNREACHABLE = "Check that the webhook URL reaches this server, and that its tunnel or proxy is up."
_FIXES = {
    401: "The secrets differ. Make the App's webhook secret equal to LOCKSTEP_WEBHOOK_SECRET, "
    "or to `webhook_secret` in credentials.json.",
    404: "The webhook URL must lead to /webhook on this server.",
    405: "The webhook URL must lead to /webhook on this server.",
    413: "Let the proxy pass bodies of up to 25 MB.",
    500: "The server's log has the cause.",
    503: "The server had no Redis or no credentials then. See /readyz.",
}


def check_webhook(config: HookConfig) -> Result:
    if not config.url:
        return fail("webhook", "The App has no webhook URL.", "Enter this server's /webhook in the App's settings.")
    if not config.secret:
        return fail("webhook", "The App has no webhook secret.", "Enter this server's secret in the App's settings.")
    if urlsplit(config.url).scheme != "https":
        return warn("webhook", f"{config.url} is not encrypted.", "Put a TLS proxy in front, and use its https URL.")
    return ok("webhook", config.url)


def check_deliveries(newest_first: Iterable[Delivery]) -> Result:
    # GitHub pings a new App before /setup has its secret, and a ping needs no answer.
    attempts = list(islice(newest_first, _ATTEMPTS_READ))
    attempts = [attempt for attempt in attempts if attempt.succeeded or attempt.event != "ping"]
    if not attempts:
        fix = "Open a pull request. If still none comes, tick “Active” under “Webhook” in the App's settings."
        return warn("deliveries", "GitHub has sent none lately.", fix)
    arrived = {attempt.guid for attempt in attempts if attempt.succeeded}
    lost = [attempt for attempt in attempts if attempt.guid not in arrived]
    if not lost:
        return ok("deliveries", f"All of the latest {len(arrived)} arrived.")
    count, latest = len({attempt.guid for attempt in lost}), lost[0]
    detail = (
        f"{count} of the latest {count + len(arrived)} failed, last at {latest.delivered_at:%Y-%m-%d %H:%M %Z} "
        f"with {latest.status_code or 'no answer'}."
    )
    if attempts[0].succeeded:
        return warn("deliveries", f"{detail} Newer ones arrive.", "Keep a worker running: it asks for them again.")
    return fail("deliveries", detail, _FIXES.get(latest.status_code, _UNREACHABLE))
