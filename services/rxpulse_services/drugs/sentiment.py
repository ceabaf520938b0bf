"""A drug's sentiment: what the stars say, beside what the model reads in the text."""

from collections.abc import Iterator
from datetime import date
from typing import get_args

import numpy as np
from pydantic import Field

from rxpulse_ml.labels import Aspect
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.display import Display, Grid, interval, shortened
from rxpulse_services.drugs.rows import Record, by_aspect
from rxpulse_services.drugs.summaries import Summary, one_group, reviews_link, star_shares, summarise
from rxpulse_services.drugs.view import NoOptions, View
from rxpulse_services.facts.building import STATUSES
from rxpulse_services.reviews.filters import Filters, Flag
from rxpulse_services.reviews.selection import Selection, period_of, select_subject
from rxpulse_services.statistics.shares import Shares


class Sentiment(SubjectAnswer, Summary):
    """`reviews` = scored + unscored + textless + refused."""

    first_date: date | None
    last_date: date | None
    sources: dict[str, int]
    scored_ratings: dict[Aspect, Shares] = Field(description="The stars of exactly the scored reviews.")
    scored: int
    trained_on: int = Field(description="Scored reviews whose text the model was trained on.")
    unscored: int = Field(description="Reviews with text that still wait for a score.")
    textless: int
    refused: int = Field(description="Reviews whose text holds no words, or is not in English.")
    left_out: dict[Flag, int] = Field(
        description="Flagged reviews that match the filters but are not counted."
    )


def drug_sentiment(store: Store, name: str, filters: Filters | None = None) -> Sentiment:
    return sentiment(select_subject(store, name, filters))


def sentiment(selection: Selection, _: NoOptions | None = None) -> Sentiment:
    facts, ids, subject = selection.facts, selection.ids, selection.subject
    statuses = facts["status"].take(ids)
    scored = ids[statuses == STATUSES.index("scored")]
    [summary] = summarise(facts, ids, one_group(ids), [reviews_link(subject.name, selection.filters.given())])
    first, last = period_of(facts, ids) or (None, None)
    sources = zip(facts.traits["source"].names, np.bincount(facts["source"].take(ids)).tolist(), strict=False)
    return Sentiment(
        first_date=first,
        last_date=last,
        sources={source: count for source, count in sources if count},
        scored_ratings=star_shares(facts, scored, one_group(scored), 1)[0],
        trained_on=int(facts["trained_on"].take(scored).sum()),
        left_out={flag: len(selection.but(flagged=flag).ids) for flag in get_args(Flag)},
        **dict(zip(STATUSES, np.bincount(statuses, minlength=len(STATUSES)).tolist(), strict=True)),
        **summary,
        **about(selection, ids, "scores"),
    )


def _rows(found: Sentiment) -> Iterator[Record]:
    return by_aspect({"drug": found.subject.name}, found)


def _display(found: Sentiment, _: Filters) -> Display:
    period = f", {found.first_date} to {found.last_date}" if found.first_date else ""
    origins = (("stars", found.ratings), ("text", found.text), ("stars, scored only", found.scored_ratings))
    rows = [
        (aspect, origin, f"{shares.n:,}", *map(interval, (shares.positive, shares.neutral, shares.negative)))
        for aspect in found.ratings
        for origin, each in origins
        if (shares := each[aspect]).n
    ]
    return [
        f"{found.subject.name}: {found.reviews:,} reviews{period}",
        f"Products: {shortened(found.drug.products)}",
        Grid(("Aspect", "From", "n", "Positive", "Neutral", "Negative"), rows),
        f"Model {found.model} scored {found.scored:,} texts; it was trained on {found.trained_on:,}.",
        f"{found.textless:,} reviews have no text, {found.refused:,} no English words, "
        f"and {found.unscored:,} wait.",
        f"Left out: {found.left_out['advert']:,} adverts and {found.left_out['repost']:,} reposts.",
    ]


VIEW = View(NoOptions, Sentiment, sentiment, _rows, _display)
