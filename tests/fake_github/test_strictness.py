"""The fake refuses what GitHub refuses. Scenario tests prove little without that."""

import time

import httpx
import jwt
import pytest

from tests.fake_github import replace
from tests.fake_github.github import private_key

THIRTY_LINES = "".join(f"line {number}\n" for number in range(1, 31))
ANNOTATION = {"path": "b.txt", "start_line": 1, "end_line": 1, "annotation_level": "warning", "message": "Here"}


def app_token(github, key=None, issued=-60, expires=540):
    now = int(time.time())
    claims = {"iss": str(github.app.id), "iat": now + issued, "exp": now + expires}
    return jwt.encode(claims, key or github.app.private_key, "RS256")


def client(url, token):
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)


def mint(repo, **narrowing):
    with client(repo.github.api_url, app_token(repo.github)) as app:
        return app.post(f"/app/installations/{repo.installation.id}/access_tokens", json=narrowing)


def bot(repo, **narrowing):
    return client(repo.api_url, mint(repo, **narrowing).json()["token"])


@pytest.fixture
def pull(github):
    repo = github.create_repo()
    repo.commit({"a.txt": THIRTY_LINES, "b.txt": "untouched\n"})
    repo.install()
    return repo.open_pull({"a.txt": THIRTY_LINES.replace("line 10\n", "ten\n").replace("line 25\n", "")})


def post_review(api, *places, **fields):
    comments = [{"path": "a.txt", "body": "Look", **place} for place in places]
    return api.post("/pulls/1/reviews", json={"event": "COMMENT", "body": "Hi", "comments": comments, **fields})


def test_jwts(github):
    def status(**options):
        return client(github.api_url, app_token(github, **options)).get("/app").status_code

    assert status() == 200
    assert {status(key=private_key("other")), status(issued=30), status(expires=-1), status(expires=700)} == {401}


def test_tokens_are_narrowed_and_run_out(github, pull):
    repo, sibling = pull.repo, github.create_repo(f"{pull.repo.owner.login}/sibling")
    sibling.install()
    assert mint(repo, permissions={"contents": "write"}).status_code == 422
    assert bot(repo, repository_ids=[sibling.id]).get("/pulls/1").status_code == 404
    refused = post_review(bot(repo, permissions={"pull_requests": "read"}))
    assert (refused.status_code, refused.headers["X-Accepted-GitHub-Permissions"]) == (403, "pull_requests=write")
    api = bot(repo)
    github.suspend(repo.installation)
    assert api.get("/pulls/1").status_code == 403
    github.unsuspend(repo.installation)
    assert api.get("/pulls/1").status_code == 200
    github.clock_skew = 3601
    assert api.get("/pulls/1").status_code == 401


def test_people_see_what_their_role_allows(github, pull):
    repo = pull.repo
    repo.roles["lead"] = "maintain"

    def look(login):
        return client(github.api_url, github.user_token(login)).get(repo.api_url)

    assert look("outsider").status_code == 404
    assert [look(login).json()["permissions"]["push"] for login in ("reader", "writer")] == [False, True]
    repo.private, api = False, bot(repo)
    logins = ("lead", "outsider", github.bot.login)
    seen = [api.get(f"/collaborators/{login}/permission").json()["permission"] for login in logins]
    assert seen == ["write", "read", "none"]


def test_one_comment_off_the_diff_refuses_the_whole_review(pull):
    api = bot(pull.repo)
    for place in (
        {"line": 6},
        {"line": 14},
        {"line": 28},
        {"line": 1, "path": "b.txt"},
        {"line": 10, "start_line": 10},
        {"line": 23, "start_line": 10},
        {"line": 10, "body": "x" * 65_537},
    ):
        assert post_review(api, {"line": 10}, place).status_code == 422, place
    assert pull.reviews == pull.review_comments == []
    assert post_review(api, {"line": 13, "start_line": 7}, {"line": 28, "side": "LEFT"}).status_code == 200
    analysed = pull.head
    pull.force_push({"a.txt": replace("line 10\n", "TEN\n")})
    assert post_review(api, {"line": 10}, commit_id=analysed).status_code == 422
    assert post_review(api, event=None).json()["state"] == "PENDING"
    assert post_review(api).status_code == 422


def test_comments_follow_their_line_until_it_changes(pull):
    comment = pull.comment_on_line("reader", "Why?", "a.txt", 10)
    pull.push({"a.txt": lambda text: "new\nnew\n" + text})
    assert pull.current_line(comment) == 12
    pull.push({"a.txt": replace("ten", "TEN")})
    assert pull.current_line(comment) is None


def test_check_run_limits(pull):
    api = bot(pull.repo)
    run = api.post("/check-runs", json={"name": "A", "head_sha": pull.head}).json()

    def update(output=None, **fields):
        fields |= {"output": {"title": "T", "summary": "S", **output}} if output else {}
        return api.patch(f"/check-runs/{run['id']}", json=fields).status_code

    assert (update({"summary": "é" * 32_768}), update({"summary": "e" * 65_535})) == (422, 200)
    assert [update({"annotations": [ANNOTATION] * count}) for count in (51, 50, 50)] == [422, 200, 200]
    assert len(pull.check.annotations) == 100
    assert update(actions=[{"label": "x" * 21, "description": "d", "identifier": "i"}]) == 422
    assert (update(status="completed"), update(conclusion="neutral"), update(status="in_progress")) == (422, 200, 422)
    assert api.post("/check-runs", json={"name": "A", "head_sha": "1" * 40}).status_code == 422


