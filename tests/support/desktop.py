"""A private desktop: Xvfb, a session bus, a window manager and a tray host."""

import os
import re
import signal
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from PIL import ImageGrab
from Xlib import X, Xatom, error
from Xlib.display import Display

from tests.support.waiting import wait_until

SCREEN = (1280, 800)
TRAY_HEIGHT = 48

# No service folders, so that nothing is started behind a test's back.
BUS = """<busconfig><type>session</type><listen>unix:path={socket}</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/>
<allow eavesdrop="true"/><allow own="*"/></policy></busconfig>"""


class Geometry(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def box(self):
        """As Pillow's `crop` wants it."""
        return self.x, self.y, self.x + self.width, self.y + self.height


class Desktop:
    def __init__(self, env, stack):
        self.env = env
        """The whole environment for a program that is to run on this desktop."""
        self._stack = stack

    def start(self, *command, env=None, **options):
        """Start a program that ends with the desktop."""
        process = subprocess.Popen(
            command, env=self.env | (env or {}), start_new_session=True, **options
        )
        self._stack.enter_context(process)
        self._stack.callback(_end, process)
        return process

    def output(self, *command):
        words = [str(word) for word in command]
        return subprocess.run(words, env=self.env, capture_output=True, text=True).stdout.strip()

    def xdotool(self, *words):
        return self.output("xdotool", *words)

    def click(self, x, y, button=1):
        self.xdotool("mousemove", x, y, "click", button)

    def screenshot(self, path=None):
        """The whole screen as a Pillow image, also saved if a path is given."""
        image = ImageGrab.grab(xdisplay=self.env["DISPLAY"])
        if path:
            image.save(path)
        return image

    def windows(self, title):
        """Ids of the visible windows with exactly this title."""
        found = []
        with closing(Display(self.env["DISPLAY"])) as display:
            managed = display.get_atom("_NET_CLIENT_LIST")
            listed = display.screen().root.get_full_property(managed, Xatom.WINDOW)
            for id in listed.value if listed else ():
                window = display.create_resource_object("window", id)
                with suppress(error.BadWindow):  # It has just closed.
                    shown = window.get_attributes().map_state == X.IsViewable
                    if shown and window.get_wm_name() == title:
                        found.append(str(id))
        return found

    def focused(self):
        return self.xdotool("getactivewindow")

    def geometry(self, window):
        report = self.output("xwininfo", "-id", window)
        fields = ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
        return Geometry(*(int(re.search(rf"{name}: +(-?\d+)", report)[1]) for name in fields))

    def tray(self):
        """The tray's geometry. Its first icon is a square at the left end."""
        return self.geometry(self.windows("panel")[0])

    @contextmanager
    def other_program(self, *, full_screen=False):
        """Yields the id of a stranger's window, once that has the focus."""
        with closing(Display(self.env["DISPLAY"])) as display:
            window = display.screen().root.create_window(300, 200, 300, 200, 0, X.CopyFromParent)
            if full_screen:
                state = [display.get_atom("_NET_WM_STATE_FULLSCREEN")]
                window.change_property(display.get_atom("_NET_WM_STATE"), Xatom.ATOM, 32, state)
            window.map()
            display.sync()
            wait_until(lambda: self.focused() == str(window.id), "the other program has the focus")
            yield str(window.id)
        wait_until(lambda: not self.output("xwininfo", "-id", window.id), "its window is gone")


class Notifications:
    """dunst, on that desktop."""

    def __init__(self, desktop):
        self._desktop, folder = desktop, Path(desktop.env["XDG_RUNTIME_DIR"])
        self._printed, self._choice = folder / "notifications", folder / "choice"
        # Buttons are offered through a menu program, and this one picks the line that is wanted.
        menu = f"[global]\ndmenu = grep -F -f {self._choice}\nmarkup = full\norigin = bottom-left\n"
        (folder / "dunstrc").write_text(menu + "[all]\ntimeout = 0\n")
        with self._printed.open("a") as printed:
            command = ("stdbuf", "-oL", "dunst", "-print", "-config", folder / "dunstrc")
            desktop.start(*command, stdout=printed, stderr=subprocess.DEVNULL)
        wait_until(lambda: desktop.output("dunstctl", "is-paused") == "false", "dunst is up")

    @property
    def received(self):
        """Each as a dictionary of what dunst prints: summary, body, urgency and more."""
        blocks = re.findall(r"^\{\n(.*?)^\}", self._printed.read_text(), re.DOTALL | re.MULTILINE)
        return [dict(re.findall(r"^\t(\w+): '?(.*?)'?$", block, re.MULTILINE)) for block in blocks]

    @property
    def on_screen(self):
        return int(self._desktop.output("dunstctl", "count", "displayed"))

    def press(self, label):
        self._choice.write_text(f"#{label}")
        self._desktop.output("dunstctl", "context")

    def do_not_disturb(self, on):
        self._desktop.output("dunstctl", "set-paused", str(on).lower())

    def forget(self):
        self.do_not_disturb(False)
        self._desktop.output("dunstctl", "close-all")
        self._printed.write_text("")


@contextmanager
def private_desktop(*, tray=True, motion=True):
    """With no graphics card, an orb in motion takes a whole core."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="desktop")))
        env = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
        env.update(
            DBUS_SESSION_BUS_ADDRESS=f"unix:path={folder / 'bus'}",
            DBUS_SYSTEM_BUS_ADDRESS=f"unix:path={folder / 'bus'}",
            XDG_CURRENT_DESKTOP="",
            XDG_RUNTIME_DIR=str(folder),
            XDG_CONFIG_HOME=str(folder / "config"),
            NO_AT_BRIDGE="1",
        )
        toolkit = folder / "config" / "gtk-3.0"
        toolkit.mkdir(parents=True)
        (toolkit / "settings.ini").write_text(f"[Settings]\ngtk-enable-animations={int(motion)}\n")
        desktop = Desktop(env, stack)
        quiet = {"stderr": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        piped = quiet | {"stdout": subprocess.PIPE, "text": True}

        screen = "-screen 0 {}x{}x24 -displayfd 1 -nolisten tcp -noreset".format(*SCREEN)
        desktop.server = desktop.start("Xvfb", *screen.split(), **piped)
        number = desktop.server.stdout.readline().strip()
        assert number, "Xvfb did not start"
        env["DISPLAY"] = f":{number}"

        (folder / "bus.conf").write_text(BUS.format(socket=folder / "bus"))
        bus = ("dbus-daemon", f"--config-file={folder / 'bus.conf'}", "--print-address")
        assert desktop.start(*bus, **piped).stdout.readline(), "D-Bus did not start"

        desktop.start("openbox", "--sm-disable", "--startup", f"touch {folder / 'ready'}", **quiet)
        wait_until((folder / "ready").exists, "the window manager is up")

        panel = f"--edge top --align left --widthtype pixel --width 200 --height {TRAY_HEIGHT}"
        if tray:
            desktop.start("trayer", *panel.split(), **quiet)
            wait_until(lambda: desktop.windows("panel"), "the tray is up")
        yield desktop


def _end(process):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
