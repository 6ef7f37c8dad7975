"""Runs `lockstep` in the test's own process."""

import io
import json
import sys
from typing import NamedTuple

import pytest

from ghapp.cli.main import main
from tests.support.repos import Repo


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def said(self):
        """The output of a command that succeeded."""
        assert self.status == 0, self.err
        return self.out

    @property
    def lines(self):
        return [json.loads(line) for line in self.said.split("\n") if line]

    @property
    def comments(self):
        return [finding for finding in self.json["findings"] if finding["level"] == "comment"]

    @property
    def missed(self):
        assert self.status == bool(self.comments)
        return sorted(f"{finding['missed']['path']}:{finding['missed']['line']}" for finding in self.comments)

    @property
    def failure(self):
        """Like `refusal`, where notices may come first."""
        assert (self.status, self.out) == (2, "")
        return self.err

    @property
    def refusal(self):
        """The message of a command that could not run."""
        assert (self.status, self.out) == (2, "")
        assert self.err.startswith("lockstep: ") and self.err.count("\n") == 1, self.err
        return self.err.removeprefix("lockstep: ").strip()


@pytest.fixture
def lockstep(repo, capsys, monkeypatch):
    """It works on the `repo` fixture, unless a Repo comes first or `at` is another folder."""

    def run(*arguments, at=repo.path, stdin=b""):
        if arguments and isinstance(arguments[0], Repo):
            at, arguments = arguments[0].path, arguments[1:]
        capsys.readouterr()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main([*map(str, arguments), *(["--repo", str(at)] if at else [])])
        except SystemExit as stop:
            status = stop.code
        outcome = Outcome(status, *capsys.readouterr())
        assert "Traceback" not in outcome.err, outcome.err
        return outcome

    return run
