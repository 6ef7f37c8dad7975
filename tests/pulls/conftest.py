import pytest

from tests.pulls.project import Project


@pytest.fixture
def project(service):
    return Project(service)
