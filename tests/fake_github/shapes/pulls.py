"""Pull requests, reviews, comments and reactions."""

from .accounts import app, links, repository, timestamp, user

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def _urls(record):
    """A pull request's addresses: in the API, in the browser, and as an issue."""
    repo, number = record.repo, record.number
    return f"{repo.api_url}/pulls/{number}", f"{repo.html_url}/pull/{number}", f"{repo.api_url}/issues/{number}"


def _hrefs(**addresses):
    return {"_links": {name: {"href": address} for name, address in addresses.items()}}


def _authored(repo, account):
    # A relationship and not a right: someone who may only read is a collaborator too.
    association = "COLLABORATOR" if account.login in repo.roles else "NONE"
    return {"user": user(repo.github, account), "author_association": association}


def _side(repo, branch, sha):
    owner = {"label": f"{repo.owner.login}:{branch}", "user": user(repo.github, repo.owner)}
    return {"ref": branch, "sha": sha, "repo": None if repo.deleted else repository(repo), **owner}


def _rollup(url, reactions):
    counts = {content: sum(each.content == content for each in reactions) for content in REACTIONS}
    return {"url": f"{url}/reactions", "total_count": len(reactions), **counts}


def _shared_with_issue(record):
    return {
        "id": record.id,
        "node_id": f"PR_{record.id}",
        "number": record.number,
        "state": record.state,
        "draft": record.draft,
        "locked": False,
        "title": record.title,
        "body": record.body,
        "html_url": _urls(record)[1],
        "labels": [],
        "assignees": [],
        "created_at": timestamp(record.created_at),
        "updated_at": timestamp(record.updated_at),
        "closed_at": timestamp(record.closed_at),
        **dict.fromkeys(("milestone", "assignee", "active_lock_reason")),
        **_authored(record.repo, record.author),
    }


def simple_pull(record):
    url, html, as_issue = _urls(record)
    related = {
        "issue": as_issue,
        "comments": f"{as_issue}/comments",
        "commits": f"{url}/commits",
        "review_comments": f"{url}/comments",
        "review_comment": f"{record.repo.api_url}/pulls/comments{{/number}}",
        "statuses": f"{record.repo.api_url}/statuses/{record.head}",
    }
    return {
        **_shared_with_issue(record),
        "url": url,
        "diff_url": f"{html}.diff",
        "patch_url": f"{html}.patch",
        "head": _side(record.head_repo, record.branch, record.head),
        "base": _side(record.repo, record.base, record.base_sha),
        "merged_at": timestamp(record.merge_commit and record.closed_at),
        "merge_commit_sha": record.merge_commit,
        "auto_merge": None,
        "requested_reviewers": [],
        "requested_teams": [],
        **{f"{name}_url": address for name, address in related.items()},
        **_hrefs(self=url, html=html, **related),
    }


def pull(record):
    files = record.files()
    return {
        **simple_pull(record),
        "merged": record.merge_commit is not None,
        "merged_by": record.merged_by and user(record.github, record.merged_by),
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": record.maintainer_can_modify,
        "comments": len(record.comments),
        "review_comments": len(record.review_comments),
        "commits": len(record.commits()),
        "additions": sum(file.additions for file in files),
        "deletions": sum(file.deletions for file in files),
        "changed_files": len(files),
    }


def issue(record):
    url, html, as_issue = _urls(record)
    return {
        **_shared_with_issue(record),
        "url": as_issue,
        "repository_url": record.repo.api_url,
        "comments": len(record.comments),
        "reactions": _rollup(as_issue, []),
        "pull_request": {"url": url, "html_url": html, "diff_url": f"{html}.diff", "patch_url": f"{html}.patch"},
        **links(as_issue, "labels comments events"),
    }


def review(parent, record):
    url, html, _ = _urls(parent)
    html += f"#pullrequestreview-{record.id}"
    return {
        "id": record.id,
        "node_id": f"PRR_{record.id}",
        "body": record.body,
        "state": record.state,
        "commit_id": record.commit_id,
        "html_url": html,
        "pull_request_url": url,
        **({} if record.state == "PENDING" else {"submitted_at": timestamp(record.created_at)}),
        **_authored(parent.repo, record.user),
        **_hrefs(html=html, pull_request=url),
    }


def _comment(parent, record, url, html):
    return {
        "id": record.id,
        "url": url,
        "html_url": html,
        "body": record.body,
        "created_at": timestamp(record.created_at),
        "updated_at": timestamp(record.updated_at),
        "reactions": _rollup(url, record.reactions),
        **_authored(parent.repo, record.user),
    }


def issue_comment(parent, record):
    _, html, as_issue = _urls(parent)
    url = f"{parent.repo.api_url}/issues/comments/{record.id}"
    return {
        **_comment(parent, record, url, f"{html}#issuecomment-{record.id}"),
        "node_id": f"IC_{record.id}",
        "issue_url": as_issue,
        "performed_via_github_app": app(parent.github) if record.user is parent.github.bot else None,
    }


def review_comment(parent, record):
    pull_url, html, _ = _urls(parent)
    url, html = f"{parent.repo.api_url}/pulls/comments/{record.id}", f"{html}#discussion_r{record.id}"
    line = parent.current_line(record)
    patches = [file.patch for file in parent.files(record.commit_id) if file.path == record.path]
    return {
        **_comment(parent, record, url, html),
        "node_id": f"PRRC_{record.id}",
        "pull_request_review_id": record.review.id,
        "pull_request_url": pull_url,
        "path": record.path,
        "diff_hunk": next(iter(patches), None) or "",
        "commit_id": parent.head if line else record.commit_id,
        "original_commit_id": record.commit_id,
        "subject_type": "line" if record.line else "file",
        "side": record.side,
        "line": line,
        "original_line": record.line or 1,
        "start_side": record.start_line and record.side,
        "start_line": line and record.start_line and record.start_line + line - record.line,
        "original_start_line": record.start_line,
        "position": 1,
        "original_position": 1,
        **({"in_reply_to_id": record.in_reply_to.id} if record.in_reply_to else {}),
        **_hrefs(self=url, html=html, pull_request=pull_url),
    }


def reaction(github, record):
    identity = {"id": record.id, "node_id": f"REA_{record.id}", "created_at": timestamp(record.created_at)}
    return identity | {"user": user(github, record.user), "content": record.content}
