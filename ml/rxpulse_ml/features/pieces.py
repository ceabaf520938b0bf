"""Texts as ids of word pieces, so that a misspelt or unknown word still resembles a known one."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from tokenizers import Tokenizer, models, trainers

from rxpulse_ml.text.repair import without_masks
from rxpulse_ml.text.tokens import tokenise

_WORD_START = "▁"
_ALPHABET = f"{_WORD_START}abcdefghijklmnopqrstuvwxyz0123456789.,!?"
_MARKS = re.compile(r"([.,!?])[.,!?]*")
_MOST_REMEMBERED = 150_000
_LONGEST_REMEMBERED = 24


class Pieces(dict[str, list[int]]):
    """Remembers the ids of what stands between spaces, which is ten times faster than splitting it again."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._split = tokenizer.model.tokenize
        self.stop: int = tokenizer.token_to_id(_WORD_START + ".") or 0

    @classmethod
    def learn(cls, texts: Iterable[str], size: int, min_texts: int) -> "Pieces":
        """Byte-pair encoding. Each text counts a word once, so no writer's own word becomes a piece."""
        tokenizer = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(
            vocab_size=size, min_frequency=min_texts, initial_alphabet=list(_ALPHABET), show_progress=False
        )
        counts = Counter(chain.from_iterable(set(_words(without_masks(text))) for text in texts))
        tokenizer.train_from_iterator(([word] * count for word, count in sorted(counts.items())), trainer)
        return cls(tokenizer)

    def ids(self, text: str) -> list[int]:
        chunks = without_masks(text).lower().split()
        return list(chain.from_iterable(map(self.__getitem__, chunks))) or [self.stop]

    def __missing__(self, chunk: str) -> list[int]:
        ids = [piece.id for word in _words(chunk) for piece in self._split(word)]
        if len(chunk) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[chunk] = ids
        return ids


def _words(text: str) -> list[str]:
    """Words, with the first mark of each run of punctuation between them."""
    parts = _MARKS.split(text)
    words = ([part] if index % 2 else tokenise(part) for index, part in enumerate(parts))
    return [_WORD_START + word for word in chain.from_iterable(words)]
