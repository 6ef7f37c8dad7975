"""Finds the files that usually follow an edit like this one, and did not."""

from collections.abc import Iterable, Iterator
from functools import partial

from ghapp.memory import triggers
from ghapp.memory.anchors import place_keys
from ghapp.memory.document import indentation
from ghapp.memory.model import Memory, Trigger, digest
from ghapp.memory.roles import is_changelog, is_generated, is_lock_of, is_sample
from ghapp.review.comparison import Comparison, Firing
from ghapp.review.mentions import has_followed, is_new
from ghapp.review.renames import renames, stale_names
from ghapp.review.scoring import AT_MOST_A_HINT
from ghapp.review.verdict import Finding, Location, Problem


def is_concerned(memory: Memory, comparison: Comparison) -> bool:
    return any(_firings(memory, trigger, comparison) for trigger in memory.triggers) or any(renames(memory, comparison))


def find(memories: Iterable[Memory], comparison: Comparison) -> Iterator[Finding]:
    """One finding for a missed file, unless it has stale lines of its own to name."""
    best: dict[tuple[str, str], Finding] = {}
    for memory in memories:
        yield from stale_names(memory, comparison)
        fired = [(trigger, firing) for trigger in memory.triggers for firing in _firings(memory, trigger, comparison)]
        for trigger, firing in _unanswered(memory, fired, comparison):
            if finding := _judge(memory, trigger, firing, comparison):
                place = (finding.missed.path, finding.problem)
                best[place] = max(best.get(place, finding), finding, key=lambda found: found.confidence)
    yield from best.values()


def _unanswered(
    memory: Memory, fired: list[tuple[Trigger, Firing]], comparison: Comparison
) -> list[tuple[Trigger, Firing]]:
    """Where the companion has a line's new name already, vaguer triggers on that line ask for nothing either."""
    base_path = comparison.base_path(memory.citations[1])
    path = comparison.head_path(base_path) if base_path else None
    if not (base_path and path):
        return fired
    answered = {
        (firing.path, firing.line)
        for trigger, firing in fired
        if firing.name and triggers.carries_names(trigger.outcomes) and not trigger.sibling
        if is_new(firing, comparison) and has_followed(base_path, path, firing, comparison)
    }
    return [(trigger, firing) for trigger, firing in fired if (firing.path, firing.line) not in answered]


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
    if trigger.key == triggers.NEW_FOLDER:
        parts = (
            (file.path, *file.path.removeprefix(source.path).partition("/")) for file in inside if not file.old_path
        )
        first_files = {name: path for path, name, slash, _ in parts if slash}
        return [
            Firing(path, 1, name)
            for name, path in first_files.items()
            if not comparison.base.exists(source.path + name)
        ]
    added = [file.path for file in inside if not file.old_path and triggers.folders_of(file.path)[0] == source.path]
    names = ((path, *triggers.split_name(path)) for path in added)
    return [Firing(path, 1, stem) for path, stem, extension in names if triggers.NEW_FILE + extension == trigger.key]


def _judge(memory: Memory, trigger: Trigger, firing: Firing, comparison: Comparison) -> Finding | None:
    target = memory.citations[1]
    changed = Location(firing.path, firing.line)
    finding = partial(
        Finding, memory=memory, confidence=_confidence(memory, trigger, firing, comparison), changed=changed
    )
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
    if name and not is_new(firing, comparison):
        return None
    # An edited file lacks a name by mistake only if it has always had the names.
    if (
        touched
        and path != firing.path
        and not (name and set(trigger.outcomes) == {triggers.ECHOED} and not is_changelog(path))
    ):
        return None
    if path == firing.path and not _extends_enum(memory, firing, comparison):
        return None
    missed = Location(path, comparison.at_head(comparison.at_base(target)).line or 1)
    if path == firing.path:
        message = f"{firing.path}:{firing.line} adds {name}, but the switch at line {missed.line} has no arm for it."
    elif name:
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


def _extends_enum(memory: Memory, firing: Firing, comparison: Comparison) -> bool:
    """Whether the new entry stands in one block with the last one, whose switch is still in the file."""
    entry, arm = (comparison.at_head(comparison.at_base(citation)) for citation in memory.citations)
    document = comparison.head.document(firing.path)
    if not (document and entry.line and arm.line and entry.path == arm.path == firing.path):
        return False
    first, last = sorted((entry.line, firing.line))
    margins = [indentation(line) for line in document.lines[first - 1 : last] if line.strip()]
    return min(margins) >= max(margins[0], margins[-1])


def _confidence(memory: Memory, trigger: Trigger, firing: Firing, comparison: Comparison) -> float:
    target = memory.citations[1]
    # Code comes with tests, but a test can be added for code that is already there.
    test_leads = is_sample(firing.path) and not is_sample(target.path)
    # The last entry is no longer in the file, so such entries probably go elsewhere now.
    is_list = trigger.key.startswith(triggers.NEW_FILE) or triggers.carries_names(trigger.outcomes)
    list_moved = is_list and not trigger.sibling and not target.line
    hunks = comparison.by_new_path[firing.path].hunks
    # The two files met in releases and upgrades, and this is neither.
    other_occasion = trigger.bumps and not triggers.is_bump(hunks)
    # A lock file does not depend on the order of its manifest.
    reordered = is_lock_of(target.path, firing.path) and triggers.only_moves_lines(firing.path, hunks)
    is_doubtful = test_leads or list_moved or other_occasion or reordered
    return min(trigger.confidence, AT_MOST_A_HINT) if is_doubtful else trigger.confidence
