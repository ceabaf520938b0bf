"""The amount and unit of a number that the network takes for a dose."""

import re
from collections.abc import Iterable

from rxpulse_ml.story.findings import Dose, Unit

_UNITS: dict[Unit, str] = {
    "mcg": r"mcgs?|[uµμ]g|micro ?grams?",
    "mg": r"m\.?g'?s?|mgms?|mil+[ie] ?grams?",
    "ml": r"mls?|cc'?s?|mil+iliters?|mil+ilitres?",
    "g": r"g|gms?|grams?",
    "units": r"units?|i\.?u|u",
    "%": r"%|percent",
}
_NUMBER = r"[0-9]*\.?[0-9]{1,7}"
_DOSE = re.compile(
    rf"(?:(?P<fraction>1/[24]|3/4)|(?P<thousands>[1-9][0-9]{{0,2}}(?:,[05]00)+)"
    rf"|(?P<plain>[0-9],[0-9]{{1,2}}|[0-9]{{0,7}}\.?[0-9]{{1,7}}))(?![0-9])"
    # A combination is known by its first strength, and a range shares its unit.
    rf"(?:/{_NUMBER})*(?P<range> ?(?:-|to|or) ?{_NUMBER})?"
    rf"(?:[ -]{{0,2}}(?:{'|'.join(f'({spellings})' for spellings in _UNITS.values())})(?![a-z]))?",
    re.IGNORECASE,
)


def doses_at(text: str, starts: Iterable[int]) -> tuple[Dose, ...]:
    """Each different strength once, in reading order."""
    found: dict[tuple[float, Unit | None], Dose] = {}
    for start in starts:
        if dose := _dose_at(text, start):
            found.setdefault((dose.amount, dose.unit), dose)
    with_unit = {amount for amount, unit in found if unit}
    return tuple(dose for dose in found.values() if dose.unit or dose.amount not in with_unit)


def _dose_at(text: str, start: int) -> Dose | None:
    before = text[max(start - 2, 0) : start].rjust(2)
    if before[0].isdigit() and before[1] in ",/":
        return None  # the rest of an earlier number
    # The point of ".25", unless it ends a sentence.
    start -= before[1] == "." and not before[0].isalnum() and before[0] != "."
    if not (match := _DOSE.match(text, start)):
        return None
    if match["fraction"]:
        amount = int(match["fraction"][0]) / int(match["fraction"][2])
    else:
        amount = float(
            match["plain"].replace(",", ".") if match["plain"] else match["thousands"].replace(",", "")
        )
    unit = next((unit for unit, written in zip(_UNITS, match.groups()[4:], strict=True) if written), None)
    end = match.start("range") if match["range"] else match.end()
    return Dose(start, end, amount, unit) if amount else None
