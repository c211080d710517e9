import pytest

from tests.support.daemon import Handoff
from tests.support.dovecot import dovecot
from tests.support.inbox import Inbox


@pytest.fixture(scope="session")
def server():
    """Each test has a mailbox of its own there, and Dovecot takes a second to stop."""
    with dovecot() as running:
        yield running


@pytest.fixture
def handoff(tmp_path):
    return Handoff(tmp_path / "state")


@pytest.fixture
def inbox(server, tmp_path):
    """Connected, with the README's workflow switched on and run once on no mail."""
    made = Inbox(server, tmp_path / "state")
    made.handoff.build()
    return made
