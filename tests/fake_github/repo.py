"""A repository, and what people do to it."""

from . import shapes
from .git import ZERO, BareRepository
from .model import next_id, story
from .pull import Pull

MAX_PUSHED_COMMITS = 2048


class Repo:
    """Everyone's role is in `roles`: "maintainer", "writer" and "reader" have one, anybody else is an outsider."""

    def __init__(self, github, owner, name, git, private, default_branch, parent=None):
        self.github, self.owner, self.name, self.git = github, owner, name, git
        self.private, self.default_branch, self.parent = private, default_branch, parent
        self.id = next_id()
        self.created_at = github.now()
        self.roles = {"maintainer": "admin", "writer": "write", "reader": "read"}
        self.branches = {}
        self.protected = set()  # branches that no App may push to
        self.app_commits = []  # every commit that the App has put on a branch
        self.pulls = {}
        self.check_runs = []
        self.former_names = set()
        self.deleted = False
        self.lagging_fetches = 0
        self.api_lag = 0  # how many reads miss each change to a pull request, and each new comment by a person
        if default_branch != "main":
            git.run("symbolic-ref", "HEAD", f"refs/heads/{default_branch}")

    def __repr__(self):
        return f"<Repo {self.full_name}>"

    @property
    def full_name(self):
        return f"{self.owner.login}/{self.name}"

    @property
    def html_url(self):
        return f"{self.github.url}/{self.full_name}"

    @property
    def api_url(self):
        return f"{self.github.api_url}/repos/{self.full_name}"

    @property
    def clone_url(self):
        return f"{self.html_url}.git"

    @property
    def head(self):
        return self.branches[self.default_branch]

    @property
    def installation(self):
        return next((each for each in self.github.installations if self in each.repos), None)

    def role_of(self, user):
        if user.type == "Bot":
            return "none"
        return "admin" if user is self.owner else self.roles.get(user.login, "none" if self.private else "read")

    def read(self, path, at=None):
        return self.git.read(at or self.head, path).decode()

    def checks(self, sha=None):
        """The check runs of a commit, by default the default branch's head, oldest first."""
        return [run for run in self.check_runs if run.head_sha == (sha or self.head)]

    def emit(self, event, sender, **payload):
        installation = self.installation
        if installation and not installation.suspended_at:
            payload["repository"] = shapes.repository(self, numeric_times=event == "push")
            payload["installation"] = {"id": installation.id, "node_id": f"MDIz_{installation.id}"}
            payload["sender"] = shapes.user(self.github, self.github.user(sender))
            self.github.webhooks.emit(event, payload, installation)

    # Commits and branches

    @story
    def commit(self, files, message="Change", *, branch=None, parent=None, author="writer", when=None):
        """Add to the history without any webhook. A new branch starts at the default branch."""
        branch = branch or self.default_branch
        parent = parent or self.branches.get(branch) or self.branches.get(self.default_branch)
        self.branches[branch] = self.git.commit(branch, parent, files, message, author, when)
        return self.branches[branch]

    @story
    def push(self, files, message="Change", *, branch=None, author="writer", **options):
        """Commit, and send the webhooks. Naming an older `parent` makes it a force-push."""
        branch = branch or self.default_branch
        before = self.branches.get(branch, ZERO)
        sha = self.commit(files, message, branch=branch, author=author, **options)
        self._pushed(branch, before, sha, author)
        return sha

    @story
    def set_branch(self, branch, sha):
        self.git.run("update-ref", f"refs/heads/{branch}", sha)
        self.branches[branch] = sha

    @story
    def push_commit(self, sha, *, branch=None, by="writer"):
        """Push a commit that exists already, by force if need be."""
        branch = branch or self.default_branch
        before = self.branches.get(branch, ZERO)
        self.set_branch(branch, sha)
        self._pushed(branch, before, sha, by)

    @story
    def delete_branch(self, branch, by="writer"):
        self.git.run("update-ref", "-d", f"refs/heads/{branch}")
        self._pushed(branch, self.branches.pop(branch), ZERO, by)

    def _pushed(self, branch, before, after, by):
        if self.installation:
            moved = ZERO not in (before, after)
            new = [] if after == ZERO else [f"-{MAX_PUSHED_COMMITS}", f"{before}..{after}"] if moved else ["-1", after]
            commits = self.git.log("--reverse", *new) if new else []
            forced = moved and self.git.merge_base(before, after) != before
            self.emit("push", by, **shapes.push(self, branch, before, after, commits, forced, by))
        for pull in list((self.parent or self).pulls.values()):
            if pull.state == "open" and (pull.head_repo, pull.branch) == (self, branch) and after != ZERO:
                pull.synchronize(after, by)

    # Pull requests

    @story
    def fork(self, login):
        owner = self.github.user(login)
        forks = [repo for repo in self.github.repos if repo.owner is owner and not repo.deleted]
        if existing := next((repo for repo in forks if repo.parent is self), None):
            return existing
        git = BareRepository(self.github.folder / f"{next_id()}.git", self.git.path / "objects")
        name = f"{self.name}-{len(forks)}" if forks else self.name
        self.github.repos.append(Repo(self.github, owner, name, git, self.private, self.default_branch, self))
        return self.github.repos[-1]

    @story
    def open_pull(
        self, files=None, title="Change", *, author=None, fork=False, draft=False, base=None, head=None, body=None
    ):
        """Open a pull request of one new commit with `files`, or of the existing commit `head`."""
        number = len(self.pulls) + 1
        author = author or ("outsider" if fork else "writer")
        base = base or self.default_branch
        source, branch = self.fork(author) if fork else self, f"change-{number}"
        if files is None:
            source.push_commit(source.git.resolve(head), branch=branch, by=author)
        else:
            source.push(files, title, branch=branch, parent=head or self.branches[base], author=author)
        self.pulls[number] = pull = Pull(self, number, source, branch, base, author, title, body, draft)
        pull.emit("opened", author)
        return pull

    def lag_pull_refs(self, fetches=1):
        """Pull refs, and a fork's commits, that are pushed from now on miss this many fetches."""
        self.lagging_fetches = fetches

    def before_fetch(self):
        if self.lagging_fetches:
            self.lagging_fetches -= 1
        else:
            for pull in self.pulls.values():
                pull.update_ref()

    # The repository itself

    def install(self, announce=True):
        return self.github.install(self.owner, [self], announce)

    @story
    def uninstall(self):
        """Take this repository out of the installation; with the last one, the installation goes."""
        installation = self.installation
        if installation.repos == [self]:
            self.github.uninstall(installation)
        else:
            installation.repos.remove(self)
            self.github.announce_repositories(installation, "removed", [self])

    @story
    def rename(self, name):
        self.former_names.add(self.full_name.lower())
        old, self.name = self.name, name
        self.emit("repository", "maintainer", action="renamed", changes={"repository": {"name": {"from": old}}})

    @story
    def transfer(self, login, installed=True):
        """Hand the repository to another account, which has the App unless `installed` is false."""
        self.former_names.add(self.full_name.lower())
        if installation := self.installation:
            installation.repos.remove(self)
            self.github.announce_repositories(installation, "removed", [self])
        old, self.owner = self.owner, self.github.user(login, "Organization")
        if installed:
            self.install()
        changes = {"owner": {"from": {"user": shapes.user(self.github, old)}}}
        self.emit("repository", "maintainer", action="transferred", changes=changes)

    @story
    def set_default_branch(self, branch):
        assert branch in self.branches
        self.git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        old, self.default_branch = self.default_branch, branch
        self.emit("repository", "maintainer", action="edited", changes={"default_branch": {"from": old}})

    @story
    def delete(self):
        self.emit("repository", "maintainer", action="deleted")
        if installation := self.installation:
            installation.repos.remove(self)
            self.github.announce_repositories(installation, "removed", [self])
        self.deleted = True

    # Checks

    @story
    def rerequest(self, run, by="writer", suite=False):
        """Press the re-run button of one check run, or of its whole suite."""
        if suite:
            self.emit("check_suite", by, action="rerequested", check_suite=shapes.check_suite(self, run))
        else:
            self.emit("check_run", by, action="rerequested", check_run=shapes.check_run(self, run))

    @story
    def press(self, run, identifier, by="writer"):
        assert identifier in [action["identifier"] for action in run.actions], "The check run has no such button"
        details = {"check_run": shapes.check_run(self, run), "requested_action": {"identifier": identifier}}
        self.emit("check_run", by, action="requested_action", **details)
