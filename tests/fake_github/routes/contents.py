"""Files and folders at a ref."""

import base64

from ..protocol import found, repo_route

MAX_INLINE_BYTES = 1024 * 1024
TYPES = {"040000": "dir", "120000": "symlink", "160000": "submodule"}


def _entries(repo, commit, path):
    listing = repo.git.run("--literal-pathspecs", "ls-tree", "-z", "-l", commit, "--", path)
    for row in listing.decode(errors="replace").split("\0")[:-1]:
        details, _, name = row.partition("\t")
        mode, _, sha, size = details.split()
        size = int(size) if size.isdigit() else 0
        yield {"type": TYPES.get(mode, "file"), "name": name.rpartition("/")[2], "path": name, "sha": sha, "size": size}


@repo_route("GET", "/contents/?", "contents:read")
def get_root(request):
    repo = request.repo
    return list(_entries(repo, found(repo.git.resolve(request.query.get("ref", repo.default_branch))), "."))


@repo_route("GET", "/contents/{path:path}", "contents:read")
def get_contents(request, path):
    repo, path = request.repo, path.strip("/")
    commit = found(repo.git.resolve(request.query.get("ref", repo.default_branch)))
    is_plain = "\0" not in path and not {"", ".", ".."} & set(path.split("/"))
    entry = found(next(_entries(repo, commit, path), None) if is_plain else None)
    if entry["type"] == "dir":
        return list(_entries(repo, commit, f"{path}/"))
    if entry["type"] != "file":
        return entry
    if entry["size"] > MAX_INLINE_BYTES:
        return entry | {"encoding": "none", "content": ""}
    return entry | {"encoding": "base64", "content": base64.encodebytes(repo.git.read(commit, path)).decode()}


@repo_route("GET", "/git/blobs/{sha:text}", "contents:read")
def get_blob(request, sha):
    content = request.repo.git.run("cat-file", "blob", sha)
    return {"sha": sha, "size": len(content), "encoding": "base64", "content": base64.encodebytes(content).decode()}


@repo_route("GET", "/git/trees/{sha:text}", "contents:read")
def get_tree(request, sha):
    depth = ["-r", "-t"] if "recursive" in request.query else []
    listing = request.repo.git.run("ls-tree", "-z", *depth, found(request.repo.git.resolve(sha)))
    rows = (row.split("\t", 1) for row in listing.decode(errors="replace").split("\0")[:-1])
    tree = [dict(zip(("mode", "type", "sha"), details.split(), strict=True), path=path) for details, path in rows]
    return {"sha": sha, "tree": tree, "truncated": False}
