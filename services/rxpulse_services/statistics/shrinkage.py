"""Many shares at once, each drawn towards the typical one as far as its own sample is small."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from rxpulse_services.statistics.shares import Share

# The beta distributions from which the true shares may come: every mean, with strengths from 200 to 1.
_MEANS, _SPREADS = (
    axis.ravel() for axis in np.meshgrid(np.linspace(0.02, 0.98, 33), np.linspace(201**-0.5, 2**-0.5, 16))
)
_STRENGTHS = _SPREADS**-2 - 1


class Prior(BaseModel):
    """Each drug starts about as if it had `strength` reviews with this positive `share`."""

    share: float
    strength: float


def shrink(positive: NDArray[Any], other: NDArray[Any]) -> tuple[Prior, list[Share]]:
    """Each share's posterior, averaged over all priors by how well they explain the counts.

    The likeliest prior alone would pass for known, and lend one review the certainty of 200.
    """
    from scipy.special import betaincinv, betaln

    (positive, other), place, alike = np.unique(
        [positive, other], axis=1, return_inverse=True, return_counts=True
    )
    prior_a, prior_b = ((means * _STRENGTHS)[:, None] for means in (_MEANS, 1 - _MEANS))
    a, b = prior_a + positive, prior_b + other
    likelihood = (betaln(a, b) - betaln(prior_a, prior_b)) @ alike
    # Before any count is seen, each variance is equally likely. So a few drugs are not presumed alike.
    weights = _SPREADS * np.exp(likelihood - likelihood.max())
    weights /= weights.sum()
    means = a / (a + b)
    mean = weights @ means
    variance = weights @ (means * (1 - means) / (a + b + 1) + (means - mean) ** 2)
    # The interval is that of the beta distribution with the mixture's mean and variance.
    size = mean * (1 - mean) / variance - 1
    low, high = (betaincinv(mean * size, (1 - mean) * size, tail) for tail in (0.025, 0.975))
    prior = Prior(share=weights @ _MEANS, strength=(weights @ _SPREADS) ** -2 - 1)
    return prior, [Share(share=mean[i], low=low[i], high=high[i]) for i in place.ravel()]
