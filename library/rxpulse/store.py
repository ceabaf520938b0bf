"""A store of reviews, and the questions that it answers."""

import warnings
from collections.abc import Callable
from datetime import date
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Concatenate

from rxpulse.keywords import checked
from rxpulse.sync import changes_table, items_of
from rxpulse.table import Table
from rxpulse.texts import analyse_with
from rxpulse.views import Subject, Views
from rxpulse.webhooks import Webhooks
from rxpulse_services.alerts.listing import Alert, list_alerts
from rxpulse_services.brief.composing import BriefQuery
from rxpulse_services.brief.writing import write_brief
from rxpulse_services.core.paging import DEFAULT_LIMIT, EVERY_ROW, Page, Paging
from rxpulse_services.core.settings import Settings, load_settings
from rxpulse_services.drugs import (
    breakdown,
    compare,
    course,
    directory,
    doses,
    rank,
    rate,
    sentiment,
    side_by_side,
    side_effect,
    side_effects,
    topics,
    trend,
)
from rxpulse_services.drugs.classes import ListedClass, list_classes
from rxpulse_services.drugs.conditions import ListedCondition, list_conditions
from rxpulse_services.drugs.matches import Matches, search_reviews
from rxpulse_services.drugs.needs import Need
from rxpulse_services.drugs.rows import page_table
from rxpulse_services.files import describing, exporting, importing
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.jobs.catching_up import catch_up
from rxpulse_services.models.loading import LoadedModels
from rxpulse_services.names.condition_corrections import (
    ConditionName,
    correct_condition,
    undo_condition_correction,
)
from rxpulse_services.names.mapping import DrugName, correct_name, show_name, undo_correction
from rxpulse_services.reviews.browse import ListedReview, Ordered, Sort, get_review
from rxpulse_services.reviews.corrections import Correction, correct_finding, list_corrections
from rxpulse_services.reviews.feed import Changes, list_changes
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.imports import Import, list_imports
from rxpulse_services.reviews.moderation import erase_review
from rxpulse_services.reviews.pushing import PushResult, erase_pushed, push_reviews
from rxpulse_services.reviews.selection import select_all, select_subject
from rxpulse_services.reviews.texts import Result
from rxpulse_services.reviews.undoing import Part, Undone, undo_import
from rxpulse_services.startup import open_store
from rxpulse_services.tables.writing import Table as Rows

FilePath = str | PathLike[str]


def open(folder: FilePath | None = None) -> "Store":
    """The store in `folder`, which is made if it is new. By default, the one that the commands use."""
    settings = load_settings()
    if folder is not None:
        # A folder that is named holds its own database, whatever the environment says.
        settings = Settings(data_dir=Path(folder), database_url=None, broker_url=None, s3_url=None)
    return Store(settings)


