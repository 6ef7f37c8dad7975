"""The benchmarks on memories, on histories small enough to know the answer."""

from random import Random

from benchmarks import citations, noisy_pool, planted, planted_conventions
from ghapp.git.repository import Repository
from tests.stated.statements import CLIENT, start_unlinked
from tests.support.repos import version_files


def test_citations_are_scored_against_gits_own_diffs(repo):
    repo.commit({"a.py": "first = 1\nsecond = 2\n"})
    tip = repo.commit({"a.py": "import os\nimport re\nfirst = 1\n"})
    with Repository(repo.path) as repository:
        tally = citations.measure(repository, tip, 1, 20, Random(1))
    assert [tally[key] for key in ("cited", "survived", "moved right", "removed", "mistaken")] == [2, 1, 1, 1, 0]


def test_only_the_control_among_planted_memories_comments(repo):
    pins = "".join(f"package-{letter * 30}==1.{number}.0\n" for number, letter in enumerate("abcdefghijkl"))
    repo.commit({"requirements.txt": pins, "docs/requirements.txt": pins})
    tip = repo.commit()
    with Repository(repo.path) as repository:
        tallies = planted.measure(repository, tip, 1, Random(1))
    assert [flaw for flaw, tally in tallies.items() if tally["commented"]] == ["control"]
    assert tallies["missing"]["retired"] == tallies["contradicted"]["retired"] == 1


def test_only_the_true_one_among_planted_conventions_comments(repo):
    header = "# Part of the ledger\n"
    repo.commit(
        {
            f"src/m{n}.py": f"{header}value_{n} = {n}  # about {n}\n" + "import decimal  # exact\n" * (n % 2)
            for n in range(8)
        }
    )
    tip = repo.commit({"src/new.py": f"{header}fresh = 'exact'\n"})
    with Repository(repo.path) as repository:
        tallies = planted_conventions.measure(repository, tip, 1, Random(1))
    assert len(tallies) == 6
    assert [flaw for flaw, tally in tallies.items() if tally["comment"]] == ["true convention"]


def test_pull_requests_that_were_merged_or_squashed_are_no_noise(repo, workspace):
    start_unlinked(repo, workspace)
    for number in (1, 2, 3):
        repo.branch(f"pr{number}", "main")
        repo.git("update-ref", f"refs/pull/{number}/head", repo.commit(version_files(f"v3.{number}.0"), f"To {number}"))
    repo.switch("main")
    repo.git("merge", "-q", "pr1")
    tip = repo.commit({CLIENT: "gone\n"}, "Squashed (#2)")
    assert [number for _, number, _ in noisy_pool.unmerged_pulls(workspace.repository, tip)] == [3]
