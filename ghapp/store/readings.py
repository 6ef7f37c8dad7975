"""What a model has said, and what it has cost."""

from msgspec import Struct, json

from ghapp import clock
from ghapp.reader.reading import Reading
from ghapp.store.backend import Backend, Row
from ghapp.store.memories import MemoryStore
from ghapp.store.tables import READINGS_NAME, REPLIES, Table, transact, trim

STRANGERS_SHARE = 0.25
KEPT = 2000  # rows of each table; one has some kilobytes


class Spent(Struct, frozen=True):
    """Tokens of one account on one day."""

    total: int = 0
    by_strangers: int = 0


EXAM_REPLIES = Table("exam_replies", str)
READINGS = Table(READINGS_NAME, Reading)  # the latest of each pull request or branch
SPENT = Table("spent", Spent)


class Readings:
    """A model's replies by question, and its latest reading by pull request or branch."""

    def __init__(self, backend: Backend, *, of_exam: bool = False) -> None:
        self._backend, self._replies = backend, EXAM_REPLIES if of_exam else REPLIES

    def reply(self, key: str) -> str | None:
        return self._replies.one(self._backend, key)

    def save_reply(self, key: str, reply: str) -> None:
        self._replies.put(self._backend, key, reply, KEPT)

    def latest(self, subject: str) -> Reading | None:
        return READINGS.one(self._backend, subject)

    def save(self, subject: str, reading: Reading) -> None:
        READINGS.put(self._backend, subject, reading, KEPT)

    def drop(self, subject: str) -> None:
        self._backend.write([Row(READINGS, subject, None)])


def readings_of(store: MemoryStore) -> Readings:
    return Readings(store.backend)


def spend(backend: Backend, day: str, tokens: int, *, by_stranger: bool, budget: int | None = None) -> bool:
    """False, with nothing spent, if that would pass the budget. Fewer than no tokens give some back."""

    def plan() -> tuple[list[Row], bool]:
        before = SPENT.one(backend, day) or Spent()
        after = Spent(before.total + tokens, before.by_strangers + (tokens if by_stranger else 0))
        if budget is not None and (
            after.total > budget or (by_stranger and after.by_strangers > STRANGERS_SHARE * budget)
        ):
            return [], False
        return [Row(SPENT, day, json.encode(after), rank=clock.now())], True

    is_spent = transact(backend, plan)
    trim(backend, SPENT, 10 * KEPT)
    return is_spent