class Store(Views, Webhooks):
    """Every view takes the filters as keywords, such as `sex="female"` or `since="2020-01-01"`."""

    sentiment: Callable[Concatenate[str, ...], Table[sentiment.Sentiment]]
    breakdown: Callable[Concatenate[str, ...], Table[breakdown.Breakdown]]
    trend: Callable[Concatenate[str, ...], Table[trend.Trend]]
    side_effects: Callable[Concatenate[str, ...], Table[side_effects.SideEffects]]
    course: Callable[Concatenate[str, ...], Table[course.Course]]
    topics: Callable[Concatenate[str, ...], Table[topics.Topics]]
    doses: Callable[Concatenate[str, ...], Table[doses.Doses]]
    rate: Callable[Concatenate[str, ...], Table[rate.Rate]]
    side_effect: Callable[Concatenate[str, ...], Table[side_effect.ReportingDrugs]]
    side_by_side: Callable[Concatenate[list[str], ...], Table[side_by_side.SideBySide]]
    compare: Callable[Concatenate[list[str], ...], Table[compare.Comparison]]
    rank: Callable[Concatenate[str, ...], Table[rank.Ranking]]

    def __init__(self, settings: Settings) -> None:
        self._store = open_store(settings)

    def __repr__(self) -> str:
        return f"rxpulse.open({str(self._store.settings.data_dir)!r})"

    def import_file(self, path: FilePath, **options: Any) -> importing.ImportSummary:
        """Store a file's reviews. The options are those of `rxpulse import`, such as `drug=` or `scale=`."""
        return importing.import_file(self._store, Path(path).expanduser(), checked(ImportOptions, options))

    def add(self, reviews: Any, source: str = "python") -> Table[list[PushResult]]:
        """Add or replace reviews under your own ids: dicts, or a pandas or Polars frame.

        Each has `id` and `drug`, and a `text` or a rating such as `satisfaction`. The table has each one's
        `outcome`, and the `error` of one that is rejected.
        """
        results = push_reviews(self._store, source, items_of(reviews))
        if errors := [one["error"] for one in results if one["error"]]:
            message = f"{len(errors):,} of {len(results):,} reviews were rejected. The first: {errors[0]}"
            warnings.warn(message, stacklevel=2)
        return Table(Rows.of([*map(dict, results)], list(PushResult.__annotations__)), results)

    def changes(self, cursor: str | None = None, *, limit: int | None = None) -> Table[Changes]:
        """The reviews that have changed or gone since `cursor`, or all. Go on from `answer.next_cursor`."""
        most = _most(limit)
        catch_up(self._store)
        return changes_table(list_changes(self._store, most, cursor))

    def review(self, review_id: int) -> ListedReview:
        """One review, with its findings."""
        catch_up(self._store)
        return get_review(self._store, int(review_id))

    def describe_file(self, path: FilePath, **options: Any) -> describing.FileDescription:
        """What `import_file` would read each column as, and any open question. Nothing is stored."""
        return describing.describe_file(Path(path).expanduser(), checked(ImportOptions, options))

    def imports(self) -> Table[Page[Import]]:
        """Every imported file, scrape and day of pushes, newest first, with its options and counts."""
        page = list_imports(self._store, EVERY_ROW)
        rows = [one.model_dump(mode="json") | {"options": one.shown_options} for one in page.items]
        return Table(Rows.of(rows, list(Import.model_fields)), page)

    def undo(self, import_id: int, **part: Any) -> Undone:
        """Take an import back. Of an `earlier` one, `drug=` or `without_text=True` takes only a part."""
        return undo_import(self._store, import_id, checked(Part, part))

    def export(self, path: FilePath, *sets: str, with_flagged: bool = False) -> exporting.Exported:
        """Write the reviews of some drugs, collections or data sets, or else all, to a file."""
        return exporting.export_reviews(self._store, Path(path).expanduser(), sets, with_flagged=with_flagged)

    def analyse(
        self,
        texts: Any,
        *,
        column: str = "text",
        drug: str | None = None,
        condition: str | None = None,
        model: str = "production",
    ) -> Table[list[Result]]:
        """Like `rxpulse.analyse`, with any of this store's aliases or versions. Nothing is stored."""
        return analyse_with(self._models.get(model), texts, column, drug, condition)

    def brief(self, drugs: str | list[str], path: FilePath, /, **filters: Any) -> Path:
        """Write a few pages on one to six drugs to a `.docx` or `.html` file, and return its path."""
        query, file = checked(BriefQuery, filters | {"drugs": drugs}), Path(path).expanduser()
        with self._answering(query.need):
            write_brief(self._store, query, file)
        return file

    def reviews(
        self, name: str, /, *, sort: Sort = "date", limit: int | None = None, **filters: Any
    ) -> Table[None]:
        """The reviews behind a number: give the same filters. Newest first, or with `sort="helpful"`."""
        chosen, sort = checked(Filters, filters), checked(Ordered, {"sort": sort}).sort
        self._prepare(Need("findings", [name]))
        return Table(
            exporting.selection_table(select_subject(self._store, name, chosen), sort, _most(limit)), None
        )

    def search(
        self, *words: str, sort: Sort = "date", limit: int | None = None, **filters: Any
    ) -> Table[Matches]:
        """The reviews of all drugs that meet each of `words`, such as `"cost OR insurance -coupon"`.

        The table has all, or the first `limit`. Its `answer` counts all, and marks the first 100's matches.
        """
        chosen, sort = checked(Filters, filters), checked(Ordered, {"sort": sort}).sort
        chosen = checked(Filters, filters | {"q": [*words, *chosen.q]})
        catch_up(self._store)
        found = search_reviews(self._store, chosen, DEFAULT_LIMIT, sort=sort)
        if found.provisional:  # its rows cannot say so
            warnings.warn(found.notice, stacklevel=2)
        return Table(exporting.selection_table(select_all(self._store, chosen), sort, _most(limit)), found)

    def correct(self, review_id: int, kind: str, value: str, *, wrong: bool = True) -> None:
        """Stop counting a review's finding, as in `correct(7, "side_effect", "nausea")`, or undo that."""
        catch_up(self._store)
        correct_finding(self._store, int(review_id), kind, value, wrong=wrong)

    def erase(self, review_id: int | str, *, source: str | None = None) -> list[int]:
        """Remove a review for good; with `source=`, by your own id. Returns its id and its reposts'."""
        if source is not None:
            return erase_pushed(self._store, source, str(review_id))
        return erase_review(self._store, int(review_id))

    def correct_name(self, name: str, drug: str | None) -> DrugName:
        """File a name under another drug, or with None undo that. Stored reviews move at once."""
        if drug is None:
            undo_correction(self._store, name)
            return show_name(self._store, name)
        return correct_name(self._store, *(checked(Subject, {"name": one}).name for one in (name, drug)))

    def corrections(self) -> Table[Page[Correction]]:
        """The findings that are marked as wrong, newest first."""
        return _listed(list_corrections(self._store, EVERY_ROW))

    def drugs(self, part: str = "") -> Table[Page[directory.ListedDrug]]:
        """The drugs that have reviews, and whose name or brand contains `part`."""
        return _listed(directory.list_drugs(self._store, part, EVERY_ROW))

    def classes(self, part: str = "") -> Table[Page[ListedClass]]:
        """The classes and your collections that have reviews, and whose name or member contains `part`."""
        return _listed(list_classes(self._store, part, EVERY_ROW))

    def conditions(self, part: str = "") -> Table[Page[ListedCondition]]:
        """The conditions that have reviews, and whose name, synonym or label contains `part`."""
        return _listed(list_conditions(self._store, part, EVERY_ROW))

    def correct_condition(self, name: str, condition: str | None) -> ConditionName:
        """Count a label as another condition, or with None undo that. Every answer follows at once."""
        if condition is None:
            return undo_condition_correction(self._store, name)
        return correct_condition(self._store, name, condition)

    def alerts(self, drug: str | None = None, *, since: date | str | None = None) -> Table[Page[Alert]]:
        """Early warnings, newest first: all, or those raised `since` a day."""
        first_day = checked(Filters, {"since": since}).since
        catch_up(self._store)
        return _listed(list_alerts(self._store, drug, EVERY_ROW, since=first_day))

    @cached_property
    def _models(self) -> LoadedModels:
        return LoadedModels(self._store)


def _most(limit: int | None) -> int:
    return EVERY_ROW if limit is None else checked(Paging, {"limit": limit}).limit


def _listed(page: Page[Any]) -> Table[Page[Any]]:
    return Table(page_table(page), page)
