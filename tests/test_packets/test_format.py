"""Reading, writing and rendering a packet."""

import json
from datetime import UTC, datetime

import pytest

from handoff_voice.packets.files import read_packet, write_packet
from handoff_voice.packets.instructions import instructions_in
from handoff_voice.packets.packet import PacketError, checked, new_packet
from handoff_voice.packets.rendering import render_packet

LEAST = {
    "version": "0.1",
    "id": "cart-7",
    "created_at": "2026-03-02T09:00:00Z",
    "from": {"agent": "planner"},
    "intent": "Make the cart total right",
    "summary": "Итог округляется дважды.",
    "next_action": "Run `pytest tests/test_cart.py`",
}
WHOLE = {
    "repo": {"branch": "cart", "commit": "3f2a9c1"},
    "open_questions": ["Round per line or per order?"],
    "decisions": ["Keep cents as integers"],
    "constraints": ["No new dependency", "Keep the API\nas it is"],
    "artifacts": [
        {"type": "file", "path": "cart.py", "label": "Cart", "note": "rounds twice"},
        {"type": "link", "url": "https://example.com/7"},
    ],
    "to": {"agent": "coder", "role": "implementer"},
    "expires_at": "2026-03-03T10:00:00+01:00",
} | LEAST
RENDERED = """\
# Handoff: cart-7
2026-03-02T09:00:00Z · planner → coder

> ⚠️ Status: expired handoff

## Intent
Make the cart total right

## Summary
Итог округляется дважды.

## Artifacts
- [Cart](cart.py) — rounds twice
- [https://example.com/7](https://example.com/7)

## Constraints
- No new dependency
- Keep the API
  as it is

## Decisions Already Made
- Keep cents as integers

## Open Questions
- Round per line or per order?

## Next Action
Run `pytest tests/test_cart.py`

---
Repo: cart @ 3f2a9c1
"""


def test_it_renders_in_the_formats_order_and_is_marked_only_once_it_has_expired():
    packet = checked(WHOLE, "It")
    assert render_packet(packet, datetime(2026, 3, 3, 9, tzinfo=UTC)) == RENDERED
    fresh = RENDERED.replace("> ⚠️ Status: expired handoff\n\n", "")
    assert render_packet(packet, datetime(2026, 3, 3, 8, 59, tzinfo=UTC)) == fresh


def test_empty_sections_are_left_out_and_no_recipient_is_any():
    lines = render_packet(checked(LEAST, "It")).splitlines()
    assert lines[1].endswith("planner → any")
    marked = [line for line in lines[2:] if line.startswith(("#", "---", ">"))]
    assert marked == ["## Intent", "## Summary", "## Next Action"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it_and_written_with_others_fields(tmp_path, encoding):
    document = WHOLE | {"ticket": {"number": 7}}
    text = json.dumps(document, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "in.json").write_bytes(text.encode(encoding))
    path = write_packet(read_packet(tmp_path / "in.json"), tmp_path / "out")
    assert json.loads(path.read_text("utf-8")) == document
    assert path.with_suffix(".md").read_text("utf-8") == RENDERED


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (json.dumps(LEAST)[:-9], "in or after the field next_action"),
        ("", "not whole JSON"),
        (f"```json\n{json.dumps(LEAST)}\n```", "Remove the lines of ```"),
        (f"// By hand\n{json.dumps(LEAST)}", "Remove the comment"),
        (json.dumps(LEAST)[:-1] + ",\n}", "Remove the comma"),
        ("[]", "Write it as an object"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps(LEAST | {"note": ["\ud83d"]}), r"note\[0\]: It has half of an escaped"),
        (json.dumps(LEAST | {"from": {}}), "from.agent: It is missing"),
        (json.dumps(LEAST | {"next_action": " "}), "next_action: It is blank"),
        (json.dumps(LEAST | {"version": "0.2"}), "version: "),
        (json.dumps(LEAST | {"expires_at": "soon"}), "expires_at: Write a time"),
        (json.dumps(LEAST | {"open_questions": "Why?"}), "open_questions: Write it as a list"),
        (json.dumps(LEAST | {"artifacts": [{"type": "file"}]}), r"artifacts\[0\]: Give it a path"),
    ],
    ids=lambda each: each[-20:],
)
def test_a_fault_is_reported_with_its_field(tmp_path, text, fault):
    (path := tmp_path / "bad.json").write_text(text, "utf-8")
    with pytest.raises(PacketError, match=fault):
        read_packet(path)


def test_an_id_stays_in_its_folder_and_replaces_no_other_packet(tmp_path):
    fields = {"agent": "a", "intent": "b", "summary": "c", "next_action": "d"}
    assert write_packet(new_packet(id="../up", **fields), tmp_path) == tmp_path / "up.json"
    with pytest.raises(PacketError, match="holds another packet"):
        write_packet(new_packet(id="up", **fields), tmp_path)
    with pytest.raises(PacketError, match="no field constraint"):
        new_packet(constraint=[], **fields)


@pytest.mark.parametrize(
    ("words", "hollow"),
    [
        ("Fix it.", True),
        ("please look into this and sort it out", True),
        ("Don't touch the database.", True),
        ("Is the login test flaky?", True),
        ("Could you fix the login test?", False),
        ("Исправь тест входа", False),
        ("ログインのテストを直して", False),
    ],
)
def test_a_next_action_must_say_something(words, hollow):
    assert instructions_in(words).is_hollow == hollow
