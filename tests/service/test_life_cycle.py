"""What becomes of a repository's memories as its history, name and installation change."""

import pytest

from ghapp.service.queue import TaskQueue
from ghapp.service.repositories import GRACE_DAYS, Repositories
from ghapp.service.tasks import Task
from tests.service.releases import CLIENT, HARMLESS, HISTORY, HURRIED, SERVER, bump, mirror_of, reviewed
from tests.support.repos import version_files
from tests.support.running import wait_for

UNLINKED = version_files("0")  # too common a value to link anything by itself


def store_of(service, repo):
    return Repositories(service.redis, service.github.url).store(repo.id)


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_every_way_of_merging_teaches_and_an_unmerged_fork_does_not(service, method):
    repo = service.repo(UNLINKED)
    release = reviewed(service, repo, HISTORY[1], fork=True)
    assert store_of(service, repo).count() == 0
    repo.push(HARMLESS)
    release.merge(method)
    service.settle()
    assert store_of(service, repo).checkpoint().commit == repo.head
    assert len(reviewed(service, repo, bump(CLIENT)).review_comments) == 1


def test_the_default_branch_is_told_what_is_out_of_step_from_the_first_install(service):
    repo = service.repo(*HISTORY, bump(CLIENT))
    [check] = repo.checks()
    assert check.conclusion == "neutral" and SERVER in check.summary
    repo.push(HISTORY[1])
    service.settle()
    repo.rerequest(repo.checks()[0])
    service.settle()
    assert [check.conclusion for check in repo.checks()] == ["success", "success"]


def test_a_force_push_unlearns_and_a_new_default_branch_teaches_again(service):
    repo = service.repo(UNLINKED)
    start, store = repo.head, store_of(service, repo)
    repo.set_branch("trunk", repo.push(HISTORY[1]))
    service.settle()
    assert store.count() == 1
    repo.push(HARMLESS, parent=start)
    service.settle()
    assert (store.checkpoint().commit, store.count()) == (repo.head, 0)
    repo.set_default_branch("trunk")
    service.settle()
    assert (store.checkpoint().commit, store.count()) == (repo.head, 1)


def test_an_empty_repository_is_learned_once_it_has_history(service):
    repo = service.repo()
    repo.commit(HISTORY[0])
    repo.push(HISTORY[1])
    service.settle()
    assert store_of(service, repo).count() == 1


def test_a_pull_request_that_arrives_before_any_learning_is_reviewed(service):
    repo = service.github.create_repo()
    for files in HISTORY:
        repo.commit(files)
    repo.install(announce=False)
    assert len(reviewed(service, repo, bump(CLIENT)).review_comments) == 1


def test_a_late_event_follows_the_repository_and_not_its_old_name(service):
    repo = service.repo(*HISTORY)
    old_name = repo.full_name
    with service.github.webhooks.held():
        pull = repo.open_pull(bump(CLIENT))
        repo.rename("gadgets")
        repo.former_names.clear()
        namesake = service.github.create_repo(old_name)
        namesake.commit({CLIENT: HISTORY[1][CLIENT]})
        namesake.install()
        unrelated = namesake.open_pull(bump(CLIENT))
    service.settle()
    [comment] = pull.review_comments
    assert "/gadgets/blob/" in comment.body
    assert (unrelated.check.conclusion, unrelated.app_comments) == ("success", [])


@pytest.mark.parametrize("order", [list, reversed])
def test_a_transferred_repository_keeps_its_memories(service, order):
    repo = service.repo(*HISTORY)
    with service.github.webhooks.held() as held:
        repo.transfer(f"buyer{repo.id}")
        held[:] = order(held)
    service.settle()
    assert repo.id not in Repositories(service.redis, service.github.url).lost()
    assert store_of(service, repo).count() == 1
    assert len(reviewed(service, repo, bump(CLIENT)).review_comments) == 1


def test_a_suspended_installation_loses_neither_memories_nor_owed_reviews(service):
    repo = service.repo(*HISTORY)
    with service.github.webhooks.held():
        pull = repo.open_pull(bump(CLIENT))
        service.github.suspend(repo.installation)
    service.settle()
    assert pull.checks == []
    service.github.unsuspend(repo.installation)
    service.hurry()
    service.settle()
    assert len(pull.review_comments) == 1


def test_removal_deletes_mirrors_on_every_machine_and_memories_after_the_grace_period(github, start_service, clock):
    service = start_service(LOCKSTEP_CLOCK_FILE=clock.path, **HURRIED)
    repos = uninstalled, deleted, returning = [service.repo(*HISTORY) for _ in range(3)]
    elsewhere = service.add_worker()
    for repo in repos:
        (elsewhere.data_dir / mirror_of(service, repo).relative_to(service.data_dir)).mkdir(parents=True)
    uninstalled.uninstall()
    deleted.delete()
    returning.uninstall()
    wait_for(lambda: not any(mirror_of(machine, repo) for machine in (service, elsewhere) for repo in repos))

    def memories_after(days):
        clock.advance(days=days)
        TaskQueue(service.redis).submit(Task("sync_app"))
        service.settle()
        return [store_of(service, repo).count() for repo in repos]

    assert memories_after(GRACE_DAYS - 1) == [1, 1, 1]
    returning.install()
    service.settle()
    assert memories_after(2) == [0, 0, 1]
