"""Fixtures that run the real product, as processes, against the fake GitHub.

Every pytest run loads this plugin, so the fake and the harness are imported only by the fixtures that use them.
"""

import itertools

import pytest

_IN_USE = pytest.StashKey[list]()


@pytest.fixture
def github(tmp_path):
    """A fake GitHub with no service behind it."""
    from tests.fake_github import FakeGitHub

    with FakeGitHub(tmp_path / "github") as fake:
        yield fake


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory):
    from tests.fake_github import FakeGitHub
    from tests.support.running import Service

    folder = tmp_path_factory.mktemp("service")
    with FakeGitHub(folder / "github") as fake, Service(fake, folder, LOCKSTEP_FIX_COMMITS="true") as running:
        yield running


@pytest.fixture
def service(shared_service, request):
    """This pytest process's one service. Make a repository of your own in it, and kill nothing."""
    shared_service.begin_test()
    request.node.stash.setdefault(_IN_USE, []).append(shared_service)
    yield shared_service
    shared_service.end_test()


@pytest.fixture
def start_service(github, tmp_path, request):
    """Starts a private service for the `github` fixture: `start_service(workers=1, LOCKSTEP_...="...")`."""
    from tests.support.running import Service

    numbers = itertools.count(1)

    def start(**options):
        running = Service(github, tmp_path / f"service-{next(numbers)}", **options)
        request.node.stash.setdefault(_IN_USE, []).append(running)
        request.addfinalizer(running.close)
        return running.start()

    return start


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        for running in item.stash.get(_IN_USE, []):
            report.sections += [("Lockstep's log", running.log[-20_000:]), ("Requests to GitHub", running.traffic())]
    return report
