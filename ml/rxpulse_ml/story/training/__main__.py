"""Trains the reader. Run it again with the same folder to resume."""

import argparse
from pathlib import Path

from rich.progress import Progress

from rxpulse_ml.errors import RxPulseError
from rxpulse_ml.story.training.pipeline import Plan, train_reader


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m rxpulse_ml.story.training",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("files", type=Path, nargs="+", help="Reviews as .csv or .csv.gz, with text, drug and condition.")
    add("-o", "--folder", type=Path, required=True, help="Where the reader and its checkpoints go.")
    add("--labels", type=Path, default=Path("benchmarks/side_effects_labels"), help="The folder of labels.")
    add("--psytar", type=Path, help="PsyTAR_dataset.xlsx, for more spans.")
    add("--teacher", default="intfloat/e5-small-v2", help="An encoder's name on Hugging Face, or its folder.")
    add("--teacher-epochs", type=int, default=1, help="Passes over the labels.")
    add("--distilled", type=int, default=44_000, help="Unlabelled reviews for the teacher to label.")
    add("--student-epochs", type=int, default=5, help="Passes over those and the labels.")
    add("--finishing-epochs", type=int, default=18, help="Passes over the labels alone.")
    plan = Plan(**vars(parser.parse_args(arguments)))
    try:
        with Progress() as bar:
            task = bar.add_task("reading", total=1)
            manifest = train_reader(
                plan, lambda done, step: bar.update(task, completed=done, description=step)
            )
    except (RxPulseError, OSError) as error:
        parser.exit(1, f"{error}\n")
    print(f"Trained on {manifest.labelled_reviews:,} labelled reviews. The reader is in {plan.folder}.")


if __name__ == "__main__":
    main()
