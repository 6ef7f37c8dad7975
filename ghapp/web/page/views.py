"""The page's views. Whatever they show of a memory has been screened for credentials."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Request, Response
from msgspec.structs import asdict, replace
from pydantic import AfterValidator

from ghapp.engine.overview import CONSIDERED, in_order
from ghapp.github.errors import RateLimited, Unavailable
from ghapp.memory.identity import ids_of
from ghapp.memory.lifecycle import Explanation, has_drifted
from ghapp.memory.model import TERM_NAMES, Citation, Kind, Memory
from ghapp.memory.redaction import has_its_text
from ghapp.memory.search import Search, labels_of
from ghapp.memory.verification import Spot, Verified, find_spot
from ghapp.render.areas import ties
from ghapp.render.findings import by_memory
from ghapp.render.holdout import trial_sentence
from ghapp.render.memory_rows import rates
from ghapp.render.withholding import is_sensitive, screened, screened_explanation, screened_memory
from ghapp.review.strength import can_comment, is_worth_listing
from ghapp.review.verdict import Finding
from ghapp.store.drift import Drift, load_drift
from ghapp.store.listing import Count
from ghapp.text.document import Tree
from ghapp.text.files import folders_of
from ghapp.web.dependencies import Form
from ghapp.web.messages import Message
from ghapp.web.page import arcs
from ghapp.web.page.visit import CurrentVisit, Visit, require_own_form
from ghapp.web.templating import html_page, redirect

log = logging.getLogger(__name__)
router = APIRouter(include_in_schema=False)

PER_PAGE = 25
_SHOWN_PLACES = 10  # the App asks GitHub for each file
_CONTEXT_LINES, _MAX_LINES = 2, 16
_MAX_QUERY_LENGTH, _MAX_CONDITIONS = 2000, 12

Offset = Annotated[int, Query(alias="from", ge=0, lt=10**6), AfterValidator(lambda at: at - at % PER_PAGE)]


class Pages(NamedTuple):
    """The offsets of this page, the last and the next."""

    offset: int
    last: int | None
    following: int | None


class Excerpt(NamedTuple):
    spot: Spot
    lines: list[tuple[int, str]]
    is_withheld: bool = False


@router.get("")
@router.get("/")
def memories(request: Request, visit: CurrentVisit, offset: Offset = 0) -> Response:
    store, search = visit.store, _search(request)
    count_stored, trial, all_rules = store.counter(), store.holdout(), load_drift(store).rules

    def rules(wanted: Search) -> list[Memory]:
        """No store holds the configuration's. They stand at the top of the first page."""
        return [rule for rule in all_rules if labels_of(rule) >= wanted.labels()]

    def count(wanted: Search) -> Count:
        stored = count_stored(wanted.labels()) if wanted.labels() else Count(store.count())
        return stored._replace(number=stored.number + len(rules(wanted)))

    # Memories are put in their final order one batch at a time, so that the cost does not grow with the store.
    start, configured = offset - offset % CONSIDERED, rules(search)
    batch, has_more = store.best(CONSIDERED, search, start)
    rest = in_order(store, batch)[offset - start :]
    found = Count(len(configured) + start + len(batch)) if batch and not has_more else count(search)
    # A click on the map replaces the paths, and keeps the other filters.
    mapped = store.best(CONSIDERED, replace(search, paths=()))[0] if start or search.paths else batch
    tied = ties([memory for memory in mapped if is_worth_listing(memory)])
    following = offset + PER_PAGE if len(rest) > PER_PAGE else start + CONSIDERED if has_more else None
    return _page(
        visit,
        "memories",
        search=search,
        kinds=[
            kind
            for kind in Kind
            if kind == search.kind or rules(Search(kind=kind)) or store.best(0, Search(kind=kind))[1]
        ],
        folders=sorted({folder for memory in mapped for folder in folders_of(memory.citations[0].path)}),
        listed=[_screened(memory) for memory in (*(() if offset else configured), *rest[:PER_PAGE])],
        found=found,
        pages=Pages(offset, None if found.may_be_more else _last(found.number - len(configured)), following),
        map=arcs.draw(tied, lambda ends: count(replace(search, paths=ends))),
        map_sizes=arcs,
        results=list(filter(None, [rates(store.totals()), trial and trial_sentence(trial)])),
    )


