"""People at work on several repositories. Each step records what Lockstep should end up saying."""

from collections import Counter
from dataclasses import dataclass, field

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
    auto_merge: str | None = None  # the method, once it is to be merged

    @property
    def broken(self):
        return {topic for topic, everywhere in self.bumps.items() if not everywhere}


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
        self.events = Counter()
        self.repos = [self._create_repo() for _ in range(repositories)]

    def _create_repo(self):
        repo = self.service.github.create_repo()
        files = {path: text for topic in TOPICS for path, text in places(topic, 0).items()}
        rules = "".join(f"Module m{line} is reviewed by team t{line}.\n" for line in range(1, CONVENTION_LINES + 1))
        repo.commit(files | {CONVENTIONS: rules}, "Start")
        for topic in TOPICS:
            repo.commit(places(topic, 1), f"Release the {topic}")
        repo.install()
        return repo

    def _stories(self, state):
        return [story for story in self.stories if story.pull.state == state and not story.auto_merge]

    def run(self, events):
        """Make that many pull request events, yielding after each. What was closed unmerged is reopened."""
        while (left := events - self.events.total()) > 0:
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
        if pull.draft and chance < 0.6:
            pull.mark_ready()
            return "marked ready"
        if chance < 0.32 and may_close:
            pull.close()
            return "closed"
        if chance < 0.7 and not story.bumps_versions and not pull.draft:
            story.auto_merge = self.random.choice(("merge", "squash", "rebase"))
            return "merged"
        if chance > 0.85:
            story.bumps.clear()
            pull.force_push(self._change(story))
            return "force-pushed"
        pull.push(self._change(story))
        return "pushed"

    def _open(self):
        story, repo = Story(self.random.random() < 0.75), self.random.choice(self.repos)
        fork, draft = self.random.random() < 0.2, self.random.random() < 0.1
        if self.random.random() < 0.05:
            repo.lag_pull_refs(2)
        story.pull = repo.open_pull(self._change(story), fork=fork, draft=draft)
        self.stories.append(story)
        return "opened"

    def merge_what_is_checked(self):
        """As under a required check, which gives merged pull requests a checked head too."""
        waiting = [story for story in self.stories if story.auto_merge and story.pull.state == "open"]
        ready = [story for story in waiting if story.pull.check and story.pull.check.conclusion]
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
        if len(self.statements) % 3 == 0:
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
