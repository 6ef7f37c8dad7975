"""The set-up pages."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from fastapi.responses import HTMLResponse

from ghapp.credentials import registration_path
from ghapp.settings import Settings
from ghapp.web.setup_registration import MAX_NAME_LENGTH, Answers
from ghapp.web.templating import html_page

PERMISSION_REASONS = {
    "checks": "Report the Lockstep check.",
    "contents": "Fetch code and history to this server.",
    "issues": "Hear /lockstep commands in a pull request's conversation.",
    "merge_queues": "Answer merge queues, so that the check never blocks one.",
    "metadata": "See who may write to a repository.",
    "pull_requests": "Post review comments and replies.",
}


def questions(settings: Settings, token: str, answers: Answers, problems: Mapping[str, str]) -> HTMLResponse:
    return html_page(
        "setup/questions",
        422 if problems else 200,
        step=1,
        host=_host(settings),
        token=token,
        answers=answers,
        problems=problems,
        max_name_length=MAX_NAME_LENGTH,
        fix_commits_is_set=settings.fix_commits_variable is not None,
    )


def confirmation(settings: Settings, answers: Answers, manifest: Mapping[str, Any], action: str) -> HTMLResponse:
    reasons = dict(PERMISSION_REASONS)
    if settings.resolve_threads:
        reasons["contents"] += " GitHub demands write access to resolve threads (LOCKSTEP_RESOLVE_THREADS)."
    if answers.fix_commits:
        reasons["contents"] += " Commit a fix to a pull request's branch, when its author or a writer asks."
    values = {"answers": answers, "manifest": manifest, "reasons": reasons, "action": action}
    return html_page("setup/confirmation", step=2, host=_host(settings), **values)


def registered(settings: Settings, app_url: str, secret_shared: bool) -> HTMLResponse:
    saved = str(registration_path(settings.data_dir))
    return html_page("setup/registered", step=3, saved=saved, app_url=app_url, secret_shared=secret_shared)


def link_needed(status: int) -> HTMLResponse:
    message = (
        "Open the one-time link that `lockstep serve` printed when it started. "
        "Each start prints a new link and cancels the one before."
    )
    return html_page("message", status, title="Set-up needs its link", message=message)


def closed() -> HTMLResponse:
    message = "This server already has its GitHub App. `lockstep doctor` checks it."
    return html_page("message", 410, title="Set-up is closed", message=message)


def running() -> HTMLResponse:
    message = (
        "It learns which places in a repository change together, and tells a pull request which one it missed. "
        "A repository's memories are at `/repos/OWNER/NAME`."
    )
    return html_page("message", title="Lockstep is running", message=message)


def failed(message: str, status: int) -> HTMLResponse:
    return html_page("message", status, step=2, title="The App is not ready", message=message)


def _host(settings: Settings) -> str:
    return urlsplit(settings.github_url).netloc
