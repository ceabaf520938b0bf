"""A drug's sentiment: what the stars say, beside what the model reads in the text."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime

from pydantic import BaseModel, Field
from sqlalchemy import Double, RowMapping, and_, case, cast, func, select

from rxpulse_ml.labels import ASPECTS, LABELS, Aspect, Label, label_of
from rxpulse_services.db.tables import now, reviews, scores
from rxpulse_services.drugs.lookup import Drug, find_drug
from rxpulse_services.drugs.shares import Shares, shares_of
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.reviews.filters import Filters, conditions
from rxpulse_services.store import Store

NOTICE = "Reviews are self-selected reports. They are neither incidence rates nor medical advice."
INVENTED_SOURCE = "invented"
_INVENTED_NOTICE = "This is demonstration data: the drug is fictional and its reviews are invented."

_STATUS = case(
    (reviews.c.text == "", "textless"),
    (scores.c.review_id.is_(None), "unscored"),
    (scores.c.satisfaction_positive.is_(None), "refused"),
    else_="scored",
).label("status")
_PROBABILITIES = [f"{aspect}_{label}" for aspect in ASPECTS for label in LABELS]


class Sentiment(BaseModel):
    drug: Drug
    reviews: int = Field(description="scored + unscored + textless + refused.")
    first_date: date | None
    last_date: date | None
    sources: dict[str, int]
    ratings: dict[Aspect, Shares] = Field(description="From the stars, with Wilson intervals.")
    text: dict[Aspect, Shares] = Field(description="Mean probabilities; intervals include the model's error.")
    scored_ratings: dict[Aspect, Shares] = Field(description="The stars of exactly the scored reviews.")
    scored: int
    trained_on: int = Field(description="Scored reviews whose text the model was trained on.")
    unscored: int = Field(description="Reviews with text that still wait for a score.")
    textless: int
    refused: int = Field(description="Reviews whose text holds no words.")
    model: str
    as_of: datetime
    notice: str


def drug_sentiment(store: Store, name: str, filters: Filters | None = None) -> Sentiment:
    alike = (_STATUS, reviews.c.source, reviews.c.scale, *(reviews.c[aspect] for aspect in ASPECTS))
    with store.read() as connection:
        drug = find_drug(connection, name)
        model = aggregate_model(connection)
        # One statement, so every figure comes from the same moment and the same version.
        query = (
            select(
                *alike,
                func.count().label("n"),
                func.count().filter(scores.c.trained_on).label("trained_on"),
                func.min(reviews.c.day).label("first"),
                func.max(reviews.c.day).label("last"),
                *(func.sum(cast(scores.c[name], Double)).label(name) for name in _PROBABILITIES),
            )
            .outerjoin(scores, and_(scores.c.model_id == model.id, scores.c.review_id == reviews.c.id))
            .where(*conditions(drug, filters or Filters()))
            .group_by(*alike)
        )
        groups = connection.execute(query).mappings().all()

    scored = [group for group in groups if group["status"] == "scored"]
    statuses, sources = _count_by(groups, "status"), _count_by(groups, "source")
    text = {}
    for aspect in ASPECTS:
        if errors := model.share_error.get(aspect):
            sums = {label: sum(group[f"{aspect}_{label}"] for group in scored) for label in LABELS}
            text[aspect] = shares_of(sums, statuses["scored"], errors)
        else:
            text[aspect] = shares_of({}, 0)
    return Sentiment(
        drug=Drug(name=drug.name, products=drug.products),
        reviews=statuses.total(),
        first_date=min((group["first"] for group in groups if group["first"]), default=None),
        last_date=max((group["last"] for group in groups if group["last"]), default=None),
        sources=dict(sources),
        ratings=_star_shares(groups),
        text=text,
        scored_ratings=_star_shares(scored),
        scored=statuses["scored"],
        trained_on=sum(group["trained_on"] for group in scored),
        unscored=statuses["unscored"],
        textless=statuses["textless"],
        refused=statuses["refused"],
        model=model.version,
        as_of=now(),
        notice=_INVENTED_NOTICE if INVENTED_SOURCE in sources else NOTICE,
    )


def _count_by(groups: Sequence[RowMapping], column: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for group in groups:
        counts[group[column]] += group["n"]
    return counts


def _star_shares(groups: Sequence[RowMapping]) -> dict[Aspect, Shares]:
    shares = {}
    for aspect in ASPECTS:
        counts: Counter[Label] = Counter()
        for group in groups:
            if group[aspect] is not None:
                counts[label_of(group[aspect], group["scale"])] += group["n"]
        shares[aspect] = shares_of(counts, counts.total())
    return shares
