"""Finds the lines that still use a name which the repository defined, and no longer does."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

from ghapp.index.mentions import MAX_LINE_LENGTH, Mention, mentions
from ghapp.index.syntax import Role, Usage, usage_at
from ghapp.links.covers.groups import is_source
from ghapp.memory.ids import name_key
from ghapp.memory.model import Kind
from ghapp.review.candidate import Candidate, Check, Location, Problem, Signals
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import FileChange
from ghapp.text.document import Document
from ghapp.text.files import is_code, is_generated, is_sample, split_name, tags_of
from ghapp.text.lines import is_comment
from ghapp.text.names import NAME, is_compound, is_keyword, parts_of, respelled, whole_word
from ghapp.text.vocabulary import may_have

_EVERYDAY_FILES = 12  # a single word that more files have than this is not the repository's own


class _Removed(NamedTuple):
    name: str
    file: FileChange
    line: int  # at the merge base
    role: Role
    is_flag: bool


class _Left(NamedTuple):
    path: str
    document: Document
    mention: Mention
    usage: Usage

    @property
    def written(self) -> str:
        return self.document.lines[self.mention.line - 1][self.mention.start : self.mention.end]

    @property
    def before(self) -> str:
        return self.document.lines[self.mention.line - 1][: self.mention.start]

    @property
    def after(self) -> str:
        return self.document.lines[self.mention.line - 1][self.mention.end :]


def find(comparison: Comparison) -> Iterator[Candidate]:
    seen: set[str] = set()
    for file in sorted(comparison.files, key=lambda file: not is_code(file.path)):  # code defines, others repeat
        for removed in _removed_in(file, comparison):
            if removed.name not in seen and (left := _mentions_left(removed, comparison)):
                new, shared = _successor(removed, comparison), _name_signals(removed, left, comparison)
                yield from (_candidate(removed, new, each, shared, comparison) for each in left)
            seen.add(removed.name)


def _removed_in(file: FileChange, comparison: Comparison) -> Iterator[_Removed]:
    path = file.old_path
    if not (path and is_source(path) and any(hunk.removed for hunk in file.hunks)):
        return
    document = comparison.base.document(path)
    if not document or is_generated(path, document):
        return
    added = (line for hunk in file.hunks for line in hunk.added if not is_comment(line.strip()))
    kept = {name for line in added for name in NAME.findall(line)}
    for hunk in file.hunks:
        for number, line in enumerate(hunk.removed, hunk.old_start):
            for match in NAME.finditer(line[:MAX_LINE_LENGTH]):
                name = match[0]
                if name not in kept and len(name) > 2 and not is_keyword(name):
                    usage = usage_at(path, document, number, match.start())
                    if _is_defined(path, usage, line[: match.start()], name, line[match.end() :]):
                        kept.add(name)
                        yield _Removed(name, file, number, usage.role, line[: match.start()].endswith("--"))


def _is_defined(path: str, usage: Usage, before: str, name: str, after: str) -> bool:
    """Code also defines the names that it spells out as strings, and the environment variables that it reads."""
    if usage.role is Role.STRING:
        return is_code(path) and _is_whole_string(before, after)
    if usage.role is Role.USE:
        return name.isupper() and before.endswith("env.")
    return usage.role in (Role.DEFINITION, Role.KEY) and not usage.is_local


def _is_whole_string(before: str, after: str) -> bool:
    return after[:1] in ("'", '"') and before.rstrip("-").endswith(after[:1])


def _mentions_left(removed: _Removed, comparison: Comparison) -> list[_Left]:
    """None while anything still defines the name."""
    paths = [path for path in comparison.files_with(removed.name) if comparison.is_kept_up(path)]
    is_plain = not is_compound(removed.name)
    if is_plain and not removed.is_flag and len(paths) > _EVERYDAY_FILES:
        return []
    left: list[_Left] = []
    for path in sorted(paths, key=lambda path: (path != removed.file.new_path, is_sample(path), not is_code(path))):
        document = comparison.head.document(path)
        if not document or (is_plain and removed.is_flag and f"-{removed.name}" not in document.content):
            continue
        in_file = []
        for mention in mentions(document, removed.name):
            each = _Left(path, document, mention, usage_at(path, document, mention.line, mention.start))
            has_moved = each.usage.role is Role.DEFINITION and comparison.was_written(path, mention.line)
            if has_moved or _keeps_it_alive(each, removed):
                return []
            if is_compound(each.written) or each.before.endswith(("`", "--", "\\-")) or each.usage.role is Role.IMPORT:
                in_file.append(each)
        if not any(map(_is_its_own, in_file)):
            left += {each.mention.line: each for each in in_file}.values()
    return left


def _is_its_own(left: _Left) -> bool:
    """The file defines something of that name itself. In a manual, an example may declare a variable."""
    if left.usage.role is Role.PROSE:
        return is_keyword(left.before.strip()) and left.after.startswith(" = ")
    return left.usage.role is Role.DEFINITION and not is_generated(left.path, left.document)


def _keeps_it_alive(left: _Left, removed: _Removed) -> bool:
    role, path = left.usage.role, left.path
    if role in (Role.COMMENT, Role.PROSE) or is_sample(path) or is_generated(path, left.document):
        return False
    if not is_code(path):
        return role is Role.KEY and removed.role is Role.KEY and tags_of(path) == tags_of(removed.file.path)
    if role is Role.STRING:
        is_its_own_name = removed.role is Role.DEFINITION and left.written == removed.name
        return _is_whole_string(left.before, left.after) and not is_its_own_name
    if role is Role.IMPORT and path == removed.file.new_path:
        return True
    if role is Role.USE and "-" in left.written:  # no program's own name, but a word of a command
        return False
    # A use of what was defined is broken. A use of a string's or a key's name means that it still exists.
    return role in (Role.DEFINITION, Role.KEY) or removed.role is not Role.DEFINITION or left.written != removed.name


def _successor(removed: _Removed, comparison: Comparison) -> str:
    """The name that took its place in the line that defined it, if the file never had that one."""
    path = removed.file.old_path or ""
    before, rewrite = comparison.base.document(path), comparison.rewrites(path).get(removed.line)
    names = (swap.new for swap in (rewrite.swaps if rewrite else ()) if swap.old == removed.name)
    new = next(names, "") or _new_name_in_place(removed, before)
    if not before or not NAME.fullmatch(new):
        return ""
    return "" if new in before.content and whole_word(new).search(before.content) else new


def _new_name_in_place(removed: _Removed, before: Document | None) -> str:
    """In a larger edit, the one new line that is the old one but for the name."""
    start, _, end = before.text(removed.line).partition(removed.name) if before else ("", "", "")
    added = map(str.strip, removed.file.hunk_at(removed.line).added)
    names = [
        line.removeprefix(start).removesuffix(end) for line in added if line.startswith(start) and line.endswith(end)
    ]
    return names[0] if len(names) == 1 else ""


def _name_signals(removed: _Removed, left: list[_Left], comparison: Comparison) -> Signals:
    name, source = removed.name, removed.file.path
    in_code = {each.path for each in left if is_code(each.path) and each.usage.role in (Role.USE, Role.IMPORT)}
    return {
        "was_string": removed.role is Role.STRING,
        "was_key": removed.role is Role.KEY,
        "was_flag": removed.is_flag,
        "name_parts": log(max(1, len(parts_of(name)))),
        "source_deleted": not removed.file.new_path,
        "used_in_code": any(not is_sample(path) for path in in_code),
        "removed_elsewhere": any(name in text and path != source for path, text in _removed_texts(comparison)),
    }


@once_per_review
def _removed_texts(comparison: Comparison) -> list[tuple[str, str]]:
    return [(file.path, "\n".join(line for hunk in file.hunks for line in hunk.removed)) for file in comparison.files]


def _candidate(removed: _Removed, new: str, left: _Left, shared: Signals, comparison: Comparison) -> Candidate:
    path, number, written, role = left.path, left.mention.line, left.written, left.usage.role
    file, source = removed.file, removed.file.old_path or ""
    changed = Location(file.path, max(1, file.nearest_line(removed.line)))
    what, now = (f"renamed to {new}", f"now calls it `{new}`") if new else ("removed", "nothing defines it now")
    citations = [cited(comparison.base, source, removed.line), cited(comparison.head, path, number)]
    fact = f"`{source}` defined `{removed.name}`, and {now}."
    signals: Signals = {
        "renamed": bool(new),
        "has_new_too": bool(new) and may_have(comparison.searched[path], new),
        "respelled": written != removed.name,
        "in_address": left.before.endswith("/") or left.after.startswith("/"),
        "as_use": role is Role.USE and is_code(path),
        "as_import": role is Role.IMPORT,
        "as_string": role is Role.STRING,
        "in_comment": role is Role.COMMENT,
        "names_source": may_have(comparison.searched[path], split_name(source)[0]),
    }
    return Candidate(
        check=Check.NAME,
        memory=grounds(Kind.REFERENCE, [removed.name], f"References to {removed.name}", fact, citations),
        problem=Problem.STALE_NAME,
        changed=changed,
        missed=Location(path, number),
        message=f"{path}:{number} still says {written}, which {changed.path}:{changed.line} {what}.",
        key=name_key(path, left.document.text(number)),
        signals=shared | signals,
        is_proved=role is Role.IMPORT and removed.role is not Role.STRING and bool(signals["names_source"]),
        old=written,
        new=new and respelled(new, removed.name, written),
        found=written,
        cause=removed.name,
    )
