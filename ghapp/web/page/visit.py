"""All that the page needs to know about where it is served, and to whom."""

import hmac
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from fastapi import Depends, Request

from ghapp.render.links import Links
from ghapp.store.memories import MemoryStore
from ghapp.text.document import Tree
from ghapp.web.messages import Message


class Code(NamedTuple):
    tree: Tree
    commit: str = ""  # empty for a working tree
    renamed: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Visit:
    name: str  # of the repository
    base: str  # the path that the page's own links start with
    store: MemoryStore
    code: Callable[[], Code]  # only one view needs it
    person: str  # whom a tombstone names
    form_token: str
    can_write: bool = True
    links: Links | None = None  # into GitHub; a clone has none, and needs no sign-in
    obstacle: str = ""  # why the memories are not being kept up to date


def _visit(request: Request) -> Iterator[Visit]:
    """`lockstep browse` and the App each say who may visit, in an `open_visit` that raises a Message for the others."""
    with request.app.state.open_visit(request, request.method == "POST") as visit:
        yield visit


CurrentVisit = Annotated[Visit, Depends(_visit, scope="function")]  # it ends before the answer is sent


def require_own_form(form: dict[str, str], token: str) -> None:
    """Another site can make the browser send a form, but cannot read the token from ours."""
    if not hmac.compare_digest(form.get("token", "").encode(), token.encode()):
        raise Message(403, "This form is out of date, or came from another site. Nothing was changed.")
