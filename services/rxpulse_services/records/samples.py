"""What a column's values look like, judged on some of them."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import fmean

from rxpulse_services.names.ingredients import drug_name, is_known
from rxpulse_services.records import vocabulary
from rxpulse_services.records.cells import is_blank
from rxpulse_services.records.dates import year_of
from rxpulse_services.records.headings import hints_of, usual_field
from rxpulse_services.records.ratings import is_rating
from rxpulse_services.records.reviewers import duration, reviewer_line

_VALUES_JUDGED = 200
_LETTERS_JUDGED = 400

NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
_WORD = re.compile(r"[^\W\d_]+")
_SMALL_WORD = re.compile(
    r"(?i)\b(?:i|my|me|it|the|and|was|is|but|not|no|very|this|so|at|after|had|too|ich|und|nicht|sehr|keine?"
    r"|je|et|pas|très|muy|que|sin|non|molto|een|niet|não|muito)\b"
)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]{8}")  # Thai, Japanese and Chinese
_FIRST_PERSON = re.compile(
    r"\b(?:I|i(?= )|[Mm]y|MY|[Mm]e|[Ii]ch|[Mm]eine?n?|[Jj]e|[Jj](?=['’])|[Mm]i|[Ii]k)\b"
)
_LEAFLET_OR_REPLY = re.compile(
    r"(?i)\bmay occur|\b(?:is|are) used (?:to|for)|\b(?:tell|call|ask|consult|contact) your"
    r"|\bthanks? (?:you )?for|^dear\b"
    r"|\bwe(?:'re|’re| are) (?:so |very )?(?:sorry|glad)|\bsorry to hear|\bplease (?:contact|call|reach)"
)
_CATEGORY = re.compile(
    r"(?i)y|n|yes|no|true|false|brand|generic|mrs?\.?|ms\.?|dr\.?|miss|positive|negative|neutral"
    r"|(?:no|(?:extremely |very )?(?:mild|moderate|severe))(?: side effects)?"
)
_ILLNESS = re.compile(
    r"(?i)diabet|disorder|disease|syndrom|hypertens|blood pressure|depress|cholesterol|itis\b|asthma|cancer"
    r"|infection|epilep|obesity|birth control|adhd|reflux|myalgia|thyroid"
)


def is_prose(cell: str) -> bool:
    """A sentence, as against a name, a label, an address or a structure."""
    if cell.startswith(("{", '["', "['", "[{", "http")) and cell.endswith(("}", "]")):
        return False
    words = [word for word in cell.split() if _WORD.search(word)]
    if len(words) < 2 or (len(words) < 8 and cell.istitle() and not cell.endswith(("!", "."))):
        return _UNSPACED.search(cell) is not None
    return len(words) >= 8 or cell.endswith((".", "!", "?", '."')) or _SMALL_WORD.search(cell) is not None


def is_drug(cell: str) -> bool:
    return len(cell) < 100 and is_known(drug_name(cell.partition(" (")[0]))


class Sample:
    """A column with its first cells. Each share is of the filled ones, and is worked out on demand."""

    def __init__(self, place: int, name: str, cells: Sequence[str], caption: str = "") -> None:
        self.place, self.name, self.cells = place, name, cells
        self.heading = f"{name} {caption}".strip()
        self.usual = usual_field(name) or usual_field(caption)
        self.hints = hints_of(name) | hints_of(caption)
        filled = [cell.strip()[:_LETTERS_JUDGED] for cell in cells if not is_blank(cell)]
        self.values = filled[:: len(filled) // _VALUES_JUDGED + 1]

    def hinted(self, *hints: str) -> bool:
        return not self.hints.isdisjoint(hints)

    def share(self, test: Callable[[str], object]) -> float:
        passing = {value for value in set(self.values) if test(value)}
        return sum(value in passing for value in self.values) / max(len(self.values), 1)

    @cached_property
    def numbers(self) -> float:
        return self.share(NUMBER.fullmatch)

    @cached_property
    def stars(self) -> float:
        return self.share(is_rating)

    @cached_property
    def dates(self) -> float:
        """Of days on which a review could have been written, which most birthdays are not."""
        return self.share(lambda value: 1995 <= (year_of(value) or 0) <= 2100)

    @cached_property
    def drugs(self) -> float:
        return 0 if self.words > 8 else self.share(is_drug)

    @cached_property
    def illnesses(self) -> float:
        return self.share(_ILLNESS.search)

    @cached_property
    def prose(self) -> float:
        return self.share(is_prose)

    @cached_property
    def first_person(self) -> float:
        return self.share(lambda value: _FIRST_PERSON.search(value) and is_prose(value))

    @cached_property
    def leaflets_or_replies(self) -> float:
        return self.share(_LEAFLET_OR_REPLY.search)

    @cached_property
    def categories(self) -> float:
        return self.share(_CATEGORY.fullmatch)

    @cached_property
    def words(self) -> float:
        """The mean number in a value."""
        return fmean([len(value.split()) for value in self.values] or [0])

    @cached_property
    def is_wording(self) -> bool:
        """Names or words of some kind, and no numbers, dates, links or stock answers."""
        lettered = self.share(lambda value: _WORD.search(value) and not value.startswith(("http", "{", "[{")))
        return lettered > 0.5 and max(self.categories, self.stars, self.dates) < 0.8

    @cached_property
    def counts_rows(self) -> bool:
        """0, 1, 2… or 1, 2, 3…"""
        numbers = [cell.strip().removesuffix(".0") for cell in self.cells]
        return any(numbers == [str(first + n) for n in range(len(numbers))] for first in (0, 1))

    def person_share(self, field: str) -> float:
        """Of values that can only be this detail of a reviewer; with a hint, of any that fit."""
        hinted = self.hinted(field)
        match field:
            case "age":
                return self.share(lambda v: vocabulary.age_band(v) if hinted else v in vocabulary.AGES)
            case "sex":
                found = {
                    vocabulary.sex_of(value) for value in set(self.values) if len(value) > 1 or value in "Ff"
                }
                return self.share(vocabulary.sex_of) if hinted or found & {"Female", "Male"} else 0
            case "role":
                return self.share(vocabulary.role_of)
            case "time_on_drug":
                return self.share(duration if hinted else vocabulary.time_on_drug)
            case _:
                return self.share(lambda value: sum(map(bool, reviewer_line(value))) > 1)

    def beside(self, other: "Sample") -> list[tuple[str, str]]:
        """The two columns' cells, from the rows that fill both."""
        pairs = zip(self.cells[:_VALUES_JUDGED], other.cells, strict=False)
        return [(a.strip(), b.strip()) for a, b in pairs if not is_blank(a) and not is_blank(b)]
