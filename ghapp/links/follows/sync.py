"""Ties that a comment or a guide states in plain words, such as "keep in sync with" or "generated from"."""

from collections.abc import Iterator
from itertools import product

from msgspec.structs import replace

from ghapp.index.blocks import extent_of
from ghapp.links.follows.comments import Claim, SyncComment, files_that_may_tie, is_signed, sync_comments
from ghapp.links.follows.parts import Part, edits_to
from ghapp.links.follows.ties import NEW_TIE, Tie, is_waived, judged, stale_lines, whole_value
from ghapp.links.guides.memories import quoted_rules
from ghapp.links.guides.mentions import defining_line
from ghapp.memory.ids import file_key, sync_key
from ghapp.memory.model import Kind, Memory
from ghapp.memory.terms import fixed_folder
from ghapp.review.candidate import Candidate, Doubt, Location, Problem, holding
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import Edit
from ghapp.text.document import Document, once_per_document
from ghapp.text.files import is_generated
from ghapp.text.globs import matches
from ghapp.text.lines import is_comment
from ghapp.text.names import words_in
from ghapp.text.vocabulary import holders, is_searched, may_have, naming

_STRENGTHS = {Claim.SYNC: 0.85, Claim.GENERATED: 0.85, Claim.COPY: 0.6}
_SHARED_TEXT = 0.92  # the other place still has the very value or line that was replaced
_ONLY_SAID = 0.7  # such comments outlive their reason, and most edits beside them need no answer
_UNSAID = 0.3  # nothing tells which part of the edited file is meant
_TELLING_LENGTH = 12
_SHORT_BLOCK = 60
_VAGUE = Doubt("vague", "The statement speaks of only some edits to this place, or does not say which.")


def find(memories: list[Memory], comparison: Comparison) -> Iterator[Candidate]:
    """The stored ones are only for showing: each review reads the tree itself."""
    for tie in (*_of_comments(comparison), *_of_guides(comparison)):
        if edits_to(comparison, tie.leader) and comparison.head.exists(tie.follower.path):
            yield from _with_fixes(tie, comparison)
            # Words do not give exact bounds, so any edit to the follower's file will do.
            if not edits_to(comparison, Part(tie.follower.path)):
                yield from judged([tie], comparison)


def surveyed(comparison: Comparison, paths: list[str]) -> Iterator[Memory]:
    for path in (path for path in paths if is_signed(comparison.searched[path])):
        yield from (_memory_of(comment, comparison) for comment in sync_comments(comparison, path))


def _of_comments(comparison: Comparison) -> Iterator[Tie]:
    for comment in (comment for path in _files_to_read(comparison) for comment in sync_comments(comparison, path)):
        here = Part(comment.path, comment.lines or None, code=_without_comments)
        there, memory = _part(comment.target, comment.name, comparison), _memory_of(comment, comparison)
        is_generated_from = comment.claim is Claim.GENERATED
        for leader, follower in [(here, there), (there, here)] if comment.claim is Claim.SYNC else [(there, here)]:
            shares = not is_generated_from and _shares_a_replaced_line(leader, follower, comparison)
            is_meant = shares or is_generated_from or 0 < len(leader.lines or ()) <= _SHORT_BLOCK
            doubts = holding({_VAGUE: not is_meant, NEW_TIE: comparison.was_written(comment.path, comment.line)})
            tie = _tie(memory, leader, follower, ", which a comment ties to it, did not.", doubts)
            if not (is_meant or leader.lines):
                tie = tie._replace(confidence=_UNSAID)
            elif not (is_generated_from or _repeats(leader, follower, comparison)):
                tie = tie._replace(confidence=min(tie.confidence, _ONLY_SAID))
            elif shares:
                tie = tie._replace(confidence=_SHARED_TEXT)
            yield tie._replace(command=comment.command)


def _of_guides(comparison: Comparison) -> Iterator[Tie]:
    if is_waived(comparison.messages):
        return
    for rule, memory in quoted_rules(comparison):
        lack = f" did not. {memory.citations[0].path} says: “{rule.sentence}”"
        for cause, effect in product(rule.causes, rule.effects):
            if effect.glob and any(matches(effect.glob, file.path) for file in comparison.files):
                continue
            follower = _part(fixed_folder(effect.glob) or effect.path, effect.name, comparison)
            edited = (file.path for file in comparison.files if matches(cause.pattern, file.path))
            leaders = (_part(path, cause.name, comparison) for path in edited)
            if leader := next((part for part in leaders if edits_to(comparison, part)), None):
                yield _tie(memory, leader, follower, lack, holding({_VAGUE: not rule.is_for_any_edit}))


