"""The fake's records as GitHub's JSON."""

from .accounts import app, delivery, installation, repository, repository_name, timestamp, user
from .checks import annotation, check_run, check_suite
from .commits import changed_file, commit, push, simple_commit
from .pulls import issue, issue_comment, pull, reaction, review, review_comment, simple_pull

__all__ = [
    "annotation",
    "app",
    "changed_file",
    "check_run",
    "check_suite",
    "commit",
    "delivery",
    "installation",
    "issue",
    "issue_comment",
    "pull",
    "push",
    "reaction",
    "repository",
    "repository_name",
    "review",
    "review_comment",
    "simple_commit",
    "simple_pull",
    "timestamp",
    "user",
]
