"""What a worker can be asked to do. Tasks are stored as JSON, so names and arguments must stay readable."""

from enum import StrEnum

from msgspec import Struct, field, json

from ghapp.github.models import Version
from ghapp.memory.model import digest

FORMAT_VERSION = 1


class Lane(StrEnum):
    """The RQ queues. A worker has a process for each, so that no kind of work waits behind a slower kind."""

    QUICK = "lockstep-quick"
    SLOW = "lockstep-slow"  # tasks that turned out to need a long fetch, or a first learning
    LEARNING = "lockstep-learning"
    READING = "lockstep-reading"  # questions for a model


class Task(Struct, frozen=True):
    """A prompt to bring something up to date. Equal tasks merge while they wait, and never run at once."""

    name: str  # a key of workers.handlers.HANDLERS
    installation: int = 0
    repository: int = 0
    arguments: dict[str, str | int | bool] = field(default_factory=dict)
    lane: Lane = Lane.QUICK
    # Of tasks that merge, the one with the newest event gives these.
    delivery: str = ""  # for logs
    full_name: str = ""  # for logs
    announced: Version | None = None  # the pull request as the event showed it
    format: int = FORMAT_VERSION

    @property
    def id(self) -> str:
        return digest(
            json.encode([self.name, self.installation, self.repository, self.arguments], order="sorted").hex()
        )


def review_pull(installation: int, repository: int, number: int, *, rerun: bool = False) -> Task:
    """A `rerun` gets a new check run even if it has nothing new to say."""
    return Task("review_pull", installation, repository, {"number": number, "rerun": rerun})


def close_pull(installation: int, repository: int, number: int) -> Task:
    return Task("close_pull", installation, repository, {"number": number})


def learn_history(installation: int, repository: int, *, rerun: bool = False) -> Task:
    return Task("learn_history", installation, repository, {"rerun": rerun}, Lane.LEARNING)


def check_merge_group(installation: int, repository: int, commit: str, *, rerun: bool = False) -> Task:
    return Task("check_merge_group", installation, repository, {"commit": commit, "rerun": rerun})
