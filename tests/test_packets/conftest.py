import pytest

from tests.support.daemon import Handoff
from tests.support.inbox import Inbox
from tests.test_core.conftest import server  # noqa: F401


@pytest.fixture
def folder(tmp_path):
    """Where the project keeps its packets. It does not exist yet."""
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop" / ".handoff"


@pytest.fixture
def handoff(tmp_path, folder):
    made = Handoff(tmp_path / "state")
    made("settings", "set", "projects", folder.parent)
    return made


@pytest.fixture
def inbox(server, handoff):  # noqa: F811
    made = Inbox(server, handoff.home.path)
    made.handoff.build()
    return made
