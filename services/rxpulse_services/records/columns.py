"""Which column of a file holds what: by the user's choice, then a usual heading, then values and hints."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import get_args

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.questions import Answer, Question
from rxpulse_services.names.ingredients import drug_name
from rxpulse_services.records.headings import (
    ASPECT_FIELDS,
    RATING_FIELDS,
    ColumnField,
    header_key,
    only_names,
    usual_field,
)
from rxpulse_services.records.ids import could_be_ids, names_reviews
from rxpulse_services.records.ratings import stated_scale
from rxpulse_services.records.reviewers import DETAILS
from rxpulse_services.records.samples import Sample
from rxpulse_services.records.texts import writers_columns
from rxpulse_services.records.vocabulary import KEPT_PREFIX

Chosen = Mapping[ColumnField, str | Sequence[str]]

FIELDS: tuple[ColumnField, ...] = get_args(ColumnField)

_CHOICES_NAMED = 6
_MOST = 0.6
_SCORED_BY_US = re.compile(
    r"(?:rxpulse_|text_)*(?:satisfaction|effectiveness|ease_of_use)_(?:label|\w+tive|neutral)"
)
_DRUGS_COM_HEADINGS = {"drugname", "review", "rating", "usefulcount"}
_FORUM_HEADINGS = {"subreddit", "selftext", "upvoteratio", "numcomments", "permalink", "ups"}


def chosen_columns(pairs: Sequence[str]) -> dict[ColumnField, str | list[str]]:
    """Read choices written as FIELD=HEADING. The text may be named several times."""
    chosen: dict[ColumnField, list[str]] = {}
    for pair in pairs:
        name, _, heading = pair.partition("=")
        field = next((field for field in FIELDS if header_key(field) == header_key(name)), usual_field(name))
        if field is None or not heading.strip():
            raise InvalidInputError(f"Write a column as FIELD=HEADING, with one of: {', '.join(FIELDS)}.")
        chosen.setdefault(field, []).append(heading)
    return {field: names if len(names) > 1 else names[0] for field, names in chosen.items()}


def headings_in(choice: str | Sequence[str]) -> Sequence[str]:
    return [choice] if isinstance(choice, str) else choice


def column_names(header: Sequence[str]) -> list[str]:
    """A name by which each column can be chosen: its heading, or `#3` where that is missing or taken."""
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\0", "").split())[:280]
        if not name or name.casefold() in names:
            name = f"{name} #{number}".strip()
        names[name.casefold() if name.casefold() not in names else f"\0{number}"] = name
    return list(names.values())


class Columns:
    """The columns of each field, and what is left open or worth a warning."""

    def __init__(
        self,
        samples: Sequence[Sample],
        chosen: Chosen,
        ignore: Sequence[str],
        keep: Sequence[str],
        drug: str | None,
    ) -> None:
        self.samples = samples
        self.found: dict[ColumnField, list[Sample]] = {}
        self.questions: list[tuple[ColumnField, Question]] = []
        self.warnings: list[str] = []
        self._keys = {header_key(column.name) for column in samples}
        self._free = list(samples)
        for field, choice in chosen.items():
            if len(names := headings_in(choice)) > 1 and field != "text":
                raise InvalidInputError(f"Only the text can be read from several columns, not the {field}.")
            self._take(field, *dict.fromkeys(map(self._named, names)))
        self.kept = [*dict.fromkeys(map(self._named, keep))]
        self._leave_ours()
        left = {*map(self._named, ignore), *(column for column in self.kept if not column.usual)}
        self._free = [column for column in self._free if column not in left]

        self._take_usual()
        self._find_reviewer()
        self._find_date()
        self._find_drug(drug)
        self._find_ratings()
        self._find_lesser()
        if "text" not in chosen:
            self._find_text()
        self._find_id()

    @property
    def from_us(self) -> bool:
        return self._keys >= {"reviewid", "text"} and len(self._keys & {"scale", "model", "sideeffects"}) > 1

    @property
    def from_drugs_com(self) -> bool:
        return self._keys >= _DRUGS_COM_HEADINGS

    @property
    def from_webmd(self) -> bool:
        """Its three ratings, under something like its own names."""
        rated = {field: self.one(field) for field in ASPECT_FIELDS}
        return all(c and (c.usual or header_key(c.name)[:3] == field[:3]) for field, c in rated.items())

    def one(self, field: ColumnField) -> Sample | None:
        return self.found[field][0] if field in self.found else None

    def _named(self, name: str) -> Sample:
        wanted = " ".join(name.split()).casefold()
        for column in self.samples:
            if wanted in (column.name.casefold(), f"#{column.place + 1}"):
                return column
        known = ", ".join(repr(column.name[:40]) for column in self.samples[:30])
        raise InvalidInputError(f"The file has no column {name!r}. It has {known}.")

    def _take(self, field: ColumnField, *columns: Sample) -> None:
        if columns:
            self.found[field] = list(columns)
            self._free = [column for column in self._free if column not in columns]

    def _where(self, test: Callable[[Sample], object]) -> list[Sample]:
        return [column for column in self._free if column.values and test(column)]

    def _is_open(self, *fields: ColumnField) -> bool:
        return not any(field in self.found or field in dict(self.questions) for field in fields)

    def _settle(self, field: ColumnField, sure: Sequence[Sample], doubtful: Sequence[Sample] = ()) -> None:
        """Take the one sure column. Ask if there are several that differ, or only doubtful ones."""
        if sure and all(column.cells == sure[0].cells for column in sure):
            self._take(field, sure[0])
        elif sure or doubtful:
            self._ask(field, sure or doubtful)

    def _ask(self, field: ColumnField, columns: Sequence[Sample]) -> None:
        names = tuple(column.name for column in columns[:_CHOICES_NAMED])
        answers = [Answer("column", (name,), field) for name in names]
        if field == "text" and len(names) > 1:
            answers.append(Answer("column", names, field))
        listed = f"Each of {', '.join(map(repr, names))}" if len(names) > 1 else repr(names[0])
        open_ = f"{listed} could hold the {field.replace('_', ' ')}."
        self.questions.append((field, Question(open_, (*answers, Answer("ignore", names)))))
        self._free = [column for column in self._free if column not in columns]

    def _leave_ours(self) -> None:
        """What `export` and `score` add is no part of a review."""
        ours = [column.place for column in self.samples if _SCORED_BY_US.fullmatch(column.name)]
        if ours:
            ends = [c.place for c in self.samples if c.name.rpartition("rxpulse_")[2] in ("error", "reader")]
            added = {*ours, *range(ours[-1], max(ends, default=0) + 1)}
            self._free = [column for column in self._free if column.place not in added]
        if self.from_us:
            self.kept += [c for c in self._free if c.name.startswith(KEPT_PREFIX) and c not in self.kept]
            self._free = [c for c in self._free if c.usual or c.name == "ingredient"]

    def _take_usual(self) -> None:
        for field in FIELDS:
            named = [column for column in self._free if column.usual == field]
            if field in self.found or field == "text" or (field == "id" and not self.from_us):
                continue
            if field in RATING_FIELDS:
                named = [column for column in named if not column.values or _holds_stars(column, 0.01)]
            elif field == "date" and self._where(lambda column: column.dates >= _MOST):
                named = [column for column in named if column.dates]
            self._settle(field, [column for column in named if column.values] or named[:1])

    def _find_reviewer(self) -> None:
        for field in ("reviewer", *DETAILS):
            fitting = self._where(
                lambda c, field=field: (  # type: ignore[misc]
                    not c.hinted("someone_else")
                    and c.person_share(field) >= (0.3 if c.hinted(field) else _MOST)
                )
            )
            best = [column for column in fitting if column.hinted(field)] or fitting
            if self._is_open(field) and len(best) == 1:
                self._take(field, *best)
        # In Spanish, M is a woman.
        if (sex := self.one("sex")) and {value.upper() for value in sex.values} >= {"H", "M"}:
            del self.found["sex"]
            self.warnings.append(f"{sex.name!r} is not read, because its M could mean male or mujer.")

    def _find_date(self) -> None:
        if not self._is_open("date"):
            return
        dated = self._where(lambda c: c.dates >= _MOST and not c.hinted("not_written"))
        # Many numbers pass for a spreadsheet's days or for Unix time.
        dated = [c for c in dated if c.numbers < _MOST or (c.hinted("date", "written") and not _is_id(c))]
        likely = [column for column in dated if not column.hinted("perhaps_written")]
        self._settle("date", [column for column in likely if column.hinted("written")] or likely, dated)

    def _find_drug(self, given: str | None) -> None:
        def named(column: Sample) -> bool:
            return column.is_wording and column.words <= 6 and column.prose < 0.5

        names = self._where(lambda c: named(c) and not c.hinted("another_drug") and not _is_id(c))
        for field in ("ingredient", "brand"):
            hinted = [c for c in names if c.hinted(field) and (c.drugs >= 0.5 or only_names(c.name, field))]
            hinted = [column for column in hinted if column in self._free and self._fits_drug(column)]
            if self._is_open(field) and len(hinted) == 1:
                self._take(field, *hinted)
        names = [column for column in names if column in self._free]
        known = [column for column in names if column.drugs >= 0.5]
        if self._is_open("drug") and not (self.one("brand") and self.one("ingredient")):
            others = (*DETAILS, "condition", "text", "part", "rating", "not_the_writers")
            hinted = [c for c in names if c.hinted("drug") and (c.drugs >= 0.5 or not c.hinted(*others))]
            if partner := self.one("brand") or self.one("ingredient"):
                agreeing = [column for column in known if _same_drugs(column, partner)]
                self._take("drug", *(agreeing or [c for c in hinted if c in known or not partner.drugs])[:1])
            elif len(known) == 2 and _same_drugs(*known):
                generic = max(known, key=lambda c: c.share(lambda name: drug_name(name) == name.lower()))
                self._take("ingredient", generic)
                self._take("drug", *(column for column in known if column is not generic))
            elif given:
                differing = [c for c in known if c.share(lambda name: drug_name(name) != drug_name(given))]
                self._settle("drug", [column for column in hinted if column in known], differing)
            else:
                sure = [column for column in hinted if column in known] or known
                plain = [column for column in hinted if only_names(column.name, "drug")]
                self._settle("drug", sure or plain, hinted)

    def _fits_drug(self, column: Sample) -> bool:
        """A maker's name or a list of all brands is no brand of the row's drug."""
        if not (drug := self.one("drug")) or column.drugs >= 0.5:
            return column.hinted("ingredient") or column.share(lambda name: "," in name) < 0.3
        if column.hinted("brand") and drug.share(lambda name: drug_name(name) not in name.lower()) > 0.5:
            return False  # the drug's column holds the brands
        pairs = {(name, drug_name(other)) for name, other in column.beside(drug)}
        return column.hinted("ingredient") or len(pairs) <= 1.2 * len({name for name, _ in pairs})

    def _find_ratings(self) -> None:
        starred = self._where(lambda c: _holds_stars(c, _MOST) and not c.hinted("helpful_votes", "age"))
        for field in ASPECT_FIELDS:
            hinted = [c for c in starred if c.hinted(field) and c in self._free and not c.hinted("no_rating")]
            if self._is_open(field):
                self._settle(field, [column for column in hinted if column.hinted("overall")] or hinted)
        if not self._is_open("satisfaction", "rating"):
            return self._warn_of_unread_ratings()
        # A forum's score counts votes.
        hints = ("rating", "stars") if self._keys & _FORUM_HEADINGS else ("rating", "stars", "score")
        starred = [c for c in starred if c in self._free and not c.hinted("no_rating", *ASPECT_FIELDS)]
        hinted = [c for c in starred if c.hinted("overall", *hints) or c.usual == "text" or c.numbers < 0.5]
        unnamed = [c for c in starred if not c.hinted("score", "date", "time_on_drug") and not _is_counter(c)]
        sure = (
            [c for c in hinted if c.hinted("overall")]
            or [c for c in hinted if c.hinted(*hints[:2])]
            or hinted
        )
        self._settle("rating", sure, unnamed if self._is_open(*ASPECT_FIELDS) else ())
        return self._warn_of_unread_ratings()

    def _warn_of_unread_ratings(self) -> None:
        def rates(column: Sample) -> bool:
            if column.usual in RATING_FIELDS:
                return not _holds_stars(column, 0.01)
            hinted = column.hinted("stars", "rating", *ASPECT_FIELDS) and not column.hinted("no_rating")
            graded = column.hinted(*ASPECT_FIELDS) and column.words <= 3 and not column.first_person
            return hinted and (column.numbers >= _MOST or graded) and not _holds_stars(column, _MOST)

        for column in self._where(rates):
            if column.prose >= 0.5 and column.words > 4:
                continue  # the writer's words on that aspect
            self._free.remove(column)
            unread = f"{column.name!r} seems to hold ratings, but not stars from 1 to 5 or 10."
            if self._is_open(*RATING_FIELDS) and (column.usual or column.numbers):
                self.questions.append(("rating", Question(unread, (Answer("ignore", (column.name,)),))))
            else:
                self.warnings.append(f"{unread} It is ignored.")

    def _find_lesser(self) -> None:
        votes = self._where(
            lambda c: c.hinted("helpful_votes") and not c.hinted("unhelpful") and c.numbers > _MOST
        )
        if self._is_open("helpful_votes"):
            self._take("helpful_votes", *votes[:1])
        labels = self._where(
            lambda c: (
                c.is_wording
                and c.words <= 8
                and c.first_person < 0.3
                and not c.hinted("no_condition", "part")
            )
        )
        ill = [c for c in labels if c.illnesses >= 0.5 and c.prose < 0.5 and not c.hinted("text")]
        hinted = [column for column in labels if column.hinted("condition") and not _is_id(column)]
        if self._is_open("condition"):
            self._take("condition", *([column for column in hinted if column in ill] or hinted or ill)[:1])

    def _find_text(self) -> None:
        sure, doubtful = writers_columns(self._free, self.one("drug") or self.one("brand"))
        worded = [column for column in sure if column.is_wording or not column.values]
        sure = worded or sure
        titles_only = all(column.hinted("part") or not column.values for column in sure)
        prose = [column for column in doubtful if column.prose >= 0.3]
        if (doubtful and not sure) or (prose and titles_only):
            self._ask("text", sorted([*sure, *(prose or doubtful)], key=lambda column: column.place))
            return
        self._take("text", *sure)
        self.warnings += [
            f"{column.name!r} holds sentences but is ignored. If the writer's, choose it as text too."
            for column in prose
            if not column.hinted("not_the_writers")
        ]

    def _find_id(self) -> None:
        if not self._is_open("id") or self.from_drugs_com:  # whose ids differ between a review's copies
            return
        ids = self._where(could_be_ids)
        # Under WebMD's name, any other number would keep a review apart from its scraped self.
        ids = [column for column in ids if names_reviews(column)] or ([] if self.from_webmd else ids)
        if len(ids) == 1:
            self._take("id", *ids)
        elif not ids:
            self.warnings += [
                f"{column.name!r} seems to count rows, so it is not taken for the reviews' own id."
                for column in self._where(lambda c: names_reviews(c) and c.numbers == 1)
            ]


def _holds_stars(column: Sample, least: float) -> bool:
    if stated_scale(column.heading) not in (None, 5, 10):
        return False
    beyond = column.share(lambda value: re.fullmatch(r"(?:1[1-9]|[2-9]\d|100)(?:[.,]\d+)?", value))
    return column.stars >= least and beyond < 0.5


def _is_id(column: Sample) -> bool:
    return bool(re.search(r"(?:\b|_)(?i:id|code|cd|ndc|sku)$|[a-z]I[Dd]$", column.name))


def _is_counter(column: Sample) -> bool:
    return column.counts_rows and (len(column.cells) > 2 or column.place == 0)


def _same_drugs(first: Sample, second: Sample) -> bool:
    pairs = first.beside(second)
    return sum(drug_name(a) == drug_name(b) for a, b in pairs) > _MOST * len(pairs)
