"""People at work on several repositories. Each step records what Lockstep should end up saying."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import httpx

from tests.fake_github import Pull

# Each topic is a version that three files state, and that history has seen change in all three at once.
TOPICS = {"gateway": 2, "ledger": 13, "renderer": 27, "scheduler": 41}
CONVENTIONS = "docs/conventions.md"
CONVENTION_LINES = 400


def places(topic, minor):
    version = f"{TOPICS[topic]}.{minor}.3"
    return {
        f"client/{topic}.ts": f'// The {topic} client\nexport const {topic.upper()}_VERSION = "{version}";\n',
        f"server/{topic}.go": f'package {topic}\n\nconst {topic.title()}Version = "{version}"\n',
        f"docs/{topic}.md": f"# The {topic}\n\nThe current {topic} version is `{version}`.\n",
    }


def missed_paths(topic):
    return list(places(topic, 0))[1:]


@dataclass
class Story:
    bumps_versions: bool
    pull: Pull = None
    bumps: dict = field(default_factory=dict)  # for each topic that it bumps, whether it does so everywhere
    ever_broken: set = field(default_factory=set)
    commands: list = field(default_factory=list)
    fix_requests: list = field(default_factory=list)
    auto_merge: str | None = None  # the method, once it is to be merged

    @property
    def broken(self):
        return {topic for topic, everywhere in self.bumps.items() if not everywhere}


@dataclass
class FixRequest:
    head: str
    broken: set  # the topics that it has to mend
    commit: str | None = None  # once the App's commit is seen on the branch
    overtaken: bool = False  # the author did not wait for it


@dataclass
class Statement:
    repo: object
    fact: str
    citation: str
    acknowledged: bool = False


class Traffic:
    def __init__(self, service, random, repositories):
        self.service, self.random = service, random
        self.stories, self.statements = [], []
        self.events, self.upheavals = Counter(), Counter()
        self._upset = self._undo = None
        self.repos = [self._create_repo() for _ in range(repositories)]
        self._released = {repo: repo.head for repo in self.repos}

    def _create_repo(self):
        repo = self.service.github.create_repo()
        files = {path: text for topic in TOPICS for path, text in places(topic, 0).items()}
        rules = "".join(f"Module m{line} is reviewed by team t{line}.\n" for line in range(1, CONVENTION_LINES + 1))
        repo.commit(files | {CONVENTIONS: rules}, "Start")
        for topic in TOPICS:
            repo.commit(places(topic, 1), f"Release the {topic}")
        repo.install().permissions["contents"] = "write"
        return repo

    def _stories(self, state):
        return [story for story in self.stories if story.pull.state == state and not story.auto_merge]

    def run(self, events):
        """Make that many pull request events, yielding after each. What was closed unmerged is reopened."""
        while (left := events - self.events.total()) > 0:
            with self.service.github.acting():  # the App commits nothing between our look and our step
                self.note_fix_commits()
                for repo in self.repos:
                    repo.api_lag = self.random.choice((1, 2, 3)) if self.random.random() < 0.2 else 0
                closed = self._stories("closed")
                if closed and (left <= len(closed) or self.random.random() < 0.1):
                    closed[0].pull.reopen()
                    self.events["reopened"] += 1
                else:
                    self.events[self._act(may_close=left > len(closed) + 1)] += 1
            yield

    def _act(self, may_close):
        chance = self.random.random()
        if not (stories := self._stories("open")) or chance < 0.25:
            return self._open()
        story = self.random.choice(stories[-12:])  # recent ones, so that events for one pull request collide
        pull = story.pull
        for request in story.fix_requests:
            request.overtaken |= not request.commit
        if pull.draft and chance < 0.6:
            pull.mark_ready()
            return "marked ready"
        if chance < 0.32 and may_close:
            pull.close()
            return "closed"
        if chance < 0.7 and not story.bumps_versions and not pull.draft:
            story.auto_merge = self.random.choice(("merge", "squash", "rebase"))
            return "merged"
        if chance > 0.85 and pull.repo is not self._upset:
            story.bumps.clear()
            pull.force_push(self._change(story))
            return "force-pushed"
        pull.push(self._change(story))
        return "pushed"

    def _open(self):
        steady = [repo for repo in self.repos if repo is not self._upset]
        story, repo = Story(self.random.random() < 0.75), self.random.choice(steady)
        fork, draft = self.random.random() < 0.2, self.random.random() < 0.1
        if self.random.random() < 0.05:
            repo.lag_pull_refs(2)
        story.pull = repo.open_pull(self._change(story), fork=fork, draft=draft)
        story.pull.maintainer_can_modify = fork
        self.stories.append(story)
        return "opened"

    def ask_for_a_fix(self):
        """By the button or in a comment, sometimes both, on a head whose check offers one."""
        with self.service.github.acting():
            self.note_fix_commits()
            offered = [
                story
                for story in self._stories("open")
                if story.broken and story.pull.check and story.pull.check.actions and not story.pull.is_lagging
                if story.pull.head not in [request.head for request in story.fix_requests]
            ]
            if not offered:
                return
            story = self.random.choice(offered)
            pull = story.pull
            for way in self.random.choice((["button"], ["comment"], ["button", "comment"])):
                story.fix_requests.append(FixRequest(pull.head, story.broken))
                if way == "button":
                    pull.repo.press(pull.check, "fix")
                else:
                    pull.comment(pull.author.login, "/lockstep fix")

    def note_fix_commits(self):
        """A commit by the App on top of a request's head is taken to mend all that was broken there."""
        for story in self.stories:
            pull = story.pull
            waiting = [request for request in story.fix_requests if not request.commit]
            if waiting and pull.head in pull.head_repo.app_commits:
                [parent] = pull.git.log("-1", pull.head)[0].parents
                for request in (request for request in waiting if request.head == parent):
                    request.commit = pull.head
                    story.bumps |= dict.fromkeys(request.broken, True)

    def upset_a_default_branch(self):
        """The lines that people's memories cite go away, by a revert or a force-push, until the next call.

        Reviews and commands go on there meanwhile. Nobody branches from it, or merges into it.
        """
        if self._upset:
            self.restore_default_branch()
            return
        self._upset = repo = self.random.choice(self.repos)
        tip, conventions = repo.head, repo.read(CONVENTIONS)
        if self.upheavals.total() % 2:
            self.upheavals["reverted and landed again"] += 1
            repo.push({CONVENTIONS: None}, 'Revert "Add the conventions"')
            self._undo = partial(repo.push, {CONVENTIONS: conventions}, "Add the conventions again")
        else:
            self.upheavals["force-pushed and put back"] += 1
            repo.push({CONVENTIONS: None}, "Rewrite", parent=self._released[repo])
            self._undo = partial(repo.push_commit, tip)

    def restore_default_branch(self):
        if self._upset:
            self._undo()
            self._upset = None

    def merge_what_is_checked(self):
        """As under a required check, which gives merged pull requests a checked head too."""
        waiting = [story for story in self.stories if story.auto_merge and story.pull.state == "open"]
        ready = [story for story in waiting if story.pull.check and story.pull.check.conclusion]
        ready = [story for story in ready if story.pull.repo is not self._upset]
        for story in ready:
            story.pull.merge(story.auto_merge)
        return ready

    def _change(self, story):
        """A new file, and mostly a version bumped in one of its places or in all."""
        files = {f"notes/{self.events.total()}.txt": f"{self.random.getrandbits(64):x}\n"}
        if story.bumps_versions and self.random.random() < 0.9:
            repairing = story.broken and self.random.random() < 0.5
            topic = self.random.choice(sorted(story.broken if repairing else TOPICS))
            story.bumps[topic] = everywhere = bool(repairing) or self.random.random() < 0.2
            files |= places(topic, 2)
            if not everywhere:
                files |= {path: places(topic, 1)[path] for path in missed_paths(topic)}
            story.ever_broken |= story.broken
        return files

    def state_a_memory(self):
        """Through the API, whose answer may never come, or in a comment, which must be obeyed sooner or later."""
        story = self.stories[-1 - len(self.statements) % min(len(self.stories), 12)]
        repo = story.pull.repo
        line = 1 + sum(statement.repo is repo for statement in self.statements)
        statement = Statement(repo, f"Ask team t{line} before changing module m{line}.", f"{CONVENTIONS}:{line}")
        self.statements.append(statement)
        if len(self.statements) % 3 == 0 or repo is self._upset:
            story.pull.comment("writer", f"/lockstep remember {statement.fact} {statement.citation}")
            story.commands.append(statement)
            return
        memory = {"subject": f"Module m{line}", "fact": statement.fact, "citations": [statement.citation]}
        try:
            reply = self.service.api("PUT", f"/memory/v0/{repo.full_name}", "writer", json=memory)
        except httpx.TransportError:
            return
        assert reply.is_success or reply.status_code in (429, 502, 503, 504), f"{reply.status_code} {reply.text}"
        statement.acknowledged = reply.is_success
