"""The set-up pages: plain forms, with no script and nothing fetched from elsewhere."""

import json
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from fastapi.responses import HTMLResponse

from ghapp.credentials import registration_path
from ghapp.settings import Settings
from ghapp.web.setup_registration import MAX_NAME_LENGTH, Answers

_STYLE = files("ghapp.web").joinpath("setup.css").read_text(encoding="utf-8")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "strict-origin",  # the link's token stays out of Referer
    "X-Content-Type-Options": "nosniff",
}
_STEPS = ("Describe", "Register", "Install")
PERMISSION_REASONS = {
    "checks": "Report the Lockstep check.",
    "contents": "Fetch code and history to this server.",
    "issues": "Hear /lockstep commands in a pull request's conversation.",
    "merge_queues": "Answer merge queues, so that the check never blocks one.",
    "metadata": "See who may write to a repository.",
    "pull_requests": "Post review comments and replies.",
}


def questions(settings: Settings, token: str, answers: Answers, problems: Mapping[str, str]) -> HTMLResponse:
    def field(name: str, label: str, hint: str, attributes: str) -> str:
        problem = f'<p class="problem" role="alert">{escape(problems[name])}</p>' if name in problems else ""
        return f"""<label for="{name}">{label}</label>
            <input id="{name}" name="{name}" value="{escape(getattr(answers, name))}" {attributes}
                   aria-describedby="{name}-hint" aria-invalid="{"true" if problem else "false"}">
            {problem}<p class="hint" id="{name}-hint">{hint}</p>"""

    address = field(
        "address",
        "Public address of this server",
        "GitHub sends its webhooks here. On a laptop, use a tunnel's address: "
        "<code>cloudflared tunnel --url http://localhost:PORT</code> prints one.",
        'type="url" placeholder="https://lockstep.example.com" required',
    )
    organisation = field(
        "organisation",
        "Organisation",
        "The App can be installed only on the account that owns it. Leave this empty for your personal account.",
        'autocapitalize="none"',
    )
    name = field(
        "name",
        "Name of the App",
        "It signs the comments. No other App or account may have the same name.",
        f'maxlength="{MAX_NAME_LENGTH}" required',
    )
    body = f"""<p>This registers a private GitHub App on <b>{_host(settings)}</b> and saves its key on this server.</p>
        <form method="post" action="/setup">
          <input type="hidden" name="token" value="{escape(token)}">{address}{organisation}{name}
          <button>Continue</button>
        </form>
        <p class="hint">On GitHub Enterprise? Restart with <code>LOCKSTEP_GITHUB_URL</code> set.</p>"""
    return _page("Set up Lockstep", body, 422 if problems else 200, step=0)


def confirmation(settings: Settings, answers: Answers, manifest: Mapping[str, Any], action: str) -> HTMLResponse:
    reasons = dict(PERMISSION_REASONS)
    if settings.resolve_threads:
        reasons["contents"] += " GitHub demands write access to resolve threads (LOCKSTEP_RESOLVE_THREADS)."
    rows = "".join(
        f"<tr><td>{escape(name.replace('_', ' ').capitalize())}<td>{escape(level)}<td>{escape(reasons.get(name, ''))}"
        for name, level in manifest["default_permissions"].items()
    )
    body = f"""<dl><dt>Name<dd>{escape(answers.name)}
          <dt>Owner<dd>{escape(answers.organisation or "Your personal account")}
          <dt>Webhook<dd>{escape(answers.webhook_url)}</dl>
        <table><tr><th>Permission<th>Access<th>Why{rows}</table>
        <form method="post" action="{escape(action)}">
          <input type="hidden" name="manifest" value="{escape(json.dumps(manifest))}">
          <button>Register on {_host(settings)}</button>
        </form>
        <p class="hint">GitHub asks you to confirm, then sends you back here.</p>"""
    return _page("Register the App", body, step=1)


def registered(settings: Settings, app_url: str, secret_shared: bool) -> HTMLResponse:
    saved = f"<code>{escape(str(registration_path(settings.data_dir)))}</code>"
    warning = f"""<p class="problem" role="alert">GitHub made no webhook secret, so Lockstep made one. First copy
        <code>webhook_secret</code> from {saved} into the App's settings on GitHub.</p>"""
    body = f"""<p>Lockstep is ready, with no restart. The App's key is in {saved}. Keep a backup of it.</p>
        {"" if secret_shared else warning}
        <p>Now choose the repositories. Lockstep learns their history at once and reviews the next pull request.</p>
        <a class="button" href="{escape(app_url)}/installations/new">Install on repositories</a>
        <p class="hint">Afterwards, <code>lockstep doctor</code> confirms that GitHub's webhooks arrive.</p>"""
    return _page("The App is registered", body, step=2)


def link_needed(status: int) -> HTMLResponse:
    body = """<p>Open the one-time link that <code>lockstep serve</code> printed when it started.
        Each start prints a new link and cancels the one before.</p>"""
    return _page("Set-up needs its link", body, status)


def closed() -> HTMLResponse:
    body = "<p>This server already has its GitHub App. <code>lockstep doctor</code> checks it.</p>"
    return _page("Set-up is closed", body, 410)


def running() -> HTMLResponse:
    body = (
        "<p>It learns which places in a repository change together, and tells a pull request which one it missed.</p>"
    )
    return _page("Lockstep is running", body)


def failed(message: str, status: int) -> HTMLResponse:
    return _page("The App is not ready", f'<p class="problem" role="alert">{escape(message)}</p>', status, step=1)


def _host(settings: Settings) -> str:
    return escape(urlsplit(settings.github_url).netloc)


def _page(title: str, body: str, status: int = 200, step: int | None = None) -> HTMLResponse:
    items = "".join(
        f'<li aria-current="step">{name}' if number == step else f"<li>{name}" for number, name in enumerate(_STEPS)
    )
    steps = "" if step is None else f'<ol class="steps">{items}</ol>'
    html = f"""<!doctype html><html lang="en"><meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
        <title>{title}</title><style>{_STYLE}</style><main>{steps}<h1>{title}</h1>{body}</main></html>"""
    return HTMLResponse(html, status, _HEADERS)
