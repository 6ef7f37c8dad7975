"""A page's links and its table of contents follow its sections."""

import pytest

from ghapp.render.findings import headline
from ghapp.render.withholding import screened
from tests.support.reviewing import append, believing, fixes, only_comment, review  # noqa: F401

GUIDE = "# Guide\n\n## Install\n\nRun it.\n\n## Proxy settings\n\nSet it.\n\n## Logging\n\nRead it.\n"
INDEX = "See [this](guide.md#install), [that](guide.md#logging) and [proxies](guide.md#proxy-settings).\n"
CONTENTS = "- [Install](#install)\n- [Proxy settings](#proxy-settings)\n- [Logging](#logging)\n"


def test_a_renamed_section_is_followed_in_the_links_to_it(repo):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX, "other/index.md": INDEX, "other/guide.md": GUIDE})
    repo.replace("## Proxy settings", "## Using a proxy", "docs/guide.md")
    assert fixes(repo) == {"docs/index.md:1": INDEX.strip().replace("proxy-settings", "using-a-proxy")}


@pytest.mark.parametrize("heading", ["### Proxy Settings", '## Proxies <a id="proxy-settings"></a>'])
def test_a_section_that_keeps_its_anchor_breaks_no_link(repo, heading):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX})
    repo.replace("## Proxy settings", heading, "docs/guide.md")
    assert fixes(repo) == {}


@pytest.mark.parametrize(("link", "meant"), [("guide.md#loging", "#logging"), ("guides.md", "guide.md")])
def test_a_new_link_must_lead_somewhere(repo, link, meant):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX})
    append(repo, "docs/index.md", f"\nAlso [logs]({link}).\n")
    finding = only_comment(repo)
    assert (finding.missed.line, headline([finding])) == (3, "1 link leads nowhere.")
    assert finding.message.endswith(f"Did you mean {meant}?")


@pytest.mark.parametrize(
    "text", ["[logs](guide#logging)", "[logs](guide.html)", "`[logs](nowhere.md)`", "```\n[logs](nowhere.md)\n```"]
)
def test_a_link_as_a_site_spells_it_or_in_an_example_is_not_dead(repo, text):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX})
    append(repo, "docs/index.md", f"\n{text}\n")
    assert fixes(repo) == {}


def test_a_link_that_was_dead_already_is_not_blamed_on_the_change(repo):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX + "Old [notes](notes.md).\n"})
    repo.replace("Old", "Older", "docs/index.md")
    assert fixes(repo) == {}


def test_a_new_section_belongs_in_the_table_of_contents(repo):
    repo.commit({"guide.md": CONTENTS + GUIDE})
    append(repo, "guide.md", "\n## Metrics\n\nCount it.\n")
    finding = only_comment(repo)
    assert (finding.new, finding.missed.line) == ("#metrics", 3)


@pytest.mark.parametrize("heading", ['<a id="count"></a>\n## Metrics', '## Metrics\n<a name="count"></a>'])
def test_its_entry_may_lead_to_an_anchor_that_was_set_by_hand(repo, heading):
    repo.commit({"guide.md": CONTENTS + GUIDE})
    repo.write({"guide.md": f"{CONTENTS}- [Metrics](#count)\n{GUIDE}\n{heading}\n\nCount it.\n"})
    assert fixes(repo) == {}


def test_a_heading_above_the_table_of_contents_does_not(repo):
    repo.commit({"guide.md": CONTENTS + GUIDE.removeprefix("# Guide")})
    repo.write({"guide.md": "## Welcome\n\n" + repo.read("guide.md")})
    assert fixes(repo) == {}


def test_a_section_below_the_listed_depth_does_not(repo):
    repo.commit({"guide.md": CONTENTS + GUIDE})
    append(repo, "guide.md", "\n### Levels\n\nPick one.\n")
    assert fixes(repo) == {}


@pytest.mark.parametrize("heading", ["## Install", "## Proxies {#proxy}"])
def test_a_link_is_not_fixed_with_an_anchor_that_leads_elsewhere(repo, heading):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX})
    repo.replace("## Proxy settings", heading, "docs/guide.md")
    assert fixes(repo) == {"docs/index.md:1": None}


@pytest.mark.usefixtures("believing")
def test_a_token_in_a_dead_link_is_not_quoted(repo):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX})
    append(repo, "docs/index.md", "\n[Sign in](guide.md#token=a8Fk29xLq0Zp)\n")
    assert "a8Fk29" not in repr(screened(only_comment(repo)))


def test_a_long_page_of_dead_links_is_reviewed_whole(repo):
    """Work that grows with the square of the links, or of the blank lines, would take hours."""
    repo.commit({"guide.md": GUIDE + "\n" * 50_000 + "The end.\n"})
    repo.write({"index.md": "".join(f"- [Part](guide.md#part{number})\n" for number in range(1000))})
    verdict = review(repo)
    assert len(verdict.findings) + len(verdict.rejected) == 1000


def test_a_link_without_an_ending_may_lead_to_a_page_in_another_format(repo):
    repo.commit({"docs/guide.md": GUIDE, "docs/index.md": INDEX, "docs/start.rst": "Start\n=====\n"})
    append(repo, "docs/index.md", "\n[First](start), and [then](finish).\n")
    [finding] = review(repo).findings
    assert "links to finish" in finding.message


@pytest.mark.parametrize(("title", "fixed"), [("Using C#", "- [Using C#](#using-c)"), ("Logging", None)])
def test_a_new_title_is_taken_whole_unless_another_section_has_it(repo, title, fixed):
    repo.commit({"guide.md": f"{CONTENTS}\n{GUIDE}"})
    repo.replace("## Proxy settings", f"## {title}", "guide.md")
    assert fixes(repo) == {"guide.md:2": fixed}
