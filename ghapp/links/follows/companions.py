"""Finds the files that usually follow an edit like this one, and did not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile
from math import log, log1p
from typing import NamedTuple

from ghapp.history.record import changes_to, evidence_of, has_followed, record_in
from ghapp.index.dependencies import ECOSYSTEMS
from ghapp.links.follows.raised import raised_line
from ghapp.memory.changes import PastChange
from ghapp.memory.ids import file_key, follower_id, new_file_key, sibling_id
from ghapp.memory.model import Kind, Memory
from ghapp.review.candidate import Candidate, Check, Location, Problem, Signals
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited
from ghapp.text.diff import FileChange, Hunk
from ghapp.text.files import can_lead, folders_of, is_changelog, is_generated, is_prose, split_name
from ghapp.text.formatting import is_formatting
from ghapp.text.lines import is_comment
from ghapp.text.names import NAME

_MIN_HELD, _MIN_SHARE = 3, 0.6
_SURVEYED_FILES = 150
_LOCKS = tuple(ecosystem.lock for ecosystem in ECOSYSTEMS)  # they are judged by their own rules


class _Occasion(NamedTuple):
    """An edit to a file or within a folder, or a new file in a folder."""

    place: str
    ending: str | None = None  # of the new file


class _Link(NamedTuple):
    occasion: _Occasion
    files: list[FileChange]  # those of this change that make the occasion
    target: str  # a file, or a folder that gains one
    changes: list[int]  # the earlier occasions
    held: int


def find(comparison: Comparison) -> Iterator[Candidate]:
    occasions = defaultdict(list)
    for file in comparison.files:
        if file.new_path and can_lead(file.path) and not (file.hunks and all(map(is_formatting, file.hunks))):
            for occasion in _occasions_of(file):
                occasions[occasion].append(file)
    for link in _surest(occasions, comparison):
        if candidate := _judge(link, comparison):
            yield candidate


def survey(comparison: Comparison, paths: list[str]) -> Iterator[Candidate]:
    """What would be found if a line were added to each file, and a file beside it."""
    occasions: dict[_Occasion, list[FileChange]] = {}
    for path in islice(filter(can_lead, paths), _SURVEYED_FILES):
        for old_path in (path, None):
            file = FileChange(old_path, path, "", "", lambda: [Hunk(1, 1, [], ["line"])])
            occasions |= {occasion: [file] for occasion in _occasions_of(file)}
    links = (link for occasion, files in occasions.items() for link in _links(occasion, files, comparison))
    # A folder's main file changes often, whatever else does.
    links = (link for link in links if link.occasion.ending or not link.target.startswith(link.occasion.place))
    return filter(None, (_judge(link, comparison) for link in links))


def _occasions_of(file: FileChange) -> list[_Occasion]:
    folders = folders_of(file.path)
    if file.old_path:
        return [_Occasion(place) for place in (file.old_path, *folders)]
    return [_Occasion(folder, split_name(file.path)[1]) for folder in folders[:1]]


def _surest(occasions: dict[_Occasion, list[FileChange]], comparison: Comparison) -> list[_Link]:
    """For each target, the occasion that it has followed best. Of equals, that is the file and not its folder."""
    links = (link for occasion, files in occasions.items() for link in _links(occasion, files, comparison))
    ranked = sorted(links, key=lambda link: (link.held / (len(link.changes) + 2), len(link.occasion.place)))
    best = {link.target: link for link in ranked}
    return list(best.values())


def _links(occasion: _Occasion, files: list[FileChange], comparison: Comparison) -> Iterator[_Link]:
    past, place = comparison.past(), occasion.place
    changes = changes_to(comparison, place, adding=occasion.ending is not None)
    if occasion.ending is not None:
        changes = [index for index in changes if _new_files(past[index], occasion)]
    counts: Counter[str] = Counter()
    for change in (past[index] for index in changes):
        counts.update({*change.paths, *(folder for path in change.added for folder in folders_of(path)[:1])})
    inside = {at: [path for path in past[at].paths if path.startswith(place)] for at in changes}
    for target in sorted(target for target, count in counts.items() if count >= _MIN_HELD):
        if target.endswith(_LOCKS) or (occasion.ending is None and place.startswith(target)):
            continue
        # A file in the folder does not follow itself.
        others = [at for at in changes if inside[at] not in ([], [target])]
        held = sum(has_followed(past[index], target) for index in others)
        leading = [file for file in files if file.path != target]
        if leading and held >= max(_MIN_HELD, _MIN_SHARE * len(others)) and comparison.head.exists(target):
            yield _Link(occasion, leading, target, others, held)


def _new_files(change: PastChange, occasion: _Occasion) -> list[str]:
    in_folder = (path for path in change.added if folders_of(path)[:1] == [occasion.place])
    return [path for path in in_folder if split_name(path)[1] == occasion.ending]


def _sibling_pattern(link: _Link, comparison: Comparison) -> str:
    """`tests/test_{}.py`, if the folder's new file was mostly named after the other."""
    patterns = Counter(
        link.target + other.removeprefix(link.target).replace(stem, "{}")
        for change in (comparison.past()[index] for index in link.changes)
        for path in _new_files(change, link.occasion)[:1]
        for other in change.added
        if other != path and other.startswith(link.target) and (stem := split_name(path)[0]) and stem in other
    )
    return next((pattern for pattern, count in patterns.most_common(1) if 2 * count > link.held), "")


