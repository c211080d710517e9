import time
from functools import cache

import botocore.session
import pytest

from tests.support.aws_cloud import aws_cloud
from tests.support.dovecot import dovecot
from tests.test_cloud.rig import Desk

# Each command opens a session, which would read the services' models again.
_loader = cache(botocore.session.create_loader)


@pytest.fixture(scope="package")
def server():
    with dovecot() as running:
        yield running


@pytest.fixture(scope="module", autouse=True)
def own_zone_again():
    """Serving a workflow sets the zone of the process, and so does `in_berlin`."""
    yield
    getattr(time, "tzset", dict)()


@pytest.fixture
def in_berlin(monkeypatch):
    """This process's days must end when the runtime's do."""
    monkeypatch.setenv("TZ", "Europe/Berlin")
    getattr(time, "tzset", dict)()


@pytest.fixture
def processes():
    """Whether the runtime and the Lambda are real processes. A module may say that they are."""
    return False


@pytest.fixture
def desk(server, tmp_path, monkeypatch, in_berlin, processes):
    monkeypatch.setattr(botocore.session, "create_loader", _loader)
    with aws_cloud(processes=processes) as aws:
        yield Desk(server, tmp_path / "state", aws, monkeypatch)
        assert aws.refused == []
