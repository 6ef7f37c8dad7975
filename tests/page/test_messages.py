"""Whatever goes wrong in the App, the page says what it is in a person's words, and what to do next."""

import re
from pathlib import Path

import yaml
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from ghapp.credentials import registration_path
from ghapp.service import keys
from ghapp.store.backend import Row
from ghapp.store.tables import listing_tags
from ghapp.web.memory import rates
from tests.ops.unconfigured import form_of
from tests.page.visiting import sign_in, sign_in_on_screen, steps, token_in, words
from tests.service.releases import CONFIG
from tests.support.running import wait_for


def a_minute_passes(hosted):
    redis = hosted.app.state.redis
    redis.delete(*redis.keys("*:api:*:acme/*"), *redis.keys("*:suspended"))


def test_each_message_leads_on(page, hosted, github):
    github.create_repo("acme/open", private=False).commit({"a": "a"})
    hosted.repo.owner.saml_sessions = set()

    def take(label, heading):
        page.locator(".next").get_by_text(label).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading)

    page.goto(hosted.page)
    sign_in_on_screen(page, "reader")
    expect(page.get_by_role("heading")).to_have_text("You cannot see this repository")
    take("Single sign-on for acme", "Signed on")
    page.go_back()
    take("Sign out as reader", "You are signed out")
    take("Sign in with GitHub", "Authorize")
    page.get_by_role("button", name="Authorize").click()
    expect(page.locator(".fact")).to_be_visible()

    assert page.goto(f"{hosted.page}/no/such/view").status == 404
    take("All memories", "What changes together")
    page.goto(f"{hosted.url}/repos/acme/open")
    take("Install Lockstep", "Install")
    assert page.goto(f"{hosted.url}/nothing").status == 404
    take("Your repositories", "Your repositories")
    expect(page.get_by_role("listitem")).to_have_text(["acme/widgets"])

    github.tokens.clear()
    assert page.goto(f"{hosted.page}/memories/{hosted.memory.id}").status == 401
    assert "Bearer" not in page.content()
    take("Sign in with GitHub", "Authorize")
    page.get_by_role("button", name="Authorize").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert page.url.endswith(hosted.memory.id)


def test_two_links_opened_while_signed_out_both_work(hosted, browser):
    browser.cookies.set("user_session", "writer")
    wanted = [f"{hosted.page}/memories/{hosted.memory.id}", f"{hosted.page}/forgotten"]
    tabs = [browser.get(url) for url in wanted]
    first, second = (browser.post(form_of(tab)[0]) for tab in tabs)
    assert [first.url, second.url] == wanted
    assert browser.post(f"{wanted[0]}/forget", data={"token": token_in(first)}).is_success


def test_trouble_at_github_does_not_deny_a_change_or_show_the_apis_words(hosted, github, browser):
    memory = f"{hosted.page}/memories/{hosted.memory.id}"
    token = token_in(sign_in(browser, memory, "writer"))
    github.faults.disconnect("GET", "/repos/acme/widgets", times=None)

    said = words(browser.post(f"{memory}/forget", data={"token": token}))
    assert "Forgotten by writer" in said and "GitHub did not answer" in said and "Nothing was changed" not in said

    a_minute_passes(hosted)
    failed = browser.get(memory)
    assert failed.status_code == 503 and "Try again" in steps(failed)
    assert not re.search(r"Error\(|GET /", words(failed))


def test_a_browser_gets_pages_and_a_program_json(hosted, browser, data_dir):
    for method, path in (("GET", "/nothing"), ("GET", "/sign-out"), ("POST", "/repos/a/b/memories/abcd/explode")):
        assert "Your repositories" in steps(browser.request(method, hosted.url + path))
        assert "detail" in browser.request(method, hosted.url + path, headers={"Accept": "*/*"}).json()
    assert "Bearer" in browser.get(f"{hosted.url}/memory/v0/acme/widgets/recent").json()["detail"]

    data_dir.mkdir(exist_ok=True)
    registration_path(data_dir).write_text("{")
    settings = hosted.app.state.settings
    settings.app_id = settings.webhook_secret = settings.private_key = ""
    for path in ("/", "/repos/acme/widgets", "/sign-in", "/sign-in/callback"):
        said = words(browser.get(hosted.url + path))
        assert "lockstep doctor" in said and "credentials.json" not in said


def test_a_suspension_an_account_that_is_not_served_and_a_damaged_row_are_named(hosted, github, browser):
    github.suspend(hosted.repo.installation)
    hosted.store.backend.write([Row("learned", hosted.memory.id, b"{", listing_tags(hosted.memory))])
    said = words(sign_in(browser, hosted.page, "reader"))
    assert "installation is suspended" in said and "is damaged" in said
    assert "acme Lockstep is suspended" in words(browser.get(hosted.url))

    hosted.app.state.settings.allowed_accounts = frozenset({"other"})
    said = words(browser.get(hosted.page))
    assert "LOCKSTEP_ALLOWED_ACCOUNTS" in said and "not installed" not in said


def test_an_empty_page_says_why_it_is_empty(hosted, github, browser, request):
    repo = github.create_repo("acme/young")
    repo.commit({"a": "a"})
    repo.install(announce=False)
    url = f"{hosted.url}/repos/acme/young"
    assert "still learning" in words(sign_in(browser, url, "reader"))

    github.faults.fail(None, r"young\.git", 502, times=None)
    served = request.getfixturevalue("served")  # only now, since a worker would have learned at once
    repo.push({"b": "b"})
    wait_for(lambda: "failing to fetch" in words(browser.get(url)), "the page to tell of the failing fetch")
    github.faults.clear()

    for config, expected in (
        ("mode: off\n", "switched off"),
        ("sensitivty: high\n", "lockstep.yml:1"),
        (None, "found no places that change together"),
    ):
        repo.push({CONFIG: config})
        served.settle()
        said = words(browser.get(url))
        assert expected in said and "still learning" not in said and "failing" not in said


def test_behind_composes_port_one_callers_refused_tokens_stop_nobody_else(hosted, github, browser):
    compose = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())
    trusted = re.search(r":-(.*)\}", compose["services"]["web"]["environment"]["FORWARDED_ALLOW_IPS"])[1]
    gateway = TestClient(ProxyHeadersMiddleware(hosted.app, trusted), client=("172.18.0.1", 5000))
    for spent in ("192.0.2.7", "127.0.0.1"):
        hosted.app.state.redis.set(keys.rate("refused tokens", spent), rates.BAD_TOKENS.per_minute, ex=60)

    def status(forwarded_for):
        headers = {"Authorization": f"Bearer {github.user_token('reader')}", "X-Forwarded-For": forwarded_for}
        return gateway.get("/memory/v0/acme/widgets/enabled", headers=headers).status_code

    assert [status("192.0.2.7"), status("192.0.2.8, 192.0.2.7"), status("192.0.2.8")] == [429, 429, 200]
    assert sign_in(browser, hosted.page, "reader").is_success
