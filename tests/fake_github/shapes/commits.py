"""Commits, pushes and changed files."""

from urllib.parse import quote

from ..git import ZERO
from .accounts import timestamp, user


def _person(name):
    return {"name": name, "email": "someone@users.noreply.example"}


def commit(repo, record):
    url = f"{repo.api_url}/commits/{record.sha}"
    person = _person(record.author) | {"date": timestamp(record.time)}
    account = repo.github.users.get(record.author.lower())
    details = {"url": url, "author": person, "committer": person, "message": record.message, "comment_count": 0}
    return {
        "sha": record.sha,
        "node_id": f"C_{record.sha}",
        "url": url,
        "html_url": f"{repo.html_url}/commit/{record.sha}",
        "comments_url": f"{url}/comments",
        "commit": details | {"tree": {"sha": record.tree, "url": f"{repo.api_url}/git/trees/{record.tree}"}},
        **dict.fromkeys(("author", "committer"), account and user(repo.github, account)),
        "parents": [{"sha": sha, "url": f"{repo.api_url}/commits/{sha}"} for sha in record.parents],
    }


def _summary(record):
    people = dict.fromkeys(("author", "committer"), _person(record.author))
    when = timestamp(record.time)
    return {"id": record.sha, "tree_id": record.tree, "message": record.message, "timestamp": when, **people}


def simple_commit(repo, sha):
    return _summary(repo.git.commit_at(sha))


def push(repo, branch, before, after, commits, forced, by):
    def listed(summary):
        return summary | {"distinct": True, "url": f"{repo.html_url}/commit/{summary['id']}"}

    head = None if after == ZERO else listed(_summary(commits[-1]) if commits else simple_commit(repo, after))
    return {
        "ref": f"refs/heads/{branch}",
        "before": before,
        "after": after,
        "created": before == ZERO,
        "deleted": after == ZERO,
        "forced": forced,
        "base_ref": None,
        "compare": f"{repo.html_url}/compare/{before[:12]}...{after[:12]}",
        "commits": [listed(_summary(record)) for record in commits],
        "head_commit": head,
        "pusher": _person(by),
    }


def changed_file(repo, sha, file):
    path = quote(file.path)
    return {
        "sha": file.blob,
        "filename": file.path,
        "status": file.status,
        "additions": file.additions,
        "deletions": file.deletions,
        "changes": file.additions + file.deletions,
        "blob_url": f"{repo.html_url}/blob/{sha}/{path}",
        "raw_url": f"{repo.html_url}/raw/{sha}/{path}",
        "contents_url": f"{repo.api_url}/contents/{path}?ref={sha}",
        **({"patch": file.patch} if file.patch else {}),
        **({"previous_filename": file.old_path} if file.status == "renamed" else {}),
    }
