"""The part of the notebook that an agent is given when it starts."""

import os
from collections.abc import Iterator, Sequence

from ghapp.agents.notebook.notebook import Notebook
from ghapp.agents.notebook.paths import Scope
from ghapp.agents.notebook.text import lines_of
from ghapp.errors import LockstepError

DEFAULT_LINES = 200
MAX_LINE_LENGTH = 1000
LISTED_NAMES = 50
_SETTING = "LOCKSTEP_NOTEBOOK_LINES"


def configured_lines() -> int:
    written = os.environ.get(_SETTING, "").strip() or str(DEFAULT_LINES)
    if not (written.isascii() and written.isdigit() and len(written) <= 6):
        raise LockstepError(f"{_SETTING} is {written[:40]!r}. Give a number of lines from 0 to 999999.")
    return int(written)


def user_notes(notebook: Notebook, limit: int) -> Iterator[str]:
    """The first lines of all the user's files together, each under its name."""
    cut = []
    for path in notebook.files(Scope.USER):
        try:
            lines = lines_of(notebook.read(path))
        except (LockstepError, OSError):
            cut.append(f"{path} (unreadable)")
            continue
        shown = [line[:MAX_LINE_LENGTH] for line in lines[:limit]]
        limit -= len(shown)
        if shown or not lines:
            yield "\n".join([f"### {path}", *shown])
        if len(shown) < len(lines):
            cut.append(f"{path} ({len(shown)} of {len(lines)} lines shown)")
        elif shown != lines:
            cut.append(f"{path} (long lines shortened)")
    if cut:
        yield f"Cut, so view them for the rest: {listed(cut)}."


def listed(names: Sequence[object]) -> str:
    more = len(names) - LISTED_NAMES
    return ", ".join(map(str, names[:LISTED_NAMES])) + (f" and {more} more" if more > 0 else "")
