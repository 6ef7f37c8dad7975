import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ghapp.service.repositories import Repositories
from ghapp.store.backend import Row
from ghapp.web.memory import access, rates, routes
from tests.agents.mcp_client import FILES, HISTORY, LINK, NOTE, TOKEN, route
from tests.compatibility.freeze import NO_KEY
from tests.fake_github import replace


@pytest.fixture
def api(service, hosted):
    return lambda method, rest="", user="writer", **options: service.api(method, route(hosted, rest), user, **options)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize("private", [True, False])
def test_the_permission_matrix(service, private):
    repo = service.repo(*HISTORY, private=private)
    repo.roles |= {"triager": "triage", "keeper": "maintain"}
    [learned] = service.api("GET", route(repo, "/recent"), "reader").json()
    reads = [("GET", rest, None) for rest in ("/enabled", "/recent", "/search?query=version", "/export")]
    writes = [("PUT", "", NOTE), ("POST", "/import", [NOTE]), ("POST", "/used", {"ids": []})]
    writes.append(("DELETE", f"/memories/{learned['id']}", None))

    def statuses(user, calls):
        answers = (service.api(method, route(repo, rest), user, json=body) for method, rest, body in calls)
        return {200 if answer.is_success else answer.status_code for answer in answers}

    for user, reading, writing in (
        (None, 401, 401),
        ("outsider", *((404, 404) if private else (200, 403))),
        ("reader", 200, 403),
        ("triager", 200, 403),
    ):
        assert (statuses(user, reads), statuses(user, writes)) == ({reading}, {writing}), user
    assert service.api("GET", route(repo, "/recent"), "reader").json() == [learned]
    for user in ("writer", "keeper", "maintainer"):
        assert statuses(user, reads + writes) == {200}, user
    assert service.api("GET", route(repo, "/recent"), headers=bearer("revoked")).status_code == 401


def test_an_invisible_repository_looks_like_none(service, hosted):
    def seen(name, rest):
        answer = service.api("GET", f"/memory/v0/{name}{rest}", "outsider")
        return answer.status_code, answer.content, sorted(answer.headers)

    for rest in ("/enabled", "/recent", "/export"):
        assert seen(hosted.full_name, rest) == seen("nobody/nothing", rest)


def test_a_token_that_cannot_read_code_reads_no_memories(service, api):
    service.github.faults.fail("GET", "/commits$", 403, "Resource not accessible by personal access token")
    assert api("GET", "/recent").status_code == 404


def test_a_workflows_token_only_reads(service, hosted):
    service.github.faults.fail("GET", "/user$", 403, "Resource not accessible by integration")
    headers = bearer(service.github.user_token("writer"))
    assert service.api("GET", route(hosted, "/recent"), headers=headers).status_code == 200
    assert service.api("PUT", route(hosted), headers=headers, json=NOTE).status_code == 403


def test_without_an_installation_nothing_is_stored(service):
    repo = service.github.create_repo()
    repo.commit(FILES)
    assert service.api("GET", route(repo, "/enabled"), "writer").json() == {"enabled": False}
    assert "not installed" in service.api("PUT", route(repo), "writer", json=NOTE).json()["detail"]
    repo.install(announce=False)
    assert service.api("GET", route(repo, "/enabled"), "writer").json() == {"enabled": True}


def test_permissions_are_cached_briefly_and_tokens_never_kept(service, hosted):
    token = service.github.user_token("writer")
    for _ in range(2):
        assert service.api("GET", route(hosted, "/recent"), headers=bearer(token)).status_code == 200
        hosted.roles.pop("writer", None)
    [key] = service.redis.keys(f"*:api:*:{hosted.full_name.lower()}")
    assert 0 < service.redis.ttl(key) <= access.ACCESS_SECONDS
    service.redis.delete(key)
    assert service.api("GET", route(hosted, "/recent"), headers=bearer(token)).status_code == 404
    assert token not in service.log
    assert not any(token.encode() in file.read_bytes() for file in service.data_dir.glob("redis/**/*.aof"))


def test_memories_follow_a_rename(service, api, hosted):
    api("PUT", json=NOTE)
    old_name = hosted.full_name
    hosted.rename(f"{hosted.name}-renamed")
    assert api("GET", "/recent?limit=1").json()[0]["fact"] == NOTE["fact"]
    assert service.api("GET", f"/memory/v0/{old_name}/recent", "writer").json()[0]["fact"] == NOTE["fact"]


def test_the_server_assigns_kind_and_author(api):
    claims = {"id": "0" * 32, "kind": "declared", "source": {"agent": "review", "origin": "person", "person": "boss"}}
    stored = api("PUT", json=LINK | claims | {"citations": ", ".join(LINK["citations"])}).json()
    assert (stored["kind"], stored["result"], stored["citations"]) == ("value", "stored", LINK["citations"])
    assert stored["source"] == {"agent": "api", "origin": "agent", "person": "writer"}
    assert stored["id"] != claims["id"] and stored["expires"]
    assert api("PUT", json=LINK).json()["result"] == "refreshed"


