"""What a worker can be asked to do. Tasks are stored as JSON, so names and arguments must stay readable."""

from enum import StrEnum

from msgspec import Struct, field, json

from ghapp.memory.model import digest

FORMAT_VERSION = 1


class Lane(StrEnum):
    """The RQ queues. Each worker keeps one process for the quick lane alone."""

    QUICK = "lockstep-quick"
    SLOW = "lockstep-slow"


class Task(Struct, frozen=True):
    """A prompt to bring something up to date. Equal tasks merge while they wait, and never run at once."""

    name: str  # a key of workers.handlers.HANDLERS
    installation: int = 0
    repository: int = 0
    arguments: dict[str, str | int | bool] = field(default_factory=dict)
    lane: Lane = Lane.QUICK
    delivery: str = ""  # the webhook delivery that asked for it; only for logs
    format: int = FORMAT_VERSION

    @property
    def id(self) -> str:
        return digest(
            json.encode([self.name, self.installation, self.repository, self.arguments], order="sorted").hex()
        )


def review_pull(installation: int, repository: int, number: int, *, rerun: bool = False) -> Task:
    """A `rerun` gets a new check run even if it has nothing new to say."""
    return Task("review_pull", installation, repository, {"number": number, "rerun": rerun})


def learn_history(installation: int, repository: int, *, rerun: bool = False) -> Task:
    return Task("learn_history", installation, repository, {"rerun": rerun}, Lane.SLOW)


def sync_installation(installation: int) -> Task:
    return Task("sync_installation", installation)


def check_merge_group(installation: int, repository: int, commit: str, *, rerun: bool = False) -> Task:
    return Task("check_merge_group", installation, repository, {"commit": commit, "rerun": rerun})
