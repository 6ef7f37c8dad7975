"""What somebody asks for in a comment, or with the check's button."""

from dataclasses import dataclass, field
from functools import cached_property

from ghapp.git.objects import GitTree
from ghapp.github.models import Pull
from ghapp.render.stamps import Stamp
from ghapp.store.ledgers import Entry, Ledger
from ghapp.store.tables import MIN_PREFIX_LENGTH
from workers.job import Job
from workers.pulls.tracking import entries_of


@dataclass
class Request:
    job: Job
    number: int
    ledger: Ledger
    id: int
    login: str
    shown_head: str  # the commit whose review the person has seen; empty if that is no longer known
    thread: int | None = None  # the first comment of the thread, if it was said on the diff
    topic: Stamp | None = None  # what the thread is about, if it is one of ours
    outdates_review: bool = False
    to_fix: set[str] | None = None  # ids of memories
    named: set[str] = field(default_factory=set)  # those that were asked for one by one, whose drafts are made too

    @cached_property
    def pull(self) -> Pull:
        return self.job.github.pull(self.number)

    @cached_property
    def can_write(self) -> bool:
        return self.job.github.can_write(self.login)

    @property
    def is_author(self) -> bool:
        return self.pull.user is not None and self.pull.user.login == self.login

    def head_tree(self) -> GitTree:
        mirror, head = self.job.mirror, self.pull.head.sha
        if not mirror.repository.find_commit(head):
            mirror.fetch(pull=self.pull.number, commit=head)
        return mirror.repository.tree(head)

    def memory_id(self, argument: str) -> str:
        """The id that was given, or else the thread's. Further words are the writer's reason."""
        word = argument.split()[0].strip("`.,:;").lower() if argument else ""
        looks_like_id = bool(word) and (not set(word) - set("0123456789abcdef") or any(map(str.isdigit, word)))
        if self.topic and not (looks_like_id and len(word) >= MIN_PREFIX_LENGTH):
            return self.topic.memory
        return word

    def entries(self, memory_id: str) -> list[Entry]:
        if self.topic and memory_id == self.topic.memory:
            return list(entries_of(self.ledger, self.topic).values())
        if len(memory_id) < MIN_PREFIX_LENGTH:
            return []
        return [entry for entry in self.ledger.entries.values() if entry.memory.startswith(memory_id)]
