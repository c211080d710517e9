import pytest

from tests.support import github as github_double
from tests.support import slack as slack_double
from tests.support.daemon import Handoff
from tests.test_contract.conftest import no_pauses  # noqa: F401
from tests.test_contract.worlds.source_prices import Site, product


class Shop:
    """A price watch that has read its page once."""

    def __init__(self, handoff, site):
        self.handoff, self.site, self.page = handoff, site, f"{site.url}/kettle"
        self.id = handoff("templates", "use", "prices", f"pages={self.page}")["id"]
        self.handoff("run", self.id)

    def price(self, amount):
        self.site.pages["kettle"] = product(f"${amount}")

    def run_at(self, amount, *flags):
        self.price(amount)
        return self.handoff.attempt("run", self.id, "--json", *flags).json

    def set(self, *flags):
        return self.handoff("workflows", "set", self.id, *flags)

    def reported(self):
        """Each report's titles, oldest first."""
        return [
            [line["title"] for section in report["sections"] for line in section["lines"]]
            for report in reversed(self.handoff("reports", "--limit", 100))
        ]

    def notices(self):
        return [notice["text"] for notice in self.handoff("status")["notices"]]


@pytest.fixture
def handoff(tmp_path):
    return Handoff(tmp_path / "state")


@pytest.fixture
def shop(handoff):
    with Site(kettle=product("$100")) as site:
        yield Shop(handoff, site)


@pytest.fixture
def slack(handoff):
    with slack_double.SlackService() as service:
        flags = ("--token-stdin", "--api-url", service.api)
        handoff("connect", "slack", *flags, stdin=slack_double.USER_TOKEN)
        yield service


@pytest.fixture
def github(handoff):
    with github_double.GitHubService() as service:
        service.add_repo("acme/api")
        flags = ("--token-stdin", "--api-url", service.url, "--tickets", "acme/api")
        handoff("connect", "github", *flags, stdin=github_double.TOKEN)
        yield service
