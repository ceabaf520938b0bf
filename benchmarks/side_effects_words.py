"""The extractor's word lists that come from a corpus: misspellings and drug names."""

import textwrap
from collections import Counter, defaultdict
from importlib.resources import files

from side_effects_data import Review
from symspellpy import SymSpell, Verbosity

from rxpulse_ml.side_effects.patterns import Patterns
from rxpulse_ml.side_effects.vocabulary import DATA, entries
from rxpulse_ml.side_effects.words import pieces_of, written_words

HEADER = "# Written by benchmarks/side_effects_build.py.\n"


def write_word_lists(reviews: list[Review]) -> None:
    counts = Counter(word for review in reviews for word in written_words(pieces_of(review.text)))
    dictionary = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    english = {line.split()[0].replace("'", "") for line in dictionary.splitlines()}
    known = Patterns().words
    listed = {word for _, _, words in entries("drug_names.txt") for word in words.split()}
    products = {name for review in reviews for name in review.drug_names if len(name) > 3}
    drugs = listed | (products - english - known)
    speller = SymSpell()
    for word in counts.keys() & english | known | drugs:
        speller.create_dictionary_entry(word, counts[word] + 1)
    wrong = defaultdict(list)
    for word in sorted(counts.keys() - english - known - drugs):
        # Short words lie too close together to guess at, and a word seen once is weaker evidence.
        distance = 2 if len(word) + (counts[word] > 1) >= 8 else 1 if len(word) >= 5 else 0
        for best in speller.lookup(word, Verbosity.TOP, distance):
            run_together = any(
                min(counts[word[:at]], counts[word[at:]]) > 1000 for at in range(2, len(word) - 1)
            )
            symptom = best.term in known and len(best.term) >= 4 + best.distance and best.term[0] == word[0]
            if (symptom and not (run_together and best.distance == 2)) or (
                best.term in drugs and counts[word] > 1
            ):
                wrong[best.term].append(word)
    _write("misspellings.txt", dict(wrong))
    _write("product_names.txt", {"products": sorted(name for name in drugs - listed if counts[name] > 1)})


def _write(name: str, lists: dict[str, list[str]]) -> None:
    lines = [
        textwrap.fill(f"{key}: {' '.join(lists[key])}", 110, subsequent_indent="  ") for key in sorted(lists)
    ]
    (DATA / name).write_text(HEADER + "\n".join(lines) + "\n", "utf-8")
