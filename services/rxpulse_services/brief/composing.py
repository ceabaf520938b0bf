"""A brief's content, from the names and filters asked for."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.brief import sections
from rxpulse_services.brief.differences import compared_headlines
from rxpulse_services.brief.document import Block, Document, Heading, Headlines, Note
from rxpulse_services.brief.headlines import headlines
from rxpulse_services.brief.methods import methods
from rxpulse_services.brief.profile import Profile
from rxpulse_services.brief.wording import counted, in_a_row
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.fields import AS_LIST, Name
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import provenance
from rxpulse_services.drugs.compare import MAX_DRUGS, ComparisonOptions, comparison
from rxpulse_services.drugs.display import in_words
from rxpulse_services.drugs.needs import Need, drugs_named
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection, period_of, select_all


class BriefQuery(Filters):
    drugs: Annotated[list[Name], AS_LIST] = Field(
        min_length=1,
        max_length=MAX_DRUGS,
        description="Brands, ingredients or classes: repeat it, or use commas.",
        examples=[["lisinopril"]],
    )

    @property
    def need(self) -> Need:
        return Need("everything", drugs_named(self.drugs))


def compose(store: Store, query: BriefQuery) -> Document:
    everything = select_all(store, query)
    profiles = [Profile(selection) for selection in _subjects(everything, query.drugs)]
    if len(profiles) == 1:
        found = headlines(profiles[0])
    else:
        names = [profile.selection.subject.name for profile in profiles]
        found = compared_headlines(profiles, comparison(everything, ComparisonOptions(drugs=names)))
    ids = np.unique(np.concatenate([profile.selection.ids for profile in profiles]))
    period = period_of(everything.facts, ids)
    dates = f", written from {period[0]:%B %Y} to {period[1]:%B %Y}" if period else ""
    given, stated = in_words(query.given()), provenance(everything.facts, ids)
    return Document(
        title=f"What patients say about {in_a_row([profile.name for profile in profiles])}",
        subtitles=[
            f"{counted(len(ids), 'review')}{dates}. Prepared on {stated['as_of']:%Y-%m-%d}.",
            *([f"Every figure is under these filters. {given}."] if given else []),
            *(note for profile in profiles if (note := profile.selection.subject.note)),
            *([stated["notice"]] if stated["provisional"] else []),
        ],
        notice=stated["notice"],
        blocks=[
            Heading("Findings"),
            Headlines(found),
            Note(f"Brackets hold 95% intervals. {stated['notice']}"),
            *_body(profiles),
        ],
    )


def _subjects(everything: Selection, names: list[str]) -> list[Selection]:
    """Commas part a lone name only if it is no subject's as it stands."""
    try:
        found = [*map(everything.of, names)]
    except NotFoundError:
        if len(names) > 1 or "," not in names[0]:
            raise
        found = [*map(everything.of, drugs_named(names)[: MAX_DRUGS + 1])]
    if len(found) > MAX_DRUGS:
        raise InvalidInputError(f"Name up to {MAX_DRUGS} drugs.")
    return found


def _body(profiles: Sequence[Profile]) -> Iterator[Block]:
    for title, parts in (
        ("Ratings", [sections.ratings]),
        ("Why people stop and switch", [sections.stopping, sections.switching]),
        ("What they speak of", [sections.topics]),
        ("Side effects", [sections.side_effects]),
        ("In their own words", [sections.quoted]),
        ("Methods and limits", [methods]),
    ):
        if blocks := [block for part in parts for block in part(profiles)]:
            yield from (Heading(title), *blocks)
