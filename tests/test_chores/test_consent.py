"""What reaches other people happens only as the person agreed, and only once."""

import pytest

from handoff_voice.assistant.builder.template_plan import read_template_sentence
from handoff_voice.domain.base import new_id
from handoff_voice.domain.decisions import Decision
from handoff_voice.runs.context import Context
from tests.support.model_service import BAD_KEY, Call
from tests.test_tools.conftest import model, notes  # noqa: F401

TRIAGE = "Every morning, triage pull requests in acme/api"


@pytest.mark.parametrize(
    ("words", "approved"),
    [
        (" and nudge stale ones", True),
        (" and nudge stale ones, but ask me first", False),
        (". Ask me first, and nudge stale ones", False),
        (" and nudge stale ones. Always ask me first.", False),
        (" and nudge stale ones, with my approval", False),
        (" and nudge stale ones, unless it is a holiday in Lisbon", False),
        (", don't label and nudge", False),
    ],
)
def test_sentence_approves_nudges_only_if_it_leaves_no_doubt(words, approved):
    plan = read_template_sentence(TRIAGE + words, [])
    assert (plan.options.get("nudge") is True) == approved


@pytest.fixture
def poster(handoff, notes, model, tmp_path):  # noqa: F811
    context = Context.open(handoff.home)
    context.store.put(notes.connection)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("News.")
    options = ("instruction=Post the news", "tools=notes", "approved=notes.post channel=eng")
    handoff("templates", "use", "freeform", *options, "--watch", tmp_path / "in")
    yield context
    context.store.close()


def test_input_that_fails_holds_back_none_before_it(handoff, poster, notes, model, tmp_path):  # noqa: F811
    (tmp_path / "in" / "b.txt").write_text("More.")
    model.script(Call("notes__post", channel="eng", text="News"), "Posted.", BAD_KEY)
    assert handoff.attempt("run", "free-form").status == 1
    assert (len(notes.posts), len(handoff("reports"))) == (1, 1)


def test_approval_from_a_run_that_was_cut_off_no_longer_counts(handoff, poster, notes, model):  # noqa: F811
    model.script(Call("notes__post", channel="eng", text="News"), "NOTHING")
    handoff("run", "free-form")
    [done] = poster.store.find(Decision)
    poster.store.put(done.but(id=new_id(), state="new", ruling=None))
    assert handoff("run", "free-form")["asked"] == 1
    assert len(notes.posts) == 1


def test_call_is_said_whole_or_not_at_all_and_needs_its_own_yes(handoff, poster, notes, model):  # noqa: F811
    texts = ("Short", "A long one. " * 30)
    model.script([Call("notes__post", text=text, channel="public") for text in texts], "NOTHING")
    handoff("run", "free-form")
    short, long = (
        handoff("answer", "repeat", "--decision", each["id"])["reply"]
        for each in sorted(handoff("pending"), key=lambda each: len(each["subject"]))
    )
    assert 'channel="public"' in short
    assert ("look at the card" in long, "A long one" in long) == (True, False)
    assert "an answer of its own" in handoff("answer", "yes to all of them")["reply"]
    assert notes.posts == []


def test_bare_allowing_picks_none_of_several_calls(handoff, poster, notes, model):  # noqa: F811
    model.script([Call("notes__post", text=text, channel="public") for text in "AB"], "NOTHING")
    handoff("run", "free-form")
    for words in ("allow it", "yes"):
        assert "--decision" in handoff.attempt("answer", words).err
    handoff("chat", "later")
    assert 'text="A"' in handoff("chat", "allow it")["reply"]
    assert notes.posts == []
    handoff("chat", "allow it")
    handoff("answer", "allow it")
    assert [post["text"] for post in notes.posts] == ["A", "B"]


def test_two_workflows_ask_once_and_leaving_needs_no_service(handoff, github):
    github.add_pull("acme/api", "Drop the table", files=["migrations/7.sql"], labels=["bug"])
    for name in ("One", "Two"):
        handoff("templates", "use", "pulls", "repositories=acme/api", "--name", name)
        handoff("run", name)
    assert len(handoff("pending")) == 1
    handoff("tools", "remove", "github")
    assert handoff("answer", "leave it")["applied"]


def test_report_that_waited_never_goes_where_it_is_no_longer_wanted(shop, slack):
    shop.set("--report-to", "#eng")
    slack.down = True
    shop.run_at(90)
    shop.set("--report-to", "notification")
    slack.down = False
    shop.run_at(90)
    assert (slack.posts("eng"), len(shop.reported())) == ([], 1)
