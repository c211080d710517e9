"""The page in Debian's Chromium, talking to a real daemon about a Maildir."""

import json
import shutil
from contextlib import closing, contextmanager
from io import BytesIO

from PIL import Image
from playwright.sync_api import expect

from handoff_voice.operations import demo_mail
from orb_ui.place import HEIGHT, WIDTH
from tests.support.daemon import Handoff
from tests.support.inbox import WORKFLOW
from tests.support.messages import message
from tests.support.systems import Maildir

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

# What pywebview gives the page, as far as the page uses it.
AS_IF_IN_THE_WINDOW = "window.pywebview = { state: {} }"
# No time passes until `ringTimers()`, however slow the machine is.
HOLD_TIMERS = """
  const timers = [];
  window.setTimeout = (ring) => timers.push(ring);
  window.clearTimeout = (number) => delete timers[number - 1];
  window.ringTimers = () => timers.forEach((ring, at) => delete timers[at] && ring());
"""
# Keeps the daemon from starting the speech engines, which have tests of their own.
KEEP_VOICE_COMMANDS = """
  window.voiceCommands = [];
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (text) {
    const { op, args } = JSON.parse(text);
    if (op === "voice") voiceCommands.push(args.command);
    else send.call(this, text);
  };
"""


@contextmanager
def chromium(playwright, *, webgl):
    """One browser window, since a new tab costs far less than a new window."""
    flags = ["--enable-unsafe-swiftshader"] if webgl else ["--disable-gpu", "--disable-3d-apis"]
    program = shutil.which("chromium")
    assert program, "Chromium is missing. Run: sh scripts/install_system.sh test"
    with closing(playwright.chromium.launch(executable_path=program, args=flags)) as browser:
        size = {"width": WIDTH, "height": HEIGHT}
        window = browser.new_context(viewport=size, reduced_motion="reduce")
        window.set_default_timeout(PATIENCE_MS)
        window.new_page()
        yield window


class Person:
    def __init__(self, folder):
        self.mail = folder / "Maildir"
        Maildir(self.mail)
        self.handoff = Handoff(folder / "state")
        self.handoff("connect", "maildir", self.mail, "--me", demo_mail.ME)

    def first_morning(self):
        """The demo's mail: seven messages to handle alone, and five to ask about."""
        demo_mail.deliver(self.mail, demo_mail.FIRST_MORNING)

    def deliver(self, sender, subject, body="It was good to talk.", **headers):
        Maildir(self.mail).add(message(sender, demo_mail.ME, subject, body, **headers))

    def newsletter(self, subject):
        headers = {"list_id": "<links.example.org>", "list_unsubscribe": "<mailto:x@example.org>"}
        self.deliver("news@links.example.org", subject, precedence="bulk", **headers)

    def inbox(self):
        return sorted(each["Subject"] for each in Maildir(self.mail))

    def run(self):
        return self.handoff("run", WORKFLOW)


@contextmanager
def page_of(browser, address, *scripts):
    """Fails if the page throws, breaks its policy, or asks anyone but the daemon for anything."""
    faults, wanted = [], []
    with closing(browser.new_page()) as page:
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: wanted.append(request.url))
        page.on("websocket", lambda socket: wanted.append(socket.url))
        for script in scripts:
            page.add_init_script(script)
        page.goto(address)
        yield page
    assert not faults
    hosts = {url.split("/")[2] for url in wanted if not url.startswith("data:")}
    assert hosts == {address.split("/")[2]}


def publish(daemon, type, **fields):
    daemon.call("publish", {"event": {"type": type, **fields}})


def says(page, word):
    expect(page.locator("#mood")).to_have_text(word)


def picture(page, selector):
    """Without waiting for it to stand still, which the orb may never do."""
    return Image.open(BytesIO(page.screenshot(clip=page.locator(selector).bounding_box())))


def out_of_sight(page, selector):
    """Whatever matches and is wholly or partly outside the window, or under something else."""
    return page.evaluate(
        f"""[...document.querySelectorAll({json.dumps(selector)})].filter((each) => {{
          const {{ left, right, top, bottom, width, height }} = each.getBoundingClientRect();
          const [x, y] = [left + width / 2, top + height / 2];
          const points = [[left + 3, y], [right - 3, y], [x, top + 3], [x, bottom - 3]];
          return !points.every((point) => each.contains(document.elementFromPoint(...point)));
        }}).map((each) => each.id || each.textContent)"""
    )


# axe gives up on text over a gradient, so the window's faint glow is left out while it looks.
SCAN = """async (options) => {
  const flat = new CSSStyleSheet();
  flat.replaceSync("body::before { display: none } #message { mask: none !important }");
  document.adoptedStyleSheets = [flat];
  const brief = { resultTypes: ["violations"], selectors: false };
  const { violations } = await axe.run({ ...brief, ...options });
  document.adoptedStyleSheets = [];
  return violations.map(({ id, nodes }) => [id, nodes.map((node) => node.html)]);
}"""
COLOUR_RULES = ["color-contrast", "link-in-text-block"]


def is_accessible(page):
    """A theme changes only colours, so the second is held only to the rules about those."""
    for theme, options in (("light", {}), ("dark", {"runOnly": COLOUR_RULES})):
        page.emulate_media(color_scheme=theme)
        assert page.evaluate(SCAN, options) == [], theme
