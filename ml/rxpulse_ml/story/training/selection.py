"""Which unlabelled reviews the teacher should label for the student."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from random import Random

from rxpulse_ml.story.lexicon.matcher import matcher
from rxpulse_ml.story.lexicon.words import pieces_of, words_of
from rxpulse_ml.story.training.corpus import Review
from rxpulse_ml.text.split import normalise, split_of

_LONGEST = 1200  # characters; the teacher's time grows faster than a text
_OPENING = 70  # letters that tell a near copy
_RARE_CASE = re.compile(
    "switch|changed|instead|insur|afford|expensi|shortage|back ?order|recall|generic|withdraw|wean|worse"
    "|stop|quit|discontinu|afraid|worried|needle|swallow|insert|appetite"
)


def training_texts(corpus: Mapping[int, Review]) -> dict[int, Review]:
    """The training split, without near copies of any text outside it."""
    held = {normalise(one.text)[:_OPENING] for hashed, one in corpus.items() if split_of(hashed) != "train"}
    return {hashed: one for hashed, one in corpus.items() if normalise(one.text)[:_OPENING] not in held}


def most_telling_first(reviews: Mapping[int, Review], favoured: Collection[int]) -> Sequence[Review]:
    """The favoured hashes, then a random order that leans to rare concepts and rare kinds of finding."""
    short = {hashed: review for hashed, review in reviews.items() if len(review.text) <= _LONGEST}
    named = {
        hashed: {concept for _, _, concept in matcher().find(words_of(pieces_of(review.text)))}
        for hashed, review in short.items()
    }
    uses = Counter(concept for concepts in named.values() for concept in concepts)

    def rank(hashed: int) -> tuple[bool, float]:
        rarity = max(((len(short) / uses[concept]) ** 0.5 / 8 for concept in named[hashed]), default=0)
        weight = 1 + rarity + 2 * bool(_RARE_CASE.search(short[hashed].text.lower()))
        return hashed not in favoured, Random(hashed).expovariate(weight)

    return [short[hashed] for hashed in sorted(short, key=rank)]
