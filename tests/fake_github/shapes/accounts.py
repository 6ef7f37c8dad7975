"""Accounts, the App, installations and repositories."""

import time

USER_LINKS = "followers following gists starred subscriptions organizations repos events received_events"
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
deployments downloads events forks git_commits git_refs git_tags issue_comment issue_events issues keys labels languages
merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees hooks"""
REPOSITORY_COUNTS = """forks forks_count stargazers_count watchers watchers_count size open_issues open_issues_count
subscribers_count network_count"""
REPOSITORY_FLAGS = "has_projects has_wiki has_pages has_discussions has_downloads archived disabled is_template"


def timestamp(seconds):
    return seconds and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def user(github, account):
    url = f"{github.api_url}/users/{account.login}"
    return {
        "login": account.login,
        "id": account.id,
        "node_id": f"U_{account.id}",
        "type": account.type,
        "site_admin": False,
        "url": url,
        "html_url": f"{github.url}/{account.login}",
        "avatar_url": f"{github.url}/avatars/{account.id}",
        "gravatar_id": "",
        **links(url, USER_LINKS),
    }


def app(github):
    record = github.app
    return {
        "id": record.id,
        "node_id": f"A_{record.id}",
        "client_id": record.client_id,
        "slug": record.slug,
        "name": record.name,
        "owner": user(github, record.owner),
        "description": None,
        "external_url": github.url,
        "html_url": f"{github.url}/apps/{record.slug}",
        "created_at": timestamp(record.created_at),
        "updated_at": timestamp(record.created_at),
        "permissions": dict(record.permissions),
        "events": list(record.events),
    }


def installation(github, record):
    return {
        "id": record.id,
        "account": user(github, record.account),
        "repository_selection": "selected",
        "access_tokens_url": f"{github.api_url}/app/installations/{record.id}/access_tokens",
        "repositories_url": f"{github.api_url}/installation/repositories",
        "html_url": f"{github.url}/settings/installations/{record.id}",
        "app_id": github.app.id,
        "app_slug": github.app.slug,
        "target_id": record.account.id,
        "target_type": record.account.type,
        "permissions": dict(record.permissions),
        "events": list(github.app.events),
        "created_at": timestamp(record.created_at),
        "updated_at": timestamp(record.created_at),
        "single_file_name": None,
        "suspended_at": timestamp(record.suspended_at),
        "suspended_by": record.suspended_at and user(github, github.user("maintainer")),
    }


def repository_name(repo):
    """The short form in installation events, which has no default branch."""
    names = {"name": repo.name, "full_name": repo.full_name}
    return {"id": repo.id, "node_id": f"R_{repo.id}", **names, "private": repo.private}


def repository(repo, numeric_times=False):
    created = int(repo.created_at) if numeric_times else timestamp(repo.created_at)
    return {
        **repository_name(repo),
        "owner": user(repo.github, repo.owner),
        "visibility": "private" if repo.private else "public",
        "fork": repo.parent is not None,
        "default_branch": repo.default_branch,
        "url": repo.api_url,
        "html_url": repo.html_url,
        "created_at": created,
        "pushed_at": created,
        "updated_at": timestamp(repo.created_at),
        "has_issues": True,
        "topics": [],
        **dict.fromkeys(("clone_url", "git_url", "ssh_url", "svn_url"), repo.clone_url),
        **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(REPOSITORY_FLAGS.split(), False),
        **links(repo.api_url, REPOSITORY_LINKS),
    }


def delivery(record):
    failure = f"Invalid HTTP Response: {record.status_code}" if record.status_code else "failed to connect to host"
    return {
        "id": record.id,
        "guid": record.guid,
        "delivered_at": timestamp(record.created_at),
        "redelivery": record.redelivery,
        "duration": round(record.duration, 2),
        "status": "OK" if record.ok else failure,
        "status_code": record.status_code,
        "event": record.event,
        "action": record.action,
        "installation_id": record.payload.get("installation", {}).get("id"),
        "repository_id": record.payload.get("repository", {}).get("id"),
    }