def _judge(link: _Link, comparison: Comparison) -> Candidate | None:
    target, file = link.target, link.files[0]
    changed = Location(file.path, file.hunks[0].new_start if file.hunks and file.old_path else 1)
    opening = f"{changed.path}:{changed.line} changed" if file.old_path else f"{changed.path} is new"
    problem, missed, key, pattern, line = Problem.UNTOUCHED, Location(target, 1), file_key(target), "", 0
    if target.endswith("/"):
        problem, message = Problem.MISSING_FILE, f"{opening}, but no file was added to {target}."
        pattern = _sibling_pattern(link, comparison)
        if target == link.occasion.place and not pattern:
            return None
        if pattern:
            sibling = pattern.replace("{}", split_name(file.path)[0])
            missed, key = Location(sibling, 1), new_file_key(sibling)
            message = f"{opening}, but {sibling} was not added."
        if any(other.path.startswith(target) and other is not file for other in comparison.files):
            return None
    elif line := raised_line(file.path, target, link.changes, comparison):
        missed = Location(target, line)
        message = f"{opening}, but the number in {target}:{line}, which is usually raised with it, did not."
    elif target in comparison.by_new_path:
        return None
    else:
        message = f"{opening}, but {target}, which usually follows it, did not change."
    return Candidate(
        check=Check.RAISED if line else Check.COMPANION,
        memory=_memory(link, pattern, line, comparison),
        problem=problem,
        changed=changed,
        missed=missed,
        message=message,
        key=key,
        signals=_signals(link, comparison) | {"named_after_it": bool(pattern)},
        vagueness=1 if line or pattern else 2,
    )


def _signals(link: _Link, comparison: Comparison) -> Signals:
    past = [comparison.past()[index] for index in link.changes]
    record, share = record_in(comparison, link.changes, link.target), link.held / len(past)
    hunks = [hunk for file in link.files for hunk in file.hunks]
    lines = [line.strip() for hunk in hunks for line in (*hunk.removed, *hunk.added) if line.strip()]
    title = _first_word(next(iter(comparison.commit_messages[-1:]), ""))
    alike = [has_followed(change, link.target) for change in past if _first_word(change.title) == title]
    return {
        "odds_followed": log((record.held + record.repaired + 0.5) / (record.broken + 0.5)),
        "streak": log1p(sum(1 for _ in takewhile(lambda change: has_followed(change, link.target), past))),
        "with_this_title": (sum(alike) - share * len(alike)) / (len(alike) + 1),
        "new_file": link.occasion.ending is not None,
        "edit_size": log1p(len(lines)),
        "only_comments": bool(lines) and not is_prose(link.files[0].path) and all(map(is_comment, lines)),
    }


def _first_word(title: str) -> str:
    """Such as `fix` or `docs`. Changes whose titles start alike tend to be followed alike."""
    return next((match[0].lower() for match in NAME.finditer(title)), "")


def _memory(link: _Link, pattern: str, line: int, comparison: Comparison) -> Memory:
    (source, ending), target, tree = link.occasion, link.target, comparison.head
    occasion = f"a file in `{source}` changes" if source.endswith("/") else f"`{source}` changes"
    if ending is not None:
        occasion = f"`{source}` gains a `*{ending}` file"
    if pattern:
        consequence = f"`{pattern.replace('{}', 'NAME')}` is added under the same name"
    elif target.endswith("/"):
        consequence = f"a file is added to `{target}`"
    elif line:
        consequence = f"a number in `{target}` is raised"
    elif is_changelog(target):
        consequence = f"`{target}` gains an entry"
    elif is_generated(target, tree.document(target)):
        consequence = f"`{target}` is regenerated"
    else:
        consequence = f"`{target}` changes too"
    evidence = evidence_of(comparison, link.changes, target)
    return Memory(
        id=sibling_id(source, ending or "", pattern) if pattern else follower_id(source, target),
        kind=Kind.COMPANION,
        subject=f"{target} follows {source}",
        fact=f"When {occasion}, {consequence}.",
        reason=f"It did in {link.held} of the last {len(link.changes)} such changes.",
        citations=(cited(tree, source, for_the_file=True), cited(tree, target, line, for_the_file=True)),
        evidence=evidence,
        record=record_in(comparison, link.changes, target),
        created=evidence[-1].time,
        updated=evidence[0].time,
    )
