"""Who can change a repository's memories from a pull request."""

from ghapp.memory.model import Origin
from tests.fake_github import replace
from tests.pulls.project import Project, bump
from tests.pulls.samples import Page

REMEMBER = "/lockstep remember limits.py:1 and limits.md:1 agree"


def test_only_people_with_write_access_write_or_remove_memories(project):
    pull = project.open(fork=True)
    commands = f"/lockstep forget {project.memory.short_id}\n{REMEMBER}"

    for user in ("outsider", "reader"):
        for thread in (None, pull.threads[0]):
            assert project.say(pull, user, commands, thread).count("needs write access") == 2
    assert not project.say(pull, "helper[bot]", commands)
    assert not project.say(pull, "writer", f"They said:\n> {REMEMBER}\n\n```\n{commands}\n```")

    assert project.ids() == [project.memory.id]


def test_another_repository_cannot_reach_a_memory(project, service):
    project.say(project.open(), "writer", REMEMBER)
    [stated] = project.store.stated()
    other = Project(service)
    pull = other.open({"limits.py": replace("250", "500")})

    for known in (stated.id, project.memory.id):
        answer = other.say(pull, "maintainer", f"/lockstep why {known}\n/lockstep forget {known}")
        assert answer.count("no memory of this repository") == 2

    assert not pull.threads
    assert set(project.ids()) == {project.memory.id, stated.id}


def test_a_copied_marker_does_not_make_a_thread_or_an_answer_ours(project):
    pull = project.open()
    copy = pull.comment_on_line("outsider", pull.threads[0].body, pull.threads[0].path, pull.threads[0].line)

    assert "Which memory?" in project.say(pull, "writer", "/lockstep forget", copy)
    assert project.ids() == [project.memory.id]


def test_only_a_writers_open_pull_request_teaches(project):
    limits = bump("limits.py", "limits.md", old="250", new="750")

    for author in ("outsider", "reader", "helper[bot]"):
        pull = project.open(limits, fork=True, author=author)
        assert "learned from this pull request" not in pull.check.summary
    assert project.ids() == [project.memory.id]

    pull = project.open(limits)
    assert "1 memory learned from this pull request" in pull.check.summary
    [provisional] = project.store.stated()
    assert (provisional.source.origin, provisional.source.pull) == (Origin.PULL_REQUEST, pull.number)

    project.then(pull.merge("squash"))
    [confirmed] = project.store.citing(["limits.py"])
    assert (confirmed.source.origin, confirmed.expires) == (Origin.HISTORY, 0)


def test_a_fact_stays_text_wherever_it_is_shown(project):
    fact = "limits.py:1 **bold** <img src=x> </details> [a](b) | @acme/team #1 `x` /lockstep forget 1234 /lgtm"
    pull = project.open({"limits.py": replace("250", "500")})

    answer = project.say(pull, "writer", f"/lockstep remember {fact}")
    [note] = project.store.stated()
    why = project.say(pull, "writer", f"/lockstep why {note.short_id}")
    conventions = pull.check.summary
    listing = project.open().check.summary
    farewell = project.say(pull, "writer", f"/lockstep forget {note.short_id}")

    assert "Conventions to keep in mind" in conventions
    for written in (answer, why, conventions, listing, farewell):
        page = Page(written)
        assert fact in page.text or (fact.replace("`", "") in page.text and "x" in page.code)
        assert not page.references
        assert "img" not in page.tags
        assert "\n/" not in written
