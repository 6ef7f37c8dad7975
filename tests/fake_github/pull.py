"""A pull request, and what people do to it."""

import copy
from collections import Counter

from . import shapes
from .git import hunks
from .model import Comment, Reaction, Review, ReviewComment, next_id, story


class Pull:
    """`reviews`, `review_comments` (inline, replies too) and `comments` (the conversation) are oldest first."""

    def __init__(self, repo, number, head_repo, branch, base, author, title, body, draft):
        self.github, self.repo, self.number = repo.github, repo, number
        self.head_repo, self.branch, self.base = head_repo, branch, base
        self.author, self.title, self.body, self.draft = self.github.user(author), title, body, draft
        self.id = next_id()
        self.created_at = self.updated_at = self.github.now()
        self.head = head_repo.branches[branch]
        self.former_heads = set()
        self.base_sha = repo.branches[base]  # a snapshot, which pushes to the base leave behind
        self.state, self.closed_at = "open", None
        self.maintainer_can_modify = False
        self.merged_by = self.merge_commit = None
        self.reviews, self.review_comments, self.comments = [], [], []
        self.git = head_repo.git  # a fork borrows its parent's objects, so it sees both sides
        self._ref = self._announced = None
        self._stale, self._unlisted = [], Counter()
        self.lagged_reads = 0
        self._merge_bases = {}
        if not repo.lagging_fetches:
            self.update_ref()

    def __repr__(self):
        return f"<Pull {self.repo.full_name}#{self.number}>"

    # What is there

    @property
    def checks(self):
        return self.repo.checks(self.head)

    @property
    def check(self):
        """The newest check run of the head commit, if any."""
        return next(reversed(self.checks), None)

    @property
    def is_checked(self):
        """On a busy machine, any review may move to the slow lane and show a run in progress first."""
        return bool(self.check and self.check.conclusion)

    @property
    def threads(self):
        """The first comment of each review thread."""
        return [comment for comment in self.review_comments if not comment.in_reply_to]

    @property
    def app_comments(self):
        """Every comment by the App, inline or in the conversation, oldest first."""
        ours = [comment for comment in self.review_comments + self.comments if comment.user is self.github.bot]
        return sorted(ours, key=lambda comment: comment.id)

    def replies(self, comment):
        return [reply for reply in self.review_comments if reply.in_reply_to is comment]

    def read(self, path):
        return self.git.read(self.head, path).decode()

    def merge_base(self, head=None):
        tip = self.repo.branches.get(self.base, self.base_sha) if self.state == "open" else self.base_sha
        key = (tip, head or self.head)
        if key not in self._merge_bases:
            self._merge_bases[key] = self.git.merge_base(*key) or tip
        return self._merge_bases[key]

    def files(self, head=None):
        return self.git.diff(self.merge_base(head), head or self.head)

    def commits(self):
        return self.git.log("--reverse", f"{self.merge_base()}..{self.head}")

    def current_line(self, comment):
        """The line that a comment is on at the head, or None once it is outdated."""
        line = comment.line
        if line is None or comment.commit_id == self.head:
            return line
        if comment.side == "RIGHT":
            line = self.git.follow_line(comment.path, line, comment.commit_id, self.head)
        shown = [hunk for file in self.files() if file.path == comment.path for hunk in hunks(file.patch)]
        return line if any(line in hunk[comment.side == "RIGHT"] for hunk in shown) else None

    # The branch

    def emit(self, action, by, **details):
        # As if people took a second for each step.
        self.updated_at = max(self.github.now(), int(self.updated_at) + 1)
        if self.repo.installation:
            if self.repo.api_lag:
                self._stale = (self._stale or [self._announced])[:1] * self.repo.api_lag
            self._announced = shapes.pull(self)
            self.repo.emit(
                "pull_request", by, action=action, number=self.number, pull_request=self._announced, **details
            )

    @property
    def is_lagging(self):
        return bool(self._stale)

    def shown(self):
        """What one read of the API gives: None while a new pull request is still missing there."""
        self.lagged_reads += self.is_lagging
        return copy.copy(self._stale.pop()) if self._stale else shapes.pull(self)

    def listed(self, comments):
        """Those that one read of the API gives."""
        missed = {comment for comment in comments if self._unlisted[comment] > 0}
        self.lagged_reads += bool(missed)
        self._unlisted.subtract(missed)
        return [comment for comment in comments if comment not in missed]

    def update_ref(self):
        if self._ref != self.head:
            ref = f"refs/pull/{self.number}/head"
            if self.head_repo is self.repo:
                self.repo.git.run("update-ref", ref, self.head)
            else:
                self.repo.git.run("fetch", "--quiet", "--no-auto-gc", str(self.git.path), f"+{self.head}:{ref}")
            self._ref = self.head

    def synchronize(self, head, by):
        before, self.head = self.head, head
        self.former_heads.add(before)
        self.base_sha = self.repo.branches[self.base]
        if not self.repo.lagging_fetches:
            self.update_ref()
        self.emit("synchronize", by, before=before, after=head)

    def push(self, files, message="Change", *, by=None):
        return self.head_repo.push(files, message, branch=self.branch, author=by or self.author.login)

    @story
    def force_push(self, files=None, message="Change"):
        """Replace the branch by one commit with `files` on the base's tip; without files, rebase it there."""
        tip, author = self.repo.branches[self.base], self.author.login
        if files is None:
            self.head_repo.push_commit(self.git.rebase(self.head, tip), branch=self.branch, by=author)
        else:
            self.head_repo.push(files, message, branch=self.branch, parent=tip, author=author)
        return self.head

    @story
    def retarget(self, base):
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
        self.base, self.base_sha = base, self.repo.branches[base]
        self.emit("edited", self.author.login, changes=changes)

    @story
    def retitle(self, title):
        changes, self.title = {"title": {"from": self.title}}, title
        self.emit("edited", self.author.login, changes=changes)

    @story
    def mark_ready(self):
        self.draft = False
        self.emit("ready_for_review", self.author.login)

    @story
    def convert_to_draft(self):
        self.draft = True
        self.emit("converted_to_draft", self.author.login)

    @story
    def close(self, by=None):
        self.state, self.closed_at = "closed", self.github.now()
        self.emit("closed", by or self.author.login)

    @story
    def reopen(self):
        assert not self.merge_commit
        self.former_heads.add(self.head)
        self.state, self.closed_at, self.head = "open", None, self.head_repo.branches[self.branch]
        self.update_ref()
        self.emit("reopened", self.author.login)

    def _merged(self, method, by):
        self.update_ref()
        git, tip = self.repo.git, self.repo.branches[self.base]
        if method == "rebase":
            return git.rebase(self.head, tip)
        tree = git.merged_tree(tip, self.head)
        if method == "squash":
            return git.commit_tree(tree, [tip], f"{self.title} (#{self.number})", self.author.login)
        assert method == "merge", method
        message = f"Merge pull request #{self.number} from {self.head_repo.owner.login}/{self.branch}\n\n{self.title}"
        return git.commit_tree(tree, [tip, self.head], message, by)

    @story
    def merge(self, method="merge", by="maintainer"):
        """Merge by "merge", "squash" or "rebase", and return the base's new tip."""
        assert self.state == "open"
        self.base_sha = self.repo.branches[self.base]
        self.merge_commit, self.merged_by = self._merged(method, by), self.github.user(by)
        self.close(by)
        self.repo.push_commit(self.merge_commit, branch=self.base, by=by)
        return self.merge_commit

    @story
    def enter_merge_queue(self, by="maintainer"):
        """Return the merge group's commit, on which checks are now awaited."""
        sha, tip = self._merged("merge", by), self.repo.branches[self.base]
        branch = f"gh-readonly-queue/{self.base}/pr-{self.number}-{tip}"
        self.repo.push_commit(sha, branch=branch, by="github-merge-queue[bot]")
        group = {"head_sha": sha, "head_ref": f"refs/heads/{branch}", "base_sha": tip}
        group |= {"base_ref": f"refs/heads/{self.base}", "head_commit": shapes.simple_commit(self.repo, sha)}
        self.repo.emit("merge_group", by, action="checks_requested", merge_group=group)
        return sha

    # The conversation

    def announce(self, comment, action, **details):
        if action == "created" and comment.user is not self.github.bot:
            comment.created_at = self.updated_at = max(self.github.now(), self.updated_at)
            self._unlisted[comment] = self.repo.api_lag
        if isinstance(comment, ReviewComment):
            event = "pull_request_review_comment"
            details |= {"comment": shapes.review_comment(self, comment), "pull_request": shapes.simple_pull(self)}
        else:
            event = "issue_comment"
            details |= {"comment": shapes.issue_comment(self, comment), "issue": shapes.issue(self)}
        self.repo.emit(event, comment.user.login, action=action, **details)

    @story
    def comment(self, user, text):
        self.comments.append(comment := Comment(self.github.user(user), text))
        self.announce(comment, "created")
        return comment

    @story
    def review(self, user, body="", comments=(), state="COMMENTED", commit_id=None):
        """`comments` are dictionaries of `body`, `path`, `line` and any other fields of a ReviewComment."""
        self.reviews.append(review := Review(self.github.user(user), body, state, commit_id or self.head))
        for fields in comments:
            comment = ReviewComment(review.user, review=review, **{"commit_id": review.commit_id, **fields})
            self.review_comments.append(comment)
            if state != "PENDING":
                self.announce(comment, "created")
        return review

    @story
    def comment_on_line(self, user, text, path, line):
        self.review(user, comments=[{"body": text, "path": path, "line": line}])
        return self.review_comments[-1]

    @story
    def reply(self, to, user, text):
        first = to.in_reply_to or to
        place = {name: getattr(first, name) for name in ("commit_id", "path", "line", "side", "start_line")}
        self.review(user, comments=[{"body": text, "in_reply_to": first, **place}])
        return self.review_comments[-1]

    @story
    def edit_comment(self, comment, text):
        comment.edit(text)
        self.announce(comment, "edited", changes={"body": {"from": comment.earlier_bodies[-1]}})

    @story
    def delete_comment(self, comment):
        (self.review_comments if isinstance(comment, ReviewComment) else self.comments).remove(comment)
        self.announce(comment, "deleted")

    @story
    def react(self, comment, user, content="+1"):
        """Reactions send no webhook."""
        account = self.github.user(user)
        for reaction in comment.reactions:
            if (reaction.user, reaction.content) == (account, content):
                return reaction
        comment.reactions.append(Reaction(account, content))
        return comment.reactions[-1]

    @story
    def resolve(self, comment, by="writer", resolved=True):
        comment.resolved = resolved
        comments = [shapes.review_comment(self, each) for each in (comment, *self.replies(comment))]
        details = {"thread": {"node_id": f"PRRT_{comment.id}", "comments": comments}}
        details["pull_request"] = shapes.simple_pull(self)
        self.repo.emit("pull_request_review_thread", by, action="resolved" if resolved else "unresolved", **details)
