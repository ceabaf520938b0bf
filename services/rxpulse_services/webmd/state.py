"""Reviews from the JSON that a page embeds: the only source of ids and times."""

import json
import re
from datetime import datetime, time
from typing import Any

from rxpulse_ml.text.repair import clean_text
from rxpulse_services.records import vocabulary
from rxpulse_services.records.review import Review
from rxpulse_services.webmd.cards import stars_of
from rxpulse_services.webmd.page import SOURCE, ReviewPage, UnreadablePageError, comment_text

_START = re.compile(r"window\.__INITIAL_STATE__\s*=\s*(?=\{)")


def read_state(html: str) -> ReviewPage:
    """Everything but sex and role, which the JSON has wrong on every review."""
    if not (start := _START.search(html)):
        raise UnreadablePageError("it has no embedded JSON")
    try:
        state, _ = json.JSONDecoder().raw_decode(html, start.end())
        drug = state.get("all_reviews") or state["drugs_data"]
        total = drug.get("total_review")
        groups = drug.get("drug_review_nimvs") or [{}]
        return ReviewPage(
            name=clean_text(drug.get("drug_name") or ""),
            ingredients=_names(drug.get("generic_names")),
            brands=_names(drug.get("common_brand_name")),
            total=None if total in (None, "") else int(str(total).replace(",", "")),
            reviews=[_review(entry) for entry in groups[0].get("review_nimvs") or []],
        )
    except KeyError as error:
        raise UnreadablePageError(f"its embedded JSON lacks {error}") from None
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise UnreadablePageError("its embedded JSON has another shape") from None


def _review(entry: dict[str, Any]) -> Review:
    posted = datetime.strptime(entry["DatePosted"], "%m/%d/%Y %I:%M:%S %p")
    text = comment_text(entry["UserExperience"] or "")
    ratings = [stars_of(entry[f"RatingCriteria{number}"]) for number in (1, 2, 3)]
    return Review(
        source=SOURCE,
        text=text,
        site_id=clean_text(str(entry["userReviewId"] or ""))[:64] or None,
        day=posted.date(),
        posted_at=None if posted.time() == time.min else posted,
        scale=5 if any(ratings) else None,
        effectiveness=ratings[0],
        ease_of_use=ratings[1],
        satisfaction=ratings[2],
        age=vocabulary.age_band(entry.get("AgeRange") or ""),
        time_on_drug=vocabulary.time_on_drug(entry.get("TimeRange") or ""),
        condition=clean_text(entry.get("SecondaryName_s") or "") or None,
        helpful_votes=min(abs(int(entry.get("FoundHelpfulCount") or 0)), 10**9),
    )


def _names(entries: Any) -> list[str]:
    """Each entry is an object with a name, that object as JSON text, or the bare name."""
    names = []
    for entry in [entries] if isinstance(entries, str) else entries or []:
        if isinstance(entry, str) and entry.lstrip().startswith("{"):
            entry = json.loads(entry)
        names.append(clean_text(entry if isinstance(entry, str) else entry.get("name") or ""))
    return [name for name in dict.fromkeys(names) if name]
