"""Records with known verdicts, judged in memory against a project that does not exist."""

import re
from pathlib import Path
from typing import NamedTuple

from handoff_voice.packets.records.checks import check_record
from handoff_voice.packets.records.git import Git
from handoff_voice.packets.records.project import Project
from handoff_voice.packets.records.record import Record
from handoff_voice.packets.records.scaffold import SKILL

EXAMPLE_FILE = ".agent-workspace/tasks/T-0001-round-invoice-totals/handoffs/H-20260302-001.md"
EXAMPLE_COMMIT = "5d1c0a7e9b3f42688c17e0d4a6b2f9c3718e5a40"
EXAMPLE_PATHS = ("billing/totals.py", "tests/test_totals.py", "docs/invoices.md")


class Case(NamedTuple):
    """The skill's example with one change."""

    name: str
    rejected_by: str | None
    pattern: str = r"\Z"
    replacement: str = ""
    changes: tuple[str, ...] = ()


class Result(NamedTuple):
    case: str
    expected: str
    ok: bool


_COMPLETED = r"(?<=# Completed\n\n)[^#]+"
_NEXT_ACTION = r"(?<=next_action: ).*"
CASES = (
    Case("hollow-section", "hollow-section", _COMPLETED, "Done, see https://ci.example/a/b\n\n"),
    Case("vague-next-action", "next-action", _NEXT_ACTION, "Pick this up and get it finished."),
    Case(
        "repeated-sections",
        "repeated-section",
        r"(# Completed\n\n([^#]+)# Current operation\n\n)[^#]+",
        r"\1As said: \2",
    ),
    Case("thin-objective", "objective", r"(?<=objective: ).*", "Fix the totals"),
    Case("stale-commit", "commit", r"(?<=commit: )\w+", "f" * 40),
    Case("unknown-field", "unknown-field", "blockers:", "urgency: high\nblockers:"),
    Case("missing-heading", "heading", r"# Validation evidence\n[^#]+", ""),
    Case("credential", "credential", r"\Z", "Sign in to staging with password=tulip-seven.\n"),
    Case("real-next-action", None, _NEXT_ACTION, "Round the credit notes in billing/totals.py."),
    Case("complete-record", None),
    Case("dirty-tree-called-clean", "tree-state", changes=("billing/totals.py",)),
    Case("wrong-field", "format", "state_revision: 1", "state_revision: 0"),
    Case("unnamed-writer", "writer", r"Source Session:.*", ""),
    Case("missing-path", "reference", "docs/invoices.md", "docs/bills.md"),
)


class _ImaginedGit(Git):
    is_readable, is_shallow = True, False

    def has_commit(self, hexadecimal: str) -> bool:
        return hexadecimal == EXAMPLE_COMMIT


class ImaginedProject(Project):
    def __init__(self, changes: tuple[str, ...] = ()) -> None:
        super().__init__(Path())
        self.git, self.changes, self.ids = _ImaginedGit(self.root), list(changes), {"T-0001"}

    def exists(self, path: str) -> bool:
        return any(f"{each}/".startswith(f"{path}/") for each in EXAMPLE_PATHS)


def example() -> str:
    return SKILL.read_text(encoding="utf-8").split("```markdown\n")[1].split("```")[0]


def text_of(case: Case) -> str:
    return re.sub(case.pattern, case.replacement, example(), count=1)


def run_cases() -> list[Result]:
    """A rejection counts only if it comes from the case's own check, and from no other."""
    results = []
    for case in CASES:
        found = check_record(Record(EXAMPLE_FILE, text_of(case)), ImaginedProject(case.changes))
        ok = {each.check for each in found} == {case.rejected_by} - {None}
        results.append(Result(case.name, "reject" if case.rejected_by else "accept", ok))
    return results
