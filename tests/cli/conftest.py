import pytest


@pytest.fixture
def incomplete(versioned):
    """A branch whose working tree has the new version in one of the three places."""
    versioned.branch("topic")
    versioned.replace("v2.1.4", "v2.2.0", "src/client/sdk/constants.ts")
    return versioned
