from contextlib import contextmanager
from types import SimpleNamespace

from handoff_voice.connectors.access import Access
from handoff_voice.connectors.slack.reports import SlackReports
from tests.support.slack import BOT_TOKEN, SlackService


@contextmanager
def world(tmp_path):
    with SlackService() as slack:
        yield SimpleNamespace(
            service=slack,
            open=lambda: SlackReports(Access(slack.api, BOT_TOKEN), "#general"),
            snapshot=slack.posts,
            break_down=lambda: setattr(slack, "down", True),
        )
