"""Makes memories of what the base branch's guides say. Their words are quoted as data, and never obeyed."""

from collections.abc import Iterator

from msgspec.structs import replace

from ghapp.links.guides.files import is_guide
from ghapp.links.guides.mentions import Mention, Resolver, names_in
from ghapp.links.guides.passages import Passage, passages_of
from ghapp.links.guides.rules import Rule, rules_in
from ghapp.memory.anchors import cite
from ghapp.memory.ids import quoted_id
from ghapp.memory.model import QUOTED, Kind, Memory, Terms
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.review.grounds import cited
from ghapp.review.merit import DESCRIPTION, POSSIBLE, RULE
from ghapp.text.files import folders_of
from ghapp.text.globs import matches
from ghapp.text.names import NAME, is_compound
from ghapp.text.vocabulary import is_searched

MAX_GUIDES = 200
MAX_GUIDE_LENGTH = 200_000
_MAX_SUBJECT_LENGTH = 200
_MAX_PLACES = 12


def surveyed(comparison: Comparison) -> Iterator[Memory]:
    for passage in _passages(comparison):
        for memory in _memories_of(passage, comparison):
            is_stale = memory.kind is Kind.NOTE and _names_a_lost_path(passage, comparison)
            yield replace(memory, confidence=DESCRIPTION) if is_stale else memory


def quoted_about_change(comparison: Comparison) -> list[Memory]:
    """The passages whose scope or places the change edits, or whose symbols it writes or removes. Demands first."""
    passages = (passage for passage in _passages(comparison) if _concerns(passage, comparison))
    found = {memory.id: memory for passage in passages for memory in _memories_of(passage, comparison)}
    return sorted(found.values(), key=lambda memory: -memory.confidence)


def quoted_rules(comparison: Comparison) -> Iterator[tuple[Rule, Memory]]:
    for passage in _passages(comparison):
        for rule in rules_in(passage, resolver(comparison)):
            yield rule, _of_rule(rule, passage, comparison)


@once_per_review
def resolver(comparison: Comparison) -> Resolver:
    return Resolver(comparison.tip, lambda name: [*comparison.files_with(name), *comparison.by_old_path])


@once_per_review
def _passages(comparison: Comparison) -> list[Passage]:
    """From the base branch, so that a change cannot write the instructions for its own review."""
    tree = comparison.tip
    # The head has been listed already, which spares most reviews a git process.
    listed = {*comparison.searched, *comparison.by_old_path} if tree is comparison.base else tree.paths()
    paths = sorted(filter(is_searched, filter(is_guide, listed)), key=lambda path: (path.count("/"), path))
    if len(paths) > MAX_GUIDES:
        comparison.notices.append(f"Only {MAX_GUIDES} of the {len(paths):,} instruction files were read.")
    guides = {}
    for path in paths[:MAX_GUIDES]:
        if not (document := tree.document(path)) or document.text(1).startswith("#!"):
            continue
        if len(document.content) > MAX_GUIDE_LENGTH:
            comparison.notices.append(f"{path} was not read, as it has over {MAX_GUIDE_LENGTH:,} characters.")
        else:
            guides[path] = document
    return passages_of(guides, tree, comparison.kept)


def _concerns(passage: Passage, comparison: Comparison) -> bool:
    """Symbols are costly to resolve, so only those that the change has are tried."""
    files = resolver(comparison).files_in(passage.text, passage.guide.path)
    if passage.merit < POSSIBLE:  # what a folder is for says nothing about each edit in it
        files = [file for file in files if not (file.glob or file.path.endswith("/"))]
    globs = [*passage.guide.scopes, *(file.pattern for file in files if not is_guide(file.path))]
    if any(matches(glob, path) for glob in globs for path in {*comparison.by_old_path, *comparison.by_new_path}):
        return True
    names = {name for span in passage.text.split("`")[1::2] for name in names_in(span) if is_compound(name)}
    edited = names & _edited_names(comparison)
    return bool(edited) and any(place.name in edited for place in _places(passage, comparison))


