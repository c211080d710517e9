"""The one error, and the refusals that several readers share."""

EXAMPLE = "Try something like 'every weekday at 8 am'."
NEVER_COMES = "That date never comes. Check the day and the month."
TOO_OFTEN = "A schedule can run at most once a minute. Try 'every minute'."


class ScheduleError(ValueError):
    """A schedule or zone that cannot be used. The message is one line, for the person."""
