"""Telling which value an edit replaced, and which new line an old one became."""

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ghapp.git.patch import compare_lines
from ghapp.masking import shape
from ghapp.text.diff import FileChange
from ghapp.text.rewrites import rewrites_of
from ghapp.text.values import Swap, apply_swaps, follow_value, swaps_between

PART = st.integers(0, 120)
VALUES = st.one_of(
    st.integers(0, 10**6).map(str),
    st.builds("{}.{}".format, PART, PART),
    st.builds("{}.{}.{}{}".format, PART, PART, PART, st.sampled_from(["", "", "-rc.1", "b2", "-SNAPSHOT", ".dev0"])),
    st.dates().map(str),
    st.binary(min_size=4, max_size=20).map(lambda raw: f"{raw.hex()}1f"),
)
BEFORE = st.sampled_from(['version = "', "image: tool:v", "pip install tool==", "<version>", "", "sha256 ", "né à "])
AFTER = st.sampled_from(['"', "", "</version>", ".", ".tar.gz", "-linux", "/docs", " # keep"])
PIECES = [*"\"'`.-_ =:/", "1", "20", "1.2", "3.4.5", "rc1", "v", "a", "tool", "beta", "abc1234", "https://", "é"]
LINES = st.lists(st.sampled_from(PIECES), max_size=9).map("".join).map(str.strip)


@st.composite
def edited_lines(draw):
    pieces = draw(st.lists(st.sampled_from(PIECES), min_size=1, max_size=9))
    edited = list(pieces)
    for _ in range(draw(st.integers(1, 2))):
        edited[draw(st.integers(0, len(pieces) - 1))] = draw(st.sampled_from([*PIECES, ""]))
    quote = draw(st.sampled_from(["", '"']))
    return tuple(f"{quote}{''.join(line)}{quote}".strip() for line in (pieces, edited))


def file_change(old, new):
    return FileChange("file", "file", "old", "new", lambda: compare_lines(old, new))


@settings(max_examples=200)
@given(BEFORE, VALUES, VALUES, AFTER)
def test_a_replaced_value_is_found_whole(before, old, new, after):
    assume(old != new)
    assume(not (before.endswith("v") and "f" in old + new))  # a hash takes no prefix
    lines = before + old + after, before + new + after
    assert shape(lines[0]) == shape(f"\t{lines[1]} ")
    assert swaps_between(*lines) == [Swap(len(before), old, new)]


@settings(max_examples=600)
@given(edited_lines())
def test_swaps_that_are_found_make_the_new_line(lines):
    old, new = lines
    swaps = swaps_between(old, new)
    assert all(old[swap.column : swap.end] == swap.old != swap.new for swap in swaps)
    assert apply_swaps(old, swaps) == (new if swaps else old)


@given(st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=4), st.data())
def test_each_value_of_a_line_is_followed_to_its_successor(pairs, data):
    index = data.draw(st.integers(0, len(pairs) - 1))
    old, new = (", ".join(pair[side] for pair in pairs) for side in (0, 1))
    start, now = (sum(len(pair[side]) + 2 for pair in pairs[:index]) for side in (0, 1))
    assert follow_value(old, new, start, pairs[index][0]) == (now, pairs[index][1])


@settings(max_examples=200)
@given(st.lists(st.one_of(edited_lines(), st.tuples(LINES, LINES)), max_size=6), st.booleans())
def test_rewrites_pair_real_lines_one_to_one(pairs, reverse):
    old, new = [pair[0] for pair in pairs], [f"  {pair[1]}" for pair in pairs][:: -1 if reverse else 1]
    rewrites = rewrites_of(file_change(old, new))
    assert len({rewrite.new_line for rewrite in rewrites.values()}) == len(rewrites)
    for line, rewrite in rewrites.items():
        assert (old[line - 1], new[rewrite.new_line - 1].strip()) == (rewrite.old, rewrite.new)
        assert apply_swaps(rewrite.old, rewrite.swaps) == rewrite.new


@given(st.permutations(["flask", "click", "jinja", "redis", "httpx"]), st.lists(VALUES, min_size=5, max_size=5))
def test_lines_that_are_reordered_and_bumped_keep_their_identity(names, versions):
    old = [f"{name}==0.0.0.1" for name in sorted(names)]
    new = [f"{name}=={version}" for name, version in zip(names, versions, strict=True)]
    rewrites = rewrites_of(file_change(old, new))
    assert {line: rewrite.new_line for line, rewrite in rewrites.items()} == {
        line: names.index(name) + 1 for line, name in enumerate(sorted(names), 1)
    }
