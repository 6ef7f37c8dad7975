"""A convention reaches a service that does not exist yet: through agents, the API and pull requests."""

import json

import pytest

from tests.agents.mcp_client import connected, route, stdio
from tests.pulls.samples import Page
from tests.support.services import CONVENTION, NEW, PINO, SCOPE, service_code, services

TERMS = {"applies_to": SCOPE, "require": CONVENTION["require"]}
RULE = {"subject": "Docs", "fact": "A service has a page.", "when": "services/*/", "then": "docs/*.md"}
FILES = services() | {"docs/billing.md": "# Billing\n"}


def terms_of(memory):
    return {name: memory[name] for name in ("when", "then", "applies_to", "require", "forbid") if name in memory}


@pytest.mark.parametrize("origin", ["history", "agent"])
def test_a_new_service_is_told_to_log_with_winston(service, clone_of, tmp_path, origin):
    hosted = service.repo(services())
    clone = clone_of(hosted)
    with connected(stdio(clone.path, "--server", service.url, GH_TOKEN=service.github.user_token("writer"))) as agent:
        if origin == "agent":
            assert agent.call("store_memory", **CONVENTION)["holds"] == "It holds in 6 of 6 files."
        [told] = agent.recall(paths=[NEW])
        assert (told["source"]["origin"], told["applies_to"], told["contradicted"]) == (origin, SCOPE, False)
        assert "winston" in told["fact"].lower()

        clone.write({NEW: service_code("shipping", PINO)})
        [finding] = agent.call("check_changes")["findings"]
        level = "comment" if origin == "agent" else "hint"
        assert (finding["memory"], finding["level"], finding["missed"]["path"]) == (told["id"], level, NEW)
    if origin == "history":
        return

    stray = hosted.open_pull({NEW: service_code("shipping", PINO)})
    faithful = hosted.open_pull({NEW: service_code("shipping")})
    service.settle()
    [comment] = stray.review_comments
    assert (
        comment.path == NEW
        and told["id"][:8] in comment.body
        and told["fact"].replace("`", "") in Page(comment.body).text
    )
    assert faithful.review_comments == []

    stray.push({NEW: service_code("shipping")})
    service.settle()
    assert stray.review_comments == [comment] and "Fixed" in comment.body


def test_the_api_verifies_stores_and_imports_terms(service):
    hosted, other = service.repo(FILES), service.repo(FILES)

    def put(memory):
        return service.api("PUT", route(hosted), "writer", json=memory)

    assert "holds in 0 of 6 files" in put(CONVENTION | {"require": "pino"}).json()["detail"]
    assert "must be a string" in put(CONVENTION | {"forbid": ["pino"]}).json()["detail"]
    assert (put(CONVENTION).json()["holds"], put(RULE).json()["kind"]) == ("It holds in 6 of 6 files.", "rule")
    found = service.api("GET", route(hosted, f"/search?path={NEW}"), "reader").json()
    assert sorted(map(terms_of, found), key=len) in ([TERMS, terms_of(RULE)], [terms_of(RULE), TERMS])

    exported = service.api("GET", route(hosted, "/export"), "reader").content
    service.api("POST", route(other, "/import"), "writer", content=exported).raise_for_status()
    copied = service.api("GET", route(other, "/recent"), "reader").json()
    assert {m["kind"]: terms_of(m) for m in copied} == {"convention": TERMS, "rule": terms_of(RULE)}


def test_a_rule_from_a_comment_catches_the_next_pull_request(service):
    hosted = service.repo(FILES)
    first = hosted.open_pull({"README.md": "Hello\n"})
    first.comment("writer", "/lockstep remember --when services/*/ --then docs/*.md Describe what a service does.")
    service.settle()
    second = hosted.open_pull({"services/billing/tax.json": "{}\n"})
    service.settle()
    [comment] = second.review_comments
    assert "docs/billing.md" in comment.body and "Describe what a service does." in comment.body


def test_terms_survive_the_command_line_export_and_import(repo, lockstep, monkeypatch, tmp_path):
    repo.commit(FILES)
    assert "holds in 6 of 6 files" in lockstep("remember", "--applies-to", SCOPE, "--require", TERMS["require"]).said
    assert "docs/billing.md" in lockstep("remember", "--when", RULE["when"], "--then", RULE["then"]).said
    exported = lockstep("export").said

    monkeypatch.setenv("LOCKSTEP_DATA_DIR", str(tmp_path / "elsewhere"))
    damaged = [json.loads(line) for line in exported.splitlines()]
    damaged[0]["archive"]["entries"][0]["memory"]["terms"]["require"] = "("
    assert "is not valid" in lockstep("import", "-", stdin=json.dumps(damaged).encode()).refusal
    assert lockstep("import", "-", stdin=exported.encode()).said
    repo.write({NEW: service_code("shipping", PINO)})
    assert lockstep("check", "--json").missed == ["docs/shipping.md:1", f"{NEW}:1"]
    assert "1 place departs from a convention" in lockstep("check").out


def test_agents_are_told_the_configurations_rules(repo, start_agent):
    repo.commit(FILES | {".github/lockstep.yml": "rules:\n  - {applies_to: docs/, message: Write in the present.}\n"})
    agent = start_agent(repo.path)
    assert [memory["fact"] for memory in agent.recall(paths=["docs/shipping.md"])] == ["Write in the present."]
    repo.write({"docs/shipping.md": "# Shipping\n"})
    assert [memory["fact"] for memory in agent.call("check_changes")["conventions"]] == ["Write in the present."]
