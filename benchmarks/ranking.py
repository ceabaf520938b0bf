"""How often a ranking's intervals hold the true share, in simulated conditions."""

import numpy as np

from rxpulse_services.statistics.shrinkage import shrink

DRUGS = (1, 2, 3, 5, 10, 30, 70)
SPREADS = (0, 0.05, 0.1, 0.15, 0.2, 0.25)  # the standard deviation of the drugs' true shares


def coverage(drugs: int, spread: float, intervals: int, seed: int = 0) -> float:
    """Review counts are as skewed as real ones: half are under five, and a few run to thousands."""
    random, held = np.random.default_rng([seed, drugs, round(100 * spread)]), []
    while len(held) < intervals:
        mean = random.uniform(0.25, 0.75)
        strength = mean * (1 - mean) / max(spread, 1e-4) ** 2 - 1
        truths = random.beta(mean * strength, (1 - mean) * strength, drugs)
        sizes = np.ceil(random.lognormal(1.4, 2, drugs)).astype(int)
        positive = random.binomial(sizes, truths)
        shares = shrink(positive, sizes - positive)[1]
        held += [share.low <= truth <= share.high for share, truth in zip(shares, truths, strict=True)]
    return float(np.mean(held))


if __name__ == "__main__":
    print("spread", *DRUGS, sep="\t")
    for spread in SPREADS:
        print(spread, *(f"{coverage(drugs, spread, 4000):.1%}" for drugs in DRUGS), sep="\t")