@router.get("/memories/{id_prefix}")
def memory(visit: CurrentVisit, id_prefix: str) -> Response:
    store, drift = visit.store, load_drift(visit.store)
    found, state, tombstone = store.look_up(id_prefix)
    findings = [screened(each) for each in drift.findings if each.memory.id in ids_of(found)]
    citations = _doubtful_first(found, findings)
    try:
        code = visit.code()
        spots = [find_spot(citation, code.tree, code.renamed) for citation in citations[:_SHOWN_PLACES]]
    except (Unavailable, RateLimited) as error:  # the rest needs no GitHub, and shows that a change was made
        log.warning("The page could not read the cited lines: %s", error)
        code, spots = None, []
    feedback, revisions = store.feedback([found])[found.id], tuple(store.revisions_of(found))
    shown = screened_explanation(Explanation(found, state, tuple(spots), feedback, revisions, tombstone))
    is_withheld = is_sensitive(found, (seen.value for seen in spots))
    return _page(
        visit,
        "memory",
        drift,
        findings=findings,
        values_differ=not found.members and Verified(found, tuple(spots)).out_of_step,
        is_erased=found.is_stated and not has_its_text(found),
        commit=code and code.commit,
        terms={name.replace("_", " "): term for name in TERM_NAMES if (term := getattr(found.terms, name))},
        excerpts=[_excerpt(found, seen, code.tree, is_withheld) for seen in shown.spots] if code else [],
        other_places=citations[len(spots) :],
        **asdict(shown),
    )


@router.post("/memories/{id_prefix}/forget")
@router.post("/memories/{id_prefix}/restore")
def change(request: Request, form: Form, visit: CurrentVisit, id_prefix: str) -> Response:
    require_own_form(form, visit.form_token)
    act = visit.store.forget if request.scope["path"].endswith("/forget") else visit.store.restore
    return redirect(f"{visit.base}/memories/{act(id_prefix, visit.person).memory.id}")


@router.get("/out-of-step")
def out_of_step(visit: CurrentVisit) -> Response:
    drift = load_drift(visit.store)
    return _page(visit, "out_of_step", drift, groups=by_memory(map(screened, drift.findings)))


@router.get("/forgotten")
def forgotten(visit: CurrentVisit, offset: Offset = 0) -> Response:
    listed = [replace(stone, memory=_screened(stone.memory)) for stone in visit.store.forgotten(PER_PAGE, offset)]
    return _page(visit, "forgotten", listed=listed, pages=_pages(offset, visit.store.count_forgotten()))


@router.get("/sleeping")
def sleeping(visit: CurrentVisit, offset: Offset = 0) -> Response:
    visit.store.sweep()
    listed = list(map(_screened, visit.store.sleeping(PER_PAGE, offset)))
    return _page(visit, "sleeping", listed=listed, pages=_pages(offset, visit.store.count_sleeping()))


def _search(request: Request) -> Search:
    query = request.query_params
    paths = dict.fromkeys(path.strip().removeprefix("./").lstrip("/") for path in query.getlist("path"))
    search = Search(
        query.get("q", "").strip(), tuple(filter(None, paths)), query.get("kind", ""), bool(query.get("stated"))
    )
    if len(request.url.query) > _MAX_QUERY_LENGTH or len(search.labels()) > _MAX_CONDITIONS:
        raise Message(400, f"This search is too long. Use at most {_MAX_CONDITIONS} words.")
    return search


def _pages(offset: int, total: int) -> Pages:
    return Pages(offset, _last(total), offset + PER_PAGE if offset + PER_PAGE < total else None)


def _last(total: int) -> int:
    return max(0, total - 1) // PER_PAGE * PER_PAGE


def _page(visit: Visit, view: str, drift: Drift | None = None, **values: object) -> Response:
    drift = drift or load_drift(visit.store)
    return html_page(
        f"page/{view}",
        visit=visit,
        view=view,
        total=visit.store.count() + len(drift.rules),
        drift=drift,
        has_sleeping=bool(visit.store.sleeping(1)),
        can_comment=can_comment,
        per_page=PER_PAGE,
        drifted={finding.memory.id for finding in drift.findings},
        damage=visit.store.damage(),
        **values,
    )


def _screened(memory: Memory) -> Memory:
    return screened_memory(memory)[0]


def _doubtful_first(memory: Memory, findings: Sequence[Finding]) -> list[Citation]:
    """Only some places are shown: those that findings name, and then those with the rarest values."""
    named = {place.path for finding in findings for place in (finding.changed, finding.missed)}
    holders = Counter(cited.value for cited in memory.citations if has_drifted(memory) and not memory.members)
    return sorted(memory.citations, key=lambda cited: (cited.path not in named, holders[cited.value]))


def _excerpt(memory: Memory, spot: Spot, tree: Tree, is_withheld: bool) -> Excerpt:
    if is_withheld or not (spot.line and (document := tree.document(spot.path))):
        return Excerpt(spot, [], is_withheld)
    first = max(1, spot.line - _CONTEXT_LINES)
    lines = document.lines[first - 1 : (spot.end_line or spot.line) + _CONTEXT_LINES][:_MAX_LINES]
    if is_sensitive(replace(memory, citations=()), lines):
        return Excerpt(replace(spot, value=""), [], True)
    return Excerpt(spot, list(enumerate(lines, first)))
