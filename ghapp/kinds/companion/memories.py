"""States, as memories, which files reliably follow the edits to a file or folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from msgspec.structs import replace

from ghapp.kinds.companion import triggers
from ghapp.kinds.companion.triggers import ANY_EDIT, LINE_EDIT, NEW_ENTRY, NEW_FILE, REGION, RENAME
from ghapp.learning.evidence import ChangeRecord, Evidence, FileEvidence
from ghapp.learning.precedents import cite_precedent
from ghapp.learning.wording import newest_changes
from ghapp.memory.model import Citation, Kind, Memory, Precedent, Record, Trigger, digest
from ghapp.memory.outcomes import FOLLOWED, MISSED, NAMED, faded_rate
from ghapp.text.document import Tree
from ghapp.text.files import folders_of, has_generated_name, is_lock_of

MIN_CONFIDENCE = 0.5
_MAX_TRIGGERS = 12
_FADING = 0.95
_SMALL_CHANGE = 4  # files; being in a larger change together counts for less
_DOUBT = 0.6  # imagined misses that every record starts with
_DOUBT_WITH_NAME = 0.35  # a name that travels from one file to the other is hard to get by chance
_DOUBT_IF_GENERATED = 0.45  # such a file has no other reason to change
_TIGHT_CHANGE = 3  # files; where the changes were larger, the two may only have been part of one chore
_LOOSE_DOUBT = 0.45  # added for those
_RENAME_CONFIDENCE = 0.8
_BUMPED_TARGET, _BUMPED_SOURCE = 0.7, 0.3  # a release often adds a line or two to its source

_Records = dict[int, ChangeRecord]


def companion_memories(source: FileEvidence, evidence: Evidence, tree: Tree) -> Iterator[Memory]:
    repeated = {key: positions for key, positions in source.triggers.items() if len(positions) > 1}
    records = {position: evidence.change(position) for positions in repeated.values() for position in positions}
    for target_id, keys in sorted(_candidates(source, repeated, records).items()):
        if (target := evidence.by_id(target_id)) and (found := _triggers(source, target, keys, records)):
            yield _memory(source, target, found, records, evidence, tree)
    yield from _switch_memory(source, records, evidence, tree)
    for key, positions in repeated.items():
        if key.startswith(NEW_FILE) and key != triggers.NEW_FOLDER:
            yield from _sibling_memories(source, key, positions, evidence)


def _candidates(source: FileEvidence, repeated: dict[str, list[int]], records: _Records) -> dict[str, list[str]]:
    """By file id, the triggers that it followed often enough to be worth a closer look."""
    found = defaultdict(list)
    counted: dict[tuple[int, ...], list[str]] = {}
    for key, positions in repeated.items():
        if key == RENAME:
            takers = Counter(file for at in positions for file in records[at].takers.get(source.id, {}).get(key, ()))
            frequent = [file for file, count in takers.items() if count >= max(2, len(positions) / 4)]
        elif (frequent := counted.get(tuple(positions), [""])) == [""]:
            counts = Counter(file for at in positions for file in records[at].edits)
            frequent = [file for file, count in counts.items() if count >= max(2, 0.7 * len(positions))]
            counted[tuple(positions)] = frequent
        for file in frequent:
            if file != source.id:
                found[file].append(key)
    return found


def _triggers(source: FileEvidence, target: FileEvidence, keys: list[str], records: _Records) -> list[Trigger]:
    target_id = target.id
    sure = {t.key: t for key in keys if (t := _trigger(source, key, target, records)).confidence >= MIN_CONFIDENCE}
    followed = {key: {at for at in source.triggers[key] if target_id in records[at].edits} for key in sure}
    # A generator reads all of its source, and a lock file only part of its manifest.
    is_output = _is_generated(target) and not is_lock_of(target.path, source.path) and not source.path.endswith("/")
    kept = [
        trigger
        for key, trigger in sure.items()
        if (key == ANY_EDIT and is_output)
        or not any(_precision(other) > _precision(key) >= 0 and followed[other] >= followed[key] for other in sure)
        if not (key == ANY_EDIT and _one_entry_explains(source, target_id, followed[key], records))
    ]
    return sorted(kept, key=lambda trigger: (-trigger.confidence, -len(trigger.outcomes), trigger.key))[:_MAX_TRIGGERS]


def _is_generated(file: FileEvidence) -> bool:
    return file.born_generated or has_generated_name(file.path)


def _precision(key: str) -> int:
    """A trigger gives way to a more precise one that accounts for all its occurrences."""
    if key.startswith((LINE_EDIT, NEW_ENTRY)):
        return 2
    return 1 if key.startswith(REGION) else 0 if key == ANY_EDIT else -1


def _one_entry_explains(folder: FileEvidence, target_id: str, followed: set[int], records: _Records) -> bool:
    """Whether a folder's record is really that of one file or folder in it."""
    if not folder.path.endswith("/"):
        return False
    entries = [set(_entries_edited(folder, target_id, records[at])) for at in followed]
    return bool(set.intersection(*(names for names in entries if names)))


