"""Rewrites the lexicon's lists that come from data: drug names and misspellings."""

import argparse
import csv
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from symspellpy import SymSpell, Verbosity

from rxpulse_ml.story.lexicon.entries import DATA, entries
from rxpulse_ml.story.lexicon.patterns import Patterns
from rxpulse_ml.story.lexicon.words import pieces_of, written_words
from rxpulse_ml.story.training.corpus import read_corpus
from rxpulse_ml.text.split import split_of

HEADER = "# Written by benchmarks/side_effects_words.py.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="Reviews as .csv or .csv.gz.")
    parser.add_argument("--products", type=Path, required=True, help="Products.txt of Drugs@FDA.")
    arguments = parser.parse_args()
    corpus = read_corpus(arguments.files)
    reviews = [review for hashed, review in corpus.items() if split_of(hashed) == "train"]
    counts = Counter(word for review in reviews for word in written_words(pieces_of(review.text)))
    dictionary = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    english = {line.split()[0].replace("'", "") for line in dictionary.splitlines()}
    known = Patterns().words

    listed = {name: key for _, key, names in entries("common_drugs.txt") for name in names.split()}
    products = {name: "unknown" for review in reviews for name in review.drug_names if counts[name] > 1}
    approved = approved_names(arguments.products)
    drugs = {
        name: formula
        for name, formula in (products | approved).items()
        if len(name) > 3 and name not in english and name not in known
    }
    drugs |= {name: approved.get(name, key) if key == "unknown" else key for name, key in listed.items()}
    write("drug_names.txt", drugs)
    write(
        "misspellings.txt",
        misspellings(counts, english, known, {name for name in drugs if counts[name] > 4}, set(drugs)),
    )


def approved_names(path: Path) -> dict[str, str]:
    """The first word of each product and ingredient, with the ingredients that it most often stands for."""
    formulas: dict[str, Counter[str]] = defaultdict(Counter)
    alone = {}
    with path.open(encoding="utf-8", errors="replace") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            ingredients = sorted(set(re.findall(r"(?:^|; *)([a-z]+)", row["ActiveIngredient"].lower())))
            alone |= {ingredient: ingredient for ingredient in ingredients}
            if ingredients and (name := re.match("[a-z]+", row["DrugName"].lower())):
                formulas[name[0]]["+".join(ingredients)] += 1
    plainest = {
        name: min(seen, key=lambda one: (one.count("+"), -seen[one])) for name, seen in formulas.items()
    }
    return plainest | alone


def misspellings(
    counts: Counter[str], english: set[str], known: frozenset[str], common: set[str], drugs: set[str]
) -> dict[str, str]:
    speller = SymSpell()
    for word in sorted(counts.keys() & english | known | common):
        speller.create_dictionary_entry(word, counts[word] + 1)
    right = {}
    for word in sorted(counts.keys() - english - known - drugs):
        # Short words lie too close together to guess at, and a word seen once is weaker evidence.
        distance = 2 if len(word) + (counts[word] > 1) >= 8 else 1 if len(word) >= 5 else 0
        for best in speller.lookup(word, Verbosity.TOP, distance):
            run_together = any(
                min(counts[word[:at]], counts[word[at:]]) > 1000 for at in range(2, len(word) - 1)
            )
            near = len(best.term) >= 4 + best.distance and not (run_together and best.distance == 2)
            if near and (best.term in common or (best.term in known and best.term[0] == word[0])):
                right[word] = best.term
    return right


def write(name: str, key_of: Mapping[str, str]) -> None:
    lists = defaultdict(list)
    for word, key in sorted(key_of.items()):
        lists[key].append(word)
    lines = [
        textwrap.fill(f"{key}: {' '.join(lists[key])}", 110, subsequent_indent="  ", break_long_words=False)
        for key in sorted(lists)
    ]
    (DATA / name).write_text(HEADER + "\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
