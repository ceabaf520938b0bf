"""Tables of shares, with a column for each subject."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from rxpulse_services.brief.document import TEXT_WIDTH, Bar, Table
from rxpulse_services.brief.evidence import FEW
from rxpulse_services.brief.profile import Profile
from rxpulse_services.brief.wording import capital, figure, label
from rxpulse_services.drugs.tallies import Cohort, Tally
from rxpulse_services.reviews.finding_filters import with_finding

_LABEL, _FIGURE, _COUNT, _EXTRA, _SHORTEST_BAR = 4.5, 2.8, 2.5, 3.0, 1.2

Rows = Mapping[str, Sequence[Tally]]


def commonest(
    cohorts: Sequence[Cohort],
    kind: str,
    most: int,
    keep: Callable[[str], bool] = lambda _: True,
    least: int = 1,
) -> Rows:
    """By the sum of the shares, so that neither the largest subject nor a tiny one sets the order alone."""
    names = cohorts[0].facts.findings[kind].names
    counts = np.array([cohort.findings(kind).counts() for cohort in cohorts])
    weights = (counts / np.array([[max(len(cohort.ids), FEW)] for cohort in cohorts])).sum(axis=0)
    codes = [code for code in np.flatnonzero(counts.max(axis=0) >= least).tolist() if keep(names[code])]
    return {
        names[code]: [
            cohort.tally(names[code], int(count), with_finding(cohort.given, kind, names[code]))
            for cohort, count in zip(cohorts, counts[:, code], strict=True)
        ]
        for code in sorted(codes, key=lambda code: (-weights[code], names[code]))[:most]
    }


def share_table(
    title: str, profiles: Sequence[Profile], rows: Rows, extra: tuple[str, Mapping[str, str]] | None = None
) -> list[Table]:
    """None if there are no rows. `extra` is a further column's heading and cells, for a lone subject."""
    if not rows:
        return []
    if len(profiles) > 1:
        headings = [
            _heading(profile, [row[n].of for row in rows.values()]) for n, profile in enumerate(profiles)
        ]
        widths = [(TEXT_WIDTH - _LABEL) / len(profiles)] * len(profiles)
        cells = _cells(rows, widths[0])
    elif all(tally.of < FEW for [tally] in rows.values()):
        headings, widths = ["Reviews"], [TEXT_WIDTH - 2 * _LABEL]
        cells = _cells(rows, widths[0])
    else:
        headings, widths = ["Share", "Reviews"], [TEXT_WIDTH - _LABEL - _COUNT - _EXTRA, _COUNT + _EXTRA]
        cells = _cells(rows, widths[0])
        for name, [tally] in rows.items():
            cells[name] = [cells[name][0] if tally.of >= FEW else "too few", _fraction(tally)]
        if extra:
            headings, widths = [*headings, extra[0]], [widths[0], _COUNT, _EXTRA]
            cells = {name: [*own, extra[1].get(name, "")] for name, own in cells.items()}
    body = [[capital(label(name)), *own] for name, own in cells.items()]
    return [Table([title, *headings], [TEXT_WIDTH - sum(widths), *widths], body)]


def _heading(profile: Profile, sizes: list[int]) -> str:
    span = "–".join(f"{n:,}" for n in sorted({min(sizes), max(sizes)}))
    return f"{capital(profile.name)} (of\xa0{span})"


def _cells(rows: Rows, width: float) -> dict[str, list[str | Bar]]:
    # On a scale of its own, a rare event would look as large as a common one.
    top = 1 if any((t.share.high or 0) > 0.5 for row in rows.values() for t in row if t.of >= FEW) else 0.5

    def cell(series: int, tally: Tally) -> str | Bar:
        if tally.of < FEW:
            return _fraction(tally)
        if width - _FIGURE < _SHORTEST_BAR:
            return figure(tally.share)
        return Bar(figure(tally.share), tally.share, top, width - _FIGURE, series)

    return {name: [cell(*own) for own in enumerate(row)] for name, row in rows.items()}


def _fraction(tally: Tally) -> str:
    return f"{tally.reviews:,} of {tally.of:,}" if tally.of else "–"
