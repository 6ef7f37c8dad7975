"""Making commits, through REST's git database and for GraphQL, and the rules for moving a branch."""

import base64

from .. import auth
from ..protocol import Refusal, Response, found, repo_route, require

MODES = ("100644", "100755", "120000")


def advance(request, repo, branch, commit):
    """Move a branch on, unless one of GitHub's rules forbids it."""
    tip = found(repo.branches.get(branch))
    if not auth.may_push(request.caller, repo, branch):
        raise Refusal(403, "Resource not accessible by integration")
    if branch in repo.protected:
        raise Refusal(422, f"Protected branch update failed for refs/heads/{branch}.")
    workflows = [file.path for file in repo.git.diff(tip, commit) if file.path.startswith(".github/workflows/")]
    if workflows and request.caller.permissions.get("workflows") != "write":
        problem = f"refusing to allow a GitHub App to create or update workflow `{workflows[0]}`"
        raise Refusal(403, f"{problem} without `workflows` permission")
    repo.app_commits.append(commit)
    repo.push_commit(commit, branch=branch, by=request.github.bot.login)


def commit_on_branch(request, input):
    """As the mutation has no modes, what it writes is a plain file."""
    name, branch = input["branch"]["repositoryNameWithOwner"], input["branch"]["branchName"]
    repo = request.github.find_repo(name)
    auth.authorize(request.caller, repo, "contents:write")
    tip, message = found(repo.branches.get(branch)), input["message"]
    if tip != input["expectedHeadOid"]:
        raise Refusal(409, f'Expected branch to point to "{input["expectedHeadOid"]}" but it did not.')
    additions = input["fileChanges"]["additions"]
    entries = [(each["path"], "100644", repo.git.store_blob(base64.b64decode(each["contents"]))) for each in additions]
    text = f"{message['headline']}\n\n{message.get('body', '')}"
    commit = repo.git.commit_tree(repo.git.tree_with(tip, entries), [tip], text, request.github.bot.login)
    advance(request, repo, branch, commit)
    return {"commit": {"oid": commit}}


@repo_route("POST", "/git/blobs", "contents:write")
def create_blob(request):
    fields = request.json()
    content = base64.b64decode(fields["content"]) if fields.get("encoding") == "base64" else fields["content"].encode()
    return Response(201, {"sha": request.repo.git.store_blob(content)})


@repo_route("POST", "/git/trees", "contents:write")
def create_tree(request):
    git, fields = request.repo.git, request.json()
    require(git.text("cat-file", "-t", fields["base_tree"]) == "tree", "base_tree is not a valid tree oid")
    require(all(each["mode"] in MODES and each["type"] == "blob" for each in fields["tree"]), "tree.mode is not valid")
    entries = [(each["path"], each["mode"], each["sha"]) for each in fields["tree"]]
    return Response(201, {"sha": git.tree_with(fields["base_tree"], entries)})


@repo_route("GET", "/git/commits/{sha:text}", "contents:read")
def get_git_commit(request, sha):
    [commit] = request.repo.git.log("-1", found(request.repo.git.resolve(sha)))
    return {"sha": commit.sha, "message": commit.message, "tree": {"sha": commit.tree}}


@repo_route("POST", "/git/commits", "contents:write")
def create_commit(request):
    git, fields = request.repo.git, request.json()
    commit = git.commit_tree(fields["tree"], fields["parents"], fields["message"], request.github.bot.login)
    return Response(201, {"sha": commit})


@repo_route("PATCH", "/git/refs/heads/{branch:path}", "contents:write")
def update_ref(request, branch):
    repo, fields = request.repo, request.json()
    require(tip := repo.branches.get(branch), "Reference does not exist")
    require(fields.get("force") or repo.git.merge_base(tip, fields["sha"]) == tip, "Update is not a fast forward")
    advance(request, repo, branch, fields["sha"])
    return {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": fields["sha"]}}
