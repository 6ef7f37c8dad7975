"""Finds the files that usually follow an edit like this one, and did not."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from ghapp.memory import triggers
from ghapp.memory.anchors import place_keys
from ghapp.memory.document import Document, Tree
from ghapp.memory.model import Memory, Trigger, digest
from ghapp.memory.roles import is_changelog, is_generated, is_sample, records_the_past
from ghapp.memory.values import is_distinctive, is_number
from ghapp.review.comparison import Comparison, Firing
from ghapp.review.scoring import AT_MOST_A_HINT
from ghapp.review.verdict import Edit, Finding, Location, Problem

_MAX_STALE_LINES = 5


def is_concerned(memory: Memory, comparison: Comparison) -> bool:
    return any(_firings(memory, trigger, comparison) for trigger in memory.triggers) or any(
        _renames(memory, comparison)
    )


def find(memories: Iterable[Memory], comparison: Comparison) -> Iterator[Finding]:
    """One finding for a missed file, unless it has stale lines of its own to name."""
    best: dict[tuple[str, str], Finding] = {}
    for memory in memories:
        yield from _stale_names(memory, comparison)
        for trigger in memory.triggers:
            for firing in _firings(memory, trigger, comparison):
                if finding := _judge(memory, trigger, firing, comparison):
                    place = (finding.missed.path, finding.problem)
                    best[place] = max(best.get(place, finding), finding, key=lambda found: found.confidence)
    yield from best.values()


def _firings(memory: Memory, trigger: Trigger, comparison: Comparison) -> list[Firing]:
    source, target = memory.citations
    if not source.path.endswith("/"):
        path = comparison.base_path(source)
        return comparison.firings(path).get(trigger.key, []) if path else []
    inside = [file for file in comparison.files if file.path.startswith(source.path) and file.path != target.path]
    if trigger.key == triggers.ANY_EDIT:
        return [
            firing
            for file in inside
            if file.old_path
            for firing in comparison.firings(file.old_path).get(trigger.key, ())
        ]
    added = [file.path for file in inside if not file.old_path and triggers.folders_of(file.path)[0] == source.path]
    names = ((path, *triggers.split_name(path)) for path in added)
    return [Firing(path, 1, stem) for path, stem, extension in names if triggers.NEW_FILE + extension == trigger.key]


def _judge(memory: Memory, trigger: Trigger, firing: Firing, comparison: Comparison) -> Finding | None:
    target = memory.citations[1]
    changed = Location(firing.path, firing.line)
    finding = partial(Finding, memory=memory, confidence=_confidence(memory, trigger, firing), changed=changed)
    if trigger.sibling:
        sibling = trigger.sibling.replace("{}", firing.name)
        if comparison.head.exists(sibling) or not comparison.base.exists(target.path):
            return None
        message = f"{firing.path} is new, but {sibling} was not added with it."
        return finding(problem=Problem.MISSING_FILE, missed=Location(sibling, 1), message=message, key=digest(sibling))

    base_path = comparison.base_path(target)
    path = comparison.head_path(base_path) if base_path else None
    if not (base_path and path):
        return None
    document = comparison.head.document(path)
    touched = base_path in comparison.by_old_path
    name = firing.name if triggers.carries_names(trigger.outcomes) else ""
    if name and (_mentions(comparison.head, path, name) or _mentions(comparison.tip, base_path, name)):
        return None
    if name and _mentions(comparison.base, firing.path, name):
        return None  # not new after all
    # An edited file lacks a name by mistake only if it has always had the names.
    if touched and not (name and set(trigger.outcomes) == {triggers.ECHOED} and not is_changelog(path)):
        return None
    missed = Location(path, comparison.at_head(comparison.at_base(target)).line or 1)
    if name:
        message = f"{firing.path}:{firing.line} adds {name}, but {path} does not mention it."
    else:
        message = f"{firing.path}:{firing.line} changed, but {path}, which usually follows it, did not."
    return finding(
        problem=Problem.MISSING_NAME if name else Problem.UNTOUCHED,
        missed=missed,
        message=message,
        key=digest("companion", place_keys(target)[-1]),
        new=name,
        generated=is_generated(path, document),
        precedent=memory.precedents[1].added,
    )


def _confidence(memory: Memory, trigger: Trigger, firing: Firing) -> float:
    target = memory.citations[1]
    # Code comes with tests, but a test can be added for code that is already there.
    test_leads = is_sample(firing.path) and not is_sample(target.path)
    # The last entry is no longer in the file, so such entries probably go elsewhere now.
    list_moved = trigger.key.startswith(triggers.NEW_FILE) and not trigger.sibling and not target.line
    return min(trigger.confidence, AT_MOST_A_HINT) if test_leads or list_moved else trigger.confidence


def _mentions(tree: Tree, path: str, name: str) -> bool:
    document = tree.document(path)
    return document is not None and triggers.folded(name) in triggers.folded_content(document)


def _renames(memory: Memory, comparison: Comparison) -> Iterator[tuple[Location, str, str]]:
    """Names that left the memory's first file altogether, for one that it never had."""
    path = comparison.base_path(memory.citations[0])
    file = comparison.by_old_path.get(path or "")
    if not (path and file and any(triggers.ECHOED in trigger.outcomes for trigger in memory.triggers)):
        return
    listed = {
        firing.name
        for trigger in memory.triggers
        if triggers.carries_names(trigger.outcomes)
        for firing in comparison.firings(path).get(trigger.key, ())
    }
    swaps = {
        (swap.old, swap.new): Location(file.path, rewrite.new_line)
        for rewrite in sorted(comparison.rewrites(path).values(), key=lambda rewrite: -rewrite.new_line)
        for swap in rewrite.swaps
        if not is_number(swap.old)
        and (swap.new in listed or (is_distinctive(swap.old) and triggers.introduces(rewrite.old, swap.old)))
    }
    before, after = comparison.base.document(path), comparison.head.document(file.path)
    for (old, new), changed in swaps.items():
        if before and after and not _word(old).search(after.content) and not _word(new).search(before.content):
            yield changed, old, new


def _stale_names(memory: Memory, comparison: Comparison) -> Iterator[Finding]:
    for changed, old, new in _renames(memory, comparison):
        base_path = comparison.base_path(memory.citations[1])
        path = comparison.head_path(base_path) if base_path else None
        document = comparison.head.document(path) if path and not is_changelog(path) else None
        if not (path and document) or _word(new).search(document.content):
            continue
        generated = is_generated(path, document)
        for number in _lines_naming(old, document)[:_MAX_STALE_LINES]:
            line = document.lines[number - 1]
            yield Finding(
                memory=memory,
                problem=Problem.STALE_NAME,
                confidence=max(trigger.confidence for trigger in memory.triggers),
                changed=changed,
                missed=Location(path, number),
                message=f"{path}:{number} still says {old}, which {changed.path}:{changed.line} renamed to {new}.",
                key=digest("rename", place_keys(memory.citations[1])[-1], line.strip()),
                old=old,
                new=new,
                found=old,
                edit=None if generated else Edit(number, (line,), (_word(old).sub(new.replace("\\", r"\\"), line),)),
                generated=generated,
            )


def _lines_naming(name: str, document: Document) -> list[int]:
    numbered = enumerate(document.lines, 1)
    return [
        number for number, line in numbered if name in line and _word(name).search(line) and not records_the_past(line)
    ]


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?<!\w-){re.escape(name)}(?!-?\w)")
