"""Git plumbing on a bare repository: commits, merges and diffs as GitHub shows them."""

import os
import re
import subprocess
import time
from dataclasses import dataclass

ZERO = "0" * 40
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
MAX_PATCH_BYTES = 1_000_000
STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


def environment(**extra):
    return {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **extra}


def replace(old, new):
    """A file's new content, given as an edit of what is there."""

    def edit(text):
        assert old in text, f"{old!r} is not in the file"
        return text.replace(old, new)

    return edit


def hunks(patch):
    """Each hunk's old and new line ranges."""
    return [
        (range(int(old), int(old) + int(removed or 1)), range(int(new), int(new) + int(added or 1)))
        for old, removed, new, added in HUNK.findall(patch or "")
    ]


@dataclass(frozen=True)
class ChangedFile:
    path: str
    old_path: str
    status: str
    blob: str
    patch: str | None
    additions: int
    deletions: int


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: list
    author: str
    time: int
    message: str


class BareRepository:
    def __init__(self, path, borrow_from=None):
        self.path = path
        self._last_commit_time = 0
        self._diffs, self._commits = {}, {}
        path.mkdir(parents=True)
        self.run("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
        with (path / "config").open("a") as config:
            config.write("[uploadpack]\nallowAnySHA1InWant\nallowFilter\n[gc]\nauto = 0\n[core]\nfsync = none\n")
        if borrow_from:
            (path / "objects/info/alternates").write_text(f"{borrow_from}\n")

    def run(self, *args, stdin=b"", **env):
        done = subprocess.run(
            ["git", f"--git-dir={self.path}", *args], input=stdin, capture_output=True, env=environment(**env)
        )
        if done.returncode:
            raise LookupError(f"git {args[0]}: {(done.stderr or done.stdout).decode(errors='replace')}")
        return done.stdout

    def text(self, *args, **options):
        return self.run(*args, **options).decode(errors="replace").strip()

    def resolve(self, revision):
        try:
            return self.text("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except LookupError:
            return None

    def read(self, revision, path):
        return self.run("cat-file", "blob", f"{revision}:{path}")

    def merge_base(self, one, other):
        try:
            return self.text("merge-base", one, other)
        except LookupError:
            return None

    def log(self, *args):
        fields = self.run("log", "-z", "--format=%H%x00%T%x00%P%x00%an%x00%ct%x00%B", *args, "--").split(b"\0")
        rows = zip(*[(field.decode(errors="replace") for field in fields)] * 6, strict=False)
        return [Commit(s, t, p.split(), a, int(when), m.strip()) for s, t, p, a, when, m in rows]

    def commit_at(self, sha):
        if sha not in self._commits:
            [self._commits[sha]] = self.log("-1", sha)
        return self._commits[sha]

    def _identity(self, author, when=None):
        # Times never repeat, so the same change made twice is two commits.
        self._last_commit_time = max(self._last_commit_time + 1, int(time.time()) - 3600)
        return author, f"{author}@users.noreply.example", f"{int(when or self._last_commit_time)} +0000"

    def commit(self, branch, parent, files, message, author, when=None):
        """`files` maps a path to text, bytes, None (delete) or a function of the old text."""

        def data(content):
            content = content.encode() if isinstance(content, str) else content
            return b"data %d\n%s\n" % (len(content), content)

        who = "{} <{}> {}".format(*self._identity(author, when))
        script = [f"commit refs/heads/{branch}\nmark :1\ncommitter {who}\n".encode(), data(message)]
        if parent:
            script.append(f"from {parent}\n".encode())
        for path, content in files.items():
            quoted = '"{}"'.format("".join(f"\\{byte:03o}" for byte in os.fsencode(path)))
            if callable(content):
                content = content(self.read(parent, path).decode())
            script.append(f"D {quoted}\n".encode() if content is None else f"M 100644 inline {quoted}\n".encode())
            if content is not None:
                script.append(data(content))
        return self.text("fast-import", "--quiet", "--force", stdin=b"".join([*script, b"\nget-mark :1\n"]))

    def commit_tree(self, tree, parents, message, author):
        identity = dict(zip(("NAME", "EMAIL", "DATE"), self._identity(author), strict=True))
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
        flags = [word for parent in parents for word in ("-p", parent)]
        return self.text("commit-tree", tree, *flags, stdin=message.encode(), **env)

    def store_blob(self, content):
        return self.text("hash-object", "-w", "--stdin", stdin=content)

    def tree_with(self, base, entries):
        """A tree with these files put into it, each as path, mode and blob."""
        index = {"GIT_INDEX_FILE": str(self.path / "index")}
        self.run("read-tree", base, **index)
        listed = "".join(f"{mode} {blob}\t{path}\0" for path, mode, blob in entries)
        self.run("update-index", "-z", "--index-info", stdin=listed.encode(errors="surrogateescape"), **index)
        return self.text("write-tree", **index)

    def merged_tree(self, one, other):
        return self.text("merge-tree", "--write-tree", one, other)

    def rebase(self, head, onto):
        for commit in self.log("--reverse", "--no-merges", f"{onto}..{head}"):
            # A stand-in for `onto` whose parent is the commit's own makes the merge a cherry-pick.
            stand_in = self.commit_tree(f"{onto}^{{tree}}", commit.parents, "stand-in", commit.author)
            onto = self.commit_tree(self.merged_tree(stand_in, commit.sha), [onto], commit.message, commit.author)
        return onto

    def diff(self, old, new, context=3):
        if (old, new, context) not in self._diffs:
            output = self.run("diff-tree", "-r", "-M", "-z", "--raw", "-p", f"-U{context}", old, new)
            self._diffs[old, new, context] = list(_changed_files(output))
        return self._diffs[old, new, context]

    def follow_line(self, path, line, old, new):
        """Where a line of `old` is in `new`, or None if it was changed."""
        file = next((file for file in self.diff(old, new, context=0) if file.old_path == path), None)
        if file is None:
            return line
        changes = hunks(file.patch)
        if file.path != path or any(line in removed for removed, _ in changes):
            return None
        return line + sum(len(added) - len(removed) for removed, added in changes if removed.start < line)


def _changed_files(output):
    raw, _, patches = output.partition(b"\0\0")
    fields = iter(raw.decode(errors="replace").split("\0") if raw else ())
    sections = iter(patches.decode(errors="replace").split("\ndiff --git "))
    for header in fields:
        _, _, old_blob, new_blob, status = header.split()
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        section = next(sections)
        if status == "T":  # shown as a deletion, then an addition
            section = next(sections)
        _, found, body = section.partition("\n@@ ")
        patch = f"@@ {body}".removesuffix("\n") if found else ""
        yield ChangedFile(
            path,
            old_path,
            STATUSES[status[0]],
            old_blob if status == "D" else new_blob,
            patch if 0 < len(patch) <= MAX_PATCH_BYTES else None,
            patch.count("\n+"),
            patch.count("\n-"),
        )
