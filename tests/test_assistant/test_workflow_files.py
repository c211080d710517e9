"""Workflows as YAML."""

import unicodedata

import pytest

from handoff_voice.domain.workflows import Workflow

BY_HAND = """\
# Written by hand.
name: Weekend sweep
schedule: Saturdays at 8:30
zone: Europe/Oslo
active: yes
error_budget: 1%
orders:
  - mail: Mailing lists
    from: no
    do: move to 2024
  - mail: anything
    mentioning: [007, Réunion]
    do: ask
"""


def stored(person):
    with person.context() as context:
        return context.store.find(Workflow)


@pytest.mark.parametrize(
    "schedule",
    ["weekdays at 8", "*/7 3 * * 2", "every other Monday at 9 Tokyo time", "tomorrow at noon", ""],
)
def test_export_and_import_change_nothing(person, tmp_path, schedule):
    person.handoff("workflows", "set", "inbox-triage", "--schedule", schedule, "--protect", "Dana")
    before = stored(person)

    person.handoff("workflows", "export", "inbox-triage", tmp_path / "w.yaml")
    person.handoff("workflows", "import", tmp_path / "w.yaml")

    assert stored(person) == before


def test_edited_export_changes_behaviour_and_keeps_the_rules(person, tmp_path):
    person.teach_a_rule()
    text = person.handoff.attempt("workflows", "export", "inbox-triage").out
    (tmp_path / "w.yaml").write_text(text.replace("do: archive", "do: move:Reading"))

    person.handoff("workflows", "import", tmp_path / "w.yaml")
    person.newsletter("Links")
    person.run()

    assert (person.subjects("Reading"), len(person.handoff("rules"))) == (["Links"], 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_file_written_by_hand_means_what_it_says(newcomer, tmp_path, encoding):
    (tmp_path / "w.yaml").write_text(BY_HAND, encoding=encoding, newline="\r\n")

    made = newcomer.handoff("workflows", "import", tmp_path / "w.yaml")

    assert (made["id"], made["active"], made["error_budget"]) == ("weekend-sweep", True, 0.01)
    assert made["next"][11:16] == "08:30"
    assert "move mailing list mail from no to 2024" in made["reading"]
    assert 'ask about mail mentioning "007" or "Réunion"' in made["reading"]


def test_file_pasted_from_a_web_page_is_the_same_workflow(newcomer, tmp_path):
    pasted = unicodedata.normalize("NFD", BY_HAND).replace(" ", "\N{NO-BREAK SPACE}")
    imports = []
    for text in (BY_HAND, pasted):
        (tmp_path / "w.yaml").write_text(text, encoding="utf-8")
        imports.append(newcomer.handoff("workflows", "import", tmp_path / "w.yaml"))
    assert imports[0] == imports[1]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("schedule:", "shedule:", 3, "Did you mean schedule?"),
        ("Saturdays at 8:30", "now and then", 3, "schedule"),
        ("Europe/Oslo", "Europe/Olso", 4, "Europe/Olso"),
        ("1%", "90%", 6, "error_budget"),
        ("1%", ".nan", 6, "error_budget"),
        ("Mailing lists", "gossip", 8, "newsletters"),
        ("from: no", "from:", 9, "needs a value"),
        ("from: no", "form: no", 9, "Did you mean from?"),
        ("move to 2024", "delete", 10, "no action"),
        ("    do: ask\n", "", 11, "do is missing"),
        ("    do: ask", "\tdo: ask", 13, "tabs"),
        ("# Written by hand.", "```yaml", 1, "Remove the lines of ```"),
        ("active: yes", "name: Again", 5, "given twice"),
        ("active: yes", "format: 2", 5, "update Handoff"),
        ("active: yes", "accounts: nobody@example.org", 5, "nobody@example.org"),
        ("name: Weekend sweep", "name: 'Weekend sweep", 2, "not YAML"),
        ("active: yes", "protected: &a [*a]", 5, "nested"),
        ("active: yes", "actions: []", 5, "empty"),
        (
            "anything\n    mentioning: [007, Réunion]",
            "mailing_lists\n    from: no",
            11,
            "same mail",
        ),
        (BY_HAND, "", 1, "no workflow"),
    ],
)
def test_mistake_is_named_with_its_line(newcomer, tmp_path, old, new, line, words):
    (tmp_path / "w.yaml").write_text(BY_HAND.replace(old, new), encoding="utf-8")

    result = newcomer.handoff.attempt("workflows", "import", tmp_path / "w.yaml")

    assert (result.status, result.err.count("\n"), stored(newcomer)) == (2, 1, [])
    assert f"w.yaml, line {line}: " in result.err
    assert words in result.err