def test_a_refusal_says_what_to_correct(api):
    for change, words in (
        ({"citations": ["app/logs.py:1"]}, "Did you mean app/log.py?"),
        ({"citations": ["apps/log.py:1"]}, "Did you mean app?"),
        ({"citations": ["app/log.py:9"]}, "ends at line 2"),
        ({"citations": ["../a,b:1"]}, "not a path inside"),
        ({"citations": [1]}, "list of strings"),
        ({"fact": None}, "has no fact"),
        ({"fact": "x" * 2001}, "limit is 2000"),
        ({"reason": f"Use {TOKEN}"}, "a GitHub token"),
        ({"files": {"app/log.py": f"KEY = '{TOKEN}'"}}, "a GitHub token"),
        ({"files": ["app/log.py"]}, "files must map"),
    ):
        answer = api("PUT", json=NOTE | change)
        assert (answer.status_code, words in answer.json()["detail"], TOKEN in answer.text) == (422, True, False), words
    for body in (b"", b"[]", b"\xff{", b"[" * 100_000, b'{"fact": "\\ud800"}', b'{"fact": NaN}'):
        assert api("PUT", content=body).status_code == 422
    assert len(api("GET", "/recent").json()) == 1


def test_folders_and_large_or_oddly_named_files_can_be_cited(api, hosted):
    hosted.commit({"a #1?.txt": "Odd\n", "big.txt": "Some filler text\n" * 70_000 + "The end\n"})
    stored = api("PUT", json=NOTE | {"citations": ["app", "a #1?.txt:1", "big.txt:70001"]}).json()
    assert stored["citations"] == ["app/", "a #1?.txt:1", "big.txt:70001"]


def test_a_link_from_an_unpushed_branch_is_enforced_once_merged(service, api, hosted):
    files = {"new/a.py": 'SCHEMA_VERSION = "4.18.7"\n', "new/b.yml": "schema_version: 4.18.7\n"}
    link = {
        "subject": "Schema version",
        "fact": "Keep the schema version equal.",
        "citations": "new/a.py:1,new/b.yml:1",
    }
    assert api("PUT", json=link).status_code == 422
    assert api("PUT", json=link | {"files": files}).json()["kind"] == "value"
    hosted.push({"other.txt": "Meanwhile\n"})
    service.settle()
    hosted.push(files)
    service.settle()
    pull = hosted.open_pull({"new/a.py": replace("4.18.7", "4.19.0")})
    service.settle()
    assert "+schema_version: 4.19.0" in pull.review_comments[0].body


def test_simultaneous_writes_all_land_and_are_paged(service, api, hosted):
    def store(letter):
        return api("PUT", json=NOTE | {"subject": letter * 3, "fact": f"Mind the {letter * 3}."}).json()["id"]

    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(store, "abcdefghijkl"))
    assert len(ids) == 12 and len(api("GET", "/recent").json()) == 10
    for first, others in (("/recent?limit=5", 1), ("/search?path=app/log.py&limit=5", 0)):
        listed, url = [], route(hosted, first)
        while url:
            page = service.api("GET", url, "reader")
            listed, url = listed + page.json(), page.links.get("next", {}).get("url")
        assert len(listed) == 12 + others and ids <= {memory["id"] for memory in listed}
        assert others == 0 or listed == sorted(listed, key=lambda memory: memory["updated"], reverse=True)
    assert [memory["subject"] for memory in api("GET", "/search?query=ccc").json()] == ["ccc"]


def test_what_is_forgotten_stays_so(api):
    stored = api("PUT", json=NOTE).json()
    for user in ("maintainer", "writer"):
        assert api("DELETE", f"/memories/{stored['id'][:8]}", user).json()["forgotten"]["by"] == "maintainer"
    assert "forgotten on purpose" in api("PUT", json=NOTE).json()["detail"]
    assert api("GET", "/search?query=logging").json() == []
    assert api("DELETE", "/memories/nonsense").status_code == 404


def test_only_a_writer_gets_lines_that_are_gone_and_can_erase_them(service, api, hosted):
    hosted.push({"licence.py": "LICENCE = 'zebra'\n"})
    service.settle()
    stored = api("PUT", json={"subject": "Licence", "fact": "Renew it yearly.", "citations": "licence.py:1"}).json()
    hosted.push({"licence.py": None})
    service.settle()
    readers, writers = api("GET", "/export", "reader"), api("GET", "/export")
    assert readers.headers["etag"] != writers.headers["etag"]
    for export, has_lines in ((readers, False), (writers, True)):
        [line] = [line for line in map(json.loads, export.text.splitlines()) if line.get("sleeping")]
        assert (line["fact"], "zebra" in str(line["archive"]["entries"][0])) == ("Renew it yearly.", has_lines)
    assert api("DELETE", f"/memories/{stored['id']}/text", "reader").status_code == 403
    assert api("DELETE", f"/memories/{stored['id']}/text").json()["forgotten"]["by"] == "writer"
    left = api("GET", "/export").text
    assert stored["id"] in left and "zebra" not in left and "yearly" not in left


