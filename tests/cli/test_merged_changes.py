"""Checking a change that is already merged keeps what it had to learn."""

import pytest

from ghapp.engine import workspace as workspaces
from ghapp.engine.workspace import Workspace
from tests.support.repos import version_files


@pytest.fixture
def changes_read(repo, tmp_path, monkeypatch):
    """Checks a change in a new workspace, and returns how many changes that learned."""
    monkeypatch.setenv("LOCKSTEP_DATA_DIR", str(tmp_path / "data"))
    for patch in range(3, 9):
        repo.commit(version_files(f"v2.1.{patch}"))

    def check(*revisions):
        steps = []
        with Workspace(repo.path) as workspace:
            workspace.check(*revisions, progress=lambda done, total: steps.append(done))
        return len(steps)

    return check


def test_no_change_is_read_again(changes_read):
    assert [changes_read("main~2", "main~1"), changes_read("main~2", "main~1"), changes_read()] == [4, 0, 2]


def test_an_old_change_does_not_set_the_default_branchs_starting_point(changes_read, monkeypatch):
    monkeypatch.setattr(workspaces, "_NEAR_THE_TIP", 1)
    assert [changes_read("main~2", "main~1"), changes_read()] == [4, 6]
