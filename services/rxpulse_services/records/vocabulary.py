"""The closed sets of values that describe a reviewer, and the spellings that lead to them."""

import re
from unicodedata import normalize

_AGE_BANDS = ((0, 2), (3, 6), (7, 12), (13, 18), (19, 24), (25, 34), (35, 44), (45, 54), (55, 64), (65, 74))
_OLDEST = "75 or over"

UNKNOWN = "unknown"
KEPT_PREFIX = "field."  # before a kept field's name, in an export and in a grouping
AGES = (*(f"{low}-{high}" for low, high in _AGE_BANDS), _OLDEST)
SEXES = ("Female", "Male", "Transgender", "Nonbinary", "Other")
ROLES = ("Patient", "Caregiver")
TIMES_ON_DRUG = (
    "less than 1 month",
    "1 to 6 months",
    "6 months to less than 1 year",
    "1 to less than 2 years",
    "2 to less than 5 years",
    "5 to less than 10 years",
    "10 years or more",
)


def _key(value: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", normalize("NFKC", value).casefold()))


_AGES = {_key(band): band for band in AGES} | {_key(band.replace("-", " to ")): band for band in AGES}
# Spreadsheets take two of the bands for dates.
_AGES |= dict.fromkeys(("6 mar", "mar 6", "06 mar", "mar 06", "3 jun", "03 jun", "03 06", "06 03"), "3-6")
_AGES |= dict.fromkeys(("12 jul", "jul 12", "7 dec", "07 dec", "07 12", "12 07"), "7-12")
_AGES |= {"75 and over": _OLDEST, "75 or older": _OLDEST}
_SEXES = {_key(sex): sex for sex in SEXES}
_SEXES |= {"f": "Female", "woman": "Female", "m": "Male", "man": "Male", "non binary": "Nonbinary"}
_SEXES |= dict.fromkeys(
    ("w", "weiblich", "frau", "femme", "féminin", "mujer", "femenino", "feminino"), "Female"
)
_SEXES |= dict.fromkeys(("donna", "femmina", "vrouw"), "Female")
_SEXES |= dict.fromkeys(
    ("h", "männlich", "mann", "homme", "masculin", "hombre", "masculino", "uomo", "maschio"), "Male"
)
_ROLES = {_key(role): role for role in ROLES}
_TIMES = {_key(time): time for time in TIMES_ON_DRUG}


def field_key(heading: str) -> str:
    """The name of a kept field: `Home country` is home_country."""
    return _key(heading.removeprefix(KEPT_PREFIX)).replace(" ", "_")[:60]


def age_band(value: str) -> str | None:
    """The band for a band's name or for an age in years."""
    if years := re.fullmatch(
        r"(\d{1,2}|1[01]\d)(?:[.,]0+)?(?: ?(?:years?(?: old)?|yrs?))?|(75)\s*\+", value.strip()
    ):
        age = int(years[1] or years[2])
        return next((f"{low}-{high}" for low, high in _AGE_BANDS if age <= high), _OLDEST)
    return _AGES.get(_key(re.sub(r"^\d{4}-(\d\d-\d\d)( 00:00:00)?$", r"\1", value)))


def sex_of(value: str) -> str | None:
    return _SEXES.get(_key(value))


def role_of(value: str) -> str | None:
    return _ROLES.get(_key(value))


def time_on_drug(value: str) -> str | None:
    return _TIMES.get(_key(value).removeprefix("on medication for ").removeprefix("on supplement for "))
