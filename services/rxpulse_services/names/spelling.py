"""Linking a drug's name, as a patient spelt it, to the drug. A wrong link is worse than none."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from symspellpy.editdistance import DistanceAlgorithm, EditDistance

from rxpulse_services.names.built_in import built_in_names
from rxpulse_services.names.ingredients import drug_name, is_known, known_names, product_name

_SOUNDS = (("ph", "f"), ("^x", "s"), ("c(?=[eiy])|z", "s"), ("ck|c|q", "k"), ("y", "i"), (r"(.)\1+", r"\1"))
_INITIALS = {"f": "fp", "s": "scxz", "k": "kcq", "i": "iy"}
_SHORTEST, _LONG = 5, 8  # letters that allow one slip, and two
_VOWELS = re.compile("[aeiou]")
_edits = EditDistance(DistanceAlgorithm.DAMERAU_OSA).compare


@lru_cache(maxsize=50_000)
def linked_drug(written: str) -> str | None:
    """`Zoloft`, `zolof` and `sertaline 50mg` are sertraline. None if the name is unknown or in doubt."""
    if is_known(drug := drug_name(written)):
        return drug
    name = linked_name(product_name(written).removesuffix("'s"))
    return known_names()[name] if name else None


def linked_name(name: str) -> str | None:
    """The built-in name that this word is, or misspells."""
    if name in known_names():
        return name
    if not name.isalpha() or len(name) < _SHORTEST or name in english_words():
        return None
    sound = _sound(name)
    allowed = 2 if len(sound) >= _LONG else 1
    slips: dict[str, int] = {}
    for other, known in _by_initial(sound[0]):
        if len({*sound} ^ {*other}) <= 2 * allowed and (distance := _edits(sound, other, allowed)) >= 0:
            # People mistake vowels; it is mostly consonants that tell medicines apart.
            slips[known] = distance + (_VOWELS.sub("", sound) != _VOWELS.sub("", other))
    close = sorted(known for known, distance in slips.items() if distance <= min(allowed, *slips.values()))
    # A rare medicine's name casts doubt, but is seldom what was meant.
    common = [known for known in close if known in built_in_names().curated]
    return common[0] if common and len({known_names()[known] for known in close}) == 1 else None


def _sound(name: str) -> str:
    for letters, sound in _SOUNDS:
        name = re.sub(letters, sound, name)
    return name.removesuffix("e") or name


@cache
def _by_initial(initial: str) -> list[tuple[str, str]]:
    """The names that begin with this sound, each after its own."""
    letters = _INITIALS.get(initial, initial)
    sounds = ((_sound(name), name) for name in known_names() if name[0] in letters and name.isalpha())
    return [(sound, name) for sound, name in sounds if sound[0] == initial]


@cache
def english_words() -> frozenset[str]:
    counts = files("symspellpy").joinpath("frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    return frozenset(counts.split()[::2])
