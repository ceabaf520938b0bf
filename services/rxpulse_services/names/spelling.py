"""Linking a drug's name, as a patient spelt it, to the drug. A wrong link is worse than none."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files

from symspellpy.editdistance import DistanceAlgorithm, EditDistance

from rxpulse_services.names.ingredients import drug_name, is_known, known_names, product_name

_SOUNDS = (("ph", "f"), ("^x", "s"), ("c(?=[eiy])|z", "s"), ("ck|c|q", "k"), ("y", "i"), (r"(.)\1+", r"\1"))
_SHORTEST, _LONG = 5, 7  # letters that allow one slip, and two
_VOWELS = re.compile("[aeiou]")
_edits = EditDistance(DistanceAlgorithm.DAMERAU_OSA).compare


@lru_cache(maxsize=50_000)
def linked_drug(written: str) -> str | None:
    """`Zoloft`, `zolof` and `sertaline 50mg` are sertraline. None if the name is unknown or in doubt."""
    if is_known(drug := drug_name(written)):
        return drug
    name = product_name(written).removesuffix("'s")
    if name in known_names():
        return known_names()[name]
    if not name.isalpha() or len(name) < _SHORTEST or name in _english():
        return None
    sound = _sound(name)
    allowed = 2 if len(sound) >= _LONG else 1
    slips: dict[str, int] = {}
    for other, drug in _by_initial().get(sound[0], ()):
        if (distance := _edits(sound, other, allowed)) >= 0:
            # People mistake vowels; it is mostly consonants that tell medicines apart.
            distance += _VOWELS.sub("", sound) != _VOWELS.sub("", other)
            slips[drug] = min(distance, slips.get(drug, distance))
    close = [drug for drug, distance in slips.items() if distance <= min(allowed, *slips.values())]
    return close[0] if len(close) == 1 else None


def _sound(name: str) -> str:
    for letters, sound in _SOUNDS:
        name = re.sub(letters, sound, name)
    return name.removesuffix("e") or name


@cache
def _by_initial() -> dict[str, list[tuple[str, str]]]:
    names = defaultdict(list)
    for name, drug in known_names().items():
        if name.isalpha():
            names[(sound := _sound(name))[0]].append((sound, drug))
    return dict(names)


@cache
def _english() -> frozenset[str]:
    counts = files("symspellpy").joinpath("frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    return frozenset(counts.split()[::2])
