"""Finds the memories of most worth without reading the others, from the tags that `memory_row` gives each."""

from collections.abc import Collection, Mapping

from ghapp.memory.model import Memory
from ghapp.memory.search import labels_of
from ghapp.store.backend import Backend, Row
from ghapp.store.stated import stated_rows
from ghapp.store.tables import LEARNED, META, STATED, Table, listing_prefix, memory_row

LISTING_VERSION = b"3"  # raise it when `worth` or `labels_of` changes, and every row is tagged anew
_STEP, _SCANNED = 250, 2000  # with several labels, how many of each label's memories are read at a time, and in all
_ROWS_PER_WRITE = 500


def best_rows(
    places: Mapping[Table[Memory], Backend], labels: Collection[str], offset: int, limit: int
) -> tuple[dict[str, list[Memory]], bool]:
    """One stretch of the memories that have all the labels, by table, and whether more follow."""
    end = offset + limit
    ordered = sorted(
        (order, key, table)
        for table, backend in places.items()
        for key, order in _candidates(backend, table, labels, end + 1).items()
    )
    found: dict[str, list[Memory]] = {}
    for table, backend in places.items():
        memories = table.get(backend, [key for _, key, home in ordered[offset:end] if home == table]).values()
        found[table] = [memory for memory in memories if len(labels) < 2 or labels_of(memory) >= set(labels)]
    return found, len(ordered) > end


def _candidates(backend: Backend, table: Table[Memory], labels: Collection[str], limit: int) -> dict[str, str]:
    _retag_if_outdated(backend, table)
    if len(labels) < 2:
        return backend.listed(table, listing_prefix(next(iter(labels), "")), limit)
    step = min(_STEP, _SCANNED)
    heads = {label: backend.listed(table, listing_prefix(label), step) for label in sorted(labels)}
    rarest, *others = sorted(heads, key=lambda label: (_end(heads[label], step), -len(heads[label])), reverse=True)
    found = heads[rarest]
    for label in others:
        found = _not_ruled_out(found, heads[label], _end(heads[label], step))
    known = min(_end(head, step) for head in heads.values())
    if len(heads[rarest]) < step or sum(order < known for order in found.values()) >= limit:
        return found
    found |= backend.listed(table, listing_prefix(rarest), _SCANNED - step + 1, _end(heads[rarest], step))
    for label in others:
        reached = _end(heads[label], step)
        found = _not_ruled_out(found, heads[label], reached)
        for _ in range(_SCANNED // step - 1):
            # Each step skips ahead to the next memory that is still in question.
            if not (first := next((order for order in found.values() if order >= reached), "")):
                break
            stretch = backend.listed(table, listing_prefix(label), step, first)
            found = _not_ruled_out(found, stretch, reached := _end(stretch, step), first)
    return found


def _end(stretch: dict[str, str], asked: int) -> str:
    return next(reversed(stretch.values())) if len(stretch) == asked else "~"


def _not_ruled_out(found: dict[str, str], stretch: dict[str, str], end: str, first: str = "") -> dict[str, str]:
    """A stretch of a label's list can rule out only what would have stood within it."""
    return {key: order for key, order in found.items() if key in stretch or not first <= order < end}


def _retag_if_outdated(backend: Backend, table: Table[Memory]) -> None:
    mark = f"listing:{table}"
    if backend.get(META, [mark]).get(mark) == LISTING_VERSION:
        return
    keys = backend.prefixed(table, "")
    while batch := keys[-_ROWS_PER_WRITE:]:
        stored = backend.get(table, batch)
        rows = [
            row
            for memory in table.read(backend, stored).values()
            for row in (stated_rows(memory) if table == STATED else [memory_row(LEARNED, memory)])
        ]
        if backend.write(rows, {(table, key): value for key, value in stored.items()}):
            del keys[-_ROWS_PER_WRITE:]
    backend.write([Row(META, mark, LISTING_VERSION)])
