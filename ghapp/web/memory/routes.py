"""The routes under /memory/v0."""

import gzip
import logging
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ghapp import clock
from ghapp.engine.remember import draft, remember
from ghapp.errors import LockstepError
from ghapp.exchange.importing import Imported, import_entries
from ghapp.exchange.lines import line_json, read_lines, write_lines
from ghapp.exchange.objects import agent_in, decode, one_object, statement_from
from ghapp.github.errors import Refused
from ghapp.memory.model import Memory, Origin, Source, digest
from ghapp.memory.ranking import rank
from ghapp.render.json import Json, memory_json, remembered_json
from ghapp.stated.citations import MAX_CITATIONS
from ghapp.store.archive import Archived, dump, for_a_reader
from ghapp.store.memories import MemoryStore
from ghapp.web.dependencies import CurrentSettings, SharedRedis, body_up_to
from ghapp.web.memory import rates, schemas
from ghapp.web.memory.access import Access, admit, bad_token, not_found
from ghapp.web.memory.import_limits import limited_to_writer
from ghapp.web.memory.trees import SentFiles

log = logging.getLogger(__name__)

MAX_STORE_BYTES = 8_000_000  # room for the cited files
MAX_IMPORT_BYTES = 64_000_000
MAX_USED_BYTES = 100_000
MAX_VERIFIED_FILES = 40  # for one convention, since each costs a request to GitHub
MAX_PAGE = 1000
_LINES = "application/x-ndjson"

router = APIRouter(prefix="/memory/v0/{owner}/{repo}", tags=["memory"], responses=schemas.PROBLEMS)
_route = partial(router.api_route, response_model_exclude_unset=True)
_bearer = HTTPBearer(auto_error=False, description="A GitHub token.")

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
Limit = Annotated[int, Query(ge=0, description=f"More than {MAX_PAGE} counts as {MAX_PAGE}.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to skip. A `Link` header names the next page.")]


def _reader(
    owner: str, repo: str, request: Request, settings: CurrentSettings, redis: SharedRedis, bearer: Bearer
) -> Iterator[Access]:
    token, address = bearer.credentials if bearer else "", request.client.host if request.client else ""
    try:
        yield admit(settings, redis, token, address, owner, repo)
    except Refused as error:
        raise bad_token() if error.status == 401 else not_found() from None


Reader = Annotated[Access, Depends(_reader)]


def _writer(access: Reader) -> Access:
    access.require_writer()
    return access


Writer = Annotated[Access, Depends(_writer)]


def _importer(access: Writer) -> Access:
    rates.TRANSFERS.spend(access.redis, access.who)
    return access


@_route("", methods=["PUT"], response_model=schemas.Stored, openapi_extra=schemas.STORE_BODY)
def store_memory(access: Writer, body: Annotated[bytes, body_up_to(MAX_STORE_BYTES)]) -> Json:
    """Check a memory's citations and store it as an agent's. The same fact again refreshes it."""
    store, fields = access.store(), one_object(decode(body))
    statement, source = statement_from(fields), Source(Origin.AGENT, agent_in(fields, "api"), access.login)
    with access.github() as github:
        default = access.branch(github)
        tree = SentFiles(_files(fields), default)
        remembered = remember(store, tree, statement, source, default=default, most_files=MAX_VERIFIED_FILES)
    return _once_on_disk(access, Archived(memory=remembered.memory)) | {
        "result": remembered.result,
        **remembered_json(remembered.adherence, remembered.similar),
    }


@router.get("/enabled")
def enabled(access: Reader) -> schemas.Enabled:
    """Whether Lockstep is installed on the repository."""
    return schemas.Enabled(enabled=access.enabled)


@_route("/recent", response_model=list[schemas.Memory])
def recent(request: Request, response: Response, access: Reader, limit: Limit = 10, offset: Offset = 0) -> list[Json]:
    """Live memories, newest first."""
    limit = min(limit, MAX_PAGE)
    return _page(request, response, access.store().recent(limit + 1, offset), limit, offset)


@_route("/search", response_model=list[schemas.Memory])
def search(
    request: Request,
    response: Response,
    access: Reader,
    query: Annotated[str, Query(max_length=1000, description="Words to look for.")] = "",
    path: Annotated[tuple[str, ...], Query(max_length=100, description="A file or a folder; may be repeated.")] = (),
    limit: Limit = 10,
    offset: Offset = 0,
) -> list[Json]:
    """Live memories that fit the words or the paths, best first."""
    store = access.store()
    memories, paths = store.recent(), {one.removeprefix("./").strip("/") for one in path} - {"", "."}
    ranked = rank(memories, query, paths, store.feedback(memories), clock.now())
    return _page(request, response, ranked[offset:], min(limit, MAX_PAGE), offset)


