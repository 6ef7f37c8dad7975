"""The export format. Each line is memory JSON; its `archive` holds the store's own entries, for `import` alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from ghapp import clock
from ghapp.engine.remember import Statement
from ghapp.errors import LockstepError
from ghapp.exchange.objects import agent_in, decode, objects_in, statement_from
from ghapp.memory.lifecycle import LIFETIME_SECONDS, has_expired
from ghapp.memory.model import TERM_NAMES, Memory, Origin, Source, Terms
from ghapp.memory.redaction import without_secrets
from ghapp.memory.terms import checked_terms
from ghapp.render.json import Json, memory_json, time_json
from ghapp.stated.statements import MAX_LENGTHS
from ghapp.store.archive import Archived, check_entry
from ghapp.text.secrets import credential_in

FORMAT_VERSION = 2
MAX_MEMORY_BYTES = 1_000_000

Anchor = Callable[[Statement, Source], Memory]


def line_json(entries: Sequence[Archived]) -> Json:
    """Shows the first entry's memory."""
    first = entries[0] if entries else Archived()
    memory, tombstone = _memory_of(first), first.tombstone
    shown = memory_json(memory) if memory else {}
    if first.sleeping:
        shown["sleeping"] = True
    if tombstone:
        shown["forgotten"] = {"by": tombstone.by, "time": time_json(tombstone.time)}
    return shown | {"archive": {"format": FORMAT_VERSION, "entries": msgspec.to_builtins(list(entries))}}


def write_lines(entries: Sequence[Archived]) -> Iterator[bytes]:
    """What belongs to no memory rides on the last line, so that other programs meet nothing but memory JSON."""
    lines = [[entry] for entry in entries if _memory_of(entry)] or [[]]
    by_id = {memory.id: line for line in lines if line and (memory := _memory_of(line[0]))}
    for entry in entries:
        if not _memory_of(entry):
            by_id.get(_owner(entry), lines[-1]).append(entry)
    return (msgspec.json.encode(line_json(line)) + b"\n" for line in lines)


def archived(fields: Mapping[str, Any]) -> list[Archived]:
    archive = fields.get("archive")
    if not isinstance(archive, dict) or not isinstance(archive.get("format"), int):
        raise LockstepError('its "archive" is damaged. Export again, or remove that field.')
    if archive["format"] > FORMAT_VERSION:
        raise LockstepError(f"this is in format {archive['format']}, from a newer Lockstep. Upgrade Lockstep.")
    try:
        return msgspec.convert(archive.get("entries"), list[Archived])
    except msgspec.ValidationError as error:
        raise LockstepError(f'its "archive" is damaged ({str(error)[:200]}). Export again, or remove it.') from None


def read_lines(raw: bytes, anchor: Anchor) -> list[Archived]:
    """Exported lines and bare ones, which become an agent's. The first fault refuses them all."""
    if not (text := decode(raw)).strip():
        raise LockstepError("there is nothing to import. An export is never empty: check that it succeeded.")
    entries = []
    for where, fields in objects_in(text):
        try:
            entries += _entries(fields, anchor)
        except LockstepError as error:
            if type(error) is not LockstepError:  # git or GitHub failed, and not the line
                raise
            raise LockstepError(f"{where}: {error} Nothing was imported.") from None
    return entries


def check_stated(memory: Memory) -> None:
    """An archive can be edited, so it is held to the limits of a new statement."""
    if len(encoded := msgspec.json.encode(memory)) > MAX_MEMORY_BYTES:
        raise LockstepError(f"the memory {memory.short_id} has {len(encoded):,} bytes, over {MAX_MEMORY_BYTES:,}.")
    texts = {name: getattr(memory, name) for name in MAX_LENGTHS}
    if long := [name for name, text in texts.items() if len(text) > MAX_LENGTHS[name]]:
        raise LockstepError(
            f"the {long[0]} of {memory.short_id} is over {MAX_LENGTHS[long[0]]} characters. Shorten it."
        )
    cited = (line for c in memory.citations for line in (c.path, c.text, *c.body, *c.before, *c.after, *c.scope))
    if kind := next(filter(None, map(credential_in, (*texts.values(), *cited))), None):
        raise LockstepError(f"the memory {memory.short_id} seems to hold {kind}. Remove it from the file.")


def _entries(fields: Mapping[str, Any], anchor: Anchor) -> list[Archived]:
    if fields.get("archive") is None:
        if fields.get("forgotten"):
            raise LockstepError('this memory was forgotten, but its "archive" is gone. Export again, or remove it.')
        return [_bare(fields, anchor)]
    entries = archived(fields)
    for entry in entries:
        check_entry(entry)
        if memory := entry.memory or entry.sleeping:
            _check_terms(memory)
        if memory and memory.is_stated:
            # Format 1 knew fewer credentials, so its cited lines may hold one. The store takes that out.
            cited = without_secrets(memory) if fields["archive"]["format"] == 1 else memory
            check_stated(replace(memory, citations=cited.citations))
    if entries and entries[0].memory and _was_edited(fields, entries[0].memory):
        entries[0] = _bare(fields, anchor)
    is_old = fields["archive"]["format"] == 1 and any(entry.trail or entry.tombstone for entry in entries)
    return [*map(_renewed, entries), *[Archived(is_from_format_1=True)] * is_old]


def _check_terms(memory: Memory) -> None:
    terms = checked_terms(memory.terms)
    is_whole = terms.kind is memory.kind and (terms.scope or not terms.has_check)
    if (memory.cites_examples or terms != Terms()) and not is_whole:
        raise LockstepError(f"the scope or the check of {memory.short_id} does not fit its kind. Export again.")


def _bare(fields: Mapping[str, Any], anchor: Anchor) -> Archived:
    return Archived(memory=anchor(statement_from(fields), Source(Origin.AGENT, agent_in(fields, "import"))))


def _was_edited(fields: Mapping[str, Any], memory: Memory) -> bool:
    exported = memory_json(memory)
    names = (*MAX_LENGTHS, "citations", *TERM_NAMES)
    return any((fields[name] or None) != (exported.get(name) or None) for name in names if name in fields)


def _renewed(entry: Archived) -> Archived:
    """Importing is storing again. Otherwise last month's export would go in without a word, and never be seen."""
    memory = entry.memory
    if memory and memory.source.origin is Origin.AGENT and has_expired(memory, clock.now()):
        return Archived(memory=replace(memory, expires=clock.now() + LIFETIME_SECONDS))
    return entry


def _memory_of(entry: Archived) -> Memory | None:
    return entry.tombstone.memory if entry.tombstone else entry.memory or entry.sleeping


def _owner(entry: Archived) -> str:
    if entry.superseded:
        return entry.superseded[0].memory.id
    about = entry.trail or entry.memory_feedback or entry.absent
    return about.id if about else ""
