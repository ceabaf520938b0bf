"""A reviewer's age, sex, role and time on the drug, from the cells that files keep them in."""

import re
from bisect import bisect_right
from functools import lru_cache

from rxpulse_services.records import vocabulary
from rxpulse_services.records.cells import is_blank
from rxpulse_services.records.headings import ColumnField

Details = tuple[str | None, str | None, str | None, str | None]

DETAILS: tuple[ColumnField, ...] = ("age", "sex", "role", "time_on_drug")

_LONGEST = 80
_DURATION = re.compile(
    r"(?i)(\d{1,3}(?:\.\d)?) *(day|week|month|year)s?(?![a-z]| ago| old| to | or | *[-+–])"
)
_MONTHS = {"day": 1 / 30, "week": 7 / 30, "month": 1, "year": 12}
_BANDS_START = (1, 6, 12, 24, 60, 120)
# The details end the line, in this order, after a mark that parts them from the name.
_LINE = re.compile(
    r"(?i)(?:^|[,:|]) ?(?:age:? )?({})?[ |,]*({})?[ |,]*"
    r"(?:on \w+ for ({}))?[ |,]*(?:\(?({})\)?)?[ |]*$".format(
        *map("|".join, (vocabulary.AGES, vocabulary.SEXES, vocabulary.TIMES_ON_DRUG, vocabulary.ROLES))
    )
)


def duration(cell: str) -> str | None:
    """The band for a band's name, or for a length of time such as "3 weeks"."""
    if band := vocabulary.time_on_drug(cell):
        return band
    if not (match := _DURATION.match(cell.strip())):
        return None
    return vocabulary.TIMES_ON_DRUG[bisect_right(_BANDS_START, float(match[1]) * _MONTHS[match[2].lower()])]


_PARSERS = (vocabulary.age_band, vocabulary.sex_of, vocabulary.role_of, duration)


def reviewer_line(cell: str) -> Details:
    """From WebMD's "Reviewer: name, 45-54 Female on Treatment for 1 to 6 months (Patient)", old or new."""
    if not (match := _LINE.search(" ".join(cell[-200:].split()))):
        return None, None, None, None
    age, sex, time, role = (part or "" for part in match.groups())
    return details_of((age, sex, role, time))[0]


@lru_cache(maxsize=4096)
def details_of(cells: tuple[str, ...]) -> tuple[Details, list[ColumnField]]:
    """From one cell for each of `DETAILS`. Also the fields that were filled but not understood."""
    cells = tuple(cell[:_LONGEST] for cell in cells)
    values = [parse(cell) for parse, cell in zip(_PARSERS, cells, strict=True)]
    strange = [at for at, cell in enumerate(cells) if not values[at] and not is_blank(cell)]
    unread = []
    for at in strange:
        # A scraper that splits the line shifts the cells wherever the reviewer left a detail out.
        for other, parse in enumerate(_PARSERS):
            if cells[at].strip()[1:2].isalpha() and (value := parse(cells[at])):
                values[other] = values[other] or value
                break
        else:
            unread.append(DETAILS[at])
    age, sex, role, time = values
    return (age, sex, role, time), unread
