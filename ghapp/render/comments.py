"""Review comments: one for each broken memory, edited in place for as long as the pull request lives."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ghapp.render.findings import Group, describe
from ghapp.render.links import Links
from ghapp.render.markdown import code, counted, details, paragraphs, visible
from ghapp.render.sections import MAX_BYTES, Section, fit, size
from ghapp.render.stamps import Stamp, State, split_stamps, stamped
from ghapp.render.withholding import MAX_QUOTED, shows_credential
from ghapp.review.verdict import Finding

InDiff = Callable[[str, int, int], bool]  # whether a file's lines, first to last, lie in one hunk at the head

_MAX_UNANCHORED = 20
_EARLIER = "What Lockstep had found"
_HINT = re.compile(r"\n\n<sub>Intended\? [^\n]*</sub>")
_SUGGESTION = re.compile(r"^(`{3,})suggestion$", re.MULTILINE)
_SLASH_COMMAND = re.compile(r"\s*/[a-z]", re.IGNORECASE)


@dataclass(frozen=True)
class InlineComment:
    path: str
    line: int
    start_line: int | None
    body: str


def inline_comment(group: Group, links: Links, head: str, in_diff: InDiff) -> InlineComment | None:
    """The memory's one comment. A suggestion replaces the lines commented on, so it takes the comment there."""
    stamps = [Stamp.of(group)]
    for finding in group:
        if (lines := _suggestible_lines(finding)) and in_diff(finding.missed.path, *lines):
            first, last = lines
            body = paragraphs(describe(group, links, head, suggested=finding), _reply_hint(group))
            return InlineComment(finding.missed.path, last, first if first < last else None, stamped(stamps, body))
    for finding in group:
        path, line = finding.changed.path, finding.changed.line
        if in_diff(path, line, line):
            body = paragraphs(describe(group, links, head, on_changed_line=True), _reply_hint(group))
            return InlineComment(path, line, None, stamped(stamps, body))
    return None


def comment_body(group: Group, links: Links, head: str, earlier: Stamp | None = None) -> str:
    """The text that brings an existing comment up to date. It holds wherever that comment sits."""
    return stamped([Stamp.of(group, earlier)], paragraphs(describe(group, links, head), _reply_hint(group)))


def fixed_body(old_body: str, links: Links, head: str) -> str:
    return _closed(old_body, State.FIXED, f"✅ **Fixed** as of {links.commit(head)}.")


def lapsed_body(old_body: str, links: Links, head: str) -> str:
    """For a finding that went away although nobody touched the missed place."""
    return _closed(old_body, State.FIXED, f"**No longer reported** as of {links.commit(head)}.")


def ignored_body(old_body: str, login: str) -> str:
    return _closed(old_body, State.IGNORED, f"**Ignored** in this pull request by {code(login)}.")


def forgotten_body(old_body: str, login: str) -> str:
    return _closed(old_body, State.IGNORED, f"**Forgotten** by {code(login)}.")


def review_body(links: Links, head: str, inline: int, unanchored: Sequence[Group] = (), held_back: int = 0) -> str:
    """The text above the inline comments. Findings with no line to sit on are written out here."""
    held_back += len(unanchored[_MAX_UNANCHORED:])
    unanchored = unanchored[:_MAX_UNANCHORED]
    stamps = [Stamp.of(group) for group in unanchored]
    found = inline + len(unanchored) + held_back
    opening = f"Lockstep found {counted(found, 'change')} that {'looks' if found == 1 else 'look'} incomplete."
    if held_back:
        opening += f" {held_back:,} of them {'is' if held_back == 1 else 'are'} only in the **Lockstep** check."
    budget = MAX_BYTES - size(stamped(stamps, ""))
    share = budget // max(len(unanchored), 1) - 500
    written = (
        paragraphs("---", describe(group, links, head, budget=share), _reply_hint(group, in_thread=False))
        for group in unanchored
    )
    listed = Section(written, len(unanchored), separator="\n\n", rest="See the **Lockstep** check.")
    return stamped(stamps, fit([opening, listed], budget))


def _suggestible_lines(finding: Finding) -> tuple[int, int] | None:
    edit = finding.edit
    if not edit or not edit.removed or finding.generated or edit.added == ("",):
        return None
    # A suggestion is committed as written, so it cannot be escaped; other bots would read a command in it.
    if any(visible(line) != line or _SLASH_COMMAND.match(line) for line in edit.added):
        return None
    if size("\n".join(edit.added)) > MAX_QUOTED or shows_credential(finding):
        return None
    return edit.line, edit.line + len(edit.removed) - 1


def _reply_hint(group: Group, *, in_thread: bool = True) -> str:
    memory = group[0].memory
    ignore = "Reply `/lockstep ignore`" if in_thread else f"Comment `/lockstep ignore {memory.short_id}`"
    if memory.is_marker:
        return f"<sub>Intended? {ignore}, or add `NO_IFTTT=reason` to the description.</sub>"
    return f"<sub>Intended? {ignore}. Wrong for good? `/lockstep forget {memory.short_id}`.</sub>"


def _closed(old_body: str, state: State, status: str) -> str:
    """Put a status on top and fold the finding away, with nothing left in it to apply."""
    stamps, finding = split_stamps(old_body.replace("\r\n", "\n"))
    opening, closing = details(_EARLIER, "\0").split("\0")
    if all(stamp.state is not State.OPEN for stamp in stamps) and opening in finding:
        finding = finding.partition(opening)[2].removesuffix(closing)
    finding = _SUGGESTION.sub(r"\1", _HINT.sub("", finding))
    return stamped([replace(stamp, state=state) for stamp in stamps], paragraphs(status, details(_EARLIER, finding)))