def _tie(memory: Memory, leader: Part, follower: Part, lack: str, doubts: tuple[Doubt, ...]) -> Tie:
    path = follower.path
    return Tie(memory, leader, follower, file_key(path), path + lack, memory.confidence, doubts, vagueness=2)


def _memory_of(comment: SyncComment, comparison: Comparison) -> Memory:
    path, target, tree = comment.path, comment.target, comparison.head
    what = f"`{comment.name}` in `{target}`" if comment.name else f"`{target}`"
    if comment.claim is Claim.GENERATED:
        fact = f"`{path}` {comment.claim.value} {what}, as its header says."
    else:
        fact = f"A comment in `{path}` says that its code {comment.claim.value} {what}."
    lines = _part(target, comment.name, comparison).lines
    citations = cited(tree, path, comment.line), cited(tree, target, lines.start if lines else 0)
    memory = grounds(Kind.SYNC, sorted([path, target]), f"{path} follows {target}", fact, citations)
    return replace(memory, confidence=_STRENGTHS[comment.claim])


def _files_to_read(comparison: Comparison) -> list[str]:
    """The edited files, and those that may name one of them, or the type that an edit stands in."""
    edited = [file for file in comparison.files if file.old_path and file.new_path and is_searched(file.path)]
    signed = files_that_may_tie(comparison) if edited else {}
    generated = {path: words for path, words in signed.items() if may_have(words, "generated")}
    paths = {file.path for file in edited if file.path in signed}
    for name in {file.path.rpartition("/")[2] for file in edited}:
        paths.update(naming(signed, name))
    for name in {name for file in edited for hunk in file.hunks for name in hunk.section.split()[1:2]}:
        paths.update(holders(generated, name))
    return sorted(paths)


def _part(path: str, name: str, comparison: Comparison) -> Part:
    """With a name, the block that defines it."""
    document = comparison.head.document(path)
    line = defining_line(name, document) if name else 0
    return Part(path, extent_of(path, document, line) if document and line else None, code=_without_comments)


@once_per_document
def _without_comments(document: Document, path: str) -> list[str]:
    return ["" if is_comment(line.strip()) else line for line in document.lines]


def _shares_a_replaced_line(leader: Part, follower: Part, comparison: Comparison) -> bool:
    removed = {line.strip() for _, hunk in edits_to(comparison, leader) for line in hunk.removed}
    document = comparison.head.document(follower.path) if removed else None
    theirs = map(document.text, follower.lines or range(1, len(document.lines) + 1)) if document else ()
    return any(len(text) >= _TELLING_LENGTH and text in removed for text in theirs)


def _repeats(leader: Part, follower: Part, comparison: Comparison) -> bool:
    """Whether the follower has most of the words of the leader's block."""

    def words(part: Part) -> set[str]:
        document = comparison.head.document(part.path)
        lines = map(document.text, part.lines or range(1, len(document.lines) + 1)) if document else ()
        return {word for text in lines if not is_comment(text) for word in words_in(text)}

    ours = words(leader) if leader.lines else set()
    return bool(ours) and 2 * len(ours & words(follower)) >= len(ours)


def _with_fixes(tie: Tie, comparison: Comparison) -> Iterator[Candidate]:
    path, document = tie.follower.path, comparison.head.document(tie.follower.path)
    if not document or is_generated(path, document):
        return
    for line, swap, changed in stale_lines(tie, comparison):
        text, is_sure = document.lines[line - 1], tie.leader.lines or tie.memory.confidence > _STRENGTHS[Claim.COPY]
        strength = _SHARED_TEXT if is_sure else tie.memory.confidence
        if swap.old.isidentifier() and not any(f"{sign}{swap.old}{sign}" in text for sign in "'\"`"):
            strength = min(strength, tie.confidence)  # each side may have its own word for it
        fixed, times = whole_value(swap.old).subn(swap.new.replace("\\", "\\\\"), text)
        yield Candidate(
            memory=tie.memory,
            problem=Problem.STALE_VALUE,
            changed=changed,
            missed=Location(path, line),
            message=f"{path}:{line} still says {swap.old}, but {changed.path}:{changed.line} now says {swap.new}.",
            key=sync_key(path, text.replace(swap.old, "")),
            signals={"strength": strength},
            old=swap.old,
            new=swap.new,
            found=swap.old,
            edit=Edit(line, (text,), (fixed,)) if times == 1 else None,  # else one may be another value
        )
