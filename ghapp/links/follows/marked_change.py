"""Ties from LINT.IfChange blocks, read on both sides of a change, so that any branch's markers count."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ghapp.links.follows.marked_blocks import CONFIDENCE, Marked, markers_in, memory_of, path_of, resolve
from ghapp.links.follows.markers import Block, Target, read_markers
from ghapp.links.follows.parts import Part, edits_to, reading
from ghapp.links.follows.ties import NEW_TIE, Tie, judged
from ghapp.memory.ids import declared_key, marker_fault_key
from ghapp.memory.model import Memory
from ghapp.review.candidate import Candidate, Location, Problem, holding
from ghapp.review.comparison import Comparison
from ghapp.text.document import Document
from ghapp.text.formatting import wording


class MarkedChange:
    def __init__(self, memories: list[Memory], comparison: Comparison, waived: bool) -> None:
        self._stored = {memory.id: memory for memory in memories}
        self._comparison, self._waived = comparison, waived
        self._base, self._head = comparison.base, comparison.head

    def candidates(self) -> Iterator[Candidate]:
        for path in self._paths():
            for block in markers_in(self._head, path).blocks.values():
                yield from self._judge(path, block)
            yield from self._new_faults(path)
        if self._waived:
            return
        for path in self._comparison.by_old_path:
            for block in markers_in(self._base, path).blocks.values():
                yield from judged(self._ties_of_deleted(path, block), self._comparison)

    def _paths(self) -> list[str]:
        """The changed files, and those that may point at them."""
        comparison = self._comparison
        cited = (citation for memory in self._stored.values() for citation in memory.citations if citation.line)
        linked = {comparison.base_path(citation) for citation in cited}
        for path in comparison.by_old_path:
            linked |= {path_of(self._base, path, target) for target in markers_in(self._base, path).targets}
        at_head = (comparison.head_path(path) for path in linked if path)
        return sorted({*comparison.by_new_path, *filter(None, at_head)})

    def _judge(self, path: str, block: Block) -> Iterator[Candidate]:
        comparison, source = self._comparison, Marked(path, block)
        leader = self._part(source)
        edits = [] if self._waived else edits_to(comparison, leader)
        targets = {target: resolve(self._head, path, target) for target in block.targets}
        unknown = defaultdict(list)
        for target in (target for target, found in targets.items() if not found):
            is_written = edits_to(comparison, Part(path, range(target.line, target.line + 1)))
            if edits or is_written or self._former(path, target):
                unknown[target.line].append(target)
        if not (edits or unknown) or not (memory := self._memory(source)):
            return
        is_new = not leader.earlier and any(
            not hunk.removed and hunk.new_start <= block.start and block.end < hunk.new_start + len(hunk.added)
            for _, hunk in edits
        )
        for found in dict.fromkeys(filter(None, targets.values())) if edits else ():
            if not self._changed_on_tip(found) or self._changed_on_tip(source):  # else it went ahead of this change
                tie = self._tie(memory, leader, found)._replace(doubts=holding({NEW_TIE: is_new}))
                yield from judged([tie], comparison)
        for line, named in unknown.items():
            problem = " ".join(self._why_unknown(path, target) for target in named)
            cause = edits[0][0] if edits else self._removal_of(path, named[0]) or Location(path, line)
            yield _fault(memory, cause, Location(path, line), problem)

    def _memory(self, source: Marked) -> Memory | None:
        """As it is stored, if it is. None if it was forgotten."""
        sides = ((self._head, source), (self._base, self._at_base(source)))
        versions = [memory_of(tree, each.path, each.block) for tree, each in sides if each and each.block]
        if any(map(self._comparison.is_forgotten, versions)):
            return None
        return next((self._stored[version.id] for version in versions if version.id in self._stored), versions[0])

    def _tie(self, memory: Memory, leader: Part, target: Marked) -> Tie:
        lack = f"{target.name}, which its marker names, did not."
        return Tie(memory, leader, self._part(target), declared_key(target.id), lack, CONFIDENCE)

    def _ties_of_deleted(self, path: str, block: Block) -> Iterator[Tie]:
        """Deleting a block with its content is the largest edit that it can get. Moving it is none."""
        file, source = self._comparison.by_old_path[path], Marked(path, block)
        if file.new_path and (any(map(file.surviving_line, (block.start, block.close))) or self._at_head(source)):
            return
        memory, words = memory_of(self._base, path, block), reading(_lines_of(source), self._base)[0]
        if _in_a_row(words) in self._written or self._comparison.is_forgotten(memory):
            return
        leader = Part(file.path, range(0), _lines_of(source), _unmarked)
        for before in dict.fromkeys(filter(None, (resolve(self._base, path, target) for target in block.targets))):
            # A marker there that names the deleted block is reported already.
            back = (
                one for one in markers_in(self._head, before.path).targets if not resolve(self._head, before.path, one)
            )
            if (target := self._at_head(before)) and all(path_of(self._base, before.path, one) != path for one in back):
                tie = self._tie(self._stored.get(memory.id, memory), leader, target)
                yield tie._replace(opening=f"A marked block left {path}", lack=f"{target.name} did not change.")

    @cached_property
    def _written(self) -> str:
        parts = (Part(path, code=_unmarked) for path in self._comparison.by_new_path)
        hunks = (hunk for part in parts for _, hunk in edits_to(self._comparison, part))
        return _in_a_row(wording(text for hunk in hunks for text in hunk.added))

    def _part(self, marked: Marked) -> Part:
        earlier = self._at_base(marked)
        return _lines_of(marked)._replace(earlier=_lines_of(earlier) if earlier else None)

    def _at_base(self, marked: Marked) -> Marked | None:
        """The same block at the merge base: by its label, by its first line, or by its targets."""
        file, block = self._comparison.by_new_path.get(marked.path), marked.block
        if not (file and block and file.old_path):
            return marked if block and not file else None
        blocks = markers_in(self._base, file.old_path).blocks
        in_place = (each for each in blocks.values() if file.surviving_line(each.start) == block.start)
        earlier = blocks.get(block.label) or next(in_place, None) or blocks.get(block.name)
        return Marked(file.old_path, earlier) if earlier else None

    def _at_head(self, marked: Marked) -> Marked | None:
        path = self._comparison.head_path(marked.path)
        if not path or not marked.block:
            return Marked(path) if path and self._head.exists(path) else None
        later = (Marked(path, block) for block in markers_in(self._head, path).blocks.values())
        return next((now for now in later if self._at_base(now) == marked), None)

    def _changed_on_tip(self, marked: Marked) -> bool:
        """Whether the base branch has since changed the block in a way of its own."""
        tip, earlier = self._comparison.tip, self._at_base(marked)
        if tip is self._base or not earlier or not earlier.block:
            return False
        block = markers_in(tip, earlier.path).blocks.get(earlier.block.name)
        known = reading(_lines_of(earlier), self._base), reading(_lines_of(marked), self._head)
        return not block or reading(_lines_of(Marked(earlier.path, block)), tip) not in known

    def _former(self, path: str, target: Target) -> Marked | None:
        old_path = self._comparison.old_path(path)
        return resolve(self._base, old_path, target) if self._base.exists(old_path) else None

    def _removal_of(self, path: str, target: Target) -> Location | None:
        """Where the change removed the label that a marker names."""
        former = self._former(path, target)
        file = self._comparison.by_old_path.get(former.path) if former else None
        if former and former.block and file and file.new_path and not file.surviving_line(former.block.start):
            return Location(file.new_path, max(1, file.nearest_line(former.block.start)))
        return None

    def _why_unknown(self, source: str, target: Target) -> str:
        if path := path_of(self._head, source, target):
            return f"LINT.ThenChange names {target.text}, but {path} has no LINT.IfChange({target.label}) block."
        former = self._former(source, target)
        if former and (renamed := self._comparison.head_path(former.path)) and renamed != former.path:
            return f"LINT.ThenChange names {target.text}, but that file is now {renamed}."
        return f"LINT.ThenChange names {target.text}, but there is no such file."

    def _new_faults(self, path: str) -> Iterator[Candidate]:
        """Malformed markers that the change wrote, or spoiled by editing others."""
        if file := self._comparison.by_new_path.get(path):
            old_faults = markers_in(self._base, file.old_path).faults
            inherited = {(file.surviving_line(line), problem) for line, problem in old_faults}
            for line, problem in markers_in(self._head, path).faults:
                if (line, problem) not in inherited:
                    memory = memory_of(self._head, path, Block("?", "?", line, line, line, ()))
                    yield _fault(memory, Location(path, line), Location(path, line), problem)


def _lines_of(marked: Marked) -> Part:
    block = marked.block
    return Part(marked.path, range(block.start, block.close + 1), code=_unmarked) if block else Part(marked.path)


def _unmarked(document: Document, path: str) -> list[str]:
    return read_markers(document, path).code


def _in_a_row(words: list[str]) -> str:
    return "\0".join(["", *words, ""])


def _fault(memory: Memory, cause: Location, marker: Location, problem: str) -> Candidate:
    return Candidate(
        memory=memory,
        problem=Problem.UNKNOWN_TARGET,
        signals={"strength": CONFIDENCE},
        changed=cause,
        missed=marker,
        message=f"{marker.path}:{marker.line}: {problem}",
        key=marker_fault_key(marker.path, problem),
    )
