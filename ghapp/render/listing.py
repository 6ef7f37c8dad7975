"""Memories as `lockstep memories` lists them."""

from collections.abc import Callable, Collection, Iterator, Sequence

from ghapp.memory.model import Citation
from ghapp.memory.verification import Spot, Status, Verified
from ghapp.render.markdown import counted
from ghapp.render.style import BOLD, CYAN, DIM, RED, YELLOW, Style
from ghapp.render.withholding import screened_verified
from ghapp.review.checklist import Checklist

MAX_PLACES = 5
_MAX_PADDING = 60
NO_MEMORIES = "No memories yet. They come from the default branch's history, LINT markers and `lockstep remember`."


def memory_listing(
    memories: Sequence[Verified],
    style: Style,
    locate: Callable[[str], str] = str,
    left_out: int = 0,
    sleeping: Collection[str] = (),
) -> Iterator[str]:
    """Those that are out of step come last, where a terminal leaves them in view."""
    for verified in sorted(memories, key=lambda verified: verified.out_of_step):
        yield from _memory_lines(screened_verified(verified), style, locate, verified.memory.id in sleeping)
        yield ""
    if left_out:
        yield f"Left out: {counted(left_out, 'memory', 'memories')} too weak or said already. Add --all to see them."
    drifted = sum(verified.out_of_step for verified in memories)
    total = counted(len(memories), "memory", "memories")
    yield f"{total}, {style(f'{drifted} out of step', BOLD, RED)}." if drifted else f"{total}."


def checklist_listing(checklist: Checklist, style: Style, locate: Callable[[str], str]) -> Iterator[str]:
    if checklist.places:
        yield style("Places that such a task touches", BOLD) + " (found by a search, the likeliest first)"
        yield from (f"  {style(locate(path), CYAN)}: {why}" for path, why in checklist.places.items())
        yield ""
    if example := checklist.example:
        yield f"{style('For example', BOLD)} {style(example.commit[:9], YELLOW)} {style(example.title)}"
        yield from (f"  {style(locate(path))}" for path in checklist.example_paths)
        if hidden := len(example.paths) - len(checklist.example_paths):
            yield f"  and {counted(hidden, 'more file')}"
        yield ""
    if steps := checklist.steps:
        yield f"{style('The guide says', BOLD)} at {style(f'{locate(steps.path)}:{steps.line}', CYAN)}"
        yield from (f"  {style(line)}".rstrip() for line in steps.text.rstrip().split("\n"))
        yield ""


def _memory_lines(verified: Verified, style: Style, locate: Callable[[str], str], is_sleeping: bool) -> Iterator[str]:
    memory = verified.memory
    flag = "  " + style("out of step", BOLD, RED) if verified.out_of_step else ""
    flag += "  " + style("sleeping", DIM) if is_sleeping else ""
    # A learned memory's subject only shortens its fact.
    has_own_subject = memory.is_stated or memory.is_quoted
    title, *rest = dict.fromkeys((memory.subject, memory.fact) if has_own_subject else (memory.fact,))
    yield f"{style(memory.short_id, YELLOW)} {style(memory.kind, CYAN)}  {style(title, BOLD)}{flag}"
    yield from ("  " + style(fact) for fact in rest)
    shown = verified.spots if verified.out_of_step else verified.spots[:MAX_PLACES]
    labels = [Citation(locate(seen.path), seen.line, seen.end_line).label for seen in shown]
    width = min(_MAX_PADDING, max(map(len, labels), default=0))
    for label, seen in zip(labels, shown, strict=True):
        details = [style(seen.value, RED) if verified.out_of_step else style(seen.value), style(_remark(seen), DIM)]
        yield "  ".join(["  ", style(label.ljust(width)), *filter(None, details)]).rstrip()
    if hidden := len(verified.spots) - len(shown):
        yield f"    and {counted(hidden, 'more place')}"


def _remark(seen: Spot) -> str:
    if seen.status is not Status.GONE and seen.path != seen.citation.path:
        return f"({seen.status}; was in {seen.citation.path})"
    return "" if seen.status is Status.INTACT else f"({seen.status})"
