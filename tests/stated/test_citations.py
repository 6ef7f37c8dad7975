import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghapp.errors import LockstepError
from ghapp.memory.anchors import cite, locate
from ghapp.memory.model import Citation
from ghapp.stated.citations import citations_in, parse_citations
from ghapp.text.document import Document
from tests.stated.statements import Files

names = st.from_regex(r"[\w@+é-][\w .@+é-]{0,8}[a-z]", fullmatch=True)
paths = st.lists(names, min_size=1, max_size=4).map("/".join)
lines = st.integers(1, 10**6)
citations = st.one_of(
    st.builds(Citation, paths),
    st.builds(Citation, paths, lines),
    st.builds(lambda path, line, more: Citation(path, line, line + more), paths, lines, lines),
)


@given(st.lists(citations, max_size=5, unique=True), st.sampled_from([",", ", ", " ,\r\n"]))
def test_labels_parse_back(cited, separator):
    labels = [citation.label for citation in cited]
    assert parse_citations(separator.join(labels)) == parse_citations(labels) == cited


@given(st.text(alphabet="ab/.:,-#L019 \\\0é\n", max_size=20) | st.text(max_size=20))
def test_any_text_gives_places_inside_the_repository_or_a_refusal(text):
    try:
        parsed = parse_citations(text)
    except LockstepError as refusal:
        assert "citation" in str(refusal)
        return
    for citation in parsed:
        assert not {"", ".", ".."} & set(citation.path.removesuffix("/").split("/"))
        assert citation.end_line == 0 or citation.end_line > citation.line > 0


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("./a.py:3", ["a.py:3"]),
        ("a.py#L3-L7", ["a.py:3-7"]),
        ("`a.py:3:14`", ["a.py:3"]),
        ("a.py:3-3, a.py:3", ["a.py:3"]),
        ("a.py:3,7-9", ["a.py:3", "a.py:7-9"]),
        ("docs/", ["docs/"]),
    ],
)
def test_usual_spellings(written, meant):
    assert [citation.label for citation in parse_citations(written)] == meant


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("a.py:0", "counted from 1"),
        ("a.py:9-3", "a.py:3-9"),
        ("../a.py:1", "inside the repository"),
        ("/a.py", "inside the repository"),
        (":3", "names no file"),
        (",".join(f"a.py:{line}" for line in range(1, 52)), "at most 50"),
    ],
)
def test_refusals_say_what_to_write(written, advice):
    with pytest.raises(LockstepError, match=advice):
        parse_citations(written)


def test_citations_are_picked_out_of_a_sentence():
    tree = Files({"Makefile": "all:", "docs/a b.md": "x", "README.md": "x"})
    said = "At 10:30 (Makefile:1), `docs/a b.md:1` and typo.py:3. Not README.md, localhost:80 or http://a.io/b:1"
    assert citations_in(said, tree) == ["Makefile:1", "docs/a b.md:1", "typo.py:3"]
    assert citations_in("Keep README.md and the docs short.", tree) == ["README.md"]


def lock_file(**versions):
    entries = (f'[[package]]\nname = "{name}"\nversion = "{v}"\nsource = "index"\n\n' for name, v in versions.items())
    return Document("".join(entries).splitlines())


def test_a_lookalike_is_followed_by_its_name_and_never_replaced_by_its_neighbour():
    citation = cite("x.lock", lock_file(alpha="1.0.0", beta="2.0.0", gamma="3.0.0"), 8, value="2.0.0", column=11)
    assert locate(citation, lock_file(aardvark="2.0.0", alpha="1.0.0", beta="2.1.0", gamma="3.0.0")) == 13
    assert locate(citation, lock_file(alpha="1.0.0", gamma="3.0.0")) is None
    assert locate(citation, lock_file(alpha="1.0.0", delta="4.0.0", gamma="3.0.0")) is None


def test_a_line_is_found_when_all_its_neighbours_were_rewritten():
    def suite(check, names):
        return Document([line for name in names for line in (f"# {name} case", *[check] * 3, "run()", *[check] * 3)])

    citation = cite("t.py", suite("t.equal()", ["first", "second", "third"]), 13)
    assert locate(citation, suite("assert_equal()", ["new", "first", "second", "third"])) == 21
