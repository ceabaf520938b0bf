"""A drug's shares, group by group."""

from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Stated, stated
from rxpulse_services.drugs.grouping import Dimension, Dimensions, group_reviews
from rxpulse_services.drugs.summaries import Summary, source_of, summarise
from rxpulse_services.names.lookup import Drug
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import drug_reviews


class BreakdownRequest(Filters):
    by: Dimensions


class GroupSummary(Summary):
    group: dict[Dimension, str]


class Breakdown(Stated):
    """The groups' reviews add up to `reviews`."""

    drug: Drug
    by: list[Dimension]
    reviews: int
    groups: list[GroupSummary]


def drug_breakdown(store: Store, name: str, request: BreakdownRequest) -> Breakdown:
    found = drug_reviews(store, name)
    ids = found.select(request)
    members, groups = group_reviews(found, ids, request, request.by)
    summaries = summarise(found.facts, ids, members, [source_of(found.drug.name, g.filters) for g in groups])
    ordered = sorted(zip(groups, summaries, strict=True), key=lambda pair: pair[0].order)
    return Breakdown(
        drug=found.drug.described(),
        by=list(dict.fromkeys(request.by)),
        reviews=len(ids),
        groups=[GroupSummary(group=group.values, **summary) for group, summary in ordered],
        **stated(found.facts, ids),
    )
