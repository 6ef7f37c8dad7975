"""What an open pull request teaches for the time being."""

from collections import defaultdict

from msgspec.structs import replace

from ghapp import clock
from ghapp.engine.learn import learn_one_change
from ghapp.git.repository import Repository
from ghapp.memory.changes import MAX_TITLE_LENGTH
from ghapp.memory.data_values import HINTING, holds_distinctive_data
from ghapp.memory.identity import all_names, cited_paths, count_named, covers, place_of, places_of, same_places
from ghapp.memory.ids import provisional_id
from ghapp.memory.lifecycle import LIFETIME_SECONDS
from ghapp.memory.model import ChangeRef, Kind, Memory, Origin, Source
from ghapp.memory.redaction import cites_a_credential, without_secrets
from ghapp.stated.corrections import moved_apart
from ghapp.store.memories import MemoryStore
from ghapp.store.provisional import confirm_taught, replace_taught
from ghapp.text.secrets import without_credentials

MAX_PER_PULL = 20
_MAX_PULLS_PER_MEMORY = 10


def learn_from_pull(
    repository: Repository, store: MemoryStore, base_tip: str, head: str, number: int, title: str = ""
) -> list[Memory]:
    """Replace what a writer's pull request taught before by what it teaches now. Returns what is news."""
    merge_base = repository.merge_base(base_tip, head)
    ref = ChangeRef(head, clock.now(), number, without_credentials(title)[:MAX_TITLE_LENGTH])
    proposals = learn_one_change(repository, merge_base, head, ref) if merge_base else []
    if merge_base and merge_base != base_tip:
        trees = repository.tree(merge_base), repository.tree(base_tip)
        proposals = [proposal for proposal in proposals if not moved_apart(proposal, *trees)]
    return _propose(store, proposals, ref)


def _propose(store: MemoryStore, proposals: list[Memory], ref: ChangeRef) -> list[Memory]:
    proposals = [without_secrets(_tempered(proposal)) for proposal in proposals if not cites_a_credential(proposal)]
    proposals.sort(key=lambda proposal: (-proposal.confidence, proposal.id))

    def revised(earlier: list[Memory]) -> list[Memory]:
        # A second look at the same commit is not a push.
        pushes = (seen for memory in earlier for seen in memory.evidence)
        push = next((seen for seen in pushes if (seen.pull, seen.commit) == (ref.pull, ref.commit)), ref)
        live = store.citing(cited_paths(proposals))
        judged = _judged_by_history(store, live, cited_paths(proposals))
        buried = store.forgotten_among(proposals)
        taught: dict[str, Memory] = {}
        for proposal in proposals:
            is_news = proposal.id not in buried and not count_named(places_of(proposal), judged[proposal.kind])
            if is_news and len(taught) < MAX_PER_PULL and (memory := _provisional(proposal, live, push)):
                taught.setdefault(memory.id, memory)
        for memory in earlier:
            if others := [seen for seen in memory.evidence if seen.pull != ref.pull]:
                taught.setdefault(memory.id, _resting_on(memory, others))
        return list(taught.values())

    kept = replace_taught(store, ref.pull, revised)
    return [memory for memory in kept if any(seen.pull == ref.pull for seen in memory.evidence)]


def confirm_pull(store: MemoryStore, number: int) -> None:
    """Keep what a pull request taught, now that it is merged into the default branch.

    History usually learns the same and takes over. It may not if the places came in separate, rebased commits.
    """

    def confirmed(old: Memory) -> Memory:
        evidence = tuple(seen for seen in old.evidence if seen.pull == number)
        citations = tuple(replace(citation, steps=()) for citation in old.citations)  # no learner keeps them up
        return replace(old, source=Source(pull=number), citations=citations, evidence=evidence, expires=0)

    confirm_taught(store, number, confirmed)


def _tempered(proposal: Memory) -> Memory:
    """Nobody has accepted the change yet, so like an agent's memory it needs a distinctive value to comment."""
    distinctive = sum(map(holds_distinctive_data, proposal.citations))
    if proposal.kind is not Kind.VALUE or 2 * distinctive > len(proposal.citations):
        return proposal
    citations = tuple(replace(citation, steps=()) for citation in proposal.citations)
    return replace(proposal, citations=citations, confidence=min(proposal.confidence, HINTING))


def _judged_by_history(store: MemoryStore, live: list[Memory], paths: set[str]) -> defaultdict[Kind, set[str]]:
    """The lines of which history knows what they move with, and what not. One unmerged change cannot overrule it."""
    names: defaultdict[Kind, set[str]] = defaultdict(set)
    for memory in (*live, *(old.memory for old in store.superseded(paths))):
        if memory.source.origin is Origin.HISTORY:
            names[memory.kind] |= all_names(place_of(citation) for citation in memory.citations if citation.line)
    return names


def _provisional(proposal: Memory, live: list[Memory], push: ChangeRef) -> Memory | None:
    """None if a memory that is more than provisional has these places already."""
    paths = cited_paths([proposal])
    near = [memory for memory in live if not paths.isdisjoint(cited_paths([memory]))]
    if any(memory.source.origin is not Origin.PULL_REQUEST and covers(memory, proposal) for memory in near):
        return None
    twin = next((memory for memory in near if _is_twin(memory, proposal)), None)
    new_id = provisional_id(push.pull, (place[0] for place in places_of(proposal)))
    memory = replace(
        proposal, id=twin.id if twin else new_id, created=twin.created if twin else push.time, former_ids=()
    )
    others = [seen for seen in twin.evidence if seen.pull != push.pull] if twin else []
    return _resting_on(memory, [push, *others])


def _is_twin(memory: Memory, proposal: Memory) -> bool:
    return (
        memory.source.origin is Origin.PULL_REQUEST and memory.kind is proposal.kind and same_places(memory, proposal)
    )


def _resting_on(memory: Memory, pushes: list[ChangeRef]) -> Memory:
    pushes = sorted(pushes, key=lambda push: -push.time)[:_MAX_PULLS_PER_MEMORY]
    return replace(
        memory,
        source=Source(Origin.PULL_REQUEST, pull=pushes[0].pull),
        evidence=tuple(pushes),
        updated=pushes[0].time,
        expires=pushes[0].time + LIFETIME_SECONDS,
        pending=True,
    )
