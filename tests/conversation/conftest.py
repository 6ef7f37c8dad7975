import pytest

from tests.conversation.project import Project


@pytest.fixture
def project(service):
    return Project(service)
