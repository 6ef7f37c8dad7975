"""Paths are read from lines of any length."""

from ghapp.text.paths import WrittenPath, written_paths


def test_long_runs_are_read_once():
    dashes, letters = "-" * 500_000, "a" * 500_000
    found = written_paths(f"docs/a.md. {dashes} {letters} https://example.com/b.md")
    assert list(found) == [WrittenPath("docs/a.md", 0), WrittenPath(letters, 500_012)]
