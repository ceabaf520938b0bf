"""Text as lower-case words in standard spelling, without losing their places."""

import re
from functools import cache
from html import unescape

from rxpulse_ml.story.lexicon.entries import entries

STOP = "."

_ENTITY = re.compile(r"&(?:amp;){0,3}#?\w{1,8};")
_WORD = re.compile(r"([a-z][a-z']*(?<!')|[.,:()&$%?]|0+(?:\.0+)?)")
_FOLD = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789!\n;/+`", b"abcdefghijklmnopqrstuvwxyz000000000..,,&'"
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


def pieces_of(text: str) -> list[str]:
    """Gaps and words by turns. Their lengths add up to offsets in the text."""
    if "&" in text:
        text = _ENTITY.sub(_same_length, text)
    if not text.isascii():
        text = text.replace("â€™", "'''").replace("â??", "'''")
        text = text.replace("’", "'").replace("´", "'").replace("…", STOP)
        text = _NOT_ASCII.sub(" ", text)
    # "Nausea - none" says what "Nausea: none" says.
    return _WORD.split(text.replace(" - ", " : ").encode().translate(_FOLD).decode())


def written_words(pieces: list[str]) -> list[str]:
    """The words without apostrophes, which writers often leave out anyway."""
    # "I'll" must not become "ill".
    return " ".join(pieces[1::2]).replace("'ll", "will").replace("'", "").split()


def words_of(pieces: list[str]) -> list[str]:
    written = written_words(pieces)
    return list(map(_spellings().get, written, written))


@cache
def _spellings() -> dict[str, str]:
    return {
        variant: word
        for name in ("misspellings.txt", "variants.txt")
        for _, word, variants in entries(name)
        for variant in variants.split()
    }


def _same_length(entity: re.Match[str]) -> str:
    plain = unescape(entity[0].replace("amp;", "", entity[0].count("amp;", 0, -1)))
    if plain in ("'", "’"):
        return "'" * len(entity[0])
    return plain.ljust(len(entity[0]))
