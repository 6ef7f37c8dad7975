"""Reviews, and the rules for placing a comment on a diff."""

from .. import shapes
from ..git import hunks
from ..protocol import Response, by_id, repo_route, require
from .pulls import pull_of

MAX_BODY_CHARACTERS = 65_536
STATES = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", None: "PENDING"}


def body_of(fields, required=True):
    body = fields.get("body") or ""
    require(isinstance(body, str) and (body.strip() or not required), "Body can't be blank")
    require(len(body) <= MAX_BODY_CHARACTERS, f"Body is too long (maximum is {MAX_BODY_CHARACTERS} characters)")
    return body


def _commit_of(pull, fields):
    sha = fields.get("commit_id") or pull.head
    known = sha == pull.head or sha in [commit.sha for commit in pull.commits()]
    require(known, "The commitOID is not part of the pull request")
    return sha


def _placed(pull, sha, fields, whole_file=False):
    """A comment's fields, provided that it falls on the diff."""
    file = next((file for file in pull.files(sha) if file.path == fields.get("path")), None)
    require(file, "Path could not be resolved")
    comment = {"body": body_of(fields), "path": file.path, "line": None}
    if whole_file:
        return comment
    line, start, side = fields.get("line"), fields.get("start_line"), fields.get("side", "RIGHT")
    require(side in ("LEFT", "RIGHT") and fields.get("start_side", side) == side, "Side is not valid")
    hunk = next((hunk[side == "RIGHT"] for hunk in hunks(file.patch) if line in hunk[side == "RIGHT"]), None)
    require(hunk, "Line could not be resolved")
    if start is not None:
        require(start < line, "Pull request review thread start line must precede the end line")
        require(start in hunk, "Pull request review thread start line must be part of the same hunk as the line")
    return comment | {"line": line, "start_line": start, "side": side}


def _require_nothing_pending(pull):
    pending = [review for review in pull.reviews if review.state == "PENDING" and review.user is pull.github.bot]
    require(not pending, "User can only have one pending review per pull request")


@repo_route("GET", "/pulls/{number}/reviews", "pull_requests:read")
def list_reviews(request, number):
    pull = pull_of(request, number)
    return request.page(pull.reviews, lambda review: shapes.review(pull, review))


@repo_route("POST", "/pulls/{number}/reviews", "pull_requests:write")
def create_review(request, number):
    pull, fields = pull_of(request, number), request.json()
    event = fields.get("event")
    require(event in STATES, "Event is not valid")
    _require_nothing_pending(pull)
    sha = _commit_of(pull, fields)
    body = body_of(fields, required=event in ("COMMENT", "REQUEST_CHANGES"))
    comments = [_placed(pull, sha, comment) for comment in fields.get("comments") or ()]
    return shapes.review(pull, pull.review(request.github.bot.login, body, comments, STATES[event], sha))


@repo_route("GET", "/pulls/{number}/reviews/{review_id}", "pull_requests:read")
def get_review(request, number, review_id):
    pull = pull_of(request, number)
    return shapes.review(pull, by_id(pull.reviews, review_id))


@repo_route("PUT", "/pulls/{number}/reviews/{review_id}", "pull_requests:write")
def update_review(request, number, review_id):
    pull = pull_of(request, number)
    review = by_id([review for review in pull.reviews if review.user is request.github.bot], review_id)
    review.body = body_of(request.json())
    return shapes.review(pull, review)


@repo_route("DELETE", "/pulls/{number}/reviews/{review_id}", "pull_requests:write")
def delete_pending_review(request, number, review_id):
    pull = pull_of(request, number)
    review = by_id(pull.reviews, review_id)
    require(review.state == "PENDING", "Can not delete a non-pending pull request review")
    pull.reviews.remove(review)
    pull.review_comments[:] = [comment for comment in pull.review_comments if comment.review is not review]
    return shapes.review(pull, review)


@repo_route("GET", "/pulls/{number}/reviews/{review_id}/comments", "pull_requests:read")
def list_comments_of_review(request, number, review_id):
    pull = pull_of(request, number)
    review = by_id(pull.reviews, review_id)
    comments = [comment for comment in pull.review_comments if comment.review is review]

    def by_position_only(comment):
        shape = shapes.review_comment(pull, comment)
        return {name: value for name, value in shape.items() if not name.endswith(("line", "side"))}

    return request.page(comments, by_position_only)


@repo_route("POST", "/pulls/{number}/comments", "pull_requests:write")
def create_review_comment(request, number):
    pull, fields = pull_of(request, number), request.json()
    if "in_reply_to" in fields:
        return reply(request, number, fields["in_reply_to"])
    _require_nothing_pending(pull)
    require(fields.get("commit_id"), "commit_id wasn't supplied")
    sha = _commit_of(pull, fields)
    comment = _placed(pull, sha, fields, whole_file=fields.get("subject_type") == "file")
    pull.review(request.github.bot.login, comments=[comment], commit_id=sha)
    return Response(201, shapes.review_comment(pull, pull.review_comments[-1]))


@repo_route("POST", "/pulls/{number}/comments/{comment_id}/replies", "pull_requests:write")
def reply(request, number, comment_id):
    pull = pull_of(request, number)
    first = by_id(pull.review_comments, comment_id)
    require(not first.in_reply_to, "Replies to replies are not supported")
    _require_nothing_pending(pull)
    comment = pull.reply(first, request.github.bot.login, body_of(request.json()))
    return Response(201, shapes.review_comment(pull, comment))
