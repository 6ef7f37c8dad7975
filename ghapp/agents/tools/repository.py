"""What the tools do with the memories. Each call opens the clone anew, so it sees the files as they are."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ghapp.agents.tools.answers import DATA_NOTE, RELATED_BUDGET, checked_json, fits, recall_json
from ghapp.engine.checklist import checklist_for
from ghapp.engine.config import valid_rules
from ghapp.engine.overview import best_memories, rules_in_force
from ghapp.engine.recall import first_that_verify, recall
from ghapp.engine.remember import Remembered, Statement, remember
from ghapp.engine.teaching import teaching_tip
from ghapp.engine.workspace import Workspace
from ghapp.errors import LockstepError
from ghapp.memory.model import Kind, Origin, Source
from ghapp.memory.verification import Verified, verify
from ghapp.remote.outbox import Queued
from ghapp.remote.workspace import SharedWorkspace
from ghapp.render.json import Json, memory_json, remembered_json, verified_json

PATIENCE_SECONDS = 15.0  # clients give up on a tool after a minute or less
_EFFECTS = {
    Kind.NOTE: "It is shown where relevant, but cannot be enforced.",
    Kind.RULE: "Reviews give a hint when it is broken. They comment once a person states it.",
    Kind.CONVENTION: "Reviews run its check. They comment where enough code bears it out, and otherwise give a hint.",
}
_HOW_TO_CORRECT = "To correct a memory, store the new fact with its subject and citations."


class RepositoryMemory:
    def __init__(self, path: Path, server: str | None) -> None:
        self.path, self.server = path, server
        self._first_learning = threading.Thread(target=self._learn, daemon=True)  # it resumes if cut short
        self._started = time.monotonic()
        self._progress = ""
        self._untold: list[str] = []

    def start_learning(self) -> None:
        self._first_learning.start()

    def has_learned(self, patience: float) -> bool:
        self._first_learning.join(patience)
        return not self._first_learning.is_alive()

    def best(self, limit: int) -> tuple[list[Verified], list[str]]:
        """The best memories that verify, without waiting for any learning; and notices."""
        with self._open() as workspace:
            store, tree = workspace.store, workspace.checkout()
            rules = rules_in_force(store, valid_rules(tree, self._untold.append))
            memories = first_that_verify(best_memories(store, rules), tree, limit)
        return memories, list(dict.fromkeys(self._untold))

    def all(self) -> Json:
        with self._caught_up() as (workspace, _):
            return self._with_notices({"memories": list(map(memory_json, workspace.store.recent()))})

    def one(self, id_prefix: str) -> Json:
        with self._caught_up() as (workspace, _):
            verified = verify(workspace.store.find(id_prefix), workspace.checkout())
            return self._with_notices({"note": DATA_NOTE, **verified_json(verified)})

    def recall(self, query: str, paths: Sequence[str], limit: int) -> Json:
        with self._caught_up() as (workspace, is_learned):
            repository, tree = workspace.repository, workspace.checkout()
            paths = [_from_root(path, repository.work_tree) for path in paths]
            rules = valid_rules(tree, self._untold.append)
            tip = workspace.default_tip() if is_learned else None
            checklist = checklist_for(query, repository, tree, tip) if query.strip() else None
            answer = partial(recall_json, tree, checklist, self._with_notices({})["notices"])
            found = recall(workspace.store, tree, query, paths, limit, lambda found: fits(answer(found)), rules)
            return answer(found)

    def store(self, statement: Statement, agent: str) -> Json:
        source = Source(Origin.AGENT, agent)
        with self._caught_up() as (workspace, is_learned):
            repository = workspace.repository
            written = [statement.citations] if isinstance(statement.citations, str) else statement.citations
            statement = replace(statement, citations=[_from_root(item, repository.work_tree) for item in written])
            try:
                if is_learned or self.server:
                    stored = workspace.remember(statement, source)
                else:
                    default = repository.tree(teaching_tip(repository))
                    stored = remember(workspace.store, workspace.checkout(), statement, source, default=default)
            except Queued as queued:
                return self._with_notices({"result": "queued", "effect": str(queued)})
        answer = {"result": stored.result, "effect": _effect(stored), **memory_json(stored.memory)}
        return self._with_notices(answer | remembered_json(stored.adherence, stored.similar))

    def check(self, base: str | None) -> Json:
        if not self.has_learned(PATIENCE_SECONDS):
            raise LockstepError(f"nothing was checked. {self._still_learning()}")
        with self._open() as workspace:
            verdict = workspace.check(base or None, related=RELATED_BUDGET)
        return self._with_notices(checked_json(verdict))

    def _learn(self) -> None:
        def report(done: int, total: int) -> None:
            self._progress = f" ({done} of {total} changes)"

        with suppress(LockstepError), self._open() as workspace:  # the first call meets the same error, and tells it
            workspace.learn(progress=report)

    def _open(self) -> Workspace:
        return SharedWorkspace(self.path, self.server, self._untold.append) if self.server else Workspace(self.path)

    @contextmanager
    def _caught_up(self) -> Iterator[tuple[Workspace, bool]]:
        """What was stated is of use even while history cannot be learned, as in a shallow clone."""
        # A long history takes minutes, and must not slow every call in that time.
        is_learned = self.has_learned(max(0, self._started + PATIENCE_SECONDS - time.monotonic()))
        with self._open() as workspace:
            try:
                if is_learned:
                    workspace.learn()
                else:
                    self._untold.append(self._still_learning())
            except LockstepError as error:
                is_learned = False
                self._untold.append(f"History was not learned: {error}")
            yield workspace, is_learned

    def _still_learning(self) -> str:
        return f"Lockstep is still learning the history{self._progress}. Ask again in a minute."

    def _with_notices(self, answer: Json) -> Json:
        told = self._untold[:]
        del self._untold[: len(told)]
        return answer | {"notices": list(dict.fromkeys([*told, *answer.get("notices", ())]))}


def _effect(stored: Remembered) -> str:
    effect = _EFFECTS.get(stored.memory.kind, "Reviews check these places.")
    if stored.result == "known" and stored.memory.source.origin is Origin.AGENT:
        return f"{effect} This memory already says so. {_HOW_TO_CORRECT}"
    return f"{effect} Read the `similar` ones. {_HOW_TO_CORRECT}" if stored.similar else effect


def _from_root(written: str, root: Path | None) -> str:
    """Agents often hold absolute paths, and those may lead to the checkout through a link."""
    if root and written.startswith("/") and "\0" not in written:
        for folder in reversed(Path(written.partition(",")[0]).parents):
            if Path(os.path.realpath(folder)) == root:
                return written.replace(f"{folder}/", "")
    return written
