"""What a drug's reviewers report having had, what goes with it, and whether it is unusual."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_ml.labels import Aspect
from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_by_rank
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Stated, stated
from rxpulse_services.drugs.summaries import Counted, one_group, source_of, star_counts
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.lookup import Drug
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.quotations import Quotation, quotations
from rxpulse_services.reviews.selection import DrugReviews, drug_reviews, narrow
from rxpulse_services.statistics.differences import Difference, difference_of
from rxpulse_services.statistics.disproportionality import Disproportionality, disproportionality
from rxpulse_services.statistics.shares import Share, share_of

_QUOTED = 3
_MAIN_CONDITION = 0.1


class SideEffectRequest(Filters):
    against: Literal["all", "condition"] = Field(
        "all", description="Which other drugs' reviews are the norm."
    )
    sort: Literal["reviews", "impact", "signal"] = Field(
        "reviews", description="Most reported; most weight on the ratings; most disproportionate."
    )


class SideEffect(Counted):
    concept: str
    body_system: str
    share: Share = Field(description="Of the reviews whose text was read.")
    positive_with: Share = Field(description="The positive share of the stars, among those who report it.")
    positive_without: Share
    satisfaction_change: Difference | None = Field(
        description="With less without. An association, not a cause."
    )
    impact: float | None = Field(description="The drug's positive share, less that of reviews without it.")
    share_of_negative: Share = Field(description="How many of the negative reviews report it.")
    disproportionality: Disproportionality | None = Field(description="Null if no other drug has reviews.")
    quotations: list[Quotation] = Field([])


class Background(BaseModel):
    against: Literal["all", "condition"]
    description: str
    conditions: list[str]
    reviews: int


class SideEffects(Stated, Page[SideEffect], Counted):
    """`reviews` counts those whose text was read."""

    drug: Drug
    aspect: Aspect
    waiting: int = Field(description="Reviews with text that has yet to be read.")
    background: Background


def drug_side_effects(
    store: Store,
    name: str,
    request: SideEffectRequest | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> SideEffects:
    found, request = drug_reviews(store, name), request or SideEffectRequest()
    facts, selected = found.facts, found.select(request)
    ids = selected[facts["read"].take(selected)]
    given = {"status": "read"} | request.given()
    reporting, codes = facts.mentions_in(ids)
    counts = np.bincount(codes, minlength=len(concepts()))
    background, others = _background(found, ids, request)
    unusual: list[Any] = [None] * len(counts)
    if len(ids) and len(others):
        unusual = disproportionality(counts, len(ids), concept_counts(facts, others), len(others))
    stars = star_counts(facts, reporting, request.aspect, codes.astype(np.intp), len(counts))
    [all_stars] = star_counts(facts, ids, request.aspect, one_group(ids), 1)
    effects = [
        SideEffect(
            concept=concept,
            body_system=system,
            reviews=counts[code],
            share=share_of(counts[code], len(ids)),
            disproportionality=unusual[code],
            **_ratings(stars[code], all_stars),
            **source_of(found.drug.name, _with_concept(given, concept)),
        )
        for code, (concept, system) in enumerate(concepts().items())
        if counts[code]
    ]
    page = page_by_rank(sorted(effects, key=lambda effect: _order(effect, request.sort)), limit, cursor)
    position = {concept: code for code, concept in enumerate(concepts())}
    quoted = {
        e.concept: facts.newest_first(reporting[codes == position[e.concept]], _QUOTED) for e in page.items
    }
    for effect, examples in zip(page.items, quotations(store, quoted), strict=True):
        effect.quotations = examples
    return SideEffects(
        **dict(page),
        drug=found.drug.described(),
        aspect=request.aspect,
        reviews=len(ids),
        waiting=int(np.count_nonzero(facts["status"].take(selected))) - len(ids),
        background=background,
        **source_of(found.drug.name, given),
        **stated(facts, ids),
    )


def concept_counts(facts: Facts, ids: Ids) -> NDArray[np.intp]:
    """How many of these reviews report each concept."""
    return np.bincount(facts.mentions_in(ids)[1], minlength=len(concepts()))


def other_drugs(found: DrugReviews) -> Ids:
    """The reviews that were read, count under some drug, and are not listed under this one."""
    facts = found.facts
    chosen = facts.counts_anywhere & facts["read"]
    chosen[facts["link_review"][found.links]] = False
    return np.flatnonzero(chosen)


def _background(found: DrugReviews, ids: Ids, request: SideEffectRequest) -> tuple[Background, Ids]:
    facts, conditions = found.facts, list[str]()
    if request.against == "condition":
        codes = facts["condition"].take(ids)
        tally = np.bincount(codes[facts.is_condition(codes)])
        main = np.flatnonzero(tally >= max(min(_MAIN_CONDITION * tally.sum(), tally.max(initial=0)), 1))
        conditions = request.condition or [facts.traits["condition"].names[code] for code in main]
    others = narrow(facts, other_drugs(found), request.but(condition=conditions))
    if request.against == "all":
        description = "All other drugs"
    else:
        others = others if conditions else others[:0]
        description = (
            f"Other drugs for {', '.join(conditions) or 'the same condition, which no review names'}"
        )
    return Background(
        against=request.against, description=description, conditions=conditions, reviews=len(others)
    ), others


def _ratings(having: NDArray[np.intp], everyone: NDArray[np.intp]) -> dict[str, Any]:
    """From star counts by label."""
    rest = everyone - having
    with_it, without = share_of(having[-1], having.sum()), share_of(rest[-1], rest.sum())
    change = difference_of(with_it, without)
    return {
        "positive_with": with_it,
        "positive_without": without,
        "satisfaction_change": change,
        "impact": change.difference * having.sum() / everyone.sum() if change else None,
        "share_of_negative": share_of(having[0], everyone[0]),
    }


def _with_concept(given: dict[str, Any], concept: str) -> dict[str, Any]:
    return given | {"side_effect": list(dict.fromkeys([*given.get("side_effect", []), concept]))}


def _order(effect: SideEffect, sort: str) -> tuple[float, int, str]:
    unusual = effect.disproportionality
    first = {"reviews": 0, "impact": effect.impact or 0, "signal": -unusual.ic025 if unusual else 0}[sort]
    return first, -effect.reviews, effect.concept
