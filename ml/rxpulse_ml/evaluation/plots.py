"""The report's plots, as SVG images."""

import base64
import io
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rxpulse_ml.evaluation.results import Run
from rxpulse_ml.labels import Label

# From the Okabe–Ito palette, which colour-blind readers can tell apart.
_COLOURS = {"negative": "#D55E00", "neutral": "#777777", "positive": "#0072B2"}
_GUIDE = "#999999"


def plots(run: Run) -> Iterator[tuple[str, str]]:
    """Each plot's title, and its image as a data URL."""
    drawings: dict[str, Callable[[Run, Axes], None]] = {
        "Confusion matrix": _confusion,
        "ROC, each class against the rest": _roc,
        "Calibration": _calibration,
        "Learning curve": _learning_curve,
        "Class balance": _balance,
        **{f"Frequent words: {label}": partial(_frequent_words, label) for label in run.labels},
    }
    if not run.learning_curve:
        del drawings["Learning curve"]
    for title, draw in drawings.items():
        figure = Figure(figsize=(4.2, 3.4), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        draw(run, axes)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
        yield title, f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"


def _confusion(run: Run, axes: Axes) -> None:
    counts = np.array(run.confusion)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(*[np.arange(len(counts))] * 2, shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(
            column, row, f"{count:,}\n{shares[row, column]:.0%}", ha="center", va="center", color=colour
        )
    axes.set_xticks(range(len(counts)), run.labels)
    axes.set_yticks(range(len(counts)), run.labels)
    axes.set(xlabel="Predicted", ylabel="From the stars")
    axes.invert_yaxis()


def _roc(run: Run, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], ":", color=_GUIDE, label="chance")
    for label, points in run.roc.items():
        axes.plot(*np.transpose(points), color=_COLOURS[label], label=label)
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.legend(frameon=False, loc="lower right")


def _calibration(run: Run, axes: Axes) -> None:
    confidence, accuracy, counts = np.transpose(run.reliability)
    axes.plot([0, 1], [0, 1], ":", color=_GUIDE)
    axes.plot(confidence, accuracy, color=_COLOURS["positive"], linewidth=1)
    axes.scatter(confidence, accuracy, 8 + 120 * counts / counts.max(), _COLOURS["positive"])
    axes.set(xlabel="Probability of the chosen label (area: texts)", ylabel="Share that was right")


def _learning_curve(run: Run, axes: Axes) -> None:
    sizes = [point.train for point in run.learning_curve]
    axes.plot(
        sizes,
        [p.train_accuracy for p in run.learning_curve],
        "s--",
        color=_COLOURS["negative"],
        label="seen texts",
    )
    axes.plot(
        sizes,
        [p.test_accuracy for p in run.learning_curve],
        "o-",
        color=_COLOURS["positive"],
        label="held out",
    )
    axes.axhline(run.baseline["accuracy"].mean, linestyle=":", color=_GUIDE, label="majority")
    axes.set(xlabel="Training texts (first fold)", ylabel="Accuracy")
    axes.legend(frameon=False)


def _balance(run: Run, axes: Axes) -> None:
    counts = list(run.class_balance.values())
    bars = axes.bar(run.labels, counts, color=[_COLOURS[label] for label in run.labels])
    axes.bar_label(bars, [f"{count:,} ({count / run.n:.0%})" for count in counts])
    axes.set(ylabel="Texts")


def _frequent_words(label: Label, run: Run, axes: Axes) -> None:
    words = list(run.frequent_words[label].items())[:12][::-1]
    axes.barh([word[:20] for word, _ in words], [count for _, count in words], color=_COLOURS[label])
    axes.set(xlabel="Texts that hold the word")
