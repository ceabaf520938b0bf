"""What the parser finds on one page of reviews."""

from dataclasses import dataclass

from rxpulse_ml.text.repair import clean_text
from rxpulse_services.core.errors import ScrapeError
from rxpulse_services.records.review import Review

SOURCE = "webmd"
# A whole page on which one of these is empty means that the site has changed.
FIELDS = (
    "site_id",
    "text",
    "effectiveness",
    "ease_of_use",
    "satisfaction",
    "condition",
    "age",
    "sex",
    "role",
    "time_on_drug",
)


class UnreadablePageError(ScrapeError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The page cannot be read: {cause}. WebMD may have changed its layout.")
        self.cause = cause


@dataclass(frozen=True)
class ReviewPage:
    name: str  # such as "Praluent (alirocumab)"
    ingredients: list[str]
    brands: list[str]
    total: int | None  # the site's count over all pages
    reviews: list[Review]


def comment_text(raw: str) -> str:
    """The site writes "None" for a review without a comment."""
    text = clean_text(raw)
    return "" if text == "None" else text
