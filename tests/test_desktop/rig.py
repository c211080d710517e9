"""A Handoff with mail to ask about, and the person's hands on the tray."""

import asyncio
from contextlib import suppress

from tests.support.daemon import Handoff
from tests.support.messages import message
from tests.support.pixels import HUES, share
from tests.support.systems import Maildir
from tests.support.waiting import wait_until

HOTKEY = "ctrl+alt+shift+space"
SUBJECT = "Good to meet you"


class Office(Handoff):
    """Connected to a Maildir, with the usual workflow."""

    def __init__(self, folder, env=None):
        super().__init__(folder / "state", env)
        self.inbox = Maildir(folder / "Maildir")
        self("connect", "maildir", folder / "Maildir", "--me", "me@example.com")
        sentence = "Triage my inbox. Archive newsletters, ask me about anything unsure."
        self.workflow = self.build(sentence)["workflow"]["id"]
        self.set(receipt_time="off")

    def set(self, **settings):
        for name, value in settings.items():
            self("settings", "set", name, value)

    def run(self):
        return self("run", self.workflow)

    def get_question(self, subject=SUBJECT, sender="Dana <dana@partner.example.org>", **more):
        self.inbox.add(message(sender, subject=subject, body="We have things in common.", **more))
        assert self.run()["asked"] == 1
        return next(each for each in self("pending") if each["sender"] in sender)

    def get_newsletters(self, *subjects, domain="letter.example.org"):
        bulk = {"list_id": f"<{domain}>", "list_unsubscribe": f"<https://{domain}/stop>"}
        for subject in subjects:
            sender = f"The Weekly Newsletter <news@{domain}>"
            self.inbox.add(message(sender, subject=subject, precedence="bulk", **bulk))
        return self.run()

    def subjects(self, folder=None):
        place = self.inbox.get_folder(folder) if folder else self.inbox
        return sorted(mail["Subject"] for mail in place)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def icon(desktop):
    x, y, _, height = desktop.tray()
    return desktop.screenshot().crop((x, y, x + height, y + height))


def shows(desktop, colour, least=0.3):
    wait_until(lambda: share(icon(desktop), colour) > least, f"the icon is {colour}")


def icon_is_gone(desktop):
    def blank():
        picture = icon(desktop)
        return all(share(picture, colour) < 0.05 for colour in HUES)

    wait_until(blank, "the last icon is gone")


def choose(desktop, keys):
    """Clicks the icon, moves through its menu with these keys, and chooses."""

    def menu_is_open():
        return desktop.screenshot().getpixel((60, desktop.tray().height + 100)) != (0, 0, 0)

    def opens():
        """A menu that is redrawn as it opens goes away again."""
        desktop.click(24, 24)
        with suppress(AssertionError):
            return wait_until(menu_is_open, "it has opened", seconds=10)

    wait_until(opens, "the menu opens")
    desktop.xdotool("key", *keys.split(), "Return")
    wait_until(lambda: not menu_is_open(), "the menu closes")
