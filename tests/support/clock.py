"""A clock that stands still until a test moves it. Processes started afterwards share it."""

import time

import pytest


class Clock:
    def __init__(self, path):
        self.path = path
        self.set(int(time.time()))

    def set(self, now):
        self.now = now
        draft = self.path.with_suffix(".new")
        draft.write_text(str(now))
        draft.replace(self.path)

    def advance(self, days=0, seconds=0):
        self.set(self.now + days * 86400 + seconds)


@pytest.fixture
def clock(tmp_path, monkeypatch):
    clock = Clock(tmp_path / "clock")
    monkeypatch.setenv("LOCKSTEP_CLOCK_FILE", str(clock.path))
    return clock
