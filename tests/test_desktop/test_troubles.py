"""The daemon's dealings with the person, while the store cannot be used."""

import asyncio
from dataclasses import replace

from handoff_voice.daemon import attention as module
from handoff_voice.daemon.attention import Attention
from handoff_voice.daemon.instance import Address
from handoff_voice.desktop.notifications import Notifier
from handoff_voice.desktop.surroundings import Surroundings
from handoff_voice.desktop.tray_icon import describe
from handoff_voice.domain.errors import Unavailable
from handoff_voice.domain.events import SettingsChanged
from handoff_voice.runs.context import Context
from tests.test_desktop.rig import until

FULL = "The disk is full. Free some space."


class FailingStore:
    def __init__(self, store):
        self._store, self.fails, self.refused = store, False, 0

    def __getattr__(self, name):
        if self.fails:
            self.refused += 1
            raise Unavailable(FULL)
        return getattr(self._store, name)


def test_store_trouble_is_told_once_and_what_was_held_up_follows_it(office, monkeypatch):
    shown, trays = [], []

    async def nobody_is_busy(_pids):
        return Surroundings()

    monkeypatch.setattr(Notifier, "show", lambda _, __, each: shown.append(each and each.text))
    monkeypatch.setattr(module, "look_around", nobody_is_busy)
    office.set(hotkey="off")
    opened = Context.open(office.home)
    store = FailingStore(opened.store)

    async def live():
        store.fails = True
        context, address = replace(opened, store=store), Address(0, 0, "")
        attention = Attention(context, address, trays.append, lambda *_: None, screen=True)
        refused = store.refused
        attention.trouble("store", FULL)
        attention.trouble("store", FULL)
        assert (shown, store.refused) == ([FULL], refused)
        assert describe(trays[-1]) == f"Handoff: needs attention. {FULL}"

        keeping = asyncio.create_task(attention.keep())
        await until(lambda: store.refused > refused)
        (office.home.path / "settings.toml").write_text("not = [toml")
        attention.notice(SettingsChanged())

        store.fails = False
        attention.trouble("store", None)
        assert describe(trays[-1]) == "Handoff: nothing waiting"
        attention.review()
        await until(lambda: len(shown) == 3)
        assert not keeping.done()
        keeping.cancel()
        await attention.close()

    asyncio.run(live())
    opened.store.close()
    assert shown[1] is None
    assert "settings.toml" in shown[2]
