"""Notes on what holds for a whole repository, such as which files a tool writes. They are shown, never judged."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, zip_longest

from msgspec.structs import replace

from ghapp.index.dependencies import ECOSYSTEMS
from ghapp.memory.model import Citation, Kind, Memory, Record
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import grounds
from ghapp.review.merit import POSSIBLE, chance, of_text
from ghapp.text import files
from ghapp.text.document import Tree
from ghapp.text.names import parts_of
from ghapp.text.phrases import listed, quoted
from ghapp.text.secrets import credential_in

_STRENGTH = 0.85
_MIN_PAIRS, _MIN_SHARE = 6, 0.85
_MAX_NAMESAKES = 8  # a name that more files have, such as `index`, pairs nothing
_MAX_READ, _MAX_CITED, _HEADER_LINES = 1000, 12, 6
_MAX_COMMANDS, _MAX_COMMAND_LENGTH = 6, 80
_FEWEST_CHANGES, _LATEST_CHANGES, _OFTEN = 20, 100, 0.4


def surveyed(comparison: Comparison) -> Iterator[Memory]:
    for find in (_generated, _locks, _checks, _customs, _pairs):
        yield from (replace(memory, confidence=_STRENGTH) for memory in find(comparison))


def _locks(comparison: Comparison) -> Iterator[Memory]:
    pairs = [(each.manifest, each.lock) for each in ECOSYSTEMS]
    if pairs := [pair for pair in pairs if all(map(comparison.head.exists, pair))]:
        fact = " ".join(f"When the dependencies in `{manifest}` change, update `{lock}`." for manifest, lock in pairs)
        yield grounds(Kind.NOTE, ["locks"], "Lock files", fact, (Citation(path) for pair in pairs for path in pair))


def commands_in(tree: Tree) -> dict[str, str]:
    """The short commands and the actions of the workflows for pull requests, each with its file."""
    commands: dict[str, str] = {}
    for path in (f".github/workflows/{name}" for name in tree.names_in(".github/workflows")):
        document = tree.document(path)
        for line in document.lines if document and "pull_request" in document.content else ():
            key, _, command = line.strip().removeprefix("- ").partition(": ")
            command = command.partition("@")[0].strip() if key == "uses" else command.strip()
            is_plain = len(command) <= _MAX_COMMAND_LENGTH and "$" not in command and not credential_in(command)
            if key in ("run", "uses") and command[1:] and is_plain:
                commands.setdefault(command, path)
    return commands


def _checks(comparison: Comparison) -> Iterator[Memory]:
    commands = commands_in(comparison.head)
    chances = {command: chance("check", of_text(command)) for command in commands}
    if checks := [each for each in sorted(chances, key=lambda one: -chances[one]) if chances[each] >= POSSIBLE]:
        fact = f"A pull request should pass what CI runs, such as {', '.join(map(quoted, checks[:_MAX_COMMANDS]))}."
        yield grounds(Kind.NOTE, ["checks"], "Checks", fact, map(Citation, sorted({commands[each] for each in checks})))


def _customs(comparison: Comparison) -> Iterator[Memory]:
    """What comes with a change to the code, whichever part of it."""
    of_code = (one.paths for one in comparison.past() if any(map(files.is_code, filter(files.can_lead, one.paths))))
    changes = list(islice(of_code, _LATEST_CHANGES))
    for subject, test in (("Changelog", files.is_changelog), ("Tests", files.is_test)):
        edits = [paths[0] for change in changes if (paths := sorted(filter(test, change)))]
        places = Counter(place for path in edits for place in (path, *files.folders_of(path)[:1]))
        place = next((place for place, _ in places.most_common() if comparison.head.exists(place.rstrip("/"))), "")
        if place and len(changes) >= _FEWEST_CHANGES and len(edits) >= _OFTEN * len(changes):
            fact = f"Changes to the code often edit the {subject.lower()} too, as in {quoted(place)}"
            fact += f" ({len(edits)} of the last {len(changes)})."
            yield grounds(Kind.NOTE, [subject], subject, fact, [Citation(place)])


def _generated(comparison: Comparison) -> Iterator[Memory]:
    """One note for all of them. A scaffold is generated too, but its header does not forbid edits."""
    by_sort = defaultdict(list)
    for path in sorted(comparison.files_with("generated")[:_MAX_READ]):
        is_other = files.is_lock(path) or files.is_vendored(path) or (files.is_sample(path) and not files.is_code(path))
        document = None if is_other else comparison.head.document(path)
        header = " ".join(document.lines[:_HEADER_LINES]).lower() if document else ""
        if "generated" in header and ("do not" in header or "don't" in header) and files.is_generated(path, document):
            by_sort[path.partition("/")[0], files.split_name(path)[1]].append(path)
    # The first of each sort comes first, so that the few that are named show every generator.
    if paths := [path for row in zip_longest(*by_sort.values()) for path in row if path]:
        fact = f"Regenerate {listed(paths)}, and do not edit by hand: the header says that a tool writes the file."
        yield grounds(Kind.NOTE, ["generated"], "Generated files", fact, map(Citation, paths[:_MAX_CITED]))


def _pairs(comparison: Comparison) -> Iterator[Memory]:
    """Folders of code in which nearly every file has a namesake: its test, its page, or its other implementation."""
    by_name, by_sort = defaultdict(list), defaultdict(list)
    for path in sorted(comparison.searched):
        if "/" in path and not files.is_translation(path):
            by_name[_name_of(path)].append(path)
            if files.is_code(path) and not files.is_sample(path) and not files.split_name(path)[0].startswith("_"):
                by_sort[path[: path.rfind("/") + 1], files.split_name(path)[1]].append(path)
    for (folder, ending), paths in by_sort.items():
        patterns: Counter[str] = Counter()
        for path in paths:
            stem, others = files.split_name(path)[0], by_name[_name_of(path)]
            for other in others if stem and len(others) <= _MAX_NAMESAKES else ():
                before, slash, name = other.rpartition("/")
                if other != path and stem in name:
                    patterns[before + slash + name.replace(stem, "NAME", 1)] += 1
        if found := {each: held for each, held in patterns.items() if held >= max(_MIN_PAIRS, _MIN_SHARE * len(paths))}:
            held, source = min(found.values()), f"{folder}NAME{ending}"
            amount = "Every" if held == len(paths) else "Nearly every"
            fact = f"{amount} `{source}` comes with {listed(found)} ({held} of {len(paths)})."
            folders = dict.fromkeys(each[: each.rfind("/") + 1] for each in (source, *found))
            record = Record(held, len(paths) - held)
            yield grounds(Kind.NOTE, [source], f"Namesakes of {source}", fact, map(Citation, folders), record)


def _name_of(path: str) -> tuple[str, ...]:
    """Without the word that marks a test."""
    return tuple(part for part in parts_of(files.split_name(path)[0]) if not files.is_test(f"{part}/"))
