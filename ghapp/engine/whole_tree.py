"""Finds what earlier changes left out of step, by reviewing the tree against several of its ancestors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.engine.applicable import applicable
from ghapp.engine.comparing import compare
from ghapp.engine.config import rules_in
from ghapp.engine.judging import Judged, judged
from ghapp.git.repository import Repository
from ghapp.links.candidates import candidates_in, completed, worth_judging
from ghapp.links.registry import finder
from ghapp.links.repeats import paths
from ghapp.memory.changes import PastChange
from ghapp.memory.model import Kind, Memory
from ghapp.memory.verification import Verified
from ghapp.review.candidate import Candidate, Check, Location, Problem, Signals
from ghapp.review.comparison import Comparison
from ghapp.review.scorer import level_of, score
from ghapp.review.verdict import Finding, Level, Rejection, Verdict
from ghapp.store.memories import MemoryStore

# In changes. Every check runs on the recent spans, until one has too many files. Only paths are sought further back.
_ALONE = 10
_RECENT = (*range(_ALONE + 1), 20, 40)
_FAR = (40, 150, 500, 1500)
_MAX_FILES = 200
_PARTINGS = 3  # the latest changes to a link's places, one of which parted them
_MAX_VALUE_SPANS = 40
_ONLY_A_HINT = "It is only a hint, and a whole tree has many that mean nothing."

_Find = Callable[[Comparison], Iterable[Candidate]]


def whole_tree_verdict(repository: Repository, store: MemoryStore, commit: str, tree: str, config: Config) -> Verdict:
    """`tree` is the commit's, with any uncommitted work. The shortest span that shows a fault speaks for it."""
    spans = _Spans(repository, store, commit, tree, config)
    found: dict[Location, Finding] = {}
    rejected: dict[Location, Rejection] = {}
    for findings, weak in (*spans.of_values(), *spans.recent(), *spans.far()):
        # A longer span also sees the last edit that both sides had, and may take the newer side for the one behind.
        newer = {(each.memory.id, each.changed) for each in found.values()}
        for finding in findings:
            if finding.level is Level.COMMENT and (finding.memory.id, finding.missed) not in newer:
                found.setdefault(finding.missed, finding)
        for each in (*weak, *(Rejection(finding, _ONLY_A_HINT) for finding in findings)):
            rejected.setdefault(each.finding.missed, each)
    named = {place.path for place, finding in found.items() if not finding.vagueness}
    sure = [each for each in found.values() if not (each.vagueness and each.missed.path in named)]
    sure.sort(key=lambda finding: (-finding.confidence, finding.missed))
    others = tuple(each for place, each in rejected.items() if place not in found)
    return Verdict(commit, commit, commit, tuple(sure), notices=tuple(spans.notices), rejected=others)


def excusing_old_differences(repository: Repository, store: MemoryStore, memories: list[Verified]) -> list[Verified]:
    """Memories verified on any branch, no longer out of step for a difference that the default branch may have."""
    checkpoint = store.checkpoint()
    if not checkpoint or not any(verified.out_of_step for verified in memories):
        return memories
    spans = _Spans(repository, store, checkpoint.commit, checkpoint.commit, Config())
    faults = [each for findings, _ in spans.of_values() for each in findings if each.level is Level.COMMENT]
    excused = {memory.id for memory in store.drifted()}
    excused -= {key for finding in faults for key in (finding.memory.id, *finding.memory.former_ids)}
    return [
        replace(verified, may_differ=all(seen.value in ("", seen.citation.value) for seen in verified.spots))
        if verified.memory.id in excused
        else verified
        for verified in memories
    ]


