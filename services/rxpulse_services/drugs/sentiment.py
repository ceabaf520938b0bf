"""A drug's sentiment: what the stars say, beside what the model reads in the text."""

from datetime import date
from typing import get_args

import numpy as np
from pydantic import Field

from rxpulse_ml.labels import Aspect
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Stated, stated
from rxpulse_services.drugs.summaries import Summary, one_group, source_of, star_shares, summarise
from rxpulse_services.facts.building import STATUSES
from rxpulse_services.names.lookup import Drug
from rxpulse_services.reviews.filters import Filters, Flag
from rxpulse_services.reviews.selection import drug_reviews, period_of
from rxpulse_services.statistics.shares import Shares


class Sentiment(Stated, Summary):
    """`reviews` = scored + unscored + textless + refused."""

    drug: Drug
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
    found, filters = drug_reviews(store, name), filters or Filters()
    facts, ids = found.facts, found.select(filters)
    statuses = facts["status"].take(ids)
    scored = ids[statuses == STATUSES.index("scored")]
    [summary] = summarise(facts, ids, one_group(ids), [source_of(found.drug.name, filters.given())])
    first, last = period_of(facts, ids) or (None, None)
    sources = zip(facts.traits["source"].names, np.bincount(facts["source"].take(ids)).tolist(), strict=False)
    return Sentiment(
        drug=found.drug.described(),
        first_date=first,
        last_date=last,
        sources={source: count for source, count in sources if count},
        scored_ratings=star_shares(facts, scored, one_group(scored), 1)[0],
        trained_on=int(facts["trained_on"].take(scored).sum()),
        left_out={flag: len(found.select(filters.but(flagged=flag))) for flag in get_args(Flag)},
        **dict(zip(STATUSES, np.bincount(statuses, minlength=len(STATUSES)).tolist(), strict=True)),
        **summary,
        **stated(facts, ids),
    )
