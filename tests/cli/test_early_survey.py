"""A survey is the same whichever process makes it."""

import pytest

from ghapp.engine import early_survey as module
from ghapp.git.repository import Repository

FILES = {"AGENTS.md": "Always raise errors through `errors.py`.\n", "errors.py": "BUSY = 1\n"}


@pytest.fixture
def surveying(repo, tmp_path):
    tip = repo.commit(FILES)
    (repo.path / "msgspec.py").write_text("raise SystemExit(1)")  # not to be imported
    with Repository(repo.path) as repository:
        repository.vocabularies.folder = tmp_path / "cache"
        expected = module.survey_here(repository, tip)
        assert expected
        yield repository, tip, expected


def test_the_second_process_gives_the_same_survey(surveying, monkeypatch):
    repository, tip, expected = surveying
    monkeypatch.chdir(repository.work_tree)
    monkeypatch.delattr(module, "survey_here")
    with module.early_survey(repository, tip) as finish:
        assert finish(repository, tip) == expected


def test_the_first_process_steps_in_if_the_second_fails(surveying, monkeypatch):
    repository, tip, expected = surveying
    monkeypatch.setenv("PYTHONHASHSEED", "no number")
    with module.early_survey(repository, tip) as finish:
        assert finish(repository, tip) == expected
