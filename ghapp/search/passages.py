"""Chooses the passages that are most worth their room."""

from collections import Counter
from collections.abc import Sequence
from math import exp

from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.memory.model import Memory
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.review.passage import Passage
from ghapp.search.blocks import MAX_LINE_LENGTH, blocks_of, heading_above, shown_lines
from ghapp.search.files import file_features, ranked_once_read
from ghapp.search.odds import WEIGHTS, ranked
from ghapp.search.query import query_of
from ghapp.search.spots import Block, blocks_in
from ghapp.text.names import NAME, folded, folded_content, is_compound
from ghapp.text.secrets import without_credentials
from ghapp.text.vocabulary import may_have
from ghapp.text.words import spellings_in

BUDGET = 20_000  # characters
_FOR_THE_FILE = 0.3  # what a file's first block is worth, beside the very spot: a reader may find that from there
_JOINED_LINES = 60
_NAMES = 5
_RARE = 0.3
_OFTEN = 0.5  # the feature `follows`, at a quarter of a file's changes


def related_passages(
    comparison: Comparison, memories: Sequence[Memory], config: Config, budget: int = BUDGET
) -> tuple[Passage, ...]:
    """The best file's first. Their text has at most `budget` characters, before credentials are withheld."""
    files = ranked_once_read(comparison, memories, config)
    worths = []
    for path in files:
        blocks = blocks_in(comparison, path)
        chances = ranked(dict(enumerate(block.features for block in blocks)), WEIGHTS["blocks"])
        for place, (at, chance) in enumerate(chances.items()):
            worth = exp(files[path]) * (exp(chance) + (0 if place else _FOR_THE_FILE))
            worths.append((worth / blocks[at].size, path, blocks[at]))
    chosen: dict[str, list[Block]] = {path: [] for path in files}
    for _, path, block in sorted(worths, key=lambda worth: -worth[0]):
        if block.size <= budget:
            budget -= block.size
            chosen[path].append(block)
    passages = [_passage(comparison, path, span) for path, blocks in chosen.items() for span in _joined(blocks)]
    return tuple(replace(passage, why=_why(passage, comparison)) for passage in passages)


def passage_around(comparison: Comparison, path: str, line: int) -> Passage | None:
    """The block that holds a line of the head, or the nearest one. None where there is no text."""
    document = comparison.head.document(path)
    if not document or not document.lines:
        return None
    blocks = blocks_of(document.lines)
    return _passage(comparison, path, next((span for span in blocks if line <= span.stop), blocks[-1]))


def _joined(blocks: list[Block]) -> list[range]:
    """Neighbours become one, which stands where the best of them did."""
    joined: list[range] = []
    for span in sorted((block.lines for block in blocks), key=lambda span: span.start):
        if joined and joined[-1].stop == span.start and span.stop - joined[-1].start <= _JOINED_LINES:
            span = range(joined.pop().start, span.stop)
        joined.append(span)
    return sorted(joined, key=lambda whole: next(at for at, block in enumerate(blocks) if block.lines.start in whole))


def _why(passage: Passage, comparison: Comparison) -> str:
    """It quotes only the passage, which holds no credential."""
    query = query_of(comparison)
    spellings = spellings_in(passage.text)
    word = next((word for word in query.worth if word in spellings and query.index.rarity[word] > _RARE), "")
    if word in query.removed:
        return f"still mentions {spellings[word]}"
    reasons = [f"mentions {spellings[word]}"] if word else []
    if file_features(comparison).get(passage.path, {}).get("follows", 0) > _OFTEN:
        reasons.insert(0, "often changes with these files")
    return ", and ".join(reasons) or "may be related by its words or its history"


def _passage(comparison: Comparison, path: str, span: range) -> Passage:
    document = comparison.head.document(path)
    assert document
    lines = shown_lines(document.lines[span.start : span.stop])
    names = _new_names(comparison)
    present = tuple(name for name in names if folded(name) in folded_content(document))
    return Passage(
        path,
        span.start + 1,
        span.stop,
        why="",
        text="\n".join(lines),
        heading=shown_lines([heading_above(document.lines, span.start)])[0],
        present=present,
        absent=tuple(name for name in names if name not in present),
    )


@once_per_review
def _new_names(comparison: Comparison) -> list[str]:
    """Those of several words that the edited files did not have, the most used first."""
    counts: Counter[str] = Counter()
    for file in query_of(comparison).files:
        had = comparison.vocabularies.of_file(comparison.base, file.old_path or "")
        added = "\n".join(line[: MAX_LINE_LENGTH * 10] for hunk in file.hunks for line in hunk.added)[:20_000]
        names = Counter(NAME.findall(without_credentials(added, " ")))
        counts.update({name: count for name, count in names.items() if is_compound(name) and not may_have(had, name)})
    return list({folded(name): name for name, _ in counts.most_common(_NAMES)}.values())
