"""The fake's replies and webhooks have the shapes that githubkit's models demand."""

import json

from githubkit import AppAuthStrategy, GitHub, webhooks

from tests.fake_github import replace

ANNOTATION = {"path": "b.txt", "start_line": 1, "end_line": 1, "annotation_level": "warning", "message": "Here"}
BUTTON = {"label": "Ignore", "description": "Ignore it", "identifier": "ignore"}


def test_every_reply_validates(github):
    repo = github.create_repo()
    repo.commit({"a.txt": "one\n", "b.txt": "two\n", "old.txt": "renamed\n"})
    installation = repo.install()
    pull = repo.open_pull({"a.txt": "1\n", "old.txt": None, "new.txt": "renamed\n", "image": b"\0"}, fork=True)
    app = GitHub(AppAuthStrategy(github.app.id, github.app.private_key), base_url=github.api_url, http_cache=False)
    bot = app.with_auth(app.auth.as_installation(installation.id))
    person = app.with_auth(github.user_token("writer"))
    where, pulls = (repo.owner.login, repo.name), bot.rest.pulls

    assert app.rest.apps.get_authenticated().parsed_data.slug == "lockstep"
    assert app.rest.apps.get_webhook_config_for_app().parsed_data.content_type == "json"
    assert [each.id for each in app.rest.apps.list_installations().parsed_data] == [installation.id]
    assert app.rest.apps.get_repo_installation(*where).parsed_data.id == installation.id
    delivery = app.rest.apps.list_webhook_deliveries().parsed_data[0]
    assert app.rest.apps.get_webhook_delivery(delivery.id).parsed_data.event == "pull_request"
    assert bot.rest.apps.list_repos_accessible_to_installation().parsed_data.repositories[0].id == repo.id

    assert person.rest.users.get_authenticated().parsed_data.login == "writer"
    assert person.rest.repos.get(*where).parsed_data.permissions.push
    assert person.rest.repos.list_commits(*where).parsed_data[0].sha == repo.head
    assert bot.rest.repos.get_commit(*where, pull.head).parsed_data.parents[0].sha == repo.head
    assert bot.rest.repos.get_collaborator_permission_level(*where, "reader").parsed_data.permission == "read"

    assert pulls.get(*where, 1).parsed_data.head.repo.fork
    assert pulls.list(*where).parsed_data[0].head.sha == pull.head
    assert pulls.list_commits(*where, 1).parsed_data[0].sha == pull.head
    assert [file.status for file in pulls.list_files(*where, 1).parsed_data] == ["modified", "added", "renamed"]

    inline = [{"path": "a.txt", "line": 1, "body": "Look"}]
    review = pulls.create_review(*where, 1, event="COMMENT", body="Hello", comments=inline).parsed_data
    assert pulls.list_reviews(*where, 1).parsed_data[0].user.login == "lockstep[bot]"
    [comment] = pulls.list_comments_for_review(*where, 1, review.id).parsed_data
    reply = pulls.create_reply_for_review_comment(*where, 1, comment.id, body="Yes").parsed_data
    assert reply.in_reply_to_id == comment.id
    assert pulls.update_review_comment(*where, comment.id, body="Fixed").parsed_data.body == "Fixed"
    assert bot.rest.reactions.create_for_pull_request_review_comment(*where, comment.id, content="+1").parsed_data.id
    assert pulls.list_review_comments(*where, 1).parsed_data[0].reactions.plus_one == 1
    pull.push({"a.txt": "uno\n"})
    assert pulls.get_review_comment(*where, comment.id).json()["line"] is None

    said = bot.rest.issues.create_comment(*where, 1, body="Hello").parsed_data
    pull.react(pull.comments[0], "writer", "eyes")
    assert bot.rest.reactions.list_for_issue_comment(*where, said.id).parsed_data[0].content == "eyes"
    assert bot.rest.issues.list_comments(*where, 1).parsed_data[0].body == "Hello"

    run = bot.rest.checks.create(*where, name="Lockstep", head_sha=pull.head, status="in_progress").parsed_data
    output = {"title": "One", "summary": "Text", "annotations": [ANNOTATION]}
    assert bot.rest.checks.update(*where, run.id, conclusion="neutral", output=output).parsed_data.completed_at
    assert bot.rest.checks.list_for_ref(*where, pull.head).parsed_data.check_runs[0].status == "completed"
    assert bot.rest.checks.list_annotations(*where, run.id).parsed_data[0].message == "Here"

    pull.merge("squash")
    assert pulls.get(*where, 1).parsed_data.merged
    assert bot.rest.repos.list_pull_requests_associated_with_commit(*where, repo.head).parsed_data[0].number == 1


def test_every_webhook_validates(github):
    github.app.events.append("pull_request_review_thread")
    repo = github.create_repo()
    repo.commit({"a.txt": "one\n"})
    installation = repo.install()
    repo.push({"b.txt": "two\n"}, branch="release")
    pull = repo.open_pull({"a.txt": replace("one", "1")}, draft=True)
    pull.mark_ready()
    pull.push({"c.txt": "three\n"})
    pull.edit_comment(pull.comment("reader", "Hello"), "Goodbye")
    pull.resolve(pull.comment_on_line("writer", "Why?", "a.txt", 1))
    pull.reply(pull.threads[0], "outsider", "Because")
    app = GitHub(AppAuthStrategy(github.app.id, github.app.private_key), base_url=github.api_url, http_cache=False)
    bot = app.with_auth(app.auth.as_installation(installation.id))
    bot.rest.checks.create(
        repo.owner.login, repo.name, name="A", head_sha=pull.head, conclusion="neutral", actions=[BUTTON]
    )
    repo.rerequest(pull.check)
    repo.rerequest(pull.check, suite=True)
    repo.press(pull.check, "ignore")
    pull.retarget("release")
    pull.close()
    pull.reopen()
    pull.enter_merge_queue()
    pull.merge("rebase")
    repo.delete_branch(pull.branch)
    repo.set_default_branch("release")
    repo.rename("gadgets")
    github.suspend(installation)
    github.unsuspend(installation)
    repo.transfer("globex")
    repo.delete()
    github.uninstall(installation)

    for delivery in github.webhooks.deliveries:
        webhooks.parse(delivery.event, json.dumps(delivery.payload))
    events = {delivery.event for delivery in github.webhooks.deliveries}
    assert events == {*github.app.events, "installation", "installation_repositories"}
