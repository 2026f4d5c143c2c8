"""When a schedule is next due. Around daylight-saving changes, cronsim does as Debian's cron does."""

from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from linkcheck.core.model.errors import UsageError

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def next_due(expression: str, timezone: str, after: float) -> float:
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"timezone: {timezone[:60]!r} is not a time zone such as UTC or Europe/Berlin") from None
    try:
        times = CronSim(_SHORTHANDS.get(expression.lower(), expression), datetime.fromtimestamp(after, zone))
        # When the clocks go back an hour, a later local time can be an earlier moment.
        return next(due for moment in times if (due := moment.timestamp()) > after)
    except (CronSimError, ValueError) as error:
        raise UsageError(f"cron: {expression[:60]!r} is not an expression such as '0 3 * * 1': {error}") from None
    except StopIteration:
        raise UsageError(f"cron: {expression[:60]!r} never comes due") from None
