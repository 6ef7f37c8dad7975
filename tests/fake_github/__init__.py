"""A stateful fake GitHub on loopback, over real git repositories.

    with FakeGitHub(tmp_path) as github:
        repo = github.create_repo()
        repo.commit({"VERSION": "1.0\\n"})
        repo.install()
        pull = repo.open_pull({"VERSION": replace("1.0", "1.1")})

The verbs of `Repo` and `Pull` act as people would, and return once their webhooks have been answered.
What the App wrote is read straight from the same objects: `pull.review_comments`, `pull.check`.
"""

from .git import replace
from .github import FakeGitHub
from .pull import Pull
from .repo import Repo

__all__ = ["FakeGitHub", "Pull", "Repo", "replace"]
