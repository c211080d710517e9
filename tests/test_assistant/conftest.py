from contextlib import ExitStack

import pytest

from tests.support.inbox import Inbox
from tests.support.model_service import PROVIDERS, model_service
from tests.test_core.conftest import server  # noqa: F401


class Person(Inbox):
    def says(self, text):
        return self.handoff("chat", text)["reply"]

    def workflow(self):
        (only,) = self.handoff("workflows")
        return only

    def teach_a_rule(self, sender="builds@ci.example.net"):
        self.notification(f"From {sender}", sender)
        self.run()
        self.answer("archive it", f"From {sender}")

    def stored(self):
        """All that a model must not change unasked."""
        return [self.handoff(each) for each in ("workflows", "rules", "settings")], self.snapshot()


@pytest.fixture
def newcomer(server, tmp_path):  # noqa: F811
    return Person(server, tmp_path / "state")


@pytest.fixture
def person(newcomer):
    """With the README's workflow switched on."""
    newcomer.handoff.build()
    return newcomer


@pytest.fixture
def hosted(monkeypatch):
    """Switches a provider on, from here to the end of the test."""
    with ExitStack() as stack:

        def start(provider="bedrock"):
            service = stack.enter_context(model_service(provider))
            service.use(monkeypatch)
            return service

        yield start


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param