def test_lists_are_paged_and_old_names_redirect(pull):
    for number in range(31):
        pull.comment("writer", f"Comment {number}")
    api = bot(pull.repo)
    first = api.get("/issues/1/comments")
    second = api.get(first.links["next"]["url"])
    assert (len(first.json()), len(second.json()), "next" in second.links) == (30, 1, False)
    pull.repo.rename("gadgets")
    assert (api.get("/pulls/1").status_code, post_review(api).status_code) == (301, 307)
    assert api.get("/pulls/1", follow_redirects=True).json()["base"]["repo"]["name"] == "gadgets"


def test_resolving_a_thread_needs_contents_write(github, pull):
    comment = pull.comment_on_line("reader", "Why?", "a.txt", 10)

    def ask(query, **variables):
        return bot(pull.repo).post(f"{github.url}/api/graphql", json={"query": query, "variables": variables}).json()

    threads = """query($owner: String!) { repository(owner: $owner, name: "widgets") { pullRequest(number: 1) {
        reviewThreads(first: 100) { nodes { id comments(first: 1) { nodes { author { __typename login } } } } } } } }"""
    [thread] = ask(threads, owner="acme1")["data"]["repository"]["pullRequest"]["reviewThreads"]["nodes"]
    assert thread["comments"]["nodes"] == [{"author": {"__typename": "User", "login": "reader"}}]
    resolve = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"
    assert (ask(resolve, id=thread["id"])["errors"][0]["type"], comment.resolved) == ("FORBIDDEN", False)
    github.accept_permissions(pull.repo.installation, contents="write")
    assert ("errors" in ask(resolve, id=thread["id"]), comment.resolved) == (False, True)


def test_faults_and_limits(github, pull):
    api = bot(pull.repo)
    github.faults.fail("POST", "/reviews$", 502)
    assert (post_review(api).status_code, len(pull.reviews)) == (502, 0)
    github.faults.fail("POST", "/reviews$", 502, after_write=True)
    assert (post_review(api).status_code, len(pull.reviews)) == (502, 1)
    github.faults.rate_limit("GET", "/pulls", status=429, seconds=7)
    assert api.get("/pulls/1").headers["retry-after"] == "7"
    github.faults.disconnect("GET", "/pulls")
    with pytest.raises(httpx.TransportError):
        api.get("/pulls/1")
    github.rate_limit = int(api.get("/pulls/1").headers["x-ratelimit-used"])
    spent = api.get("/pulls/1")
    assert (spent.status_code, spent.headers["x-ratelimit-remaining"]) == (403, "0")
    assert [call.status for call in github.calls("GET", "/pulls/1$")] == [429, 0, 200, 403]


def test_deliveries_are_listed_and_redelivered_under_one_guid(github, pull):
    app = client(github.api_url, app_token(github))
    first = app.get("/app/hook/deliveries?per_page=2")
    listed = first.json() + app.get(first.links["next"]["url"]).json()
    assert [each["event"] for each in listed] == ["pull_request", "push", "installation"]
    assert app.post(f"/app/hook/deliveries/{listed[0]['id']}/attempts").status_code == 202
    github.webhooks.wait()
    again = app.get("/app/hook/deliveries").json()[0]
    assert (again["guid"], again["redelivery"], again["id"] == listed[0]["id"]) == (listed[0]["guid"], True, False)


def test_fetching_needs_a_token_and_a_pull_ref_can_lag(pull, repo):
    served = pull.repo
    with_token = served.clone_url.replace("//", f"//x-access-token:{mint(served).json()['token']}@")
    with pytest.raises(AssertionError, match="Authentication failed"):
        repo.git("fetch", served.clone_url.replace("//", "//x-access-token:wrong@"))
    served.lag_pull_refs(1)
    forked = served.open_pull({"c.txt": "from a fork\n"}, fork=True)
    with pytest.raises(AssertionError, match="not our ref"):
        repo.git("fetch", with_token, forked.head)
    repo.git("fetch", with_token, "refs/pull/2/head")
    assert repo.git("show", "FETCH_HEAD:c.txt") == "from a fork"


@pytest.mark.parametrize(("method", "commits", "parents"), [("merge", 5, 2), ("squash", 3, 1), ("rebase", 4, 1)])
def test_merges(pull, method, commits, parents):
    pull.push({'odd "é"\n.txt': "second\n"})
    pull.repo.push({"b.txt": "moved on\n"})
    history = pull.repo.git.log(pull.merge(method))
    assert (len(history), len(history[0].parents)) == (commits, parents)
    assert (pull.repo.read("b.txt"), pull.repo.read("a.txt")) == ("moved on\n", pull.read("a.txt"))
    assert [file.path for file in pull.files()] == ["a.txt", 'odd "é"\n.txt']


def test_an_existing_history_is_served_up_to_a_commit(github, versioned):
    served = github.create_repo(history=versioned.path, at="HEAD~1")
    pull = served.open_pull(head=versioned.git("rev-parse", "HEAD"))
    assert (served.head, len(pull.files())) == (versioned.git("rev-parse", "HEAD~1"), 3)


def test_a_head_stays_known_after_a_force_push_though_its_ref_never_arrived(pull):
    pull.repo.lag_pull_refs(1)
    forked = pull.repo.open_pull({"c.txt": "first\n"}, fork=True)
    api, replaced = bot(pull.repo), forked.head
    api.post("/check-runs", json={"name": "A", "head_sha": replaced})
    forked.force_push({"c.txt": "second\n"})
    assert api.get(f"/commits/{replaced}/check-runs").json().get("total_count") == 1
