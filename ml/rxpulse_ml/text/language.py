"""Noticing a text that is not in English, without refusing patients who write briefly or spell badly."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_WORD = re.compile(r"[^\W\d_]{2,}")
_SURELY_ENGLISH = (" and ", " the ", " this ", " it ", " AND ", " THE ", " with ", " very ")
_CHARACTERS_READ = 2000
# Among a word list's rare entries, the short ones are often other languages' commonest words.
_COMMON_WORDS, _SHORT = 15_000, 5
# Two or three plain words prove little, so they count only for the languages that reviews most often come in.
_LIKELY = frozenset({"es", "pt", "gl", "fr", "de", "it", "nl"})


def is_foreign(text: str) -> bool:
    """Whether the words are mostly not English, and a detector names another language too."""
    # This settles nine reviews in ten at a hundredth of the cost.
    if text.isascii():
        for word in _SURELY_ENGLISH:
            if word in text:
                return False
    words = _WORD.findall(text[:_CHARACTERS_READ].lower())
    english = sum(map(_english_words().__contains__, words)) / max(len(words), 1)
    if english >= 0.8 or not (language := _language(text[:_CHARACTERS_READ])):
        return False
    if len(words) >= 5 or not "".join(words).isascii():
        return english < 0.7
    if language in _LIKELY:
        return len(words) >= 4 or (len(words) >= 2 and english < 0.5)
    return len(words) >= 3 and english < 0.5


def _language(text: str) -> str | None:
    """The code of the main language, unless that is English or unknown."""
    import pycld2

    # The detector rejects control and unassigned characters.
    printable = "".join(character if character.isprintable() else " " for character in text)
    code: str = pycld2.detect(printable, isPlainText=True, bestEffort=True)[2][0][1]
    return None if code in ("en", "un", "sco") else code


@cache
def _english_words() -> frozenset[str]:
    spelling = find_spec("symspellpy")  # not imported, since only its word list is wanted
    assert spelling and spelling.origin
    listed = Path(spelling.origin).with_name("frequency_dictionary_en_82_765.txt")
    words = listed.read_text("utf-8-sig").split()[::2]
    return frozenset([*words[:_COMMON_WORDS], *(word for word in words if len(word) > _SHORT), "im", "ok"])
