"""The part of GitHub's GraphQL schema that deals with review threads, and with making a commit."""

import functools

from .. import auth
from ..protocol import Refusal, route
from .writing import commit_on_branch

SCHEMA = """
scalar BigInt
type PageInfo { hasNextPage: Boolean!, endCursor: String }
interface Actor { login: String! }
type Bot implements Actor { login: String! }
type User implements Actor { login: String! }
type PullRequestReviewComment { id: ID!, databaseId: BigInt, fullDatabaseId: BigInt, body: String!, author: Actor,
  viewerDidAuthor: Boolean! }
type PullRequestReviewCommentConnection { nodes: [PullRequestReviewComment], pageInfo: PageInfo!, totalCount: Int! }
type PullRequestReviewThread { id: ID!, isResolved: Boolean!, isOutdated: Boolean!, path: String!, line: Int,
  viewerCanResolve: Boolean!, viewerCanUnresolve: Boolean!,
  comments(first: Int, after: String): PullRequestReviewCommentConnection! }
type PullRequestReviewThreadConnection { nodes: [PullRequestReviewThread], pageInfo: PageInfo!, totalCount: Int! }
type PullRequest { id: ID!, number: Int!, reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection! }
type Repository { id: ID!, pullRequest(number: Int!): PullRequest }
type Query { repository(owner: String!, name: String!): Repository }
input ResolveReviewThreadInput { threadId: ID!, clientMutationId: String }
input UnresolveReviewThreadInput { threadId: ID!, clientMutationId: String }
type ThreadPayload { thread: PullRequestReviewThread, clientMutationId: String }
scalar GitObjectID
scalar Base64String
input CommittableBranch { repositoryNameWithOwner: String, branchName: String }
input CommitMessage { headline: String!, body: String }
input FileAddition { path: String!, contents: Base64String! }
input FileChanges { additions: [FileAddition!] }
input CreateCommitOnBranchInput { branch: CommittableBranch!, expectedHeadOid: GitObjectID!, message: CommitMessage!,
  fileChanges: FileChanges }
type Commit { oid: GitObjectID! }
type CreateCommitOnBranchPayload { commit: Commit }
type Mutation {
  createCommitOnBranch(input: CreateCommitOnBranchInput!): CreateCommitOnBranchPayload
  resolveReviewThread(input: ResolveReviewThreadInput!): ThreadPayload
  unresolveReviewThread(input: UnresolveReviewThreadInput!): ThreadPayload
}
"""


class Failure(Exception):
    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


def _connection(items, shape):
    def resolve(_info, first=None, after=None):
        if first is None or not 1 <= first <= 100:
            raise Failure("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` value from 1 to 100.")
        start = int(after or 0)
        nodes = [shape(item) for item in items[start : start + first]]
        end = start + len(nodes)
        page = {"hasNextPage": end < len(items), "endCursor": str(end) if nodes else None}
        return {"nodes": nodes, "pageInfo": page, "totalCount": len(items)}

    return resolve


def _may_resolve(request, repo):
    return all(auth.may(request.caller, repo, needs) for needs in ("pull_requests:write", "contents:write"))


def _comment(github, comment):
    # Here a bot's name comes without its suffix.
    author = {"login": comment.user.login.removesuffix("[bot]"), "__typename": comment.user.type}
    ids = {"id": f"PRRC_{comment.id}", "databaseId": comment.id, "fullDatabaseId": str(comment.id)}
    return ids | {"body": comment.body, "author": author, "viewerDidAuthor": comment.user is github.bot}


def _thread(request, pull, first):
    line, allowed = pull.current_line(first), _may_resolve(request, pull.repo)
    return {
        "id": f"PRRT_{first.id}",
        "isResolved": first.resolved,
        "isOutdated": line is None and first.line is not None,
        "path": first.path,
        "line": line,
        "viewerCanResolve": allowed and not first.resolved,
        "viewerCanUnresolve": allowed and first.resolved,
        "comments": _connection([first, *pull.replies(first)], functools.partial(_comment, request.github)),
    }


def _repository(request, _info, owner, name):
    repo = request.github.find_repo(f"{owner}/{name}")
    if repo is None or not auth.may(request.caller, repo, "pull_requests:read"):
        raise Failure("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")

    def pull_request(_info, number):
        if number not in repo.pulls:
            raise Failure("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")
        pull = repo.pulls[number]
        threads = _connection(pull.threads, functools.partial(_thread, request, pull))
        return {"id": f"PR_{pull.id}", "number": number, "reviewThreads": threads}

    return {"id": f"R_{repo.id}", "pullRequest": pull_request}


def _set_resolved(request, resolved, _info, input):
    pulls = [pull for repo in request.github.repos for pull in repo.pulls.values()]
    threads = [(pull, first) for pull in pulls for first in pull.threads]
    for pull, first in threads:
        if input["threadId"] == f"PRRT_{first.id}":
            if not _may_resolve(request, pull.repo):
                raise Failure("FORBIDDEN", "Resource not accessible by integration")
            pull.resolve(first, request.github.bot.login, resolved)
            return {"thread": _thread(request, pull, first)}
    raise Failure("NOT_FOUND", f"Could not resolve to a node with the global id of '{input['threadId']}'")


def _create_commit(request, _info, input):
    try:
        return commit_on_branch(request, input)
    except Refusal as refusal:
        kind = {403: "FORBIDDEN", 404: "NOT_FOUND", 409: "STALE_DATA"}.get(refusal.response.status, "UNPROCESSABLE")
        raise Failure(kind, str(refusal)) from None


@functools.cache
def _schema():
    from graphql import build_schema

    return build_schema(SCHEMA)


@route("POST", "/api/graphql", prefix="")
def execute(request):
    from graphql import graphql_sync  # slow to import, and rarely needed

    if request.caller is None:
        raise Refusal(401, "This endpoint requires you to be authenticated.")
    fields = request.json()
    root = {
        "repository": functools.partial(_repository, request),
        "createCommitOnBranch": functools.partial(_create_commit, request),
        "resolveReviewThread": functools.partial(_set_resolved, request, True),
        "unresolveReviewThread": functools.partial(_set_resolved, request, False),
    }
    result = graphql_sync(_schema(), fields.get("query", ""), root, variable_values=fields.get("variables"))
    errors = [
        each.formatted | ({"type": each.original_error.kind} if isinstance(each.original_error, Failure) else {})
        for each in result.errors or ()
    ]
    return {"data": result.data} | ({"errors": errors} if errors else {})