def test_an_export_is_sent_again_only_when_it_changed(service, api, hosted):
    for change in (lambda: api("PUT", json=NOTE), lambda: hosted.push({"other.txt": "Text\n"})):
        known = {"If-None-Match": api("GET", "/export").headers["etag"]}
        assert api("GET", "/export", headers=known).status_code == 304
        change()
        service.settle()
        assert api("GET", "/export", headers=known).status_code == 200


def test_a_bare_import_is_all_or_nothing(api):
    lines = [json.dumps(memory) for memory in (NOTE, LINK, NOTE | {"citations": "missing.py:1"})]
    assert api("POST", "/import", content="\n".join(lines)).json()["detail"].startswith("line 3: cannot cite")
    assert len(api("GET", "/recent").json()) == 1
    assert api("POST", "/import", content="\n".join(lines[:2])).json()["memories"] == 2


def test_sizes_are_limited(api):
    assert api("PUT", content=b" " * (routes.MAX_STORE_BYTES + 1)).status_code == 413
    assert api("POST", "/used", content=iter([b" " * routes.MAX_USED_BYTES, b"{}"])).status_code == 413


def test_rates_are_limited_for_each_user_whatever_the_token(service, api, hosted):
    hosted.roles["busy"] = "write"
    service.redis.set("lockstep:api:rate:writes:busy", rates.WRITES.per_minute - 1, ex=60)
    assert api("PUT", user="busy", json=NOTE).status_code == 200
    limited = api("PUT", user="busy", json=LINK)
    assert limited.status_code == 429 and 0 < int(limited.headers["retry-after"]) <= 60
    assert api("GET", "/recent", "busy").status_code == api("PUT", json=LINK).status_code == 200
    service.redis.set("lockstep:api:rate:requests:busy", rates.REQUESTS.per_minute, ex=60)
    assert api("GET", "/recent", "busy").status_code == 429


def test_refused_tokens_stop_reaching_github_but_known_ones_go_on(service, hosted):
    def status(token):
        return service.api("GET", route(hosted, "/enabled"), headers=bearer(token)).status_code

    known, key = service.github.user_token("reader"), "lockstep:api:rate:refused-tokens:127.0.0.1"
    assert status(known) == 200
    service.redis.set(key, rates.BAD_TOKENS.per_minute - 1, ex=60)
    try:
        assert [status("wrong"), status("mistyped"), status(known)] == [401, 429, 200]
    finally:
        service.redis.delete(key)


def test_trouble_at_github_is_never_taken_for_a_missing_file(service, api):
    service.github.faults.fail("GET", "/contents/", 502)
    assert api("PUT", json=NOTE).status_code == 503
    service.github.faults.clear()
    service.github.faults.rate_limit("GET", "/contents/", seconds=7)
    limited = api("POST", "/import", json=[NOTE])
    assert (limited.status_code, limited.headers["retry-after"]) == (429, "7")


def test_a_store_from_a_newer_version_is_not_blamed_on_the_memory(service, api, hosted):
    Repositories(service.redis, service.github.url).store(hosted.id).backend.write([Row("meta", "format", b"99")])
    answer = api("PUT", json=NOTE)
    assert answer.status_code == 503 and "On the server" in answer.text and "Upgrade" in answer.text


def test_the_servers_damaged_key_is_not_blamed_on_the_memory(start_service, github):
    service, repo = start_service(workers=0), github.create_repo()
    repo.commit(FILES)
    for key in ("", NO_KEY):
        (service.folder / "key.pem").write_text(key)
        answer = service.api("PUT", route(repo), "writer", json=NOTE)
        assert answer.status_code == 503 and "lockstep doctor" in answer.text and "key.pem" not in answer.text


def test_a_full_redis_is_not_called_unreachable(start_service, github):
    service, repo = start_service(workers=0), github.create_repo()
    repo.commit(FILES)
    repo.install(announce=False)
    service.redis.config_set("maxmemory", "100kb")
    answer = service.api("PUT", route(repo), "writer", json=NOTE)
    assert answer.status_code == 503 and "may be full" in answer.text and "lockstep doctor" in answer.text
    service.redis.config_set("maxmemory", "0")
    assert service.api("PUT", route(repo), "writer", json=NOTE).is_success


def test_a_missing_token_is_not_called_refused(api):
    assert api("GET", "/recent", None).json()["detail"].startswith("Send a GitHub token")


def test_behind_a_proxy_refused_tokens_count_for_the_callers_address(service, api):
    headers = bearer("wrong") | {"X-Forwarded-For": "192.0.2.7"}
    assert api("GET", "/enabled", headers=headers).status_code == 401
    assert service.redis.get("lockstep:api:rate:refused-tokens:192.0.2.7") == b"1"