@once_per_review
def _edited_names(comparison: Comparison) -> set[str]:
    hunks = (hunk for file in comparison.files if not is_guide(file.path) for hunk in file.hunks)
    return {name for hunk in hunks for name in NAME.findall(" ".join([hunk.section, *hunk.removed, *hunk.added]))}


def _places(passage: Passage, comparison: Comparison) -> list[Mention]:
    """That another guide is worth reading is no fact about the code."""
    places = resolver(comparison).places_in(passage.text, passage.guide.path)
    return [place for place in places if not is_guide(place.path)]


def _memories_of(passage: Passage, comparison: Comparison) -> Iterator[Memory]:
    """One for each rule, and a note if the passage says more than that."""
    rules = list(rules_in(passage, resolver(comparison)))
    yield from (_of_rule(rule, passage, comparison) for rule in rules)
    if rules and " ".join(rule.sentence for rule in rules) == passage.text:
        return
    places = _places(passage, comparison)
    is_general = passage.merit >= POSSIBLE and (passage.is_checklist or not _names_what_is_gone(passage))
    if places or passage.guide.scopes or is_general:
        yield _memory(passage, places, comparison)


def _names_what_is_gone(passage: Passage) -> bool:
    """Of a passage for which no place was found."""
    words = (span.strip("()") for span in passage.text.split("`")[1::2] if " " not in span and "://" not in span)
    return any(("/" in word and "." in word) or (word.isidentifier() and is_compound(word)) for word in words)


def _names_a_lost_path(passage: Passage, comparison: Comparison) -> bool:
    """One that the history had, or that would lie in a folder of today and is not given as an example."""
    is_example = "e.g." in passage.text or "example" in passage.text
    for span in passage.text.split("`")[1::2]:
        path = span.removeprefix("./").strip("/")
        top, slash, _ = path.partition("/")
        is_path = (slash or "." in path) and not set(path) & set(" <{*$:")
        is_found = not is_path or comparison.tip.exists(path)
        if not (is_found or resolver(comparison).files_in(f"`{span}`", passage.guide.path)):
            is_misplaced = slash and not is_example and top.strip(".") and comparison.tip.names_in(top)
            if is_misplaced or path in _past_places(comparison):
                return True
    return False


@once_per_review
def _past_places(comparison: Comparison) -> set[str]:
    paths = {path for change in comparison.past() for path in change.paths}
    return paths | {folder[:-1] for path in paths for folder in folders_of(path)}


def _of_rule(rule: Rule, passage: Passage, comparison: Comparison) -> Memory:
    memory = _memory(passage._replace(text=rule.sentence), [*rule.causes, *rule.effects], comparison)
    return replace(memory, kind=Kind.SYNC, confidence=RULE)


def _memory(passage: Passage, places: list[Mention], comparison: Comparison) -> Memory:
    guide, document = passage.guide, comparison.tip.document(passage.guide.path)
    assert document
    last = max(line for line in range(passage.line, passage.end_line + 1) if document.text(line))
    heading = () if guide.is_template else passage.headings[-1:]  # a form is one list of demands
    examples = (cited(comparison.tip, place.path, place.line) for place in places[:_MAX_PLACES])
    scopes = [*guide.scopes, *(place.glob for place in places[:_MAX_PLACES] if place.glob)]
    return Memory(
        id=quoted_id(passage.text, guide.scopes),
        kind=Kind.NOTE,
        subject=": ".join((guide.path, *heading))[:_MAX_SUBJECT_LENGTH],
        fact=passage.text,
        citations=(cite(guide.path, document, passage.line, last), *dict.fromkeys(examples)),
        category=QUOTED,
        confidence=round(DESCRIPTION + (RULE - DESCRIPTION) * passage.merit, 3),
        terms=Terms(applies_to=next(iter(scopes), "")),
        further_scopes=tuple(scopes[1:]),
    )
