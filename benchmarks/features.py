"""The questions that `interfaces.py` asks, each in the terms of every interface that has it."""

from collections.abc import Callable, Sequence
from operator import methodcaller as call
from pathlib import Path
from typing import NamedTuple

TEXT = "It cleared my migraines in a week, though at first it made me dizzy and I could not sleep. " * 4


class Asked(NamedTuple):
    drug: str
    other: str
    rare: str
    condition: str
    effect: str
    review: int  # of the drug, and with the side effect


class Read(NamedTuple):
    work: str
    rest: str | None
    page: str | None
    python: Callable | None
    command: Sequence[object] | None
    counts: bool = True  # whether it is a statistic, which a write makes stale
    refused: bool = False


def reads(asked: Asked, folder: Path) -> list[Read]:
    drug, other, _, condition, effect, review = asked
    own, both, slip = f"/drugs/{drug}", f"drugs={drug}&drugs={other}", drug[:3] + drug[4:] + "x"

    def view(name: str, page: str | None = None) -> Read:
        return Read(
            name.capitalize(), f"/v1{own}/{name}", page, call(name.replace("-", "_"), drug), [name, drug]
        )

    def search(words: str) -> Read:
        path = f"/reviews?q={words}"
        return Read(
            f"Search `{words}`", f"/v1{path}", path, call("search", words, limit=100), ["search", words]
        )

    def listing(name: str, page: str | None = None, counts: bool = False) -> Read:
        return Read(f"List {name}", f"/v1/{name}", page, call(name), [name], counts)

    return [
        Read("Sentiment", f"/v1{own}/sentiment", None, call("sentiment", drug), ["drug", drug]),
        Read(
            "Breakdown",
            f"/v1{own}/breakdown?by=condition,sex",
            None,
            call("breakdown", drug, by="condition,sex"),
            ["drug", drug, "--by", "condition,sex"],
        ),
        view("trend"),
        view("side-effects", f"{own}/side-effects"),
        Read(
            "Side-effects, within conditions",
            f"/v1{own}/side-effects?against=condition",
            f"{own}/side-effects?against=condition",
            call("side_effects", drug, against="condition"),
            ["side-effects", drug, "--against", "condition"],
        ),
        *map(view, ("course", "topics", "doses")),
        Read(
            "Rate",
            f"/v1{own}/rate?of={effect}",
            f"{own}/rate?of={effect}",
            call("rate", drug, of=effect),
            ["rate", drug, "--of", effect],
        ),
        Read(
            "A side effect's drugs",
            f"/v1/side-effects/{effect}/drugs",
            f"/side-effects/{effect}",
            call("side_effect", effect),
            ["side-effect", effect],
        ),
        Read(
            "Side by side",
            f"/v1/compare/findings?{both}",
            None,
            call("side_by_side", [drug, other]),
            ["side-by-side", drug, other],
        ),
        Read(
            "Compare",
            f"/v1/compare?{both}",
            f"/compare?{both}",
            call("compare", [drug, other]),
            ["compare", drug, other],
        ),
        Read(
            "Rank",
            f"/v1/conditions/{condition}/drugs",
            f"/conditions/{condition}",
            call("rank", condition),
            ["rank", condition],
        ),
        Read(
            "A class's side effects",
            "/v1/drugs/SSRIs/side-effects",
            None,
            call("side_effects", "SSRIs"),
            ["side-effects", "SSRIs"],
        ),
        Read("The drug page", None, own, None, None),
        Read("The home page", None, "/", None, None),
        view("reviews", f"{own}/reviews")._replace(python=call("reviews", drug, limit=100)),
        *map(search, ("the", '"weight gain" OR dizz*')),
        listing("drugs", "/drugs", counts=True),
        listing("classes", "/classes", counts=True),
        listing("conditions", "/conditions", counts=True),
        Read("Suggest names", None, f"/suggestions?q={drug[:3]}", None, None, counts=False),
        Read(
            "Refuse a misspelling",
            f"/v1/drugs/{slip}/sentiment",
            f"/drugs/{slip}",
            call("sentiment", slip),
            ["drug", slip],
            counts=False,
            refused=True,
        ),
        Read(
            "Brief of two drugs",
            f"/v1/brief?{both}&format=docx",
            f"/v1/brief?{both}&format=html",
            call("brief", [drug, other], folder / "brief.docx"),
            ["brief", drug, other, "-o", folder / "brief.docx"],
            counts=False,
        ),
        Read(
            "Export a drug",
            f"/v1/reviews/export?set={drug}",
            None,
            call("export", folder / "reviews.csv", drug),
            ["export", drug, "-o", folder / "reviews.csv"],
            counts=False,
        ),
        Read("Analyse a text", None, None, call("analyse", [TEXT]), ["analyse", TEXT], counts=False),
        Read("One review", f"/v1/reviews/{review}", None, call("review", review), ["review", review]),
        Read(
            "Feed, 1,000",
            "/v1/changes?limit=1000",
            None,
            call("changes", limit=1000),
            None,
        ),
        listing("alerts"),
        listing("imports", "/operate/imports"),
        listing("corrections"),
        listing("webhooks", "/operate/webhooks"),
        Read("The operator's page", None, "/operate", None, None, counts=False),
    ]
