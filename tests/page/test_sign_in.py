import re

import httpx

from ghapp.review.holdout import Merged
from ghapp.service.keys import HostKeys
from ghapp.service.repositories import Repositories
from tests.page.visiting import authorised, sign_in, token_in


def test_reading_needs_read_access_and_changing_needs_write_access(hosted, github, browser):
    public = github.create_repo("acme/open", private=False)
    public.commit({"a": "a"})
    public.install()
    Repositories(hosted.app.state.redis, github.url).keep(public.id, public.installation.id)
    hosted.repo.roles |= {"triager": "triage", "keeper": "maintain"}
    memory = f"{hosted.page}/memories/{hosted.memory.id}"
    views = (hosted.page, f"{hosted.page}/out-of-step", f"{hosted.page}/forgotten", f"{hosted.page}/sleeping", memory)
    expected = {"reader": (200, 403), "triager": (200, 403), "colleague": (404, 404)}
    expected |= dict.fromkeys(("writer", "keeper", "maintainer"), (200, 200))

    for login, (reads, changes) in expected.items():
        browser.cookies.clear()
        form = {"token": token_in(sign_in(browser, f"{hosted.url}/repos/acme/open", login))}
        pages = [browser.get(view) for view in views]
        assert {page.status_code for page in pages} == {reads}, login
        assert ("API_VERSION" in pages[-1].text) == (reads == 200)
        assert ("Forget this memory" in pages[-1].text) == (changes == 200)
        assert browser.post(f"{memory}/forget", data=form).status_code == changes, login
        assert bool(hosted.store.forgotten()) == (changes == 200)
        hosted.store.forget(hosted.memory.id, "someone")
        assert browser.post(f"{memory}/restore", data=form).status_code == changes, login
        if changes != 200:
            hosted.store.restore(hosted.memory.id, "someone")
        assert not hosted.store.forgotten()

    assert browser.get(f"{hosted.url}/repos/acme/nothing").status_code == 404
    assert browser.post(f"{memory}/forget", data={"token": "another site's guess"}).status_code == 403
    browser.cookies.clear()
    assert browser.post(f"{memory}/forget", data=form).status_code == 401
    assert all(browser.get(view).url.path == "/login/oauth/authorize" for view in views)
    assert sign_in(browser, hosted.page, "stranger").status_code == 404
    assert not hosted.store.forgotten()


def test_a_sign_in_works_once_in_its_own_browser_and_leads_only_to_our_pages(hosted, browser):
    callback = authorised(browser, f"{hosted.url}/sign-in?next=//elsewhere.example/", "reader").headers["location"]
    assert httpx.get(callback, trust_env=False).status_code == 403
    assert browser.get(callback.replace("state=", "state=0")).status_code == 403
    started = dict(browser.cookies)

    finished = browser.get(callback, follow_redirects=False)

    assert finished.headers["location"] == "/"
    assert re.search("lockstep_session=.*HttpOnly.*SameSite=lax", finished.headers["set-cookie"])
    assert "already used" in httpx.get(callback, cookies=started, trust_env=False).text


def test_a_session_keeps_no_readable_token_and_ends_with_sign_out_or_revocation(hosted, github, browser):
    page, redis = sign_in(browser, f"{hosted.page}?q=api+version", "reader"), hosted.app.state.redis
    assert page.url == f"{hosted.page}?q=api+version"
    [token] = [token for token in github.tokens if token.startswith("ghu_")]
    kept = [*redis.keys(), *(redis.get(key) for key in redis.keys("*:session:*"))]
    assert token not in str([*kept, *browser.cookies.values(), page.text])

    assert browser.post(f"{hosted.url}/sign-out").status_code == 403
    assert "signed out" in browser.post(f"{hosted.url}/sign-out", data={"token": token_in(page)}).text
    assert browser.get(hosted.page, follow_redirects=False).status_code == 303

    browser.cookies.clear()
    sign_in(browser, hosted.page, "reader")
    github.tokens.clear()
    redis.delete(*redis.keys("*:api:*:acme/widgets"))  # as happens within a minute
    assert browser.get(hosted.page).status_code == 401
    assert not redis.keys("*:session:*")


def test_an_operators_mistakes_are_explained(hosted, github, browser):
    github.app.client_secret = "another"
    refused = sign_in(browser, hosted.page, "reader")
    assert refused.status_code == 502 and "the client secret" in refused.text

    hosted.app.state.settings.client_id = ""
    off = browser.get(hosted.page)
    assert off.status_code == 503 and "lockstep doctor" in off.text


def test_the_page_reads_the_branch_that_teaches_and_shows_the_holdout(hosted, github, browser):
    repo, taught = hosted.repo, hosted.repo.head
    repo.set_branch("develop", taught)
    repo.commit({"notes.txt": "later\n"})
    hosted.app.state.redis.set(HostKeys(github.url).teaching(repo.id), "develop")
    hosted.store.save_holdout(1, Merged(held_out=True, findings=2, fixed=1))

    assert "too few to tell" in sign_in(browser, hosted.page, "reader").text
    assert f"/blob/{taught}/" in browser.get(f"{hosted.page}/memories/{hosted.memory.id}").text
