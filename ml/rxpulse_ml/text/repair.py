"""Repair of review text, applied before it is stored, trained on or classified."""

import html
import re
from functools import lru_cache
from unicodedata import normalize

MAX_TEXT_LENGTH = 20_000

EMAIL_MASK = "[email]"
PHONE_MASK = "[phone]"

# Cloudflare swaps addresses on a page for the second form.
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}|\[email\sprotected\]")
# North American numbers. Three round figures in a row, such as 250-500-1000, are doses.
_PHONE = re.compile(
    r"(?<![\w.-])(?!\d\d[05].\d\d0.\d\d[05]0)(?:\+?1[ .-]?)?"
    r"(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])[2-9]\d\d[ .-]\d{4}\b"
)
_PHONE_SHAPE = bytes.maketrans(b"123456789 .", b"000000000--")
# Only with the semicolon: html.unescape alone reads "nausea&not sleeping" as "nausea¬ sleeping".
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PERHAPS_MOJIBAKE = re.compile("[^\x00-\x7f\xa0‘’“”–—…]")  # a phone's punctuation alone never is
_LETTER = re.compile("[A-Za-z]")


def clean_text(text: str) -> str:
    """Undo HTML escaping and mojibake, drop what a database cannot hold, and mask contact details."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _unescape(entity[0]), text)
    if not text.isascii():
        if _PERHAPS_MOJIBAKE.search(text):
            from ftfy import fix_encoding  # slow to import, and few texts need it

            text = fix_encoding(normalize("NFC", _SURROGATE.sub("", text)))
        text = text.replace("\xa0", " ")
    # The substring checks spare nearly every text a far slower regular expression.
    if "@" in text or "[" in text:
        text = _EMAIL.sub(EMAIL_MASK, text)
    if b"000-0000" in text.encode().translate(_PHONE_SHAPE):
        text = _PHONE.sub(PHONE_MASK, text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (text.replace("\0", "") if "\0" in text else text).strip()


def printable(value: object) -> str:
    """JSON lets lone surrogates in, but none can be sent back. Offsets stay as they are."""
    return str(value).encode(errors="replace").decode()


def has_words(text: str) -> bool:
    """Whether cleaned text gives a model anything to read."""
    return _LETTER.search(without_masks(text)) is not None


def without_masks(text: str) -> str:
    """What a model may read. A mask says nothing about the drug, and sources differ in using them."""
    return text.replace(EMAIL_MASK, " ").replace(PHONE_MASK, " ") if "[" in text else text


@lru_cache(maxsize=256)
def _unescape(written: str) -> str:
    entity = re.sub("^&(?:amp;)+(?=.)", "&", written)
    plain = html.unescape(entity)
    return plain if len(plain) <= 2 else entity
