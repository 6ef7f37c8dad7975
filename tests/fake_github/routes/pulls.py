"""Reading pull requests."""

from .. import shapes
from ..protocol import found, repo_route
from .repos import commit_of

MAX_FILES = 3000
MAX_COMMITS = 250


def pull_of(request, number):
    return found(request.repo.pulls.get(number))


def _for_version(request, shape):
    if request.headers.get("X-GitHub-Api-Version") == "2026-03-10":
        del shape["merge_commit_sha"]
    return shape


def _page(request, pulls):
    return request.page(pulls, lambda pull: _for_version(request, shapes.simple_pull(pull)))


@repo_route("GET", "/pulls", "pull_requests:read")
def list_pulls(request):
    query = request.query
    pulls = [
        pull
        for pull in request.repo.pulls.values()
        if query.get("state", "open") in ("all", pull.state)
        and query.get("base") in (None, pull.base)
        and query.get("head") in (None, f"{pull.head_repo.owner.login}:{pull.branch}")
    ]
    by_update = query.get("sort") == "updated"
    descending = query.get("direction", "asc" if by_update else "desc") == "desc"
    pulls.sort(key=lambda pull: pull.updated_at if by_update else pull.number, reverse=descending)
    return _page(request, pulls)


@repo_route("GET", "/pulls/{number}", "pull_requests:read")
def get_pull(request, number):
    return _for_version(request, found(pull_of(request, number).shown()))


@repo_route("GET", "/pulls/{number}/files", "pull_requests:read")
def list_files(request, number):
    pull = pull_of(request, number)
    return request.page(pull.files()[:MAX_FILES], lambda file: shapes.changed_file(pull.repo, pull.head, file))


@repo_route("GET", "/pulls/{number}/commits", "pull_requests:read")
def list_commits(request, number):
    pull = pull_of(request, number)
    return request.page(pull.commits()[:MAX_COMMITS], lambda commit: shapes.commit(pull.repo, commit))


@repo_route("GET", "/commits/{ref:text}/pulls", "pull_requests:read")
def list_pulls_of_commit(request, ref):
    """Open pull requests from forks are never listed."""
    repo, sha = request.repo, commit_of(request.repo, ref)

    def holds(pull):
        if pull.merge_commit:
            return sha in [commit.sha for commit in repo.git.log(f"{pull.base_sha}..{pull.merge_commit}")]
        return pull.state == "open" and pull.head_repo is repo and sha in [commit.sha for commit in pull.commits()]

    return _page(request, [pull for pull in repo.pulls.values() if holds(pull)])
