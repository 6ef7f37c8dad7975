from ghapp.github.hunks import CommentableLines, hunks_at_head
from ghapp.github.models import ChangedFile

PATCH = "@@ -1,2 +1,3 @@\n a\r\n+b\rc\f\n d\n@@ -9 +10 @@ heading\n--- x\n+++ x\n\\ No newline at end of file"


def test_hunks_are_read_whatever_their_lines_hold():
    assert hunks_at_head(PATCH) == [range(1, 4), range(10, 11)]
    assert hunks_at_head("") == hunks_at_head("@@ -1,5 +1,5 @@\ncut short") == []


def test_files_are_listed_only_as_far_as_needed():
    files = iter([ChangedFile("a", PATCH), ChangedFile("large"), ChangedFile("last", PATCH)])
    lines = CommentableLines(files, {"a", "large", "last"})
    assert [lines.holds("a", *span) for span in ((1, 3), (10, 10), (3, 10), (4, 4))] == [True, True, False, False]
    assert not lines.holds("untouched", 1, 1) and not lines.holds("large", 1, 1)
    assert next(files).filename == "last"
