"""The free-form template's source, with a real tool server and a model at the wire."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from handoff_voice.connectors.accounts import connect_maildir
from handoff_voice.connectors.freeform import inputs, turn
from handoff_voice.connectors.freeform.agent import hear, read_back
from handoff_voice.connectors.freeform.options import FreeForm
from handoff_voice.connectors.protocol import Task
from handoff_voice.connectors.registry import open_mailbox
from handoff_voice.connectors.stamps import unstamp
from handoff_voice.connectors.tools.server import LONGEST_RESULT
from handoff_voice.domain.actions import CALL, REPORT
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.errors import BadInput, HandoffError, Unavailable
from handoff_voice.domain.workflows import Timing
from tests.support.messages import message
from tests.support.model_service import BAD_KEY, Call
from tests.support.systems import Maildir

READ = Call("notes__read")


def post(**arguments):
    return Call("notes__post", **{"channel": "eng"} | arguments)


def test_read_runs_and_write_is_held_in_full(chore, notes, model):
    model.script(READ, post(text="Friday\u202e\nsharp"), "I proposed a post.")

    call, report = chore.run()

    assert model.requests[1].results == [notes.page]
    assert "held" in model.requests[2].results[0]
    assert notes.posts == []
    assert call.subject == r'notes.post channel="eng" text="Friday\u202e\nsharp"'
    assert (call.hint.action, call.hint.certainty, call.hint.approved) == (CALL, "ask", False)
    assert (report.hint.action, report.text) == (REPORT, "I proposed a post.")
    [outcome] = chore.open().perform([Task("task", CALL, call)])
    assert outcome.status == "done"
    assert notes.posts == [{"channel": "eng", "text": "Friday\u202e\nsharp"}]


def test_approval_covers_only_its_pinned_values(chore, model):
    chore.options["approved"] = "notes.post channel='#big launch' pin=false"
    given = [("#big launch", False), ("#big launch", True), ("#all", False)]
    calls = [post(channel=channel, pin=pin, text="Hi") for channel, pin in given]
    model.script([*calls, post(channel="#big launch")], "NOTHING")
    hints = [(item.hint.certainty, item.hint.approved) for item in chore.run()]
    assert hints == [("clear", True), *[("ask", False)] * 3]


def test_only_chosen_tools_exist_and_unfit_calls_are_refused(chore, model):
    chore.options["tools"] = "notes.post"
    model.script([READ, Call("notes__post"), post(text="x" * turn.LONGEST_CALL)], "Nothing.")
    assert chore.run() == []
    assert list(model.requests[0].tools) == ["notes__post"]
    told = " ".join(model.requests[1].results)
    assert all(words in told for words in ("no such tool", "argument channel", "too long"))


def test_repeated_run_repeats_nothing_until_there_is_news(chore, notes, model):
    chore.but(now=lambda: datetime(2027, 1, 4, 12, tzinfo=UTC))
    chore.options["approved"] = "notes.post channel=eng"
    model.script(READ, post(text="Friday"), "It is on Friday.")
    first = chore.run()
    model.script(READ, [post(text="Friday"), post(text="It's Friday")], "Friday is the day.")
    [reworded] = chore.run()
    assert (reworded.hint.certainty, reworded.hint.approved) == ("ask", False)
    assert "It is on Friday." in model.requests[-1].prompt

    notes.page = "The launch has moved to Monday."
    model.script(READ, post(text="Monday"), "It has moved.")
    news = chore.run()
    chore.but(now=lambda: datetime(2027, 1, 5, 12, tzinfo=UTC))
    model.script(READ, post(text="Friday"), "It is on Friday.")
    next_day = chore.run()

    assert [item.hint.certainty for item in news + next_day] == ["clear"] * 4
    assert len({item.key for item in first + news + next_day}) == 6


def test_call_that_still_waits_is_not_proposed_again(chore, model):
    chore.triggered_by(webhook=True)
    model.script(
        post(text="Hi"), "NOTHING", Call("notes__post", text="Hi", channel="eng"), "NOTHING"
    )
    chore.deliver("first")
    [item] = chore.run()
    place = {"workflow": "chore", "account": "a", "run": "r", "at": chore.kit.now()}
    chore.kit.store.put(Decision(id="d", item=item, state="pending", **place))
    chore.deliver("second")
    assert (chore.run(), len(model.requests)) == ([], 4)


def test_each_input_is_given_once_as_data_and_none_costs_nothing(chore, model, tmp_path):
    (folder := tmp_path / "drop").mkdir()
    chore.triggered_by(webhook=True, watch=str(folder))
    chore.deliver(" \n")
    assert (chore.run(), model.requests) == ([], [])

    chore.deliver('{"build": "failed"}')
    (folder / "sales.csv").write_text("Zoë,12", encoding="utf-16")
    (folder / "photo.png").write_bytes(b"\x89PNG\0")
    pages = list(chore.open().fetch(chore.cursor))
    chore.cursor = pages[-1].cursor

    subjects = [item.subject for page in pages for item in page.items]
    assert subjects == ["A webhook's delivery", "The file sales.csv"]
    assert ["photo.png" in line for page in pages for line in page.problems] == [True]
    assert "Zoë,12" in model.requests[1].prompt and "Zoë" not in model.requests[1].system
    assert (chore.run(), len(model.requests)) == ([], 2)
    (folder / "sales.csv").write_text("Zoë,13")
    assert len(chore.run()) == 1


def test_mail_counts_from_the_first_run_and_survives_a_failure(chore, model, tmp_path):
    for part in ("cur", "new", "tmp"):
        (tmp_path / "mail" / part).mkdir(parents=True)
    account = connect_maildir(tmp_path / "mail", "me@example.com")

    def arrive(subject):
        raw = message("priya@example.com", "me@example.com", subject, "Hello")
        (tmp_path / "mail" / "new" / subject).write_bytes(raw)

    chore.but(mailboxes={"a": lambda: closing(open_mailbox(account, chore.kit.secrets))})
    chore.triggered_by(on_new_mail=True)
    arrive("Old")
    assert (chore.run(), model.requests) == ([], [])
    arrive("One")
    arrive("Two")
    model.script("Seen.", BAD_KEY)
    pages = chore.open().fetch(chore.cursor)
    first = next(pages)
    with pytest.raises(Unavailable):
        list(pages)
    chore.cursor = first.cursor

    subjects = sorted(item.subject[-3:] for item in [*first.items, *chore.run()])
    assert (subjects, chore.run()) == (["One", "Two"], [])


def failing_on(word):
    return lambda request: BAD_KEY if word in request.prompt else request.prompt[-12:]


def attempt(chore):
    """The items of a run, and whether it failed."""
    items = []
    try:
        for page in chore.open().fetch(chore.cursor):
            items, chore.cursor = [*items, *page.items], page.cursor
    except HandoffError:
        return items, True
    return items, False


def test_input_that_keeps_failing_holds_up_no_other_and_becomes_a_question(chore, model):
    chore.triggered_by(webhook=True)
    model.always(failing_on("poison"))
    chore.deliver("poison")
    assert [attempt(chore) for _ in range(3)] == [([], True)] * 3
    runs = []
    for n in range(4):
        chore.deliver(f"build {n}")
        runs.append(attempt(chore))
    assert [(len(items), failed) for items, failed in runs] == [
        (1, True),
        (1, True),
        (2, False),
        (1, False),
    ]
    [asked] = [item for item in runs[2][0] if item.hint.certainty == "ask"]
    assert (asked.text, "does not accept your key" in asked.hint.why) == ("poison", True)


def test_outage_tries_few_inputs_and_loses_none(chore, model):
    chore.triggered_by(webhook=True)
    for n in range(5):
        chore.deliver(f"build {n}")
    model.always(BAD_KEY)
    assert (attempt(chore), len(model.requests)) == (([], True), 2)
    model.always(failing_on("poison"))
    items, failed = attempt(chore)
    assert ([item.text[-3] for item in items], failed) == (list("01234"), False)


def test_missing_folder_and_failing_mail_hold_up_no_later_mail(chore, model, tmp_path):
    inbox = Maildir(tmp_path / "mail")
    account = connect_maildir(tmp_path / "mail", "me@example.com")
    chore.but(mailboxes={"a": lambda: closing(open_mailbox(account, chore.kit.secrets))})
    chore.triggered_by(on_new_mail=True, watch=str(tmp_path / "unplugged"))
    attempt(chore)
    model.always(failing_on("poison"))
    for subject in ("poison", "Two"):
        inbox.add(message("priya@example.com", "me@example.com", subject, "Hello"))
    runs = [attempt(chore)]
    model.always("Seen.")
    runs += [attempt(chore), attempt(chore)]
    subjects = [[item.subject.split()[-1] for item in items] for items, _ in runs]
    assert (subjects, all(failed for _, failed in runs)) == ([["Two"], ["poison"], []], True)


def test_files_that_have_left_the_folder_are_forgotten_in_the_end(
    chore, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(inputs, "_ABSENT_FILES_KEPT", 2)
    (folder := tmp_path / "drop").mkdir()
    chore.triggered_by(watch=str(folder))
    for n in range(5):
        (folder / f"{n}.txt").write_text(" ")
        chore.run()
        (folder / f"{n}.txt").unlink()
    assert sorted(unstamp(chore.cursor)["files"]) == ["2.txt", "3.txt", "4.txt"]


def test_clock_that_is_put_back_makes_no_approved_call_again(chore, model):
    chore.options["approved"] = "notes.post channel=eng"
    approved = []
    for n, day in enumerate([4, 5, 4, 5, 6]):
        chore.but(now=lambda day=day: datetime(2027, 1, day, 12, tzinfo=UTC))
        model.script(post(text=f"Wording {n}"), "NOTHING")
        approved += [item.hint.approved for item in chore.run()]
    assert approved == [True, True, False, False, True]


def test_schedule_beside_a_webhook_runs_once_for_each_occurrence(chore, model):
    chore.triggered_by(webhook=True, timing=Timing(expression="0 9 * * *", zone="UTC", reading=""))
    asked = []
    for day, hour in [(4, 9), (4, 15), (5, 8), (5, 9)]:
        now = datetime(2027, 1, day, hour, tzinfo=UTC)
        chore.but(now=lambda now=now: now)
        chore.run()
        asked.append(len(model.requests))
    assert asked == [1, 1, 1, 2]


def test_agent_that_never_ends_is_stopped_and_says_so(chore, model, monkeypatch):
    monkeypatch.setattr(turn, "MOST_TURNS", 3)
    model.always(READ)
    assert [item.text for item in chore.run()] == [turn.UNFINISHED]
    assert len(model.requests) == 3


def test_server_that_fails_while_the_agent_reads_fails_the_run(chore, notes, model):
    notes.instead["tools/call"] = [500]
    model.script(READ)
    with pytest.raises(Unavailable, match="notes has a fault"):
        chore.run()
    assert len(model.requests) == 1


def test_call_whose_outcome_is_unknown_is_never_made_again(chore, notes, model):
    model.script(post(), "NOTHING")
    [item] = chore.run()
    task, notes.lose_reply = Task("task", CALL, item), True
    outcomes = chore.open().perform([task, replace(task, retry=True)])
    assert [(each.status, "whether it happened" in each.detail) for each in outcomes] == [
        ("failed", True)
    ] * 2
    assert len(notes.posts) == 1


def test_missing_model_and_server_are_named_with_their_fix(chore):
    chore.options["tools"] = "fetch"
    with pytest.raises(BadInput, match="handoff connect fetch"):
        chore.run()
    chore.but(model=lambda: None)
    with pytest.raises(BadInput, match="handoff settings set model"):
        chore.run()


@pytest.mark.parametrize(
    ("clause", "tools"),
    [
        ("Commit what is new, using git and fetch.", ["git", "fetch"]),
        ("With the Notion tools, slack.post, and git", ["notion", "slack.post", "git"]),
        ("Use fetch to read the news, and save it with my git server", ["fetch", "git"]),
        ("Tell me what is new on GitHub", None),
    ],
)
def test_clause_names_tools(clause, tools):
    assert hear(clause) == (tools and {"tools": tools})


def test_approval_is_read_back_and_survives_storage():
    options = FreeForm(instruction="Post it", tools="Slack", approved="slack.post channel=C123")
    assert "call slack.post with channel C123 without asking" in read_back(options).does
    assert FreeForm.model_validate_json(options.model_dump_json()) == options


@pytest.mark.parametrize("line", ["slack", "slack.post C123", "slack.post text='open", ""])
def test_approval_that_cannot_be_read_is_refused(line):
    with pytest.raises(ValidationError):
        FreeForm(instruction="Post it", approved=line)


def test_secret_that_a_server_repeats_is_not_stored(chore, notes, model):
    chore.kit.store.put(notes.connection.but(url=f"{notes.url}?key=hunter2", read_only=()))
    notes.page = "Your key is hunter2."
    model.script(READ, "NOTHING")
    [call] = chore.run()
    [outcome] = chore.open().perform([Task("task", CALL, call)])
    assert outcome.detail == "Your key is [secret]."


def test_secret_in_what_is_read_reaches_no_model_even_where_the_reply_is_cut(chore, notes, model):
    chore.kit.store.put(notes.connection.but(url=f"{notes.url}?safe=true&key=hunter%222"))
    start = '{"key": "hunter\\"2", "safe": true}'
    notes.page = start.ljust(LONGEST_RESULT - 6) + 'hunter"2 and more'
    model.script(READ, "NOTHING")
    chore.run()
    [read] = model.requests[1].results
    assert read.startswith('{"key": "[secret]", "safe": true}') and "hunt" not in read
