"""Opens a real commit as a pull request on the fake GitHub, and prints what the App posts.

    git clone --mirror https://github.com/fastify/fastify
    python -m benchmarks.replay_pull fastify.git d863116fa --name fastify/fastify

The App is installed on the history up to the commit's first parent, so it knows nothing that came later.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from ghapp.errors import LockstepError
from ghapp.git.repository import Repository
from tests.fake_github import FakeGitHub
from tests.support.running import Service

PATIENCE_SECONDS = 3600


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("commit")
    parser.add_argument("--name", default="example/project", metavar="OWNER/NAME", help="the name that links use")
    arguments = parser.parse_args()
    try:
        with Repository(arguments.clone) as clone:
            head, base = clone.commit(arguments.commit), clone.commit(f"{arguments.commit}^")
    except LockstepError as error:
        sys.exit(str(error))

    with (
        tempfile.TemporaryDirectory() as folder,
        FakeGitHub(Path(folder, "github")) as github,
        Service(github, Path(folder, "service")) as service,
    ):
        repo = github.create_repo(arguments.name, history=arguments.clone, at=base)
        started = time.monotonic()
        repo.install()
        service.settle(timeout=PATIENCE_SECONDS)
        print(f"Fetched and learned in {time.monotonic() - started:.1f} s.", file=sys.stderr)
        pull = repo.open_pull(head=head)
        service.settle(timeout=PATIENCE_SECONDS)
        if not pull.check:
            sys.exit(f"The pull request got no check run.\n{service.log}")
        print(f"Check run: {pull.check.conclusion}, {pull.check.title}.", file=sys.stderr)
        posts = [review.body for review in pull.reviews]
        posts += [f"On `{comment.path}:{comment.line}`:\n\n{comment.body}" for comment in pull.review_comments]
        print("\n\n---\n\n".join(posts).replace(github.url, "https://github.com"))


if __name__ == "__main__":
    main()
