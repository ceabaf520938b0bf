"""How many of a file's reviews the built-in tables resolve and class, and how fast a store finds a name.

python benchmarks/name_coverage.py reviews.csv.gz [--missing]

The times are those of the store in RXPULSE_DATA_DIR, if it has reviews.
"""

import argparse
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow.csv

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.names.classes import built_in_classes, classes_of
from rxpulse_services.names.ingredients import drug_name, is_known, product_name
from rxpulse_services.names.lookup import find_subject
from rxpulse_services.names.mapping import stored_drugs
from rxpulse_services.startup import open_store


def coverage(products: Counter[str], *, missing: bool) -> None:
    drugs = Counter[str]()
    for product, count in products.items():
        drugs[drug_name(product)] += count
    for what, holds in (("resolved", is_known), ("in a class", classes_of)):
        lacking = Counter({drug: count for drug, count in drugs.items() if not holds(drug)})
        print(f"{1 - lacking.total() / drugs.total():.2%} of {drugs.total():,} reviews are {what}")
        if missing:
            print(", ".join(f"{drug} {count}" for drug, count in lacking.most_common(100)))


def timings(products: Counter[str]) -> None:
    with open_store().read() as connection:
        drugs = stored_drugs(connection)
        asked = {
            "ingredients": drugs[::5],
            "products": [*map(product_name, products)][::5],
            "classes": [one.name for one in built_in_classes()][:100],
            "misspellings": [drug[:3] + drug[4:] for drug in drugs[::5]],
        }
        for kind, names in asked.items() if drugs else ():
            seconds = []
            for name in names:
                start = time.process_time()
                with suppress(NotFoundError):
                    find_subject(connection, name)
                seconds.append(time.process_time() - start)
            median, high = 1000 * np.percentile(seconds, [50, 99])
            print(f"{len(names)} {kind}: median {median:.1f} ms, 99th percentile {high:.1f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path, help="A CSV file with a `drug` column.")
    parser.add_argument("--missing", action="store_true", help="List the most reviewed drugs that are not.")
    arguments = parser.parse_args()
    table = pyarrow.csv.read_csv(
        arguments.reviews,
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(include_columns=["drug"]),
    )
    products = Counter(table["drug"].to_pylist())
    coverage(products, missing=arguments.missing)
    timings(products)


if __name__ == "__main__":
    main()
