"""The permanent identity of a text, and the split that follows from it.

Stored reviews and every registered model depend on these values. They must never change.
"""

from hashlib import blake2b
from typing import Literal

from rxpulse_ml.text.repair import EMAIL_MASK, PHONE_MASK

Split = Literal["train", "validation", "test"]

_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def normalise(text: str) -> bytes:
    """Reduce cleaned text to what all its copies share: lower-case ASCII letters and digits."""
    if "@" in text or "[" in text:
        # Sites mask anything shaped like an address, even "600mg@night", so the whole word goes.
        words = text.replace(PHONE_MASK, " ").split()
        text = " ".join(word for word in words if "@" not in word and EMAIL_MASK not in word)
    if text.isascii():
        return text.encode().translate(None, _NOT_ALPHANUMERIC).lower()
    # A few non-ASCII letters are accents or mojibake, which vary between copies. Many are another script.
    letters = "".join(filter(str.isalnum, text))
    latin = letters.encode("ascii", "ignore").lower()
    return latin if 2 * len(latin) >= len(letters) else letters.lower().encode()


def hash_normalised(normalised: bytes) -> int:
    """A 62-bit hash, which leaves room for arithmetic in a signed 64-bit column."""
    return int.from_bytes(blake2b(normalised, digest_size=8).digest()) >> 2


def text_hash(text: str) -> int:
    """The hash that every copy of a cleaned text shares."""
    return hash_normalised(normalise(text))


def split_of(hashed: int) -> Split:
    """Test 10%, validation 3%, training the rest."""
    bucket = hashed % 100
    return "test" if bucket < 10 else "validation" if bucket < 13 else "train"
