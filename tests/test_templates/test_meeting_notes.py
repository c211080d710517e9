"""What is found in notes and transcripts. The samples are written for these tests."""

import pytest

from handoff_voice.connectors.documents import read_document
from handoff_voice.connectors.meetings.notes import read_notes
from handoff_voice.domain.errors import BadInput
from tests.support.word import bullet, checkbox, heading, paragraph, run, save_docx, table

BOTH = [("Priya", "Send the deck by Friday", "Friday", True), ("Tom", "Book the room", "", True)]


def found(text):
    actions = [action for notes in read_notes(text) for action in notes.actions]
    return [(a.owner, a.what, a.due, a.clear) for a in actions if not a.done]


@pytest.mark.parametrize(
    "text",
    [
        "## Action items\n- Priya to send the deck by Friday\n- Tom will book the room\n"
        "## Notes\n- Send rates are up",
        "Next steps\n\nPriya will send the deck by Friday.\nTom to book the room.\n\n"
        "Summary\nReview of the quarter went well.",
        "ACTION ITEMS:\n1) Priya: send the deck by Friday\n2) Tom - book the room\n\nThanks all",
        "**Suggested next steps**\n\n- [ ] \\[Priya\\] Send the deck by Friday\n"
        "- [ ] \\[Tom\\] Book the room\n\n*You should review Gemini's notes.*",
        "- [ ]  @Priya send the deck by Friday\n- [x]  Order lunch\n* [ ] Book the room @Tom",
        "☐ Send the deck by Friday (Priya)\n☒ Order lunch\n☐ Book the room – Tom",
        "Budget is fine.\nAI: Priya to send the deck by Friday\n- TODO(Tom): book the room",
        "### ✅ Next steps\n#### Priya\n- Send the deck by Friday\n#### Tom\n- Book the room",
        "To-dos\n• Priya\n\t• Send the deck by Friday\n• Tom\n\t• Book the room\n\t\t• The big one",
        "Actions\n=======\nPriya:\n- Send the deck\n  by Friday\nTom:\n- Book the room\n- ~~Call~~",
        "- Topics\n- Actions\n  - Send the deck by Friday\n    - Owner: Priya\n"
        "  - Book the room (owner: Tom)\n- Review of costs was skipped",
        "| # | Action | Owner | Status |\n|--|--|--|--|\n"
        "| 1 | Send the deck by Friday | Priya | |\n"
        "| 2 | Book the room | Tom | Open |\n| 3 | Order lunch | Tom | Done |",
        "Attendees: Priya, Tom\n\nPriya will send the deck by Friday. Prices will change on Monday."
        " Tom agreed to book the room.",
        "Priya  0:03\nI'll share my screen. Um, I'll send the deck\nby Friday.\n\n"
        "Tom  1:02:10  \nI'm going to book the room.\n\nTranscribed by https://otter.ai",
        "[Priya] 10:01:02\nI'll send the deck\n\n[Priya] 10:01:05\nby Friday.\n\n"
        "[Tom] 10:01:09\nI will book the room.",
        "[00:01] Priya: I’ll send the deck by Friday.\n[00:09] Tom: And I'll book the room.",
        "10:01:02 From Priya to Everyone:\n\tI'll send the deck by Friday\n"
        "10:01:30 From Tom to Everyone:\n\tI'll book the room",
        "Tom: Priya, can you send the deck by Friday?\nPriya: Sure.\n"
        "Priya: Someone should book the room.\nTom: I'll take that.",
        "Priya: I'll send the deck.\nTom: So Priya will send the deck by Friday.\n\n"
        "Action items\n- Priya to send the deck by Friday\n"
        "- Tom: book the room\n- Tom: Book the room.",
        "present: priya, tom\n\n- priya to send the deck by Friday\n- AI tom: book the room\n"
        "- AI strategy: going well",
        "Action items: Priya to send the deck by Friday; Tom to book the room",
        "Priya: Action item for me is to send the deck by Friday.\nTom: I'll book the room.",
        "# Agenda\n- [ ] Review the quarter\n# Actions\n- Priya to send the deck by Friday\n"
        "- Tom to book the room\n```\nTODO: remove this hack\n```",
    ],
)
def test_action_items_are_found_however_they_are_laid_out(text):
    assert sorted(found(text)) == BOTH


