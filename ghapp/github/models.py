"""The few fields of GitHub's answers and events that Lockstep reads. Any others are ignored."""

from datetime import datetime
from hashlib import sha256

from msgspec import Struct


class Account(Struct, frozen=True):
    login: str = ""  # an enterprise has none
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot"


class Abilities(Struct, frozen=True):
    pull: bool = False
    push: bool = False


class Repo(Struct, frozen=True):
    id: int
    full_name: str
    default_branch: str = ""
    private: bool = True
    archived: bool = False
    permissions: Abilities = Abilities()  # the caller's, when a user's token asks

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]


class Branch(Struct, frozen=True):
    ref: str
    sha: str  # of a base, only a snapshot
    repo: Repo | None = None  # None once a fork is deleted


class Version(Struct, frozen=True):
    """Tells whether an event and the API show a pull request alike."""

    time: int
    digest: str  # of what a review depends on


class Pull(Struct, frozen=True):
    number: int
    state: str
    head: Branch
    base: Branch
    user: Account | None = None  # None once the account is deleted
    title: str = ""
    body: str | None = None
    draft: bool = False
    merged: bool = False
    changed_files: int = 0
    updated_at: datetime | None = None
    maintainer_can_modify: bool = False

    @property
    def is_by_bot(self) -> bool:
        return self.user is not None and self.user.is_bot

    @property
    def is_from_fork(self) -> bool:
        return not (self.head.repo and self.base.repo and self.head.repo.id == self.base.repo.id)

    @property
    def version(self) -> Version:
        relevant = ascii((self.state, self.draft, self.head.sha, self.base.ref, self.body or ""))
        time = int(self.updated_at.timestamp()) if self.updated_at else 0
        return Version(time, sha256(relevant.encode()).hexdigest())


class ChangedFile(Struct, frozen=True):
    filename: str
    patch: str = ""  # missing for binary and large files


class Review(Struct, frozen=True):
    id: int
    state: str
    body: str | None = None
    user: Account | None = None


class Comment(Struct, frozen=True):
    """On the diff, or in the conversation."""

    id: int
    body: str = ""
    user: Account | None = None
    in_reply_to_id: int | None = None
    created_at: datetime | None = None


class Reaction(Struct, frozen=True):
    content: str
    user: Account | None = None


class AppInfo(Struct, frozen=True):
    id: int
    slug: str = ""
    name: str = ""
    html_url: str = ""
    permissions: dict[str, str] = {}
    events: list[str] = []


class CheckRun(Struct, frozen=True):
    id: int
    head_sha: str
    status: str
    external_id: str | None = None
    conclusion: str | None = None

    @property
    def failed(self) -> bool:
        return self.conclusion == "failure"


class Installation(Struct, frozen=True):
    id: int
    account: Account | None = None
    permissions: dict[str, str] = {}
    events: list[str] = []
    suspended_at: str | None = None


class HookConfig(Struct, frozen=True):
    url: str = ""
    secret: str | None = None  # masked


class Delivery(Struct, frozen=True):
    """One attempt. A redelivery has a new `id` and the same `guid`."""

    id: int
    guid: str
    delivered_at: datetime
    status_code: int
    status: str = ""
    event: str = ""

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status_code < 300
