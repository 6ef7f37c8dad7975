"""A user's clone together with its local store.

Imports are most of a warm check's time, so learning, healing and remembering are loaded only when they have work.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, nullcontext
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.engine.clones import clone_folder, take_in_ownerless
from ghapp.engine.config import config_for_change
from ghapp.engine.teaching import teaching_tip
from ghapp.git.checkout import (
    checked_out_commit,
    merge_under_way,
    missing_history,
    require_history,
    write_working_tree,
)
from ghapp.git.objects import GitTree
from ghapp.git.repository import Repository
from ghapp.history.values.evidence import LEARNER_VERSION
from ghapp.memory.lifecycle import Tombstone
from ghapp.memory.model import Origin, Source
from ghapp.review.verdict import WORKING_TREE, Verdict
from ghapp.store.forgetting import Restored
from ghapp.store.healing import Healing
from ghapp.store.memories import Checkpoint, MemoryStore
from ghapp.store.sqlite import SqliteBackend

if TYPE_CHECKING:
    from ghapp.engine.learn import Progress
    from ghapp.engine.remember import Remembered, Statement

_NEAR_THE_TIP = 500  # changes
_LONG_HISTORY = 500  # changes; a shorter one is learned too soon to gain from a second process
_FIRST_COMMIT = "This is the branch's first commit, so there is nothing to compare it with."
_UNRELATED = "This clone has no history that the branch shares with the default one, so its commits were not reviewed."


class Workspace:
    """Use it in a `with` block. A clone and its worktrees share one store."""

    reviewed: GitTree  # the head of the last `check`, whose lines its findings refer to
    reads_untracked = True

    def __init__(self, path: Path, tell: Callable[[str], None] = lambda _: None) -> None:
        """`tell` gets what the user should know, such as which stored rows are damaged."""
        self._resources = ExitStack()
        self.repository = self._resources.enter_context(Repository(path))
        self._tell = tell
        try:
            self.folder = clone_folder(self.repository)
            self.store = self.local = MemoryStore(self._open("memories.sqlite"))
            take_in_ownerless(self.repository, self.store, tell)
        except BaseException:
            self._resources.close()
            raise
        self._reported: set[str] = set()
        self.repository.vocabularies.folder = self.folder / "evidence"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._resources.close()
        for notice in self.store.damage():
            if notice not in self._reported:
                self._tell(notice)

    def connect(self) -> None:
        """A workspace with a server's memories fetches what is new."""

    def default_tip(self) -> str:
        if self._lacking_history():
            require_history(self.repository)
        return teaching_tip(self.repository)

    def learn(self, max_changes: int | None = None, progress: "Progress | None" = None) -> Checkpoint:
        """Catch up on the default branch. A check needs only its history, so the tree is surveyed here alone."""
        from ghapp.engine.early_survey import early_survey, survey_here
        from ghapp.engine.survey import survey

        tip = self.default_tip()
        is_slow = not self.store.checkpoint() and self.repository.find_commit(f"{tip}~{_LONG_HISTORY}")
        with early_survey(self.repository, tip) if is_slow else nullcontext(survey_here) as make:
            reached = self._catch_up(tip, max_changes, progress)
            survey(self.repository, self.store, make)
        return reached

    def check_all(self, progress: "Progress | None" = None) -> Verdict:
        """What is out of step in the whole checkout, whichever change left it so."""
        from ghapp.engine.whole_tree import whole_tree_verdict

        is_cut_short = self.repository.is_shallow and self._lacking_history()  # a partial clone lacks the old trees
        tip = teaching_tip(self.repository) if is_cut_short else self.learn(progress=progress).commit
        head = checked_out_commit(self.repository) if self.repository.work_tree else tip
        self.reviewed = self.checkout()
        config, _ = config_for_change(self.repository, tip, head, self.reviewed)
        verdict = whole_tree_verdict(self.repository, self.store, head, self.reviewed.object_id, config)
        return self._with_gaps(verdict, self.store)

    def remember(self, statement: "Statement", source: Source) -> "Remembered":
        """Store a statement about the checkout. Absolute paths into it are understood."""
        from ghapp.engine.remember import remember

        default = self.repository.tree(self.learn().commit)
        return remember(self.store, self.checkout(), self._from_the_root(statement), source, default=default)

    def _from_the_root(self, statement: "Statement") -> "Statement":
        if not (root := self.repository.work_tree):
            return statement
        written = [statement.citations] if isinstance(statement.citations, str) else statement.citations
        return replace(statement, citations=[item.replace(f"{root.as_posix()}/", "") for item in written])

    def forget(self, id_prefix: str, by: str, *, erase: bool = False) -> Tombstone:
        tombstone = self.store.erase(id_prefix, by) if erase else self.store.forget(id_prefix, by)
        if tombstone.was_asleep:
            self.learn()  # which takes its lines out, if a force-push purged them
        return tombstone

    def restore(self, id_prefix: str, by: str) -> Restored:
        return self.store.restore(id_prefix, by)

    def checkout(self, meanwhile: Iterable[None] = ()) -> GitTree:
        """The working tree as it is now; for a bare repository, the default branch."""
        if not self.repository.work_tree:
            return self.repository.tree(teaching_tip(self.repository))
        tree = write_working_tree(self.repository, self._scratch, untracked=self.reads_untracked, meanwhile=meanwhile)
        return self.repository.tree(tree)

    def check(
        self,
        base: str | None = None,
        head: str | None = None,
        config: Config | None = None,
        progress: "Progress | None" = None,
        related: int = 0,
    ) -> Verdict:
        """Review from the merge base to the head. Defaults: the default branch, the working tree, the base's config."""
        repository = self.repository
        if repository.work_tree and not (base or head or repository.find_commit("HEAD")):
            self.reviewed = self.checkout()
            return Verdict("", WORKING_TREE, "", notices=(_FIRST_COMMIT,), related=() if related else None)
        tip = teaching_tip(repository)
        base_commit = repository.commit(base) if base else tip
        head_commit = repository.commit(head) if head else checked_out_commit(repository)
        if is_unrelated := not base and not repository.merge_base(tip, head_commit):
            base_commit = head_commit
        working_tree = None
        if repository.work_tree and not head:
            working_tree = self.checkout(self._preparing(base_commit, head_commit)).object_id
        messages = ""
        if working_tree and (incoming := merge_under_way(repository, base_commit, head_commit)):
            head_commit, messages = incoming, "\n".join(repository.messages(base_commit, head_commit))
        self.reviewed = repository.tree(working_tree or head_commit)
        config, remarks = (
            (config, ()) if config else config_for_change(repository, base_commit, head_commit, self.reviewed)
        )
        store = self._store_before(base_commit, head_commit, tip, progress)
        from ghapp.engine.review import review

        verdict = review(
            repository,
            store,
            base_commit,
            head_commit,
            config,
            working_tree=working_tree,
            description=messages,
            related=related,
        )
        if any(verified.memory.source.origin is Origin.AGENT for verified in verdict.touched):
            from ghapp.engine.recall import note_use

            note_use(store, verdict)
        notices = (*verdict.notices, _UNRELATED) if is_unrelated else verdict.notices
        return self._with_gaps(replace(verdict, notices=notices, remarks=(*verdict.remarks, *remarks)), store)

    def _preparing(self, base: str, head: str) -> Iterator[None]:
        """What nearly every review needs, a step at a time. In a large checkout, git takes long to find the edits."""
        import_module("ghapp.engine.review")
        yield
        self.repository.vocabularies.of_tree(self.repository.tree(head))
        yield
        self.repository.past(self.repository.merge_base(base, head) or head)

    def _lacking_history(self) -> str:
        return missing_history(self.repository)

    def _with_gaps(self, verdict: Verdict, store: MemoryStore) -> Verdict:
        self._reported.update(gaps := store.damage())
        if reason := self._lacking_history():
            gaps.append(f"What history teaches was not checked, because {reason}")
        return replace(verdict, notices=(*verdict.notices, *gaps))

    def _store_before(self, base: str, head: str, tip: str, progress: "Progress | None") -> MemoryStore:
        """The store, caught up. A change that is already merged must not be judged by what it taught."""
        if self._lacking_history():
            return self.store
        repository = self.repository
        fork = repository.merge_base(base, head) if base != tip else None
        if fork and fork != head and repository.merge_base(head, tip) not in (None, repository.merge_base(fork, tip)):
            self._learn_the_past(fork, tip, progress)
            return self._past
        self._catch_up(tip, None, progress)
        return self.store

    def _learn_the_past(self, fork: str, tip: str, progress: "Progress | None") -> None:
        """If this is the clone's first learning, and ends near the tip, the default branch's goes on from it."""
        from ghapp.engine.learn import learn
        from ghapp.store.evidence import seed_evidence

        repository, evidence = self.repository, self.folder / "past-evidence"
        learn(repository, self._past, evidence, fork, None, progress, rewind=True)
        if not self.store.checkpoint():
            older = repository.find_commit(f"{tip}~{_NEAR_THE_TIP}")
            if not older or repository.is_ancestor(older, fork):
                seed_evidence(self.folder / "evidence", evidence, repository.objects.read)

    def _catch_up(self, tip: str, max_changes: int | None, progress: "Progress | None") -> Checkpoint:
        if max_changes is None and (settled := self._settled_at(tip)):
            return settled
        from ghapp.engine.heal import heal
        from ghapp.engine.learn import learn

        reached = learn(self.repository, self.store, self.folder / "evidence", tip, max_changes, progress, rewind=True)
        heal(self.repository, self.store)
        return reached

    def _settled_at(self, tip: str) -> Checkpoint | None:
        """The store's checkpoint, if it leaves nothing to learn or to heal."""
        reached = self.store.checkpoint()
        is_learned = reached and reached.commit == tip and reached.learner >= LEARNER_VERSION
        return reached if is_learned and Healing(self.store).is_done(tip) else None

    @cached_property
    def _past(self) -> MemoryStore:
        return self.store.with_history_of(MemoryStore(self._open("past.sqlite")))

    @cached_property
    def _scratch(self) -> Path:
        return Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="lockstep-")))

    def _open(self, name: str) -> SqliteBackend:
        return self._resources.enter_context(closing(SqliteBackend(self.folder / name)))
