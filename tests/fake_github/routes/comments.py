"""Comments and their reactions. Under /pulls they are on the diff; under /issues, in the conversation."""

from .. import shapes
from ..protocol import Response, found, repo_route, require
from ..shapes.pulls import REACTIONS
from .pulls import pull_of
from .reviews import body_of

KIND = "/(?P<kind>pulls|issues)"
SHAPES = {"pulls": shapes.review_comment, "issues": shapes.issue_comment}


def _comments(pull, kind):
    return pull.review_comments if kind == "pulls" else pull.comments


def _find(request, kind, wanted):
    pairs = ((pull, comment) for pull in request.repo.pulls.values() for comment in _comments(pull, kind))
    return found(next(((pull, comment) for pull, comment in pairs if comment.id == wanted), None))


@repo_route("GET", KIND + "/{number}/comments", "pull_requests:read")
def list_comments(request, kind, number):
    pull, since = pull_of(request, number), request.query.get("since", "")
    comments = [
        comment for comment in pull.listed(_comments(pull, kind)) if shapes.timestamp(comment.updated_at) >= since
    ]
    if kind == "pulls" and request.query.get("direction") == "desc":
        comments.reverse()
    return request.page(comments, lambda comment: SHAPES[kind](pull, comment))


@repo_route("POST", "/issues/{number}/comments", "pull_requests:write")
def create_comment(request, number):
    pull = pull_of(request, number)
    return Response(201, shapes.issue_comment(pull, pull.comment(request.github.bot.login, body_of(request.json()))))


@repo_route("GET", KIND + "/comments/{number}", "pull_requests:read")
def get_comment(request, kind, number):
    return SHAPES[kind](*_find(request, kind, number))


@repo_route("PATCH", KIND + "/comments/{number}", "pull_requests:write")
def edit_comment(request, kind, number):
    pull, comment = _find(request, kind, number)
    pull.edit_comment(comment, body_of(request.json()))
    return SHAPES[kind](pull, comment)


@repo_route("DELETE", KIND + "/comments/{number}", "pull_requests:write")
def delete_comment(request, kind, number):
    pull, comment = _find(request, kind, number)
    pull.delete_comment(comment)
    return Response(204)


@repo_route("GET", KIND + "/comments/{number}/reactions", "pull_requests:read")
def list_reactions(request, kind, number):
    _, comment = _find(request, kind, number)
    reactions = [each for each in comment.reactions if request.query.get("content") in (None, each.content)]
    return request.page(reactions, lambda reaction: shapes.reaction(request.github, reaction))


@repo_route("POST", KIND + "/comments/{number}/reactions", "pull_requests:write")
def create_reaction(request, kind, number):
    pull, comment = _find(request, kind, number)
    content, before = request.json().get("content"), len(comment.reactions)
    require(content in REACTIONS, "Content is not a reaction")
    reaction = pull.react(comment, request.github.bot.login, content)
    return Response(201 if len(comment.reactions) > before else 200, shapes.reaction(request.github, reaction))
