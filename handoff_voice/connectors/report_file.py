"""Reports as sections of one Markdown file, the newest last."""

import re
from pathlib import Path

from handoff_voice.connectors import markdown
from handoff_voice.connectors.protocol import Outcome
from handoff_voice.connectors.stamps import stamp, unstamp
from handoff_voice.domain.base import derived_id
from handoff_voice.domain.errors import BadInput
from handoff_voice.domain.reports import Line, Report
from handoff_voice.store.files import read_text, write_private, write_shared


class ReportFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def deliver(self, report: Report, *, retry: bool) -> Outcome:
        path = self._path.resolve()
        opening, closing = f"<!-- handoff report {report.id} -->", f"<!-- end {report.id} -->"
        section = f"{opening}\n\n{as_markdown(report)}\n\n{closing}\n\n" if report.lines else ""
        done = Outcome("done", receipt=stamp(digest=_digest(section)), detail=str(path))
        try:
            text = read_text(path) if path.exists() else ""
            found = re.search(rf"{opening}.*?{closing}\n{{0,2}}", text, re.DOTALL)
            if not report.receipt:
                gap = "\n" if text and not text.endswith("\n") else ""
                new = text if found else text + gap + section
            elif found and _digest(found[0]) not in (_written(report), _digest(section)):
                return Outcome("failed", detail=f"You edited that report, so it was kept: {path}")
            else:
                new = text.replace(found[0], section) if found else text
            if new != text:
                path.parent.mkdir(parents=True, exist_ok=True)
                # The person's own file stays as open to others as they made it.
                (write_shared if path.exists() else write_private)(path, new)
        except OSError as error:
            return Outcome("failed", detail=f"Cannot write {path}: {error.strerror}. Check it.")
        except BadInput as error:
            return Outcome("failed", detail=str(error))
        return done

    def close(self) -> None:
        pass


def as_markdown(report: Report) -> str:
    parts = [f"## {markdown.line(report.title)}, {report.at.astimezone():%Y-%m-%d %H:%M}"]
    parts.append(markdown.line(report.summary))
    for heading, lines in report.sections.items():
        parts += [f"### {markdown.line(heading)}", "\n".join(map(_entry, lines))]
    return "\n\n".join(filter(None, [*parts, report.footer]))


def _entry(line: Line) -> str:
    place = f" ({markdown.inline(line.place)})" if line.urgent else ""
    link = f" {markdown.link(line.link)}" if line.link else ""
    quoted = [f"  {each}" for each in markdown.quote(line.text).splitlines()]
    return "\n".join([f"- {markdown.line(line.title)}{place}{link}", *quoted])


def _written(report: Report) -> str:
    return str(unstamp(report.receipt).get("digest"))


def _digest(section: str) -> str:
    """Whatever an editor did to the spaces."""
    return derived_id(*section.split())
