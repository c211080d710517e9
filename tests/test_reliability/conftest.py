import pytest

from tests.support.dovecot import dovecot


@pytest.fixture(scope="package")
def server():
    """Without MOVE, a move is three requests, and can be cut off between them."""
    with dovecot(capabilities="IMAP4rev1 LITERAL+ UIDPLUS") as running:
        yield running
