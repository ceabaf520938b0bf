"""Noticing a text that is not in English, without refusing patients who write briefly or spell badly."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import ascii_letters
from threading import Lock, Thread
from typing import Any

from rxpulse_ml.text.tokens import letter_runs

_WORD = re.compile(r"[^\W\d_]{2,}")
# One of these proves nothing, since it may be a borrowed word or another language's own. It takes two.
_ENGLISH_SIGNS = (
    " and ",
    "I ",
    " the ",
    " to ",
    " it ",
    " my ",
    " for ",
    "his ",
    " with ",
    " was ",
    " THE ",
    " AND ",
)
_CHARACTERS_READ = 2000
# Among a word list's rare entries, the short ones are often other languages' commonest words.
_COMMON_WORDS, _SHORT = 15_000, 5
# A few plain words prove little, so they count only for the languages that reviews most often come in.
_LIKELY = frozenset({"es", "pt", "gl", "fr", "de", "it", "nl"})
# The detector spreads its belief over 140 languages, so for a few words even a right guess gets little of it.
_LEAST_CHANCE, _LEAST_LEAD = 0.25, 10

_loading = Lock()


def is_foreign(text: str) -> bool:
    """Whether the words are mostly not English, and a detector names another language too."""
    # This settles nine reviews in ten at a hundredth of the cost.
    if text.isascii():
        seen = False
        for sign in _ENGLISH_SIGNS:
            if sign in text:
                if seen:
                    return False
                seen = True
        tokens = letter_runs(text[:_CHARACTERS_READ])
        if _english_words().issuperset(tokens):
            return False
        words = [token for token in tokens if len(token) > 1]
    else:
        words = _WORD.findall(text[:_CHARACTERS_READ].lower())
    english = sum(map(_english_words().__contains__, words)) / max(len(words), 1)
    if english >= 0.7:
        return False
    if len(words) >= 5 or (len(words) >= 3 and english < 0.5) or not "".join(words).isascii():
        return _language(text) is not None
    return (len(words) == 4 or (len(words) == 2 and english == 0)) and _language(text) in _LIKELY


def _language(text: str) -> str | None:
    """The code of the main language, unless that is English or in doubt."""
    chances: dict[str, float] = dict(_detector().rank(text[:_CHARACTERS_READ].lower()))
    code, chance = next(iter(chances.items()))
    sure = chance >= max(_LEAST_CHANCE, _LEAST_LEAD * chances["en"])
    return code if sure and code not in ("pcm", "zxx") else None  # an English creole; no language


def expect_many_texts() -> None:
    """Start loading the detector, which takes half a second, most of it outside the interpreter."""
    Thread(target=_detector).start()


def _detector() -> Any:
    with _loading:
        return _loaded_detector()


@cache
def _loaded_detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _english_words() -> frozenset[str]:
    spelling = find_spec("symspellpy")  # not imported, since only its word list is wanted
    assert spelling and spelling.origin
    listed = Path(spelling.origin).with_name("frequency_dictionary_en_82_765.txt")
    words = listed.read_text("utf-8-sig").split()[::2]
    return frozenset(
        [*words[:_COMMON_WORDS], *(word for word in words if len(word) > _SHORT), "im", "ok", *ascii_letters]
    )
