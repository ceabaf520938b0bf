"""Raising the alerts that a drug's new reviews bring about."""

from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from rxpulse_services.alerts.detection import (
    CONCERNS,
    SENTIMENT,
    WINDOWS,
    History,
    Reports,
    Shift,
    Subject,
    find_shifts,
)
from rxpulse_services.alerts.listing import alert_of
from rxpulse_services.db.tables.alerts import alerts
from rxpulse_services.db.tables.base import now
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.webhooks.events import record_event

# A shift stays inside the longest window for this long, and is reported once.
QUIET_DAYS = max(WINDOWS)


def history_of(facts: Facts, ids: Ids, norms: NDArray[Any]) -> History:
    """`ids` are dated, and rising."""
    order = facts["day"].take(ids).argsort(kind="stable")
    effects, by_day = facts.findings["side_effect"].within(ids), ids[order]
    places = order.argsort()[ids.searchsorted(effects.reviews)]
    by_place = places.argsort(kind="stable")
    concerns = {
        concern: Reports(found.read.take(by_day), found.of([value]).mask().take(by_day))
        for concern, (kind, value) in CONCERNS.items()
        if (found := facts.findings.get(kind))
    }
    days, labels, read = (
        facts["day"].take(by_day),
        facts["satisfaction"].take(by_day),
        effects.read.take(by_day),
    )
    return History(days, labels, read, places[by_place], effects.values[by_place], norms, concerns)


def new_shifts(facts: Facts, ids: Ids, fresh: NDArray[np.bool_]) -> dict[Subject, Shift]:
    """Those that hold for a drug's dated reviews, and did not hold without the fresh ones among them."""
    if not fresh.any():
        return {}
    effects, others = facts.findings["side_effect"], facts.counts_anywhere & ~facts.mask(ids)
    norms = effects.counts_within(others) / max(int(np.count_nonzero(others & effects.read)), 1)
    shifts = find_shifts(history_of(facts, ids, norms))
    before = find_shifts(history_of(facts, ids[~fresh], norms)) if shifts else {}
    return {subject: shift for subject, shift in shifts.items() if subject not in before}


def record_shifts(connection: Connection, facts: Facts, drug: str, shifts: dict[Subject, Shift]) -> int:
    """Returns how many of them were news."""
    raised = 0
    for subject, shift in shifts.items():
        if isinstance(subject, str):
            kind, concept = str(subject), None
        elif subject == SENTIMENT:
            kind, concept = "sentiment", None
        else:
            kind, concept = "side_effect", facts.findings["side_effect"].names[subject]
        since, until, earlier = map(date.fromordinal, (shift.since, shift.until, shift.earlier_since))
        reported = select(alerts.c.id).where(
            alerts.c.drug == drug,
            alerts.c.kind == kind,
            alerts.c.side_effect.is_not_distinct_from(concept),
            alerts.c.until > until - timedelta(days=QUIET_DAYS),
        )
        if connection.scalar(reported.limit(1)) is None:
            row = connection.execute(
                alerts.insert()
                .values(
                    drug=drug,
                    kind=kind,
                    side_effect=concept,
                    since=since,
                    until=until,
                    evidence=shift.evidence._asdict() | {"earlier_since": earlier.isoformat()},
                    created_at=now(),
                )
                .returning(alerts)
            ).one()
            record_event(connection, "alert.raised", alert_of(row))
            raised += 1
    return raised
