"""Dates in a file. The whole column settles whether the day or the month comes first."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal, get_args

from dateutil import parser

from rxpulse_services.core.questions import Question, choice
from rxpulse_services.records.cells import BadCellError, is_blank, shown

DateOrder = Literal["mdy", "dmy"]

_TIME = re.compile(
    r"[\sT,]\s*(?:at )?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt|[+-][\d:]+)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d{1,2})\2(\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/. ] ?(\d{1,2})[-/. ] ?(\d{4}|\d\d)")
_STARTS_YEAR_LAST = re.compile(rf"\0\s*({_YEAR_LAST.pattern})")
_PLAIN_ISO = re.compile(r"20\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d)?")
# A spreadsheet's own count of days, here from 1982 to 2064.
_SERIAL = re.compile(r"([345]\d{4})(?:[.,](\d+))?")
_SERIAL_ORIGIN = datetime(1899, 12, 30)
# Unix time in seconds or, as pandas and warehouses write it, in a fraction of them.
_EPOCH = re.compile(r"(1\d{9})(?:\d{3}){0,3}(?:\.\d+)?")
_FOREIGN_MONTHS = {
    "jan": "januar janvier janv enero ene gennaio janeiro januari",
    "feb": "februar février févr febrero febbraio fevereiro februari",
    "mar": "märz mrz mars marzo março maart",
    "apr": "avril avr abril abr aprile",
    "may": "mai mayo maggio maio mei",
    "jun": "juni juin junio giugno junho",
    "jul": "juli juillet juil julio luglio julho",
    "aug": "août agosto augustus",
    "sep": "septembre septiembre settembre setembro",
    "oct": "oktober okt octobre octubre ottobre outubro",
    "nov": "novembre noviembre novembro",
    "dec": "dezember dez décembre déc diciembre dic dicembre dezembro",
    "": "de",
}
_IN_ENGLISH = {word: month for month, words in _FOREIGN_MONTHS.items() for word in words.split()}
_LONGEST = 60


def numeric_days(cells: Iterable[str]) -> list[str]:
    """The days of those dates whose order may be open, such as 1/2/2024."""
    return [match[1] for match in _STARTS_YEAR_LAST.finditer("\0" + "\0".join(cells))]


def settle_order(days: Iterable[str]) -> DateOrder | Question | None:
    """The order that the column's unambiguous dates show."""
    witnesses: dict[DateOrder, str] = {}
    open_case = None
    for day in days:
        if match := _YEAR_LAST.fullmatch(day):
            first, second = int(match[1]), int(match[2])
            if first <= 12 < second <= 31:
                witnesses["mdy"] = day
            elif second <= 12 < first <= 31:
                witnesses["dmy"] = day
            elif first != second and max(first, second) <= 12:
                open_case = day
    if len(witnesses) == 2:
        mixed = f"The dates mix two orders: {witnesses['mdy']} and {witnesses['dmy']}."
        return choice(f"{mixed} Those in the other order would be unknown.", "date_order", "mdy", "dmy")
    if open_case and not witnesses:
        unknown = f"No date shows whether {open_case} has the month or the day first."
        return choice(unknown, "date_order", "mdy", "dmy")
    return next(iter(witnesses), None)


def parse_date(cell: str, order: DateOrder | None) -> tuple[date | None, datetime | None]:
    """The day, and the moment if the cell gives it to the second. A time zone is ignored."""
    try:
        # The usual form is read at a tenth of the cost.
        if _PLAIN_ISO.fullmatch(cell):
            moment = datetime.fromisoformat(cell)
        elif is_blank(cell):
            return None, None
        else:
            moment = _parse_moment(cell.strip()[:_LONGEST], order)
    except (ValueError, OverflowError):
        raise BadCellError(f"{shown(cell)} is not a date; write it as 2024-12-31") from None
    # Spreadsheets add midnight to a date that has no time.
    return moment.date(), None if moment.time() == time.min else moment


def year_of(cell: str) -> int | None:
    """If the cell is a date in either order."""
    if 5 <= len(cell) <= _LONGEST and sum(map(str.isdigit, cell)) >= 3:
        for order in get_args(DateOrder):
            with suppress(ValueError, OverflowError):
                return _parse_moment(cell, order).year
    return None


def _parse_moment(text: str, order: DateOrder | None) -> datetime:
    if serial := _SERIAL.fullmatch(text):
        # Fewer than six decimals cannot hold the second.
        fraction = float(f"0.{serial[2]}") if len(serial[2] or "") >= 6 else 0
        return _SERIAL_ORIGIN + timedelta(days=int(serial[1]), seconds=round(fraction * 86_400))
    if epoch := _EPOCH.fullmatch(text):
        return datetime(1970, 1, 1) + timedelta(seconds=int(epoch[1]))
    clock = _TIME.search(text)
    day = _parse_day(text[: clock.start()] if clock else text, order)
    if not clock or clock[3] is None:
        return datetime.combine(day, time.min)
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
    return datetime.combine(day, time(hour, int(clock[2]), int(clock[3])))


@lru_cache(maxsize=20_000)
def _parse_day(text: str, order: DateOrder | None) -> date:
    if (match := _YEAR_FIRST.fullmatch(text)) and len(text) >= 8:
        day = date(int(match[1]), int(match[3]), int(match[4]))
    elif match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        day = date(year, first, second) if order == "mdy" else date(year, second, first)
    elif re.search(r"[^\W\d]{3}", text):
        text = re.sub(r"[^\W\d]+", lambda word: _IN_ENGLISH.get(word[0].lower(), word[0]), text)
        # dateutil fills gaps from a default, so two defaults expose a date without its day or year.
        day, other = (
            parser.parse(text, default=datetime(n, n, n), dayfirst=True, ignoretz=True).date() for n in (1, 3)
        )
        if day != other:
            raise ValueError(text)
    else:
        raise ValueError(text)
    return day
