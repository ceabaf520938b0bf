"""The views by name. A view's module is imported only when it is used, so that `--help` is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from rxpulse_services.drugs.view import View

# What an answer rests on: the scores of its own reviews, their findings too, or every stored review.
Depth = Literal["scores", "findings", "everything"]


class Entry(NamedTuple):
    name: str  # of its module in this folder, and of its Python method
    command: str  # of views that share one, the last whose required options are given answers
    path: str
    summary: str
    argument: str = "name"  # what `{name}` in the path stands for; without one, the option that leads
    depth: Depth = "everything"

    @property
    def view(self) -> "View[Any, Any]":
        view: View[Any, Any] = import_module(f"{__package__}.{self.name}").VIEW
        return view

    @property
    def operation(self) -> str:
        """Its name in the OpenAPI document, and so in generated clients."""
        return f"drug_{self.name}" if self.path.startswith("/drugs/") else f"{self.name}_drugs"

    @property
    def takes_name(self) -> bool:
        return "{name}" in self.path


VIEWS = (
    Entry(
        "sentiment",
        "drug",
        "/drugs/{name}/sentiment",
        "What a drug's stars and texts say, with 95% intervals.",
        depth="scores",
    ),
    Entry(
        "breakdown",
        "drug",
        "/drugs/{name}/breakdown",
        "A drug's shares for each group. With `unknown`, the parts add up.",
        depth="scores",
    ),
    Entry(
        "trend",
        "trend",
        "/drugs/{name}/trend",
        "A drug's shares over time, with a test for change.",
        depth="scores",
    ),
    Entry(
        "side_effects",
        "side-effects",
        "/drugs/{name}/side-effects",
        "What reviewers report, the ratings that go with it, and how unusual it is.",
    ),
    Entry(
        "course",
        "course",
        "/drugs/{name}/course",
        "Why people stop a drug, what they switch to, and what they come from.",
    ),
    Entry(
        "topics",
        "topics",
        "/drugs/{name}/topics",
        "What reviewers praise and complain of, with its ratings and its trend.",
        depth="findings",
    ),
    Entry(
        "doses",
        "doses",
        "/drugs/{name}/doses",
        "Satisfaction and side effects by the dose that reviews state.",
        depth="findings",
    ),
    Entry(
        "rate",
        "rate",
        "/drugs/{name}/rate",
        "One side effect's or other finding's share, over time or by group.",
        depth="findings",
    ),
    Entry(
        "side_effect",
        "side-effect",
        "/side-effects/{name}/drugs",
        "The drugs whose reviewers most often report a side effect or a group of them.",
        "term",
    ),
    Entry(
        "side_by_side",
        "side-by-side",
        "/compare/findings",
        "Several drugs' side effects, reasons for stopping or topics.",
        "drugs",
        depth="findings",
    ),
    Entry(
        "compare",
        "compare",
        "/compare",
        "Drugs side by side, with intervals on the differences.",
        "drugs",
        depth="scores",
    ),
    Entry(
        "rank",
        "rank",
        "/conditions/{name}/drugs",
        "A condition's drugs, best rated first. A few glowing reviews cannot lead.",
        "condition",
        depth="scores",
    ),
)