def _entries_edited(folder: FileEvidence, target_id: str, record: ChangeRecord) -> Iterator[str]:
    for file_id, path in zip(record.edits, record.paths, strict=True):
        if file_id != target_id and path.startswith(folder.path):
            yield path[len(folder.path) :].partition("/")[0]


def _trigger(source: FileEvidence, key: str, target: FileEvidence, records: _Records) -> Trigger:
    target_id = target.id
    history = [records[at] for at in source.triggers[key]]
    if key == ANY_EDIT and source.path.endswith("/"):  # a file in the folder does not follow itself
        history = [record for record in history if any(_entries_edited(source, target_id, record))]
    outcomes = "".join(
        NAMED
        if target_id in record.takers.get(source.id, {}).get(key, ())
        else (FOLLOWED if target_id in record.edits else MISSED)
        for record in history
    )
    doubt = _DOUBT_IF_GENERATED if _is_generated(target) else _DOUBT
    confidence = _RENAME_CONFIDENCE if key == RENAME else _confidence(outcomes, history, doubt)
    return Trigger(key, outcomes, confidence, bumps=_were_bumps(source.id, target_id, history))


def _were_bumps(source_id: str, target_id: str, history: list[ChangeRecord]) -> bool:
    together = [record.bumped for record in history if target_id in record.edits]
    return all(
        sum(file_id in bumped for bumped in together) > share * len(together)
        for file_id, share in ((target_id, _BUMPED_TARGET), (source_id, _BUMPED_SOURCE))
    )


def _confidence(outcomes: str, history: list[ChangeRecord], doubt: float = _DOUBT) -> float:
    """The share of recent occurrences that were followed, cubed: even a 90% rule is mostly broken on purpose."""
    events = (
        (outcome != MISSED, min(1.0, (_SMALL_CHANGE / len(record.edits)) ** 0.5) if outcome == FOLLOWED else 1, _FADING)
        for outcome, record in zip(outcomes, history, strict=True)
    )
    doubt = _DOUBT_WITH_NAME if triggers.carries_names(outcomes) else doubt
    doubt += _LOOSE_DOUBT * (median(len(record.edits) for record in history) > _TIGHT_CHANGE) if history else 0
    return round(faded_rate(events, doubt=doubt) ** 3, 3) if len(outcomes) > 1 else 0.0


