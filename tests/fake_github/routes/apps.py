"""The App itself: its settings, installations, tokens and deliveries."""

import secrets

from .. import auth, shapes
from ..model import InstallationToken
from ..protocol import Refusal, Response, by_id, found, require, route

REDELIVERY_SECONDS = 3 * 86400
MAX_TOKEN_REPOSITORIES = 500


@route("GET", "/app", "jwt")
def get_app(request):
    return shapes.app(request.github) | {"installations_count": len(request.github.installations)}


@route("GET", "/app/hook/config", "jwt")
def get_hook_config(request):
    app = request.github.app
    secret = {"secret": "********"} if app.webhook_secret else {}
    return {"url": app.webhook_url or "", "content_type": app.content_type, "insecure_ssl": "0", **secret}


@route("PATCH", "/app/hook/config", "jwt")
def update_hook_config(request):
    app, fields = request.github.app, request.json()
    app.webhook_url = fields.get("url", app.webhook_url)
    app.content_type = fields.get("content_type", app.content_type)
    app.webhook_secret = fields.get("secret", app.webhook_secret)
    return get_hook_config(request)


@route("GET", "/app/installations", "jwt")
def list_installations(request):
    return request.page(request.github.installations, lambda each: shapes.installation(request.github, each))


@route("GET", "/app/installations/{number}", "jwt")
def get_installation(request, number):
    return shapes.installation(request.github, by_id(request.github.installations, number))


@route("GET", "/repos/{owner:text}/{name:text}/installation", "jwt")
def get_repository_installation(request, owner, name):
    return shapes.installation(request.github, found(found(request.github.find_repo(f"{owner}/{name}")).installation))


@route("POST", "/app/installations/{number}/access_tokens", "jwt")
def create_token(request, number):
    github, fields = request.github, request.json()
    installation = by_id(github.installations, number)
    if installation.suspended_at:
        raise Refusal(403, "This installation has been suspended")
    permissions = fields.get("permissions") or installation.permissions
    granted = all(
        auth.LEVELS[level] <= auth.LEVELS[installation.permissions.get(n)] for n, level in permissions.items()
    )
    require(granted, "The permissions requested are not granted to this installation.")
    ids = {repo.name: repo.id for repo in installation.repos}
    wanted = {*(fields.get("repository_ids") or ()), *(ids.get(name) for name in fields.get("repositories") or ())}
    require(len(wanted) <= MAX_TOKEN_REPOSITORIES, "Too many repositories")
    require(wanted <= set(ids.values()), "There is at least one repository that does not exist or is not accessible.")
    record = InstallationToken(
        installation, {"metadata": "read", **permissions}, wanted or None, int(github.now() + github.token_lifetime)
    )
    token = f"ghs_{github.app.id}_eyJ-_{secrets.token_urlsafe(24)}.{secrets.token_urlsafe(280)}.{secrets.token_hex(40)}"
    github.tokens[token] = record
    expiry = shapes.timestamp(record.expires_at)
    return Response(201, {"token": token, "expires_at": expiry, "permissions": record.permissions})


@route("GET", "/installation/repositories")
def list_repositories(request):
    token = request.caller
    if not isinstance(token, InstallationToken):
        raise Refusal(403, "You must authenticate with an installation access token")
    repos = [repo for repo in token.installation.repos if auth.covers(token, repo)]
    return request.page(repos, shapes.repository, "repositories")


def _recent_deliveries(github):
    return [each for each in github.webhooks.deliveries if each.created_at > github.now() - REDELIVERY_SECONDS]


@route("GET", "/app/hook/deliveries", "jwt")
def list_deliveries(request):
    """Newest first, paged by cursor. The failure filter misses attempts that got no answer."""
    deliveries = _recent_deliveries(request.github)[::-1]
    if cursor := request.query.get("cursor"):
        ids = [f"v1_{each.id}" for each in deliveries]
        if cursor not in ids:
            raise Refusal(400, "Invalid cursor")
        deliveries = deliveries[ids.index(cursor) + 1 :]
    if status := request.query.get("status"):
        codes = range(400, 600) if status == "failure" else range(200, 400)
        deliveries = [each for each in deliveries if each.status_code in codes]
    page = deliveries[: request.page_size]
    link = {"Link": request.link("next", cursor=f"v1_{page[-1].id}")} if len(deliveries) > len(page) else {}
    return Response(200, [shapes.delivery(each) for each in page], link)


@route("GET", "/app/hook/deliveries/{number}", "jwt")
def get_delivery(request, number):
    delivery = by_id(_recent_deliveries(request.github), number)
    sent = {"headers": {"X-GitHub-Event": delivery.event}, "payload": delivery.payload}
    return shapes.delivery(delivery) | {"request": sent, "response": {"headers": {}, "payload": ""}}


@route("POST", "/app/hook/deliveries/{number}/attempts", "jwt")
def redeliver(request, number):
    request.github.webhooks.send(by_id(_recent_deliveries(request.github), number), wait=False)
    return Response(202, {})
