"""Which branch teaches, and what counts as the change."""

import json

import pytest

from tests.support.repos import clone, version_files

BOTH = ["docs/api-reference.md:3", "server/routes/api.go:3"]
CLIENT = "src/client/sdk/constants.ts"


def merge_bumps(repo, into, count=4):
    for patch in range(4, 4 + count):
        repo.branch(f"bump-{patch}", into)
        repo.commit(version_files(f"v2.1.{patch}"))
        repo.switch(into)
        repo.git("merge", "-q", "--no-ff", "-m", f"Merge pull request #{patch} from acme/bump", f"bump-{patch}")


def start(repo, branch, config=None):
    repo.commit({"README": "A project.\n", **({".github/lockstep.yml": config} if config else {})})
    repo.branch(branch)
    repo.commit(version_files("v2.1.3"))


def miss_two_places(repo, start):
    repo.branch("topic", start)
    repo.commit({CLIENT: version_files("v2.2.0")[CLIENT]})


@pytest.mark.parametrize(("branch", "config"), [("develop", None), ("next", None), ("v3", "learn_from: v3\n")])
def test_git_flow_teaches(repo, lockstep, branch, config):
    start(repo, branch, config)
    merge_bumps(repo, branch)
    repo.switch("main")
    repo.time += 60
    repo.git("merge", "-q", "--no-ff", "-m", "Release", branch)
    theirs = clone(repo, "clone")
    miss_two_places(theirs, f"origin/{branch}")
    for options in ([], ["--base", f"origin/{branch}"]):
        report = lockstep(theirs, "check", "--json", *options)
        assert (report.missed, report.json["base"]) == (BOTH, repo.git("rev-parse", branch))


@pytest.mark.parametrize("why", ["abandoned", "someone's own", "overruled"])
def test_another_branch_teaches_only_where_the_work_lands(repo, lockstep, why):
    branch = "dev" if why == "someone's own" else "develop"
    start(repo, branch, "learn_from: main\n" if why == "overruled" else None)
    for patch in range(4, 8):
        repo.commit(version_files(f"v2.1.{patch}"))
    repo.switch("main")
    for _ in range(3 if why == "abandoned" else 0):
        repo.commit()
    assert lockstep("memories", "--json").json == []


def test_learn_from_must_name_a_branch(repo, lockstep):
    repo.commit({".github/lockstep.yml": "learn_from: devlop\n"})
    assert "learn_from names the branch 'devlop'" in lockstep("check").refusal
    repo.commit({".github/lockstep.yml": "learn_from: release/*\n"})
    assert "Name one branch" in lockstep("check").refusal


@pytest.mark.parametrize("default", ["develop", "production"])
def test_the_actions_recipe_with_an_old_main(repo, lockstep, tmp_path, monkeypatch, default):
    start(repo, default)
    repo.commit(version_files("v2.1.4"))
    checkout = clone(repo, "ci")
    miss_two_places(checkout, "HEAD")
    checkout.git("checkout", "-q", "--detach")
    checkout.git("branch", "-D", default, "topic")
    checkout.git("remote", "set-head", "origin", "--delete")
    monkeypatch.delenv("GITHUB_EVENT_PATH", raising=False)
    if default == "production":  # a name that nobody could guess
        (tmp_path / "event.json").write_text(json.dumps({"repository": {"default_branch": default}}))
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    assert lockstep(checkout, "check", "--json", "--base", f"origin/{default}").missed == BOTH


def test_an_unpushed_commit_on_main_is_reviewed_and_corrects_nothing(versioned, lockstep):
    versioned.commit({"limits.py": "TIMEOUT_SECONDS = 30\n"})
    mine = clone(versioned, "mine")
    assert lockstep(mine, "remember", "--fact", "It fits the proxy.", "--cite", "limits.py:1").status == 0
    mine.commit({CLIENT: version_files("v2.2.0")[CLIENT], "limits.py": None})
    assert lockstep(mine, "check", "--json").missed == BOTH
    assert "It fits the proxy." in [memory["fact"] for memory in lockstep(mine, "memories", "--json").json]


def test_a_fork_that_lags_does_not_hide_what_the_project_has(versioned, lockstep):
    mine = clone(versioned, "mine")
    newest = versioned.commit(version_files("v2.1.5"))
    mine.git("remote", "add", "upstream", versioned.path)
    mine.git("pull", "-q", "upstream", "main")
    assert lockstep(mine, "check", "--json").json["base"] == newest
