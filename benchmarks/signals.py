"""False and true signals in the configured store, which must hold a real corpus that has been analysed."""

from dataclasses import replace

import numpy as np

from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_services.alerts.detection import SENTIMENT, Reports, find_shifts
from rxpulse_services.alerts.raising import QUIET_DAYS, history_of
from rxpulse_services.drugs import side_effects
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.startup import open_store
from rxpulse_services.statistics.disproportionality import disproportionality

KNOWN = {
    "lisinopril": "cough",
    "simvastatin": "muscle pain",
    "atorvastatin": "muscle pain",
    "quetiapine": "weight gain",
}


def concept_counts(facts, ids):
    return facts.findings["side_effect"].within(ids).counts()


def signals(facts, ids, drugs) -> tuple[int, str]:
    """How many there are, and how many drugs have any."""
    everyone, found = concept_counts(facts, ids), []
    for drug in np.flatnonzero(np.bincount(drugs) >= 100):
        own = concept_counts(facts, mine := ids[drugs == drug])
        found.append(
            sum(d.signal for d in disproportionality(own, len(mine), everyone - own, len(ids) - len(mine)))
        )
    return sum(found), f"{np.count_nonzero(found)} of {len(found)}"


def shuffled(history, random):
    """The same days, with the reviews dealt to them at random."""
    order = random.permutation(len(history.days))
    places = order.argsort()[history.mention_places]
    by_place = places.argsort()
    moved = {"mention_places": places[by_place], "mention_concepts": history.mention_concepts[by_place]}
    concerns = {name: Reports(read[order], has[order]) for name, (read, has) in history.concerns.items()}
    return replace(
        history, labels=history.labels[order], read=history.read[order], concerns=concerns, **moved
    )


def alarms(history) -> int:
    """A check after each day that brought a review. As in the service, a shift alerts when it begins."""
    count, before, raised = 0, {}, {}
    for end in [*(np.flatnonzero(np.diff(history.days)) + 1), len(history.days)]:
        shifts, today = find_shifts(history, end), history.days[end - 1]
        for subject in shifts.keys() - before.keys():
            if today - raised.get(subject, 0) >= QUIET_DAYS:
                count, raised[subject] = count + 1, today
        before = shifts
    return count


def planted(history, random, reviews: int, concept: int) -> tuple[bool, bool, bool]:
    """Whether the last so many reviews, moved into one month, alert once they are made worse."""
    size = len(history.days)
    recent = np.arange(size) >= size - reviews
    days = np.where(recent, history.days[-1] + 200, history.days)
    halved = np.where(recent & (random.random(size) < 0.5), 0, history.labels)
    added = np.flatnonzero(recent & history.read & (random.random(size) < 0.2))
    pairs = np.unique(
        np.hstack([[history.mention_places, history.mention_concepts], [added, [concept] * len(added)]]),
        axis=1,
    )
    places, codes = pairs.astype(int)
    worse = random.random(size) < 0.2
    concerns = {
        n: Reports(read, has | (recent & read & worse)) for n, (read, has) in history.concerns.items()
    }
    changed = {"labels": halved, "mention_places": places, "mention_concepts": codes, "concerns": concerns}
    shifts = find_shifts(replace(history, days=days, **changed))
    return SENTIMENT in shifts, concept in shifts, "supply" in shifts


def main() -> None:
    store, random = open_store(), np.random.default_rng(0)
    for drug, concept in KNOWN.items():
        found = side_effects.VIEW.ask(store, drug, limit=1000).items
        rank, effect = next((n, e) for n, e in enumerate(found, 1) if e.concept == concept)
        unusual = effect.disproportionality
        print(
            f"{drug}: {concept} ranks {rank}, {effect.share.share:.1%}, PRR {unusual.prr.value:.1f}, "
            f"signal {unusual.signal}"
        )
    facts = current_facts(store)
    ids, drugs = facts.counted
    read = facts["read"].take(ids) & (np.diff(ids, prepend=-1) != 0)
    for name, labels in (("true", drugs[read]), ("shuffled", random.permutation(drugs[read]))):
        print("With {} drug names: {} signals, for {} drugs".format(name, *signals(facts, ids[read], labels)))

    norms, dated = concept_counts(facts, ids[read]) / read.sum(), facts["day"].take(ids) != 0
    largest = np.flatnonzero(np.bincount(drugs[dated]) >= 300)
    histories = [shuffled(history_of(facts, ids[dated & (drugs == drug)], norms), random) for drug in largest]
    years = sum(np.ptp(history.days) for history in histories) / 365.25
    print(
        f"On shuffled dates: {sum(map(alarms, histories))} alarms in {years:,.0f} years of "
        f"{len(largest)} drugs"
    )
    for reviews in (30, 60, 120):
        hair_loss = list(concepts()).index("hair loss")
        fall, rise, supply = np.mean([planted(h, random, reviews, hair_loss) for h in histories * 5], axis=0)
        print(
            f"Planted in {reviews} reviews: a halved positive share is found for {fall:.0%}, hair loss "
            f"in a fifth for {rise:.0%}, and supply in a fifth for {supply:.0%}"
        )


if __name__ == "__main__":
    main()
