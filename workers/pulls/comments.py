"""Brings a pull request's comments in line with a verdict: each memory is commented on once, then only edited."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from msgspec import Struct, field, json

from ghapp.github.errors import Refused
from ghapp.github.hunks import CommentableLines
from ghapp.github.models import Pull
from ghapp.memory.model import digest
from ghapp.render import comments as wording
from ghapp.render.findings import Group, by_memory
from ghapp.render.links import Links
from ghapp.render.stamps import Stamp, State, read_stamps, split_stamps, stamped
from ghapp.review.verdict import Verdict
from ghapp.service import metrics
from ghapp.store.ledgers import Ledger, Resolution
from workers.job import Job, Postpone
from workers.pulls.tracking import entries_of

log = logging.getLogger(__name__)

_MAX_IN_ONE_REVIEW = 20  # larger ones have been seen to time out after they were stored
_NOTES_SECONDS = 90 * 86400


@dataclass(frozen=True)
class _Post:
    """Something we wrote that carries findings: an inline comment, or the body of a review."""

    id: int
    body: str
    inline: bool

    @cached_property
    def stamps(self) -> list[Stamp]:
        return read_stamps(self.body)


class _Note(Struct):
    """What a comment says about a memory. GitHub cannot tell us once someone has deleted the comment."""

    stamp: str = field(name="marker")  # its stored name
    gist: str
    posted: bool = False

    @classmethod
    def of(cls, group: Group, *, posted: bool) -> "_Note":
        gist = digest(
            *sorted(repr((f.key, f.missed.path, f.problem.value, f.new, f.edit and f.edit.added)) for f in group),
            *sorted(repr((f.remark, f.draft and f.draft.added)) for f in group if f.read_by),
        )
        return cls(str(Stamp.of(group)), gist, posted)


class Comments:
    """Use it under the pull request's lock."""

    def __init__(self, job: Job, pull: Pull, verdict: Verdict, ledger: Ledger) -> None:
        self._job, self._pull, self._verdict, self._ledger = job, pull, verdict, ledger
        self._links, self._head = Links(job.repo_url), verdict.head
        self._key = job.keys.comments(job.repo.id, pull.number)
        stored: Any = job.redis.hgetall(self._key)
        self._notes = {memory.decode(): json.decode(note, type=_Note) for memory, note in stored.items()}
        self._posts = self._read_posts()

    def update(self) -> None:
        """Edit what no longer says the right thing, and resolve or reopen its thread."""
        inline = [(post.id, stamp) for post in self._posts if post.inline for stamp in post.stamps]
        standing = {id for id, stamp in inline if any(map(stamp.covers, self._verdict.comments))}
        # A finding that is back must not stay hidden. This comes before the edit, after which a retry could not tell.
        self._set_threads(standing & {id for id, stamp in inline if stamp.state is not State.OPEN}, resolved=False)
        for post in self._posts:
            groups = {stamp: tuple(filter(stamp.covers, self._verdict.comments)) for stamp in post.stamps}
            if not any(groups.values()):
                if any(stamp.state is State.OPEN for stamp in groups):
                    self._edit(post, self._closing_body(post))
            elif not all(self._is_current(stamp, group) for stamp, group in groups.items()):
                self._restate(post, groups)
        # Where open threads block a merge, an author without write access must not get past them by ignoring.
        held = {entry.memory for entry in self._ledger.entries.values() if entry.awaits_a_writer}
        self._set_threads({id for id, stamp in inline if stamp.memory not in held} - standing, resolved=True)

    def post_new(self, limit: int) -> None:
        """One review for the memories not yet mentioned, so long as no more than `limit` comments stand open."""
        said = [stamp for post in self._posts for stamp in post.stamps]
        said += [stamp for note in self._notes.values() if note.posted for stamp in read_stamps(note.stamp)]
        groups = by_memory(self._verdict.comments)
        unsaid = [group for group in groups if not any(stamp.covers(f) for stamp in said for f in group)]
        room = min(limit - (len(groups) - len(unsaid)), _MAX_IN_ONE_REVIEW)
        if not unsaid or room <= 0:
            return
        chosen, held_back = unsaid[:room], len(unsaid[room:])
        changed = self._job.mirror.repository.changed_paths(self._verdict.merge_base, self._head)
        lines = CommentableLines(self._job.github.files(self._pull.number), changed)
        placed = [wording.inline_comment(group, self._links, self._head, lines.holds) for group in chosen]
        now = self._job.github.pull(self._pull.number)
        if (now.state, now.head.sha, now.base.ref) != ("open", self._head, self._pull.base.ref):
            raise Postpone
        self._note(chosen, posted=False)
        try:
            unplaced = [group for group, comment in zip(chosen, placed, strict=True) if not comment]
            self._create_review([comment for comment in placed if comment], unplaced, held_back)
        except Refused as error:
            if error.status != 422 or not any(placed):
                raise
            log.warning("Posting the findings without inline comments: %s", error)
            self._create_plain_review(chosen, held_back)
        self._note(chosen, posted=True)
        metrics.COMMENTS.add(self._job.redis, amount=len(chosen))

    def _read_posts(self) -> list[_Post]:
        job, number = self._job, self._pull.number
        posts = []
        for review in list(job.github.reviews(number)):
            if job.is_us(review.user) and review.state == "PENDING":  # it would make every later review fail
                job.github.delete_pending_review(number, review.id)
            elif job.is_us(review.user):
                posts.append(_Post(review.id, review.body or "", inline=False))
        if posts:  # every inline comment belongs to a review
            threads = (each for each in job.github.comments(number, in_thread=True) if not each.in_reply_to_id)
            posts += [_Post(comment.id, comment.body, inline=True) for comment in threads if job.is_us(comment.user)]
        return posts

    def _set_threads(self, comments: set[int], *, resolved: bool) -> None:
        try:
            if comments and self._job.settings.resolve_threads:
                self._job.github.set_threads(self._pull.number, comments, resolved=resolved)
        except Refused as error:
            log.warning("Cannot resolve threads without the permission contents:write", extra={"reason": str(error)})

    def _is_current(self, stamp: Stamp, group: Group) -> bool:
        if not group:
            return stamp.state is not State.OPEN
        note = self._notes.get(stamp.memory)
        return stamp.state is State.OPEN and note is not None and note.gist == _Note.of(group, posted=True).gist

    def _closing_body(self, post: _Post) -> str:
        """The post, saying why its findings are no longer reported."""
        entries = [entry for stamp in post.stamps for entry in entries_of(self._ledger, stamp).values()]
        for entry in entries:
            if (dismissal := entry.dismissal) and entry.resolution is not Resolution.FIXED:
                return (wording.forgotten_body if dismissal.forgot else wording.ignored_body)(post.body, dismissal.by)
        is_fixed = {entry.resolution for entry in entries} - {Resolution.LAPSED} == {Resolution.FIXED}
        return (wording.fixed_body if is_fixed else wording.lapsed_body)(post.body, self._links, self._head)

    def _restate(self, post: _Post, groups: Mapping[Stamp, Group]) -> None:
        standing = [group for group in groups.values() if group]
        if post.inline:
            body = wording.comment_body(standing[0], self._links, self._head, post.stamps[0])
        else:
            stamps = [Stamp.of(new, old) if new else replace(old, state=State.FIXED) for old, new in groups.items()]
            body = stamped(stamps, split_stamps(wording.review_body(self._links, self._head, 0, standing))[1])
        self._edit(post, body)
        self._note(standing, posted=True)

    def _edit(self, post: _Post, body: str) -> None:
        if body == post.body:
            return
        if post.inline:
            self._job.github.edit_review_comment(post.id, body)
        else:
            self._job.github.edit_review(self._pull.number, post.id, body)

    def _create_review(self, inline: list[wording.InlineComment], unplaced: Sequence[Group], held_back: int) -> None:
        body = wording.review_body(self._links, self._head, len(inline), unplaced, held_back)
        self._job.github.create_review(self._pull.number, self._head, body, [_anchored(each) for each in inline])

    def _create_plain_review(self, groups: Sequence[Group], held_back: int) -> None:
        """GitHub refuses a whole review for one bad anchor, yet has been seen to store its body. So look first."""
        known = {post.id for post in self._posts}
        body = wording.review_body(self._links, self._head, 0, groups, held_back)
        stored = [post for post in self._read_posts() if post.id not in known]
        if not stored:
            self._job.github.create_review(self._pull.number, self._head, body, [])
        elif not any(post.inline for post in stored):
            self._edit(stored[-1], body)

    def _note(self, groups: Sequence[Group], *, posted: bool) -> None:
        with self._job.redis.pipeline() as pipeline:
            for group in groups:
                pipeline.hset(self._key, group[0].memory.id, json.encode(_Note.of(group, posted=posted)))
            pipeline.expire(self._key, _NOTES_SECONDS)
            pipeline.execute()


def _anchored(comment: wording.InlineComment) -> dict[str, object]:
    fields = {name: value for name, value in asdict(comment).items() if value is not None}
    return fields | {"side": "RIGHT"} | ({"start_side": "RIGHT"} if comment.start_line else {})
