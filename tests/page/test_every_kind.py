"""One visit to every view of a repository that has every kind of memory, on SQLite and on Redis."""

import re
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from ghapp.web.page.local import Clone
from tests.page.everything import ONE_SIDED, STATED, history
from tests.page.visiting import sign_in_on_screen, words


@pytest.fixture(params=["sqlite", "redis"])
def site(request, github, page, lockstep, start_browsing):
    repo = github.create_repo("acme/everything")
    for files in history():
        repo.commit(files)
    if request.param == "sqlite":
        for fields in STATED:
            options = [f"--{name.replace('_', '-')}={value}" for name, value in fields.items() if name != "citations"]
            assert lockstep("remember", *options, "--cite", *fields["citations"], at=repo.git.path).said
        page.goto(url := start_browsing(repo.git.path))
        return SimpleNamespace(
            repo=repo, url=url, settle=bool, erase=lambda id: lockstep("forget", "--erase", id, at=repo.git.path).said
        )
    hosted, service = request.getfixturevalue("hosted"), request.getfixturevalue("served")
    repo.install()
    service.settle()

    def api(method, path, **options):
        service.api(method, f"/memory/v0/acme/everything{path}", "writer", **options).raise_for_status()

    for fields in STATED:
        api("PUT", "", json=fields)
    page.goto(hosted.url)
    page.get_by_role("link", name="Sign in with GitHub").click()
    sign_in_on_screen(page, "writer")
    page.get_by_role("link", name="acme/everything").click()
    return SimpleNamespace(
        repo=repo, url=page.url, settle=service.settle, erase=lambda id: api("DELETE", f"/memories/{id}/text")
    )


def links(locator):
    return locator.evaluate_all("links => links.map(link => new URL(link.getAttribute('href'), location).href)")


def listed(page, url):
    """The count that a list states, and its memories. Fetching is much quicker than showing."""
    html = page.request.get(url).text()
    return int(re.search(r'id="found">(\d+)', html)[1]), re.findall(r'class="fact" href="([^"]+)"', html)


def check_the_kinds(page, url):
    kinds = page.get_by_label("Kind").locator("option").evaluate_all("options => options.map(one => one.value)")[1:]
    assert {*kinds} >= {"value", "declared", "rule", "convention", "note", "list", "sync"}
    lists = [listed(page, f"{url}?kind={kind}") for kind in kinds]
    assert sum(count for count, _ in lists) == int(page.locator("nav .count").inner_text())
    for _, memories in lists:
        assert "card excerpt" in page.request.get(urljoin(url, memories[0])).text()


def check_the_counts(page):
    arcs = page.locator(".map a:has(path)")
    promised = dict(zip(links(arcs), arcs.locator("title").all_text_contents(), strict=True))
    assert promised
    for url, title in promised.items():
        count, memories = listed(page, url)
        assert count == len(memories) == int(title.split()[-2])


def check_the_filters(page, url):
    page.goto(url)
    page.get_by_label("Search words").fill("py")
    page.get_by_label("Kind").select_option("declared")
    page.get_by_role("button", name="Search").click()
    page.locator(".map a:has(circle)").first.click()
    expect(page.locator(".chip")).to_contain_text(["Words py", "Citing", "Kind declared"])
    page.get_by_role("link", name="Remove the filter Kind").click()
    expect(page.locator(".chip")).to_contain_text(["Words py", "Citing"])
    for _ in range(3):
        page.go_back()
    expect(page.locator(".chip")).to_have_count(0)
    expect(page.get_by_label("Search words")).to_have_value("")
    expect(page.get_by_label("Kind")).to_have_value("")
    page.get_by_label("Folder or file").fill("./roles.txt")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("1 memory")


def test_every_view_tells_the_truth(page, site):
    def out_of_step():
        """A visit has a worker read the branch again, where that is due."""
        page.request.get(f"{site.url}/out-of-step")
        site.settle()
        page.goto(f"{site.url}/out-of-step")
        return " ".join(page.locator("main").inner_text().split())

    assert page.locator("#found").inner_text() == f"{page.locator('nav .count').inner_text()} memories"
    check_the_kinds(page, site.url)
    check_the_counts(page)
    check_the_filters(page, site.url)
    assert "Nothing is known to be out of step" in out_of_step()

    for behind in ("clients/c0.py", "tool/options.md", "README.md:3"):
        site.repo.push(ONE_SIDED[behind])
    site.settle()
    said = out_of_step()
    assert "sticky-query" in said and "docs/guide.md" in said and "Newer clients/c7.py:1 3.9.0" in said
    assert said.count('+ API_VERSION = "3.9.0"') == 14 and "Behind clients/c7.py" not in said
    assert page.locator("nav .warn").inner_text() == str(said.count("Behind"))

    assert not page.get_by_role("alert").count()  # such as of a row that cannot be read
    page.locator(".fact", has_text="API_VERSION").click()
    expect(page.locator("#out-of-step")).to_contain_text("do not agree")
    assert "3.9.0" in "".join(page.locator(".excerpt").all_inner_texts())
    assert "intact" not in page.locator("main").inner_text()

    memory = page.url
    page.get_by_role("button", name="Forget this memory").click()
    site.repo.push({"notes.txt": "Later.\n"})
    site.settle()
    assert "3.9.0" not in out_of_step()
    page.goto(memory)
    page.get_by_role("button", name="Restore").click()
    assert "3.9.0" in out_of_step()
    site.erase(re.search(r"\w+$", memory)[0])
    said = out_of_step()
    assert "3.9.0" not in said and "docs/guide.md" in said


def test_whatever_check_called_an_error_is_out_of_step_once_pushed(github, lockstep):
    repo, errors = github.create_repo("acme/everything"), {}
    for files in history():
        repo.commit(files)
    for behind, change in ONE_SIDED.items():
        before, after = repo.head, repo.commit(change)
        report = lockstep("check", "--json", "--base", before, "--head", after, at=repo.git.path).json
        missed = [finding["missed"] for finding in report["findings"] if finding["level"] == "comment"]
        errors[behind] = {f"{place['path']}:{place['line']}".removesuffix(":0") for place in missed}
    assert [behind for behind, places in errors.items() if not any(place.startswith(behind) for place in places)] == []

    clone = Clone(repo.git.path, "me")
    page = TestClient(clone.app()).get(f"http://127.0.0.1/{clone.secret}/out-of-step")

    listed = set(re.findall(r"Behind (\S+)", words(page)))
    assert {behind: places - listed for behind, places in errors.items() if not places <= listed} == {}
