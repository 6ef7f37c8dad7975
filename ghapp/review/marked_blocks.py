"""Judges LINT.IfChange blocks by the files on both sides of a change, so that any branch's markers count."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ghapp.learning.declared import CONFIDENCE, MarkedTree, Place
from ghapp.memory.markers import Block, Fault, Target
from ghapp.memory.model import Memory, digest
from ghapp.memory.roles import is_formatting, is_generated
from ghapp.review.comparison import Comparison
from ghapp.review.verdict import Finding, Location, Problem

# A block that is new altogether may well have been written to match its target.
_NEW_BLOCK_CONFIDENCE = 0.6


class _BlockEdit(NamedTuple):
    line: int
    confidence: float = CONFIDENCE


class MarkerReview:
    def __init__(self, memories: list[Memory], comparison: Comparison, waived: bool) -> None:
        self._stored = {memory.id: memory for memory in memories}
        self._comparison, self._waived = comparison, waived
        self._base, self._head, self._tip = map(MarkedTree, (comparison.base, comparison.head, comparison.tip))
        self._edit_in = cache(self._find_edit)
        self._written = cache(self._written_lines)

    def findings(self) -> Iterator[Finding]:
        for path in self._paths():
            markers = self._head.markers(path)
            for block in markers.blocks:
                yield from self._judge(Place(path, block), block)
            for fault in self._new_faults(path):
                here = Location(path, fault.line)
                memory = self._head.memory(path, Block("?", fault.line, fault.line, fault.line, ()))
                yield _fault(memory, here, here, fault.problem)

    def _paths(self) -> list[str]:
        """The changed files, and those that may point at them."""
        comparison = self._comparison
        cited = (citation for memory in self._stored.values() for citation in memory.citations if citation.line)
        linked = {comparison.base_path(citation) for citation in cited}
        for path in comparison.by_old_path:
            targets = (target for block in self._base.markers(path).blocks for target in block.targets)
            linked |= {self._base.path_of(path, target) for target in targets}
        at_head = (comparison.head_path(path) for path in linked if path)
        return sorted({*comparison.by_new_path, *filter(None, at_head)})

    def _judge(self, source: Place, block: Block) -> Iterator[Finding]:
        edit = None if self._waived else self._edit_in(source)
        untouched: list[Place] = []
        unknown: dict[int, list[Target]] = defaultdict(list)
        for target in block.targets:
            if not (place := self._head.resolve(source.path, target)):
                if edit or target.line in self._written(source.path) or self._former_place(source.path, target):
                    unknown[target.line].append(target)
            elif edit and place not in untouched and not self._has_followed(source, place):
                untouched.append(place)
        if not (untouched or unknown):
            return
        memory, earlier = self._head.memory(source.path, block), self._at_base(source)
        versions = [memory, *([self._base.memory(earlier.path, earlier.block)] if earlier and earlier.block else [])]
        if any(map(self._comparison.is_forgotten, versions)):
            return
        memory = next((self._stored[version.id] for version in versions if version.id in self._stored), memory)
        for place in untouched:
            assert edit
            yield self._untouched(memory, Location(source.path, edit.line), place, edit.confidence)
        for line, targets in unknown.items():
            marker = Location(source.path, line)
            problem = " ".join(self._why_unknown(source.path, target) for target in targets)
            cause = Location(source.path, edit.line) if edit else self._cause(marker, targets[0])
            yield _fault(memory, cause, marker, problem)

    def _base_path(self, path: str) -> str | None:
        file = self._comparison.by_new_path.get(path)
        return file.old_path if file else path

    def _at_base(self, place: Place) -> Place | None:
        """The same block at the merge base: by its label, by both its markers' lines, or by its targets."""
        path, block = self._base_path(place.path), place.block
        if not path or not block:
            return None
        blocks, file = self._base.blocks(path), self._comparison.by_new_path.get(place.path)
        if block.label in blocks:
            return Place(path, blocks[block.label])
        for earlier in blocks.values():
            if (file.surviving_line(earlier.start) if file else earlier.start) == block.start:
                return Place(path, earlier)
        name = next(name for name, named in self._head.blocks(place.path).items() if named is block)
        return Place(path, blocks[name]) if name in blocks else None

    def _find_edit(self, place: Place) -> _BlockEdit | None:
        """The first line at which a block's content changed. Editing markers, moving and formatting do not count."""
        file, block = self._comparison.by_new_path.get(place.path), place.block
        if not file or not block:
            return None
        earlier = self._at_base(place)
        if earlier and _content(self._base, earlier) == _content(self._head, place):
            return None
        old_markers = self._base.markers(file.old_path).code if file.old_path else {}
        new_markers = self._head.markers(place.path).code
        edited, is_new = [], False
        for hunk in file.hunks:
            if hunk.new_start > block.close or hunk.new_start + len(hunk.added) <= block.start:
                continue
            removed = _code(hunk.removed, hunk.old_start, old_markers)
            added = _code(hunk.added, hunk.new_start, new_markers)
            if "".join(removed.values()) != "".join(added.values()) and not is_formatting(hunk):
                edited += [line for line in added if block.start <= line <= block.close]
                edited += [max(hunk.new_start, block.start)] if not added else []
                is_new = not removed and hunk.new_start <= block.start and block.end < hunk.new_start + len(hunk.added)
        if earlier:
            return _BlockEdit(edited[0]) if edited else self._edit_without_lines(earlier, block)
        return _BlockEdit(edited[0], _NEW_BLOCK_CONFIDENCE if is_new else CONFIDENCE) if edited else None

    def _edit_without_lines(self, earlier: Place, block: Block) -> _BlockEdit | None:
        """A marker that merely moved changes what the block holds, but no code."""
        assert earlier.block
        file, markers = self._comparison.by_old_path[earlier.path], self._base.markers(earlier.path).code
        for hunk in file.hunks:
            removed = _code(hunk.removed, hunk.old_start, markers)
            if any(earlier.block.start < line < earlier.block.close for line in removed) and not is_formatting(hunk):
                return _BlockEdit(min(max(hunk.new_start, block.start), block.close))
        return None

    def _has_followed(self, source: Place, target: Place) -> bool:
        if target.block:
            return bool(self._edit_in(target)) or self._is_settled_on_tip(source, target)
        if target.path.endswith("/"):
            return any(file.path.startswith(target.path) for file in self._comparison.files)
        file = self._comparison.by_new_path.get(target.path)
        return bool(file and file.old_blob != file.new_blob)

    def _is_settled_on_tip(self, source: Place, target: Place) -> bool:
        """Whether the base branch has since changed the target on its own, ahead of this change."""

        def changed_on_tip(place: Place) -> bool:
            earlier = self._at_base(place)
            if not earlier or not earlier.block:
                return False
            name = next(name for name, named in self._base.blocks(earlier.path).items() if named is earlier.block)
            now = Place(earlier.path, self._tip.blocks(earlier.path).get(name))
            return _content(self._tip, now) not in (_content(self._base, earlier), _content(self._head, place))

        return self._tip.tree is not self._base.tree and changed_on_tip(target) and not changed_on_tip(source)

    def _untouched(self, memory: Memory, changed: Location, target: Place, confidence: float) -> Finding:
        document = self._head.tree.document(target.path)
        return Finding(
            memory=memory,
            problem=Problem.UNTOUCHED,
            confidence=confidence,
            changed=changed,
            missed=Location(target.path, self._line_to_edit(changed, target)),
            message=f"{changed.path}:{changed.line} changed, but {target.name}, which its marker names, did not.",
            key=digest("declared", self._head.citation(target).origin),
            generated=bool(document and is_generated(target.path, document)),
        )

    def _line_to_edit(self, changed: Location, target: Place) -> int:
        """The target's only line with the value that was replaced, so that a learned link there is not said twice."""
        document, block = self._head.tree.document(target.path), target.block
        rewrites = self._comparison.rewrites(self._base_path(changed.path) or "").values()
        replaced = [swap.old for rewrite in rewrites if rewrite.new_line == changed.line for swap in rewrite.swaps]
        if document and replaced and (block or len(replaced[0]) > 2):
            lines = range(block.start + 1, block.close) if block else range(1, len(document.lines) + 1)
            if len(holding := [line for line in lines if replaced[0] in document.lines[line - 1]]) == 1:
                return holding[0]
        return block.start if block else 1

    def _former_place(self, path: str, target: Target) -> Place | None:
        base_path = self._base_path(path)
        return self._base.resolve(base_path, target) if base_path else None

    def _cause(self, marker: Location, target: Target) -> Location:
        """Where the change removed the label that a marker names; failing that, the marker."""
        former = self._former_place(marker.path, target)
        file = self._comparison.by_old_path.get(former.path) if former else None
        if former and former.block and file and file.new_path and not file.surviving_line(former.block.start):
            return Location(file.new_path, max(1, file.nearest_line(former.block.start)))
        return marker

    def _why_unknown(self, source: str, target: Target) -> str:
        if path := self._head.path_of(source, target):
            return f"LINT.ThenChange names {target.text}, but {path} has no LINT.IfChange({target.label}) block."
        former = self._former_place(source, target)
        if former and (renamed := self._comparison.head_path(former.path)) and renamed != former.path:
            return f"LINT.ThenChange names {target.text}, but that file is now {renamed}."
        return f"LINT.ThenChange names {target.text}, but there is no such file."

    def _new_faults(self, path: str) -> list[Fault]:
        """Malformed markers that the change wrote, or spoiled by editing others."""
        file, faults = self._comparison.by_new_path.get(path), self._head.markers(path).faults
        if not file or not faults:
            return []
        old_faults = self._base.markers(file.old_path).faults if file.old_path else []
        inherited = {(file.surviving_line(fault.line), fault.problem) for fault in old_faults}
        return [fault for fault in faults if fault not in inherited]

    def _written_lines(self, path: str) -> set[int]:
        file = self._comparison.by_new_path.get(path)
        hunks = (hunk for hunk in file.hunks if not is_formatting(hunk)) if file else ()
        return {hunk.new_start + offset for hunk in hunks for offset in range(len(hunk.added))}


def _code(lines: list[str], first: int, markers: dict[int, str]) -> dict[int, str]:
    """The lines that hold more than markers and white space, without either."""
    squeezed = ((number, "".join(markers.get(number, text).split())) for number, text in enumerate(lines, first))
    return {number: text for number, text in squeezed if text}


def _content(marked: MarkedTree, place: Place) -> str | None:
    document, block = marked.tree.document(place.path), place.block
    if not document or not block:
        return None
    lines = document.lines[block.start - 1 : block.close]
    return "".join(_code(lines, block.start, marked.markers(place.path).code).values())


def _fault(memory: Memory, cause: Location, marker: Location, problem: str) -> Finding:
    return Finding(
        memory=memory,
        problem=Problem.UNKNOWN_TARGET,
        confidence=CONFIDENCE,
        changed=cause,
        missed=marker,
        message=f"{marker.path}:{marker.line}: {problem}",
        key=digest("marker", marker.path, problem),
    )
