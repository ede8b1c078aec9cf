"""Reading the times at which samples were measured from a column of their table."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from ...core.data.cells import Cell, is_missing
from ...core.data.dates import as_days, day_order
from ...core.data.table import Table
from ...core.errors import InputError, quote
from .options import latest_plausible

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECONDS_A_DAY = 86_400_000


def times_in_column(table: Table, option: str, zone_name: str | None) -> list[datetime]:
    """Read each sample's time, and refuse the rows that have none or one in the future."""
    name = table.require(option, "measured_column")
    cells = table.columns[name]
    day_first, ambiguous = day_order(cells)
    if (day_first := table.day_first if day_first is None else day_first) is None and ambiguous:
        raise InputError(
            f"Column {quote(name)} holds {quote(ambiguous)}, in which either the day or the month "
            "may be first. Set `day_first` to true or false."
        )
    zone = ZoneInfo(zone_name) if zone_name else UTC
    latest, codes, problems = latest_plausible(), dict[Cell, float](), dict[Cell, str]()
    for cell in dict.fromkeys(cells):
        days = None if is_missing(cell) else as_days(cell, bool(day_first), zone)
        if days is None:
            problems[cell] = "is no date. Write it as 2026-03-01 or 2026-03-01 08:30"
        elif days > (latest - _EPOCH) / timedelta(days=1):
            problems[cell] = "is over a day ahead, in the future. Check the date and the clock"
        elif days < 0:
            problems[cell] = "is before 1970. Check the date and the clock"
        else:
            codes[cell] = round(days * _MILLISECONDS_A_DAY)
    times = table.encode(name, codes, problems).tolist()
    return [_EPOCH + timedelta(milliseconds=one) for one in times]