class _Spans:
    def __init__(self, repository: Repository, store: MemoryStore, commit: str, tree: str, config: Config) -> None:
        self._repository, self._store, self._tree, self._config = repository, store, tree, config
        self._past = repository.past(commit)
        self.notices: dict[str, None] = {}

    def recent(self) -> Iterator[Judged]:
        """A change is weighed as it was alone, since the later ones in its span would blur the evidence."""
        for steps, base in enumerate(self._bases(_RECENT)):
            if len(self._repository.changed_paths(base, self._tree)) > _MAX_FILES:
                self.notices[f"Before the last {_MAX_FILES} changed files, only values and paths were checked."] = None
                return
            alone = self._signals_of_comments(base, self._past[steps - 1]) if 0 < steps <= _ALONE else None
            if alone != {}:
                comparison = compare(self._repository, base, self._tree)
                stored, find = self._checks_for(comparison)
                yield self._judged(comparison, partial(_with_signals, alone or {}, find), stored)

    def _signals_of_comments(self, base: str, change: PastChange) -> dict[tuple[str, Check], Signals]:
        comparison = compare(self._repository, base, change.commit)
        comparison.commit_messages = [change.title]
        found = sorted(self._checks_for(comparison)[1](comparison), key=score)
        self.notices |= dict.fromkeys(comparison.notices)
        sure = (each for each in found if level_of(score(each), self._config.sensitivity) is Level.COMMENT)
        return {(each.key, each.check): each.signals for each in sure}

    def _checks_for(self, comparison: Comparison) -> tuple[list[Memory], _Find]:
        rules = self._store.without_forgotten(rules_in(self._config, self._repository.tree(self._tree)))
        stored = applicable(self._repository, self._store, comparison.cited_paths(), self._past[0].commit)
        memories = worth_judging([*stored, *rules], comparison, self._config)
        return stored, partial(candidates_in, memories, config=self._config)

    def far(self) -> Iterator[Judged]:
        def dead_paths(comparison: Comparison) -> Iterator[Candidate]:
            return (completed(each, [], comparison, searching=False) for each in paths.find(comparison))

        for base in self._bases(_FAR) if Kind.REFERENCE in self._config.kinds else ():
            yield self._judged(self._lazily_from(base), dead_paths, [])

    def of_values(self) -> Iterator[Judged]:
        """Each link whose places differ is reviewed from just before they parted, however long ago that was."""
        by_steps = defaultdict(list)
        for memory in self._store.drifted():
            for steps in self._partings(memory) if memory.kind in self._config.kinds else ():
                by_steps[steps].append(memory)
        for steps in sorted(by_steps)[:_MAX_VALUE_SPANS]:
            [base], memories = self._bases([steps]), by_steps[steps]
            yield self._judged(self._lazily_from(base), partial(_stale_values, memories), memories)
        if len(by_steps) > _MAX_VALUE_SPANS:
            self.notices[f"Values were checked only where they parted in the last {steps:,} changes."] = None

    def _partings(self, memory: Memory) -> list[int]:
        """In changes before the tree."""
        checkpoint = self._store.checkpoint()
        learned = next((at for at, each in enumerate(self._past) if checkpoint and each.commit == checkpoint.commit), 0)
        if checkpoint and all(citation.steps for citation in memory.citations):
            moved = max(citation.steps[-1].change for citation in memory.citations)
            return [learned + checkpoint.changes - moved + 1]
        files = {citation.path for citation in memory.citations}
        return [at + 1 for at, change in enumerate(self._past) if not files.isdisjoint(change.paths)][:_PARTINGS]

    def _bases(self, spans: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(self._past[min(steps, len(self._past) - 1)].commit for steps in spans))

    def _lazily_from(self, base: str) -> Comparison:
        return compare(self._repository, base, self._tree, self._repository.lazy_diff(base, self._tree))

    def _judged(self, comparison: Comparison, find: _Find, stored: list[Memory]) -> Judged:
        comparison.is_forgotten = self._store.is_forgotten
        result = judged(comparison, find, stored, self._store, self._config)
        self.notices |= dict.fromkeys(comparison.notices)
        return result


def _with_signals(known: dict[tuple[str, Check], Signals], find: _Find, comparison: Comparison) -> Iterator[Candidate]:
    return (replace(each, signals=known.get((each.key, each.check), each.signals)) for each in find(comparison))


def _stale_values(memories: list[Memory], comparison: Comparison) -> Iterator[Candidate]:
    for memory in memories:
        for candidate in finder(Kind.VALUE).find([memory], comparison):
            if candidate.problem is Problem.STALE_VALUE:
                yield completed(candidate, memories, comparison, searching=False)
