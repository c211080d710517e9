"""A whole phrase, cron expression or iCalendar rule to a schedule."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from scheduler.english.expression import write_expression, write_together
from scheduler.english.reading import read_back
from scheduler.english.settling import settle
from scheduler.english.several import read_several
from scheduler.english.splitting import read_clauses
from scheduler.errors import EXAMPLE, ScheduleError
from scheduler.recurrence import STAMP, Recurrence
from scheduler.rule_checks import check_rules
from scheduler.schedule import Schedule, read_cron
from scheduler.zones import named_zone, take_zone, wall_time, zone_in_words, zone_or_local

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_CRON = re.compile(r"[\d*][\d*,/-]* [\d*][\d*,/-]* [\d*?L][\d*,/LW-]*( \S+)*", re.IGNORECASE)
LONGEST = 500


def parse_schedule(
    phrase: str, *, zone: str | None = None, now: datetime | None = None
) -> Schedule:
    """The schedule that the whole phrase describes. A zone in the phrase outranks `zone`."""
    if len(phrase) > LONGEST:
        raise ScheduleError(f"A schedule has at most {LONGEST} characters. {EXAMPLE}")
    if zone is not None:
        zone = named_zone(zone).key
    text, spoken_zone = take_zone(" ".join(phrase.split()))
    zone = spoken_zone or zone
    clock = zone_or_local(zone)
    now = now or datetime.now(UTC)
    if now.tzinfo is None:
        now = now.replace(tzinfo=clock)
    try:
        expression, reading = _read(text.strip(), now, clock)
        reading += f", {zone_in_words(spoken_zone)}" if spoken_zone else ""
        schedule = Schedule(expression, zone, reading)
        first = next(schedule.after(now), None)
    except OverflowError as error:
        raise ScheduleError("That is too far ahead. Use a smaller number.") from error
    if first is None:
        raise ScheduleError(f"That would never run ({reading}). Name a time still to come.")
    return schedule


def _read(text: str, now: datetime, clock: ZoneInfo) -> tuple[str, str]:
    wall = wall_time(now, clock)
    text = re.sub(r"(?i)^cron:? (?=[\d*@])", "", text)
    text = re.sub(r"(?i)^(?=FREQ=)", "RRULE:", _NICKNAMES.get(text.lower(), text))
    if _CRON.fullmatch(text):
        text = text.replace("?", "*")
        reading = read_cron(text, wall).explain()
        return text, reading[0].lower() + reading[1:]
    if text.upper().startswith(("DTSTART", "RRULE:")):
        lines = text.upper().split()
        if lines[0].startswith("RRULE"):
            lines.insert(0, f"DTSTART:{wall.replace(second=0):{STAMP}}")
        check_rules(Recurrence.read("\n".join(lines)))
        return "\n".join(lines), f"by the rule {' '.join(lines)}"
    try:
        plan = settle(read_clauses(text), now, clock)
    except ScheduleError:
        if not (plans := read_several(text, now, clock)):
            raise
        readings = (read_back(plan, None, wall.date()) for plan in plans)
        return write_together(plans, now, clock), ", and ".join(readings)
    expression, first = write_expression(plan, now, clock)
    return expression, read_back(plan, first, wall.date())
