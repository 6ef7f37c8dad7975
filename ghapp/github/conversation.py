"""One pull request's comments, reactions and review threads."""

from collections.abc import Iterator

from msgspec import Struct

from ghapp.github.models import Account, Comment, Repo
from ghapp.github.repository import RepositoryClient

_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $cursor) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId body } } }
      }
    }
  }
}"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_REOPEN = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }"


class Reaction(Struct, frozen=True):
    content: str
    user: Account | None = None


class Thread(Struct, frozen=True):
    id: str
    first_comment: int
    body: str


class Conversation:
    """GitHub keeps comments on the diff (`in_thread`) under /pulls, and the others under /issues."""

    def __init__(self, client: RepositoryClient, repo: Repo, number: int) -> None:
        self._api, self._path, self._repo, self._number = client.api, client.path, repo, number

    def comments(self, in_thread: bool) -> dict[int, Comment]:
        listed = self._api.pages(f"{self._side(in_thread)}/{self._number}/comments", Comment)
        return {comment.id: comment for comment in listed}

    def say(self, body: str, thread: int | None) -> None:
        """`thread` is the id of a thread's first comment."""
        path = f"{self._side(bool(thread))}/{self._number}/comments"
        self._api.request("POST", f"{path}/{thread}/replies" if thread else path, {"body": body})

    def react(self, comment: int, in_thread: bool) -> None:
        self._api.request("POST", f"{self._side(in_thread)}/comments/{comment}/reactions", {"content": "+1"})

    def reactions(self, review_comment: int) -> Iterator[Reaction]:
        return self._api.pages(f"{self._path}/pulls/comments/{review_comment}/reactions", Reaction)

    def threads(self, *, resolved: bool) -> Iterator[Thread]:
        owner, _, name = self._repo.full_name.partition("/")
        for page in self._api.graphql_pages(_THREADS, owner=owner, name=name, number=self._number):
            for node in page["repository"]["pullRequest"]["reviewThreads"]["nodes"]:
                if node["isResolved"] == resolved:
                    for first in node["comments"]["nodes"]:
                        yield Thread(node["id"], int(first["fullDatabaseId"]), first["body"])

    def resolve(self, thread: Thread) -> None:
        self._api.graphql(_RESOLVE, id=thread.id)

    def reopen(self, thread: Thread) -> None:
        self._api.graphql(_REOPEN, id=thread.id)

    def _side(self, in_thread: bool) -> str:
        return f"{self._path}/{'pulls' if in_thread else 'issues'}"
