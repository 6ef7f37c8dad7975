"""A value's fix is what a person would write, or there is none."""

import pytest

from tests.support.reviewing import fixes, review, teach

VERSIONS = ("1.2.1", "1.2.2", "1.2.3")


def said(repo):
    return [(finding.level, finding.expected) for finding in review(repo).findings]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("flask==<>\n", "quart==0.19.4\n"),
        ("- name: flask\n  version: <>\n", "- name: quart\n  version: 0.19.4\n"),
    ],
    ids=["on the line", "above it"],
)
def test_a_package_does_not_get_the_version_of_its_replacement(repo, before, after):
    teach(repo, {"needs.yml": before, "setup.cfg": "    flask==<>\n"}, *VERSIONS)
    repo.write({"needs.yml": after})
    assert said(repo) == [("hint", None)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("^1.2.3", []),
        (">=1.0,!=1.2.3", []),
        ("^1.3.0", [("comment", '"react": "^1.3.0"')]),
        ("v1.3.0", [("comment", '"react": "^1.3.0"')]),
    ],
)
def test_an_operator_is_no_part_of_the_version(repo, written, expected):
    teach(repo, {"app.json": '"react": "<>"\n', "web.json": '"react": "^<>"\n'}, *VERSIONS)
    repo.replace("1.2.3", written, "app.json")
    assert said(repo) == expected


@pytest.mark.parametrize(("version", "expected"), [("1.10.0", "requests>=1.10.0,<2"), ("2.0.1", None)])
def test_a_range_is_not_made_empty(repo, version, expected):
    teach(repo, {"pins.txt": "requests==<>\n", "needs.txt": "requests>=<>,<2\n"}, *VERSIONS)
    repo.replace("1.2.3", version, "pins.txt")
    assert fixes(repo) == {"needs.txt:1": expected}


@pytest.mark.parametrize("reference", ["main", "v1"])
def test_only_the_same_reference_follows_a_version_to_a_branch(repo, reference):
    uses = "uses: acme/tool@v<>\n"
    teach(repo, {"README.md": uses, "guide.md": uses, "version.go": 'const Version = "v<>"\n'}, *VERSIONS)
    repo.replace("v1.2.3", reference, "README.md")
    assert fixes(repo) == {"guide.md:1": f"uses: acme/tool@{reference}"}


@pytest.mark.parametrize(
    "text", ['export const version = pkg.version ?? "0.0.0";\n', '// Needs Node version 18.0\nexport * from "./pkg";\n']
)
def test_a_version_that_is_no_longer_written_out_asks_for_nothing(repo, text):
    teach(repo, {"index.ts": 'export const version = "<>";\n', "package.json": '"version": "<>"\n'}, *VERSIONS)
    repo.write({"index.ts": text})
    assert fixes(repo) == {}


@pytest.mark.parametrize(("above", "lead"), [("- name: Fetch\n", "  "), ("", "- ")])
def test_a_pin_takes_its_hash_and_its_version_together(repo, above, lead):
    pins = [f"{digit * 20}{'ab' * 10} # v4.1.{digit}" for digit in "1234"]
    teach(repo, {"test.yml": "- uses: tools/fetch@<>\n", "ship.yml": f"{above}{lead}uses: tools/fetch@<>\n"}, *pins[:3])
    repo.replace(pins[2], pins[3], "test.yml")
    [finding] = review(repo).findings
    assert finding.expected == f"{lead}uses: tools/fetch@{pins[3]}"
