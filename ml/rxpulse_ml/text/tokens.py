"""Splitting text into words."""

import re
import unicodedata

_KEPT = b"abcdefghijklmnopqrstuvwxyz0123456789!?"
_SPACES_FOR_THE_REST = bytes(byte if byte in _KEPT else 32 for byte in bytes(range(256)).lower())
_LETTERS_ONLY = bytes(
    byte if chr(byte).isalpha() and byte < 128 else 32 for byte in bytes(range(256)).lower()
)
_FOREIGN_PUNCTUATION = re.compile(r"[^\w\x00-\x7f’‘´]")


def tokenise(text: str) -> list[str]:
    """Lower-case ASCII words, with "!" and "?" as words and "don't" read as "dont"."""
    return spaced_words(text).decode().split()


def spaced_words(text: str) -> bytes:
    """The same words, with spaces between. Byte tables are several times faster than a regular expression."""
    if not text.isascii():
        text = unicodedata.normalize("NFD", _FOREIGN_PUNCTUATION.sub(" ", text))
    plain = text.encode("ascii", "ignore").translate(_SPACES_FOR_THE_REST, b"'`")
    # Most texts have neither, and looking is several times faster than replacing.
    return plain.replace(b"!", b" ! ").replace(b"?", b" ? ") if "!" in text or "?" in text else plain


def letter_runs(text: str) -> list[str]:
    """Each run of ASCII letters, in lower case. Several times quicker than a pattern."""
    return text.encode(errors="replace").translate(_LETTERS_ONLY).decode().split()
