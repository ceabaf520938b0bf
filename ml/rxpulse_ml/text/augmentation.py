"""Variants of training texts, for a student that should cope with what the stars never label."""

from collections.abc import Sequence
from random import Random

from rxpulse_ml.text.repair import has_words
from rxpulse_ml.text.sentences import sentence_spans

_LONGEST_FRAGMENT = 220


def fragments(texts: Sequence[str], count: int, random: Random) -> list[str]:
    """Up to `count` distinct parts of the texts: one or two sentences, or a few words in a row."""
    found = []
    for text in random.choices(texts, k=count):
        spans = sentence_spans(text)
        first = random.randrange(len(spans))
        last = min(first + (random.random() < 0.3), len(spans) - 1)
        part = text[spans[first][0] : spans[last][1]]
        if random.random() < 0.25 or len(part) > _LONGEST_FRAGMENT:
            words, size = part.split(), random.choice((1, 2, 2, 3, 3, 4, 5, 7))
            start = random.randint(0, max(len(words) - size, 0))
            part = " ".join(words[start : start + size])
        if has_words(part) and part != text:
            found.append(part.lower())
    return list(dict.fromkeys(found))


def splices(texts: Sequence[str], count: int, random: Random) -> list[str]:
    """New texts of a review's length: most sentences of one, often ending as another does."""
    sentences = [[text[start:end] for start, end in sentence_spans(text)] for text in texts]
    made = []
    for own, other in zip(*(random.choices(sentences, k=count) for _ in range(2)), strict=True):
        if len(own) < 3 or random.random() < 0.5:
            own = own[: random.randint(1, len(own))] + other[random.randrange(len(other)) :]
        made.append(" ".join([sentence for sentence in own if random.random() < 0.8] or own))
    return made


def misspell(text: str, rate: float, random: Random) -> str:
    """Drop, double or swap a letter in about this share of the longer words."""
    words = text.split()
    for index in random.choices(range(len(words)), k=int(len(words) * rate + random.random())):
        if len(word := words[index]) > 4:
            at = random.randrange(1, len(word) - 1)
            slips = word[at + 1], word[at] + word[at : at + 2], word[at + 1] + word[at]
            words[index] = word[:at] + random.choice(slips) + word[at + 2 :]
    return " ".join(words)
