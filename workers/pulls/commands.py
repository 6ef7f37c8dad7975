"""What each command does, and who may give it. Each returns its answer, or nothing where a reaction is enough."""

from collections.abc import Callable, Sequence
from functools import partial

from ghapp.commands import Command
from ghapp.engine.remember import remember
from ghapp.engine.why import why
from ghapp.errors import LockstepError
from ghapp.git.command import GitError
from ghapp.github.errors import GitHubError
from ghapp.memory.model import SHORT_ID_LENGTH, Origin, Source
from ghapp.render import answers, fix_offers
from ghapp.render.explanation import explanation_markdown
from ghapp.render.holdout import HELD_OUT
from ghapp.render.links import Links
from ghapp.render.markdown import message
from ghapp.service import tasks
from ghapp.stated.prose import statement_in
from ghapp.store.ledgers import Dismissal, Resolution
from workers.pulls.fixing import commit_fixes
from workers.pulls.request import Request
from workers.teaching import fetch_with_teaching


def carry_out(request: Request, commands: Sequence[Command]) -> list[str]:
    """Fixes come last, so that they make one commit and leave out what the same comment ignores."""
    replies = [_attempt(command.verb, partial(_reply_to, request, command)) for command in commands]
    if request.to_fix is not None:
        replies.append(_attempt("fix", partial(commit_fixes, request)))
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
    if not (memory_id := request.memory_id(argument)) and request.thread:
        return answers.needs_id("fix")
    entries = request.entries(memory_id) if memory_id else request.ledger.entries.values()
    request.to_fix = {*(request.to_fix or ()), *(entry.memory for entry in entries)}
    if memory_id:
        request.named.update(entry.memory for entry in entries)
    return ""


def _ignore(request: Request, argument: str) -> str:
    memory_id = request.memory_id(argument)
    if not memory_id and request.thread:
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
    return explanation_markdown(explanation, Links(request.job.repo_url), request.pull.head.sha)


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
