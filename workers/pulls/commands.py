"""What each command does, and who may give it. Each returns its answer, or nothing where a reaction is enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from ghapp.commands import Command
from ghapp.engine.remember import remember
from ghapp.engine.why import why
from ghapp.errors import LockstepError
from ghapp.git.command import GitError
from ghapp.git.objects import GitTree
from ghapp.github.errors import GitHubError
from ghapp.github.models import Pull
from ghapp.memory.model import SHORT_ID_LENGTH, Origin, Source
from ghapp.render import answers, fix_offers
from ghapp.render.explanation import explanation_markdown
from ghapp.render.holdout import HELD_OUT
from ghapp.render.links import Links
from ghapp.render.markdown import message
from ghapp.render.stamps import Stamp
from ghapp.service import tasks
from ghapp.stated.prose import statement_in
from ghapp.store.ledgers import Dismissal, Entry, Ledger, Resolution
from ghapp.store.tables import MIN_PREFIX_LENGTH
from workers.job import Job
from workers.pulls.fixing import FixRequest, commit_fixes
from workers.pulls.tracking import entries_of
from workers.teaching import fetch_with_teaching


@dataclass
class Request:
    job: Job
    pull: Pull
    ledger: Ledger
    id: int
    login: str
    can_write: bool
    in_thread: bool
    topic: Stamp | None  # what the thread is about, if it is one of ours
    shown_head: str  # the commit whose review the person has seen
    outdates_review: bool = False
    to_fix: set[str] | None = None  # ids of memories
    named: set[str] = field(default_factory=set)  # those among them that were asked for one by one

    @property
    def is_author(self) -> bool:
        return self.pull.user is not None and self.pull.user.login == self.login

    @property
    def links(self) -> Links:
        return Links(self.job.repo_url)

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


def carry_out(request: Request, commands: Sequence[Command]) -> list[str]:
    """Fixes come last, so that they make one commit and leave out what the same comment ignores."""
    replies = [_attempt(command.verb, partial(_reply_to, request, command)) for command in commands]
    if request.to_fix is not None:
        asked = FixRequest(request.id, request.login, request.shown_head, request.to_fix, request.named)
        replies.append(_attempt("fix", partial(commit_fixes, request.job, request.pull, request.ledger, asked)))
    return [reply for reply in replies if reply]


def _reply_to(request: Request, command: Command) -> str:
    verb, argument = command.verb, command.argument
    if not (handler := _HANDLERS.get(verb)):
        return answers.unknown_command(verb)
    if request.ledger.held_out and verb in ("fix", "ignore"):  # their answers would give the findings away
        return HELD_OUT
    if verb in ("forget", "restore", "remember") and not request.can_write:
        return answers.needs_writer(verb)
    if verb in ("fix", "ignore", "recheck") and not (request.can_write or request.is_author):
        return answers.needs_author_or_writer(verb)
    if verb in ("forget", "restore", "why") and not (argument := request.memory_id(argument)):
        return answers.needs_id(verb)
    return handler(request, argument)


def _attempt(verb: str, action: Callable[[], str]) -> str:
    try:
        return action()
    except (GitHubError, GitError):  # not the user's mistake: the job is tried again
        raise
    except LockstepError as refusal:
        return answers.refused(verb, str(refusal))


def _fix(request: Request, argument: str) -> str:
    if not (request.can_write or request.pull.is_from_fork):  # anyone may open a pull request from any branch
        return fix_offers.NEEDS_WRITER
    if not (memory_id := request.memory_id(argument)) and request.in_thread:
        return answers.needs_id("fix")
    entries = request.entries(memory_id) if memory_id else request.ledger.entries.values()
    request.to_fix = {*(request.to_fix or ()), *(entry.memory for entry in entries)}
    if memory_id:
        request.named.update(entry.memory for entry in entries)
    return ""


def _ignore(request: Request, argument: str) -> str:
    memory_id = request.memory_id(argument)
    if not memory_id and request.in_thread:
        return answers.needs_id("ignore")
    entries = request.entries(memory_id) if memory_id else request.ledger.entries.values()
    standing = [entry for entry in entries if entry.resolution is Resolution.OPEN]
    ledger = request.ledger
    if request.can_write and not memory_id and ledger.partial_head and ledger.partial_head == request.shown_head:
        ledger.accepted_head, request.outdates_review = ledger.partial_head, True
        if not standing:
            return answers.PARTIAL_ACCEPTED
    if not standing:
        return answers.nothing_to_ignore(memory_id[:SHORT_ID_LENGTH])
    for entry in standing:
        if not (entry.dismissal and entry.dismissal.by_writer):
            entry.dismissal = Dismissal(request.login, request.can_write)
    request.outdates_review = True
    return "" if request.can_write and request.topic else answers.ignored(len(standing), request.can_write)


def _forget(request: Request, memory_id: str) -> str:
    if any(entry.from_marker for entry in request.entries(memory_id)):
        return answers.FROM_MARKER
    memory = request.job.store.forget(memory_id, request.login).memory
    for entry in request.ledger.entries.values():
        if entry.memory in (memory.id, *memory.former_ids) and entry.resolution is Resolution.OPEN:
            entry.dismissal = Dismissal(request.login, by_writer=True, forgot=True)
    request.outdates_review = True
    return answers.forgotten(memory)


def _restore(request: Request, memory_id: str) -> str:
    job = request.job
    memory, outcome = job.store.restore(memory_id, request.login)
    for entry in request.ledger.entries.values():
        if entry.memory in (memory.id, *memory.former_ids) and entry.dismissal and entry.dismissal.forgot:
            entry.dismissal = None
    job.queue.submit(tasks.learn_history(job.task.installation, job.repo.id))
    request.outdates_review = True
    return message(outcome)


def _remember(request: Request, fact: str) -> str:
    job = request.job
    _, teaching = fetch_with_teaching(job)
    tree = request.head_tree()
    statement = statement_in(fact, tree)
    if not (statement.citations or statement.terms.scope):
        return answers.NEEDS_CITATIONS
    source = Source(Origin.PERSON, agent="", person=request.login)
    stored = remember(job.store, tree, statement, source, default=job.mirror.repository.tree(teaching.tip))
    request.outdates_review = True
    return answers.remembered(stored.memory, stored.adherence, stored.similar)


def _why(request: Request, memory_id: str) -> str:
    if any(entry.from_marker for entry in request.entries(memory_id)):
        return answers.FROM_MARKER
    explanation = why(request.job.store, memory_id, request.head_tree())
    return explanation_markdown(explanation, request.links, request.pull.head.sha)


def _recheck(request: Request, argument: str) -> str:
    if request.pull.state != "open":
        return answers.CLOSED
    request.outdates_review = True
    return ""


_HANDLERS: dict[str, Callable[[Request, str], str]] = {
    "ignore": _ignore,
    "fix": _fix,
    "forget": _forget,
    "restore": _restore,
    "remember": _remember,
    "why": _why,
    "recheck": _recheck,
    "help": lambda request, argument: answers.HELP,
}
