import io
import json
import sys
from typing import NamedTuple

import pytest

from ghapp.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def comments(self):
        return [finding for finding in self.json["findings"] if finding["level"] == "comment"]

    @property
    def missed(self):
        assert self.status == bool(self.comments)
        return sorted(f"{finding['missed']['path']}:{finding['missed']['line']}" for finding in self.comments)

    @property
    def refusal(self):
        """The message of a command that could not run."""
        assert (self.status, self.out) == (2, "")
        assert self.err.startswith("lockstep: ") and self.err.count("\n") == 1, self.err
        return self.err.removeprefix("lockstep: ").strip()


@pytest.fixture
def lockstep(repo, capsys, monkeypatch):
    """Runs a command in this process, on the `repo` fixture unless `at` is another folder."""

    def run(*arguments, at=repo.path, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main([*arguments, *(["--repo", str(at)] if at else [])])
        except SystemExit as stop:
            status = stop.code
        outcome = Outcome(status, *capsys.readouterr())
        assert "Traceback" not in outcome.err, outcome.err
        return outcome

    return run


@pytest.fixture
def incomplete(versioned):
    """A branch whose working tree has the new version in one of the three places."""
    versioned.branch("topic")
    versioned.replace("v2.1.4", "v2.2.0", "src/client/sdk/constants.ts")
    return versioned
