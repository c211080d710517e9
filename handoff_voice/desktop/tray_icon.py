"""What the tray shows: the state, its words and its picture."""

import textwrap
from dataclasses import dataclass
from typing import Literal

from PIL import Image, ImageDraw, ImageFilter, ImageFont

Activity = Literal["idle", "listening", "working", "waiting", "trouble", "paused"]
Schedules = Literal["none", "on", "paused"]

SIZE = 64
COLOURS: dict[Activity, str] = {
    "idle": "#4f8dff",
    "listening": "#19c8bd",
    "working": "#9a72ff",
    "waiting": "#ffb020",
    "trouble": "#f4604f",
    "paused": "#9aa3b2",
}
MICROPHONE_COLOUR = "#ff2d55"

_INK = "#16130d"
# Pillow draws shapes without anti-aliasing, so the icon is drawn large and scaled down.
_CANVAS = 256
# Windows refuses a tooltip of 128 characters.
_LONGEST_TOOLTIP = 120
_WORDS: dict[Activity, str] = {
    "listening": "listening",
    "working": "working",
    "trouble": "needs attention",
}


@dataclass(frozen=True)
class TrayState:
    activity: Activity = "idle"
    count: int = 0
    hands_free: bool = False
    muted: bool = False
    microphone_open: bool = False
    start_at_login: bool = False
    schedules: Schedules = "none"
    trouble: str = ""
    """What is wrong, when the window may be unable to say."""


def describe(state: TrayState) -> str:
    """The tooltip, which is also the first line of the menu."""
    parts = [
        _WORDS.get(state.activity, ""),
        f"{state.count} waiting for you" if state.count else "",
        "microphone open" if state.microphone_open else "",
        "muted" if state.muted else "",
        "paused" if state.schedules == "paused" else "",
    ]
    words = "Handoff: " + (", ".join(filter(None, parts)) or "nothing waiting")
    words += f". {state.trouble}" if state.trouble else ""
    return textwrap.shorten(words, _LONGEST_TOOLTIP, placeholder="...")


def draw(state: TrayState) -> Image.Image:
    """The orb in the activity's colour. The count fills it, to be legible at 16 pixels."""
    image = _sphere(COLOURS[state.activity])
    pen = ImageDraw.Draw(image)
    mark = "!" if state.activity == "trouble" else ""
    if state.count:
        mark = str(state.count) if state.count < 100 else "99+"

    if mark:
        font = ImageFont.load_default((190, 160, 112)[len(mark) - 1])
        left, top, right, bottom = pen.textbbox((0, 0), mark, font)
        corner = ((_CANVAS - left - right) / 2, (_CANVAS - top - bottom) / 2)
        pen.text(corner, mark, _INK, font, stroke_width=5, stroke_fill=_INK)
    elif state.activity == "listening":
        for x, half in ((78, 30), (128, 62), (178, 30)):
            pen.rounded_rectangle((x - 14, 128 - half, x + 14, 128 + half), 14, _INK)
    elif state.activity == "working":
        for x in (68, 128, 188):
            pen.circle((x, 128), 20, _INK)
    elif state.activity == "paused":
        for x in (96, 160):
            pen.rounded_rectangle((x - 18, 72, x + 18, 184), 8, _INK)

    if state.microphone_open:
        pen.circle((206, 206), 49, MICROPHONE_COLOUR, "white", 12)
    elif state.muted:
        pen.circle((206, 206), 49, "#3a3f4b", "white", 10)
        pen.line((176, 176, 236, 236), "white", 14)
    return image.resize((SIZE, SIZE), Image.Resampling.LANCZOS)


def _sphere(colour: str) -> Image.Image:
    size = (_CANVAS, _CANVAS)
    image = Image.new("RGB", size, colour)
    light = Image.new("L", size)
    ImageDraw.Draw(light).circle((84, 64), 56, 120)
    image.paste("white", mask=light.filter(ImageFilter.GaussianBlur(30)))
    outline = Image.new("L", size)
    ImageDraw.Draw(outline).circle((128, 128), 120, 255)
    image.putalpha(outline)
    return image
