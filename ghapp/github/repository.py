"""What Lockstep reads from, and writes to, one repository."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from urllib.parse import quote

from ghapp.github.api import Api, decode
from ghapp.github.errors import Refused
from ghapp.github.models import ChangedFile, CheckRun, Comment, Pull, Reaction, Repo, Review

CHECK_NAME = "Lockstep"

_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $cursor) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_REOPEN = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }"


class RepositoryClient:
    def __init__(self, api: Api, repo: Repo) -> None:
        self.api, self._repo = api, repo
        self.path = f"/repos/{repo.full_name}"

    def can_write(self, login: str) -> bool:
        try:
            answer = self.api.get(f"{self.path}/collaborators/{quote(login, safe='')}/permission", dict[str, object])
        except Refused as error:
            if error.status == 404:
                return False
            raise
        return answer.get("permission") in ("admin", "write")

    def author_can_write(self, pull: Pull) -> bool:
        return pull.user is not None and not pull.user.is_bot and self.can_write(pull.user.login)

    def pull(self, number: int) -> Pull:
        return self.api.get(f"{self.path}/pulls/{number}", Pull)

    def files(self, number: int) -> Iterator[ChangedFile]:
        return self.api.pages(f"{self.path}/pulls/{number}/files", ChangedFile)

    def reviews(self, number: int) -> Iterator[Review]:
        return self.api.pages(f"{self.path}/pulls/{number}/reviews", Review)

    def comments(self, number: int, in_thread: bool) -> Iterator[Comment]:
        return self.api.pages(f"{self._side(in_thread)}/{number}/comments", Comment)

    def say(self, number: int, body: str, thread: int | None) -> None:
        """`thread` is the id of a thread's first comment."""
        path = f"{self._side(bool(thread))}/{number}/comments"
        self.api.request("POST", f"{path}/{thread}/replies" if thread else path, {"body": body})

    def react(self, comment: int, in_thread: bool) -> None:
        self.api.request("POST", f"{self._side(in_thread)}/comments/{comment}/reactions", {"content": "+1"})

    def reactions(self, review_comment: int) -> Iterator[Reaction]:
        return self.api.pages(f"{self.path}/pulls/comments/{review_comment}/reactions", Reaction)

    def set_threads(self, number: int, first_comments: Collection[int], *, resolved: bool) -> None:
        owner, _, name = self._repo.full_name.partition("/")
        for page in self.api.graphql_pages(_THREADS, owner=owner, name=name, number=number):
            for thread in page["repository"]["pullRequest"]["reviewThreads"]["nodes"]:
                is_meant = any(int(first["fullDatabaseId"]) in first_comments for first in thread["comments"]["nodes"])
                if is_meant and thread["isResolved"] != resolved:
                    self.api.graphql(_RESOLVE if resolved else _REOPEN, id=thread["id"])

    def create_review(self, number: int, commit: str, body: str, comments: Sequence[Mapping[str, object]]) -> None:
        review = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": comments}
        self.api.request("POST", f"{self.path}/pulls/{number}/reviews", review)

    def edit_review(self, number: int, review: int, body: str) -> None:
        self.api.request("PUT", f"{self.path}/pulls/{number}/reviews/{review}", {"body": body})

    def delete_pending_review(self, number: int, review: int) -> None:
        self.api.request("DELETE", f"{self.path}/pulls/{number}/reviews/{review}")

    def edit_review_comment(self, comment: int, body: str) -> None:
        self.api.request("PATCH", f"{self.path}/pulls/comments/{comment}", {"body": body})

    def check_runs(self, commit: str) -> Iterator[CheckRun]:
        """Every run with our name on a commit, newest first."""
        path = f"{self.path}/commits/{commit}/check-runs"
        return self.api.pages(path, CheckRun, "check_runs", check_name=CHECK_NAME, filter="all")

    def create_check_run(self, commit: str, external_id: str, fields: Mapping[str, object]) -> CheckRun:
        run = {"name": CHECK_NAME, "head_sha": commit, "external_id": external_id, **fields}
        return decode(self.api.request("POST", f"{self.path}/check-runs", run), CheckRun)

    def update_check_run(self, run: int, fields: Mapping[str, object]) -> None:
        self.api.request("PATCH", f"{self.path}/check-runs/{run}", fields)

    def _side(self, in_thread: bool) -> str:
        """GitHub keeps comments on the diff under /pulls, and the others under /issues."""
        return f"{self.path}/{'pulls' if in_thread else 'issues'}"
