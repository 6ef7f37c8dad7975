import pytest

from tests.ops.unconfigured import NO_CREDENTIALS


@pytest.fixture
def start_unconfigured(start_service):
    return lambda **options: start_service(**NO_CREDENTIALS, **options)
