"""Write the FDA's part of the built-in names and classes.

python benchmarks/names_build.py Products.txt classes.csv

Products.txt is the Products table of Drugs@FDA. classes.csv holds the distinct `name`, `substances`
and `classes` (established pharmacologic classes) of the FDA's NDC directory, with `; ` inside lists.
"""

import argparse
import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

from rxpulse_services.names import built_in
from rxpulse_services.names.ingredients import (
    drug_name,
    drug_of_ingredients,
    is_known,
    known_names,
    name_key,
    product_name,
)
from rxpulse_services.names.spelling import english_words

FOLDER = Path(built_in.__file__).parent
HEADER = "# Written by benchmarks/names_build.py from the FDA's public-domain product lists.\n"
# Shops sell other ingredients under these names too, which the FDA's lists do not show.
UMBRELLAS = {
    "monistat",
    "unisom",
    "lorcet",
    "librax",
    "lotrimin",
    "dramamine",
    "midol",
    "kaopectate",
    "zicam",
}
PLAIN = re.compile(r"[a-z][a-z0-9]*(?:[ -][a-z0-9]+){0,3}")
MOST_INGREDIENTS = 4


def drug_for(substances: str) -> str | None:
    """None where a name would be no help, as for an extract of twenty plants."""
    parts = [part.strip() for part in name_key(substances).split(";")]
    if len(parts) > MOST_INGREDIENTS or not all(map(PLAIN.fullmatch, parts)):
        return None
    # A hyphen would make one ingredient look like a combination.
    if any("-" in part and drug_name(part) not in known_names() for part in parts):
        return None
    return drug_of_ingredients(";".join(parts))


def names_by_drug(approved: list[tuple[str, str]], marketed: list[tuple[str, str]]) -> dict[str, set[str]]:
    """A name is kept only if every product of that name, in both lists, has the same ingredients."""
    found = defaultdict(set)
    for name, substances in (*approved, *marketed):
        found[product_name(name)].add(drug_for(substances))
    # The directory also holds unapproved mixtures, whose names pass from one recipe to another.
    drugs = {drug_for(substances) for _, substances in approved}
    drugs |= {
        drug for _, listed in marketed if ";" not in listed and (drug := drug_for(listed)) and " " not in drug
    }
    named = {product_name(name) for name, _ in approved}
    names: dict[str, set[str]] = {drug: set() for drug in drugs if drug and drug_name(drug) == drug}
    # "Allergy Relief" is any shop's name, and a drug sold so is also sold as plain "ShopRite".
    in_shops = {
        drug
        for name, own in found.items()
        for drug in own
        if drug and " " in name and is_everyday(name, drug)
    }
    for name, (drug, *others) in found.items():
        if others or drug not in names or name in names or name in UMBRELLAS or not PLAIN.fullmatch(name):
            continue
        if name not in named and (drug in in_shops or not name.isalpha()):
            continue
        if not (is_everyday(name, drug) or is_known(drug_name(name)) or states_ingredient(name, drug)):
            names[drug].add(name)
    return names


def states_ingredient(name: str, drug: str) -> bool:
    return not {*re.split("[ -]", name)}.isdisjoint({*re.split("[ -]", drug), "and", "in", "with"})


def is_everyday(name: str, drug: str) -> bool:
    plain = all(word in english_words() or len(word) < 4 for word in re.split("[ -]", name))
    return plain and not states_ingredient(name, drug)


def members_by_class(rows: list[dict[str, str]]) -> dict[str, set[str]]:
    """From products of one ingredient, since a mixture's classes are not given by ingredient."""
    votes, products = Counter[tuple[str, str]](), Counter[str]()
    for row in rows:
        if ";" not in row["substances"] and row["classes"] and (drug := drug_for(row["substances"])):
            products[drug] += 1
            votes.update((drug, name) for name in row["classes"].casefold().split("; "))
    members = defaultdict(set)
    for (drug, name), count in votes.items():
        if 2 * count >= products[drug] and "allergen" not in name:
            members[name].add(drug)
    return members


def write(table: str, members: dict[str, set[str]]) -> None:
    lines = (
        f"{name}: {', '.join(sorted(listed))}" if listed else name for name, listed in sorted(members.items())
    )
    (FOLDER / table).write_text(HEADER + "".join(f"{line}\n" for line in lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("products", type=Path)
    parser.add_argument("classes", type=Path)
    arguments = parser.parse_args()
    with arguments.products.open(encoding="latin-1", newline="") as file:
        approved = [
            (row["DrugName"], row["ActiveIngredient"]) for row in csv.DictReader(file, delimiter="\t")
        ]
    with arguments.classes.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    write(built_in.FROM_FDA, {})  # so that names are judged by the curated table alone
    names = names_by_drug([*set(approved)], [(row["name"], row["substances"]) for row in rows])
    curated = built_in.built_in_names().names
    write(built_in.FROM_FDA, {drug: own for drug, own in names.items() if own or drug not in curated})
    write("fda_classes.txt", members_by_class(rows))


if __name__ == "__main__":
    main()
