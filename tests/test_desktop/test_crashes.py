"""What the daemon does when a child keeps crashing. The child is a program that only exits."""

import asyncio
import sys
from contextlib import closing

import pytest

import scheduler
from handoff_voice.daemon import children
from handoff_voice.daemon.instance import Address
from handoff_voice.daemon.voice_child import VoiceChild
from handoff_voice.daemon.window import Console, Window
from handoff_voice.desktop.surroundings import Surroundings
from handoff_voice.runs.context import Context
from tests.test_desktop.rig import until

ADDRESS = Address(0, 0, "")


class Crashes:
    def __init__(self, context):
        self.context, self.starts, self.told = context, 0, []

    def command(self, _module):
        self.starts += 1
        return [sys.executable, "-S", "-c", "input(); raise SystemExit(1)"]

    def report(self, _key, text):
        self.told.append(text)

    async def given_up(self):
        await until(lambda: any("keeps" in text for text in self.told))


@pytest.fixture
def crashes(office, monkeypatch):
    context = Context.open(office.home)
    made = Crashes(context)
    monkeypatch.setattr(children, "module_command", made.command)
    with closing(context.store):
        yield made


async def nobody_is_busy():
    return Surroundings()


def test_window_is_opened_again_three_times_while_questions_wait(office, crashes):
    async def live():
        closed = asyncio.Event()
        window = Window(crashes.context, ADDRESS, crashes.report, closed.set)
        window.open(focus=False)
        await closed.wait()
        assert (crashes.starts, crashes.told) == (1, []), "it had nothing to show"
        office.get_question()
        window.open(focus=False)
        await crashes.given_up()

    asyncio.run(live())
    (told,) = crashes.told
    assert (crashes.starts, "handoff open --link" in told) == (4, True)


def test_console_is_opened_again_and_says_what_was_lost(crashes):
    async def live():
        Console(crashes.context, ADDRESS, crashes.report).open(None)
        await crashes.given_up()

    asyncio.run(live())
    assert (crashes.starts, "had not saved" in crashes.told[0]) == (4, True)


def test_speech_tells_what_it_missed_and_hands_free_is_restarted_only_three_times(crashes):
    async def live():
        broken_off = asyncio.Event()
        voice = VoiceChild(crashes.context, crashes.report, nobody_is_busy, broken_off.set)
        voice.command("press")
        await broken_off.wait()
        voice.configure(hands_free=True)
        keeping = asyncio.create_task(scheduler.keep_time(voice.tick, voice.wake))
        await crashes.given_up()
        await voice.tick(crashes.context.now())
        keeping.cancel()

    asyncio.run(live())
    missed, given_up = crashes.told
    assert "may not have been heard" in missed and "handoff doctor" in given_up
    assert crashes.starts == 4
