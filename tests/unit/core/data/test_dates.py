import datetime

import numpy as np
import pytest

from app.core.data.dates import as_days, day_order, holds_dates, spell_date

EPOCH = datetime.datetime(1970, 1, 1)
SPELLINGS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d. %m. %Y",
    "%d.%m.%y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%m/%d/%y",
    "%d-%m-%Y",
    "%d-%b-%y",
    "%d%b%Y",
    "%d %B %Y",
    "%B %d, %Y",
    "%a, %d %b %Y",
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M",
    "%m/%d/%Y %I:%M:%S %p",
    "%d/%m/%y @ %H:%M:%S",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_column_of_dates_reads_as_strptime_reads_it(spelling):
    minutes = np.random.default_rng(0).integers(16e6, 30e6, 40).tolist()
    cells = [(EPOCH + datetime.timedelta(minutes=one)).strftime(spelling) for one in minutes]
    moments = [datetime.datetime.strptime(cell, spelling) for cell in cells]
    days = [as_days(cell, bool(day_order(cells)[0])) for cell in cells]
    assert holds_dates(cells)
    assert days == [(moment - EPOCH) / datetime.timedelta(days=1) for moment in moments]
    assert [datetime.datetime.fromisoformat(spell_date(one)) for one in days] == moments


def test_a_zone_counts():
    assert as_days("1970-01-02T06:00+06:00", False) == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["1.2.3", "1.2.10"],
        ["2011-12", "2012-13"],
        ["May", "June"],
        ["10-20", "20-30"],
        ["2024-02-30"],
    ],
)
def test_codes_are_not_dates(cells):
    assert not holds_dates(cells)