@_route("/memories/{id}", methods=["DELETE"], response_model=schemas.Forgotten)
def forget(id: str, access: Writer) -> Json:
    """Forget the memory whose id starts so. Repeating it changes nothing."""
    return _once_on_disk(access, Archived(tombstone=access.store().forget(id, access.login)))


@_route("/memories/{id}/text", methods=["DELETE"], response_model=schemas.Forgotten)
def erase(id: str, access: Writer) -> Json:
    """Forget the memory, and erase its words and cited lines. It stays forgotten, and cannot be restored."""
    return _once_on_disk(access, Archived(tombstone=access.store().erase(id, access.login)))


@_route("/memories/{id}/restore", methods=["POST"], response_model=schemas.Restored)
def restore(id: str, access: Writer) -> Json:
    """Undo forgetting the memory whose id starts so. Repeating it changes nothing."""
    memory, outcome = access.store().restore(id, access.login)
    access.read_the_branch_again()
    return _once_on_disk(access, Archived(memory=memory)) | {"outcome": outcome}


@router.post("/used", status_code=204, openapi_extra=schemas.USED_BODY)
def record_use(access: Writer, body: Annotated[bytes, body_up_to(MAX_USED_BYTES)]) -> None:
    """Report that agents' memories verified and were used, which keeps them from expiring. Give whole ids."""
    ids = one_object(decode(body)).get("ids")
    if not isinstance(ids, list) or len(ids) > schemas.MAX_USED_IDS or not all(isinstance(one, str) for one in ids):
        raise LockstepError(f"ids must be a list of at most {schemas.MAX_USED_IDS} strings.")
    access.store().refresh_ids(ids)


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {_LINES: {}}}, 304: {"description": "Nothing has changed since `If-None-Match`."}},
)
def export(request: Request, access: Reader) -> Response:
    """Everything that is stored, as JSON lines."""
    store = access.store()
    headers = {"ETag": _revision(store, access), "Cache-Control": "private, no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    rates.TRANSFERS.spend(access.redis, access.who)
    entries = dump(store)
    content = b"".join(write_lines(entries if access.may_write else for_a_reader(entries)))
    if damage := store.damage():
        log.warning(" ".join(damage), extra={"repository": access.repo.full_name})
        headers["Lockstep-Damaged-Rows"] = str(len(damage))
    if "gzip" in request.headers.get("accept-encoding", ""):
        content, headers = gzip.compress(content, 1), headers | {"Content-Encoding": "gzip"}
    return Response(content, headers=headers, media_type=_LINES)


@router.post("/import", openapi_extra=schemas.IMPORT_BODY)
def import_memories(
    access: Annotated[Access, Depends(_importer)], body: Annotated[bytes, body_up_to(MAX_IMPORT_BYTES)]
) -> Imported:
    """Merge an export or bare memories, all or none. What is new to the server becomes the caller's agent's."""
    store = access.store()
    with access.github() as github:
        default = access.branch(github)
        offered = read_lines(
            body, lambda statement, source: draft(default, statement, source, most_files=MAX_VERIFIED_FILES)
        )
    imported = import_entries(store, offered, limited_to_writer(access.login, offered, store))
    access.wait_for_disk()
    return imported


def _once_on_disk(access: Access, entry: Archived) -> Json:
    access.wait_for_disk()
    return line_json([entry])


def _files(fields: dict[str, Any]) -> dict[str, str]:
    files = fields.get("files") or {}
    if not isinstance(files, dict) or len(files) > MAX_CITATIONS or not all(isinstance(t, str) for t in files.values()):
        raise LockstepError(f"files must map at most {MAX_CITATIONS} paths to their text.")
    return files


def _page(request: Request, response: Response, rest: Sequence[Memory], limit: int, offset: int) -> list[Json]:
    if 0 < limit < len(rest):
        following = request.url.include_query_params(offset=offset + limit)
        response.headers["Link"] = f'<{following.path}?{following.query}>; rel="next"'
    return [memory_json(memory) for memory in rest[:limit]]


def _revision(store: MemoryStore, access: Access) -> str:
    """Read it before what it stands for."""
    return f'W/"{digest(str(access.repo.id), str(access.may_write), store.revision())}"'
