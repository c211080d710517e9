"""Makes the README's pictures of the window: `python scripts/screenshots.py [FOLDER]`.

They are of the real page and daemon, on the demo's sample mailbox. It needs Chromium, and looks
best with the Inter font (Debian's fonts-inter).
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page, expect, sync_playwright

from handoff_voice.cli.demo import SENTENCE
from handoff_voice.daemon.client import Client, connect
from handoff_voice.daemon.instance import module_command
from handoff_voice.operations import demo_mail
from handoff_voice.store.home import Home
from orb_ui.place import HEIGHT, WIDTH

SCALE = 1.25
GAP, CORNER = 20, 15
PATIENCE_MS = 120_000


@contextmanager
def demo_daemon() -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as folder:
        home, inbox = Home.find(Path(folder, "state")), Path(folder, "Maildir")
        demo_mail.deliver(inbox, demo_mail.FIRST_MORNING)
        handoff = module_command("handoff_voice", "--state-dir", str(home.path))
        connecting = ["connect", "maildir", str(inbox), "--me", demo_mail.ME]
        subprocess.run([*handoff, *connecting], check=True, stdout=subprocess.DEVNULL)
        command = [*handoff, "daemon", "--headless", "--no-restart"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                client = connect(home, starting=lambda: process.poll() is None)
                if client is None:
                    sys.exit("The daemon did not start. See why with: handoff daemon --headless")
                with closing(client):
                    yield client
            finally:
                process.terminate()


def photograph(page: Page) -> dict[str, list[Image.Image]]:
    pictures: dict[str, list[Image.Image]] = {"dark": [], "light": []}

    def take(*themes: str) -> None:
        page.mouse.move(0, 0)
        page.evaluate("document.activeElement.blur()")
        for theme in themes:
            page.emulate_media(color_scheme="dark" if theme == "dark" else "light")
            pictures[theme].append(Image.open(BytesIO(page.screenshot())))

    expect(page.locator("#mood")).to_have_text("Ready")
    page.evaluate(f"document.body.style.borderRadius = '{CORNER / SCALE}px'")
    take("dark")
    page.fill("#text", SENTENCE)
    page.keyboard.press("Enter")
    expect(page.locator("#position")).to_have_text("1 of 5")
    page.click("#show-workflow")
    take("dark")
    page.click("#show-workflow")
    take("dark", "light")
    for left in range(5, 0, -1):
        expect(page.locator("#card")).to_have_attribute("aria-busy", "false")
        expect(page.locator("#position")).to_have_text(f"{6 - left} of 5")
        page.click(".suggested")
    expect(page.locator("#run-status")).to_have_text("Done")
    take("light")
    page.click("#show-receipt")
    expect(page.locator("#receipt li")).to_have_count(7)
    take("light")
    return pictures


def side_by_side(pictures: Sequence[Image.Image]) -> Image.Image:
    width, height = pictures[0].size
    outline = Image.new("L", (width * 4, height * 4))
    ImageDraw.Draw(outline).rounded_rectangle((0, 0, *outline.size), CORNER * 4, fill=255)
    sheet = Image.new("RGBA", ((width + GAP) * len(pictures) - GAP, height))
    for number, picture in enumerate(pictures):
        # The lowest bit is mostly dither, which nobody can see and PNG cannot compress.
        rounded = picture.point(lambda level: level | 1).convert("RGBA")
        rounded.putalpha(outline.reduce(4))
        sheet.paste(rounded, ((width + GAP) * number, 0))
    return sheet


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images"
    chromium = shutil.which("chromium")
    if chromium is None:
        sys.exit("Chromium is missing. Install it with: sh scripts/install_system.sh test")
    expect.set_options(timeout=PATIENCE_MS)
    with demo_daemon() as daemon, sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-lcd-text"]
        with closing(playwright.chromium.launch(executable_path=chromium, args=flags)) as browser:
            page = browser.new_page(
                viewport={"width": WIDTH, "height": HEIGHT},
                device_scale_factor=SCALE,
                reduced_motion="reduce",
            )
            page.goto(f"{daemon.address.url}#token={daemon.address.token}")
            pictures = photograph(page)
    folder.mkdir(parents=True, exist_ok=True)
    for theme, name in (("dark", "orb.png"), ("light", "orb-light.png")):
        side_by_side(pictures[theme]).save(folder / name, optimize=True)
        print(folder / name)


if __name__ == "__main__":
    main()
