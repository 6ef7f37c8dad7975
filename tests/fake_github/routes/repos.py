"""Users, repositories, commits and who may do what."""

from .. import shapes
from ..model import User
from ..protocol import Refusal, found, repo_route, route

ROLES = ("none", "read", "triage", "write", "maintain", "admin")
LEGACY_ROLES = {"triage": "read", "maintain": "write"}


def _abilities(role):
    return {name: ROLES.index(role) > rank for rank, name in enumerate(("pull", "triage", "push", "maintain", "admin"))}


def commit_of(repo, ref):
    sha = repo.branches.get(ref) or repo.git.resolve(ref)
    # The API knows every head that a pull request has had, even one that its lagging ref never reached.
    sha = sha or next((ref for pull in repo.pulls.values() if ref in (pull.head, *pull.former_heads)), None)
    if sha is None:
        raise Refusal(422, f"No commit found for SHA: {ref}")
    return sha


@route("GET", "/user")
def get_user(request):
    account = request.caller
    if account is None:
        raise Refusal(401, "Requires authentication")
    if not isinstance(account, User):
        raise Refusal(403, "Resource not accessible by integration")
    return {
        **shapes.user(request.github, account),
        **dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio")),
        **dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0),
        **dict.fromkeys(("created_at", "updated_at"), shapes.timestamp(account.created_at)),
    }


@repo_route("GET", "", "metadata:read")
def get_repository(request):
    repo, caller = request.repo, request.caller
    role = repo.role_of(caller) if isinstance(caller, User) else "none"
    return shapes.repository(repo) | ({"permissions": _abilities(role)} if caller else {})


@repo_route("GET", "/collaborators/{login:text}/permission", "metadata:read")
def get_permission(request, login):
    repo, caller = request.repo, request.caller
    if caller is None or (isinstance(caller, User) and not _abilities(repo.role_of(caller))["push"]):
        raise Refusal(403, "Must have push access to view collaborator permission.")
    account = request.github.user(login) if login in repo.roles else found(request.github.users.get(login.lower()))
    role = repo.role_of(account)
    name = {"role_name": "" if role == "none" else role}
    user = shapes.user(request.github, account) | name | {"permissions": _abilities(role)}
    return {"permission": LEGACY_ROLES.get(role, role), "user": user, **name}


@repo_route("GET", "/commits", "contents:read")
def list_commits(request):
    repo = request.repo
    if not repo.branches:
        raise Refusal(409, "Git Repository is empty.")
    start = found(repo.git.resolve(request.query.get("sha", repo.default_branch)))
    enough = request.page_size * request.number("page", 1) + 1
    return request.page(repo.git.log(f"-{enough}", start), lambda commit: shapes.commit(repo, commit))


@repo_route("GET", "/commits/{ref:text}", "contents:read")
def get_commit(request, ref):
    repo = request.repo
    return shapes.commit(repo, repo.git.log("-1", found(repo.git.resolve(ref)))[0])