def _memory(
    source: FileEvidence, target: FileEvidence, found: list[Trigger], records: _Records, evidence: Evidence, tree: Tree
) -> Memory:
    best = next((trigger for trigger in found if trigger.key != RENAME), found[0])
    together = [at for at in source.triggers[best.key] if target.id in records[at].edits]
    edits = records[together[-1]].edits
    precedents = (edits.get(source.id, Precedent(0)), edits[target.id])
    if best.key == RENAME:
        fact = f"Names introduced in {source.path} are also used in {target.path}."
    else:
        consequence = "gains the new name" if triggers.carries_names(best.outcomes) else "changes too"
        fact = f"When {source.path} {triggers.describe(best.key)}, {target.path} {consequence}."
    memory = _stated(digest("companion", source.id, target.id), best, together, evidence)
    return replace(
        memory,
        subject=f"{target.path} follows {source.path}",
        fact=fact,
        citations=(cite_precedent(source, precedents[0], tree), cite_precedent(target, precedents[1], tree)),
        triggers=tuple(found),
        precedents=precedents,
    )


def _switch_memory(file: FileEvidence, records: _Records, evidence: Evidence, tree: Tree) -> Iterator[Memory]:
    """The file is its own companion."""
    switched = {at: record.switched[file.id] for at, record in records.items() if file.id in record.switched}
    found = []
    for key in sorted({key for keys in switched.values() for key in keys} & file.triggers.keys()):
        positions = file.triggers[key]
        if len(positions) > 1:
            outcomes = "".join(NAMED if key in switched.get(at, ()) else MISSED for at in positions)
            found.append(Trigger(key, outcomes, _confidence(outcomes, [records[at] for at in positions])))
    best = max(found, key=lambda trigger: trigger.confidence, default=None)
    if best and best.confidence >= MIN_CONFIDENCE:
        together = [at for at in file.triggers[best.key] if best.key in switched.get(at, ())]
        precedents = switched[together[-1]][best.key]
        yield replace(
            _stated(digest("companion", file.id, file.id), best, together, evidence),
            subject=f"A switch in {file.path} follows its entries",
            fact=f"When {file.path} {triggers.describe(best.key)}, a switch in the same file gains the new name.",
            citations=tuple(cite_precedent(file, precedent, tree) for precedent in precedents),
            triggers=(best,),
            precedents=precedents,
        )


def _sibling_memories(folder: FileEvidence, key: str, positions: list[int], evidence: Evidence) -> Iterator[Memory]:
    history = [evidence.change(at) for at in positions]
    patterns = {pattern for record in history for pattern in record.siblings.get(folder.id, ())}
    for pattern in sorted(patterns - {f"{folder.path}{{}}{key.removeprefix(NEW_FILE)}"}):
        outcomes = "".join(NAMED if pattern in record.siblings.get(folder.id, ()) else MISSED for record in history)
        trigger = Trigger(key, outcomes, _confidence(outcomes, history), sibling=pattern)
        if trigger.confidence >= MIN_CONFIDENCE:
            together = [at for at, outcome in zip(positions, outcomes, strict=True) if outcome != MISSED]
            home = next(iter(folders_of(pattern.partition("{}")[0])), folder.path)
            name = pattern.replace("{}", "NAME")
            yield replace(
                _stated(digest("sibling", folder.id, key, pattern), trigger, together, evidence),
                subject=f"{name} goes with a new file in {folder.path}",
                fact=f"When {folder.path} gains a file NAME{key.removeprefix(NEW_FILE)}, {name} is added too.",
                citations=(Citation(folder.path, origin=folder.id), Citation(home, origin=digest(pattern))),
                triggers=(trigger,),
            )


def _stated(memory_id: str, best: Trigger, together: list[int], evidence: Evidence) -> Memory:
    """The parts of a companion memory that come from its surest trigger."""
    broken = 0 if best.key == RENAME else best.outcomes.count(MISSED)
    held = best.outcomes.count(NAMED) if best.key == RENAME else len(best.outcomes) - broken
    changes = newest_changes(evidence, together)
    return Memory(
        id=memory_id,
        kind=Kind.COMPANION,
        subject="",
        fact="",
        citations=(),
        reason=f"It did in {held} of the last {held + broken} such changes."
        if best.key != RENAME
        else f"{held} changes added a name to both files.",
        evidence=changes,
        record=Record(held, broken),
        confidence=best.confidence,
        created=evidence.change(together[0]).ref.time,
        updated=changes[0].time,
    )
