"""The real daemon after its own crash, and with a disk that fills."""

from contextlib import closing

import psutil
import pytest

from handoff_voice.daemon.instance import is_running, read_address
from handoff_voice.daemon.restarts import MOST_CRASHES, tell_of_restart
from handoff_voice.domain.errors import HandoffError
from handoff_voice.domain.notes import Notice
from handoff_voice.runs.context import Context
from handoff_voice.store.home import Home
from handoff_voice.store.sqlite import SqliteStore
from handoff_voice.store.trouble import StoreTrouble
from tests.support.daemon import Handoff
from tests.support.inbox import Inbox
from tests.support.processes import children, has_ended
from tests.support.proxy import cutting_proxy
from tests.support.waiting import wait_until


def notices(handoff):
    return [notice["text"] for notice in handoff("status")["notices"]]


def test_crashed_daemon_comes_back_finishes_its_work_and_says_so(server, tmp_path):
    with cutting_proxy(server.port) as proxy:
        inbox = Inbox(server, tmp_path, port=proxy.port)
        inbox.letter("Hello")
        handoff = inbox.handoff
        handoff.build()
        with handoff.daemon(restart=True) as first:
            proxy.on_cut = first.python.kill
            proxy.cut_before(b"UID COPY")
            assert handoff.attempt("answer", "archive it").status == 1

            wait_until(lambda: read_address(handoff.home).pid != first.python.pid, "it is back")
            second = psutil.Process(read_address(handoff.home).pid)
            try:
                wait_until(lambda: inbox.subjects("Archive") == ["Hello"], "the answer is done")
                (notice,) = notices(handoff)
                assert "crashed" in notice
                assert "under way: 1 action." in notice
                family = second.children(recursive=True)
            finally:
                handoff("stop")
            wait_until(lambda: all(map(has_ended, [second, *family])), "all have ended")
            assert not is_running(handoff.home)


def test_daemon_that_keeps_crashing_gives_up_and_says_so(tmp_path):
    handoff = Handoff(tmp_path, {"HANDOFF_CRASHES": str(MOST_CRASHES)})
    with handoff.daemon(restart=True) as daemon:
        wait_until(lambda: children(daemon.python), "it is guarded")
        daemon.kill()
        with closing(SqliteStore(handoff.home.database)) as store:
            wait_until(lambda: "has stopped" in str(store.find(Notice)), "the next one gives up")
        wait_until(lambda: not is_running(handoff.home), "it has ended")
    assert "nothing runs on schedule" in notices(handoff)[0]


def test_it_gives_up_even_if_it_cannot_store_that_it_has(tmp_path):
    context = Context(Home.find(tmp_path), SqliteStore(None))
    context.store._db.execute("PRAGMA query_only = ON")
    with pytest.raises(HandoffError, match="has stopped"):
        tell_of_restart(context, MOST_CRASHES + 1)


@pytest.mark.linux
def test_disk_that_takes_no_more_is_told_of_once_and_the_answer_works_afterwards(server, tmp_path):
    inbox = Inbox(server, tmp_path)
    inbox.letter("Hello")
    inbox.handoff.build()
    with inbox.handoff.daemon() as daemon:
        answer = {"decisions": [inbox.decision("Hello")], "action": "archive"}
        usual = daemon.python.rlimit(psutil.RLIMIT_FSIZE)
        daemon.python.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
        for _ in range(2):
            with pytest.raises(StoreTrouble):
                daemon.call("decide", answer)
        (notice,) = notices(inbox.handoff)
        assert "disk" in notice
        assert (inbox.subjects(), inbox.waiting()) == (["Hello"], ["Hello"])

        daemon.python.rlimit(psutil.RLIMIT_FSIZE, usual)
        wait_until(lambda: not notices(inbox.handoff), "it notices that there is room")
        daemon.call("decide", answer)
    assert inbox.subjects("Archive") == ["Hello"]