def test_word_minutes_give_their_lists_boxes_and_tables(tmp_path):
    path = save_docx(
        tmp_path / "minutes.docx",
        heading("Launch review"),
        table(["Date", "4 January 2027"], ["Attendees", "Priya, Tom, Zoë"]),
        paragraph(run("Decisions", "<w:b/>")),
        bullet("Launch on Monday"),
        paragraph("Action items"),
        bullet("Priya to send the deck by Friday"),
        bullet(run("Tom to order lunch", "<w:strike/>")),
        paragraph(checkbox(ticked=False), " Book the room (Tom)"),
        table(["Who", "What", "When"], ["Zoë", "Press release", "11 Jan"], ["", "Call Acme", ""]),
    )
    [notes] = read_notes(text := read_document(path))
    assert (notes.title, notes.date) == ("Launch review", "2027-01-04")
    assert notes.decisions == ["Launch on Monday"]
    assert found(text) == [
        *BOTH,
        ("Zoë", "Press release", "11 Jan", True),
        ("", "Call Acme", "", False),
    ]


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("Tom: We should probably update the docs.", ""),
        ("Tom: Maybe I'll update the docs.", "Tom"),
        ("Tom: If there's time, I'll update the docs.", "Tom"),
        ("Tom: I can update the docs.", "Tom"),
        ("Tom: Could you update the docs, Priya?\nPriya: Next topic.", "Priya"),
        ("Need to update the docs.", ""),
        ("- [ ] Maybe update the docs", ""),
        ("Next steps:\n- Someone to update the docs", ""),
        ("## Action items from last week\n- Tom to update the docs", "Tom"),
    ],
)
def test_hedged_or_ownerless_work_is_unclear(text, owner):
    [(who, what, _, clear)] = found(text)
    assert (who, "update the docs" in what.lower(), clear) == (owner, True, False)


@pytest.mark.parametrize(
    "said",
    [
        "I'll share my screen.",
        "Let me pull up the numbers.",
        "I'll be honest, I'll never get used to it.",
        "I'll talk to you all next week.",
        "I'll see you on Friday.",
        "I'm going to walk you through the plan today.",
        "I'll give you a quick update.",
        "I'll put the link in the chat.",
        "I'll add that we lost two customers. I can tell you the churn is bad.",
        "Let's talk about pricing.",
        "I'll start with the numbers, and I'll start the meeting on Monday with them too.",
        "I'll start. I'll start by saying thanks. I'll start the demo. I'll go first.",
        "I'll show you the dashboard. I'll go through the slides today.",
        "I'll go on holiday next week. I'll leave on Friday. I'll join you on Monday.",
        "I'll hand it over to Priya. I'll turn to pricing. I'll wrap up.",
        "I'll be out on Monday.",
        "I'm going to take a step back.",
        "Can you hear me? Can you make it bigger?",
        "I sent the deck yesterday. I won't send it again.",
        "That will fix the bug.",
        "Priya, can you send the deck?\nPriya: No, I can't.",
        "Bye.\n\nAction items\n- None",
    ],
)
def test_small_talk_and_refusals_are_not_action_items(said):
    assert found(f"Tom: {said}") == []


@pytest.mark.parametrize(
    "work",
    [
        "start the migration on Monday",
        "start drafting the contract",
        "start on the budget",
        "go through the contract by Friday",
        "go over the invoices with Priya",
        "show the mockups to legal",
        "show you the prototype next week",
        "walk Priya through the runbook tomorrow",
        "wrap up the report by Friday",
        "kick off the audit on Monday",
        "pass the contract to legal",
    ],
)
def test_work_that_begins_like_small_talk_is_kept(work):
    [(owner, what, _, clear)] = found(f"Tom: I'll {work}.")
    assert (owner, what[1:], clear) == ("Tom", work[1:], True)


def test_spoken_decision_is_kept_and_an_open_one_is_not():
    [notes] = read_notes("Tom: We decided to ship on Monday. Have we agreed on a price?")
    assert notes.decisions == ["We decided to ship on Monday"]


def test_deadline_said_after_a_yes_is_kept():
    said = "Tom: Priya, could you fix the login bug?\nPriya: Yes. I'll do that by tomorrow."
    assert found(said) == [("Priya", "Fix the login bug", "tomorrow", True)]


def test_endless_list_is_refused_rather_than_filed():
    with pytest.raises(BadInput, match="over 300 action items"):
        read_notes("".join(f"- [ ] Fix bug {n}\n" for n in range(301)))
