"""Turns a webhook event into tasks. An event is only a prompt: its tasks read the current state from GitHub."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, convert
from msgspec.structs import replace

from ghapp.commands import mentions_lockstep
from ghapp.engine.teaching import INTEGRATION_BRANCHES
from ghapp.github.models import Account, Branch, Pull, Version
from ghapp.service import tasks
from ghapp.service.subjects import pull_number, subject_of
from ghapp.service.tasks import Task

FIX_BUTTON = "fix"

Id = Annotated[int, Meta(gt=0)]
Commit = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


class _Installation(Struct):
    id: Id
    account: Account | None = None


class _Repository(Struct):
    id: Id
    full_name: str
    default_branch: str | None = None


class _Issue(Struct):
    number: Id
    pull_request: dict[str, object] | None = None  # says that it is a pull request


class _Pull(Struct):
    """Routing needs only the number. The rest is for `Pull.version`."""

    number: Id
    state: str = ""
    draft: bool = False
    head: Branch | None = None
    base: Branch | None = None
    body: str | None = None
    updated_at: datetime | None = None

    @property
    def version(self) -> Version | None:
        if not (self.head and self.base):
            return None
        return convert(self, Pull, from_attributes=True).version


class _Comment(Struct):
    id: Id
    body: str | None = None


class _OnCommit(Struct):
    head_sha: Commit
    external_id: str | None = None


class _Button(Struct):
    identifier: str = ""


class Event(Struct):
    """The fields that routing reads, of all the events in EVENTS."""

    action: str = ""
    installation: _Installation | None = None
    repository: _Repository | None = None
    sender: Account | None = None
    changes: dict[str, object] | None = None
    ref: str = ""
    pull_request: _Pull | None = None
    issue: _Issue | None = None
    comment: _Comment | None = None
    check_run: _OnCommit | None = None
    requested_action: _Button | None = None
    check_suite: _OnCommit | None = None
    merge_group: _OnCommit | None = None

    @property
    def account(self) -> str:
        """Whose installation this is about."""
        if self.repository:
            return self.repository.full_name.partition("/")[0]
        return self.installation.account.login if self.installation and self.installation.account else ""


EVENTS = frozenset(
    {
        *("installation", "installation_repositories", "repository", "push", "pull_request", "merge_group"),
        *("check_run", "check_suite", "issue_comment", "pull_request_review_comment"),
    }
)


def task_for(name: str, event: Event, delivery: str) -> Task | None:
    if not (task := _route(name, event, delivery)):
        return None
    full_name = event.repository.full_name if event.repository else ""
    announced = event.pull_request.version if name == "pull_request" and event.pull_request else None
    return replace(task, delivery=delivery, full_name=full_name, announced=announced)


def _route(name: str, event: Event, delivery: str) -> Task | None:
    if not event.installation:
        return None
    if name in ("installation", "installation_repositories") or (name, event.action) == ("repository", "deleted"):
        return Task("sync_installation", event.installation.id)
    if not event.repository:
        return None
    where = (event.installation.id, event.repository.id)
    changes = event.changes or {}
    sender = event.sender or Account(type="Bot")
    match name, event.action:
        case "push", _ if event.ref in _may_teach(event.repository):
            return tasks.learn_history(*where)
        case "repository", action if action in ("transferred", "unarchived") or "default_branch" in changes:
            return tasks.learn_history(*where)
        case "pull_request", "opened" | "reopened" | "synchronize" | "ready_for_review" if event.pull_request:
            return tasks.review_pull(*where, event.pull_request.number)
        # A description can hold NO_IFTTT, which changes the verdict.
        case "pull_request", "edited" if event.pull_request and ("base" in changes or "body" in changes):
            return tasks.review_pull(*where, event.pull_request.number)
        case "pull_request", "closed" if event.pull_request:
            return tasks.close_pull(*where, event.pull_request.number)
        case "merge_group", "checks_requested" if event.merge_group:
            return tasks.check_merge_group(*where, event.merge_group.head_sha)
        case "check_run" | "check_suite", "rerequested" if checked := event.check_run or event.check_suite:
            return Task("rerun_checks", *where, {"commit": checked.head_sha, "sender": sender.login})
        case "check_run", "requested_action" if event.requested_action == _Button(FIX_BUTTON) and not sender.is_bot:
            if (run := event.check_run) and (number := pull_number(subject_of(run.external_id))):
                press = {"commit": run.head_sha, "sender": sender.login, "delivery": delivery}
                return Task("answer_button", *where, {"number": number, **press})
        case "issue_comment" | "pull_request_review_comment", "created" if not sender.is_bot:
            return _command(event, *where)
    return None


def _may_teach(repository: _Repository) -> set[str]:
    return {f"refs/heads/{name}" for name in (repository.default_branch, *INTEGRATION_BRANCHES)}


def _command(event: Event, installation: int, repository: int) -> Task | None:
    pull = event.pull_request or (event.issue if event.issue and event.issue.pull_request is not None else None)
    if not (pull and event.comment and mentions_lockstep(event.comment.body or "")):
        return None
    arguments = {"number": pull.number, "comment": event.comment.id, "in_thread": event.pull_request is not None}
    return Task("answer_comment", installation, repository, {**arguments})
