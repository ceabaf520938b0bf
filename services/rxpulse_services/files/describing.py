"""How a file would be read, for a person to confirm or change. Nothing is stored, and no fault is raised."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Semaphore
from typing import Literal

from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import BusyError
from rxpulse_services.core.prefetch import prefetched
from rxpulse_services.core.questions import OpenQuestionError, Question
from rxpulse_services.records.columns import headings_in
from rxpulse_services.records.dates import DateOrder
from rxpulse_services.records.headings import ColumnField
from rxpulse_services.records.layout import EVERYTHING, Layout, ReadOptions
from rxpulse_services.tables.base import NoHeaderError
from rxpulse_services.tables.opening import format_of, sheets_of
from rxpulse_services.tables.source import Source

Purpose = Literal["import", "score"]
Use = Literal[ColumnField, "keep", "ignore"]

_SAMPLES = 3
_SAMPLE_LENGTH = 100
_PROCESSES = Semaphore(2)
_PATIENCE_SECONDS = 20


class DescribedColumn(BaseModel):
    name: str = Field(description="The heading, or `#3` for a third column without one.")
    samples: list[str]
    read_as: Use | None = Field(description="Null while a question about it is open.")


class FileDescription(BaseModel):
    columns: list[DescribedColumn] = []
    sheets: list[str] = []
    sheet: str | None = None
    scale: int | None = None
    date_order: DateOrder | None = None
    source: str | None = None
    saved_page: bool = Field(False, description="A WebMD page, which has no columns to choose.")
    questions: list[Question] = Field([], description="The file is not taken until these are answered.")
    warnings: list[str] = []
    error: str | None = Field(None, description="Why the file cannot be read with these options.")

    @property
    def ready(self) -> bool:
        return not self.questions and not self.error

    def with_names(self, options: ReadOptions) -> ReadOptions:
        """The same choices, by heading where they were by number, as a person would want them recorded."""
        names = {f"#{number}": column.name for number, column in enumerate(self.columns, 1)}

        def named(choice: str | list[str]) -> list[str]:
            return [names.get(name, name) for name in headings_in(choice)]

        columns = {field: named(choice) for field, choice in options.columns.items()}
        return options.model_copy(
            update={"columns": columns, "ignore": named(options.ignore), "keep": named(options.keep)}
        )


def describe_file(path: Path, options: ReadOptions, purpose: Purpose = "import") -> FileDescription:
    found = FileDescription()
    try:
        if purpose == "import" and format_of(Source(path)) == "html":
            return FileDescription(saved_page=True, source="webmd")
        found.sheets = sheets_of(path)
        _describe(_layout(path, options, purpose), purpose, found)
    except OpenQuestionError as error:
        found.questions = list(error.questions)
    except InvalidInputError as error:
        found.error = str(error)
        if options.columns or options.keep or options.ignore:
            # A wrong choice can be mended only with the columns in view.
            plain = options.model_copy(update={"columns": {}, "keep": [], "ignore": []})
            found.columns = (without := describe_file(path, plain, purpose)).columns
            found.sheet = without.sheet
    return found


def describe_apart(files: Sequence[tuple[Path, ReadOptions]], purpose: Purpose) -> list[FileDescription]:
    """In another process, so that a server spends neither its memory nor its interpreter on an upload."""
    if not _PROCESSES.acquire(timeout=_PATIENCE_SECONDS):
        raise BusyError("Other files are being previewed. Try again in a moment.")
    try:
        return list(prefetched(_describe_each, files, purpose))
    finally:
        _PROCESSES.release()


def _describe_each(files: Sequence[tuple[Path, ReadOptions]], purpose: Purpose) -> Iterator[FileDescription]:
    return (describe_file(path, options, purpose) for path, options in files)


def _layout(path: Path, options: ReadOptions, purpose: Purpose) -> Layout:
    wanted = EVERYTHING if purpose == "import" else frozenset[ColumnField]({"text"})
    try:
        return Layout(path, options, wanted)
    except NoHeaderError:
        return Layout(path, options, wanted, any_table=True)


def _describe(layout: Layout, purpose: Purpose, found: FileDescription) -> None:
    uses: dict[str, Use | None] = {
        name: None
        for question in layout.questions
        for answer in question.answers
        if answer.option == "ignore"
        for name in answer.values
    }
    uses |= {column.name: "keep" for column in layout.columns.kept}
    for field, columns in layout.used().items():
        if purpose == "import" or field == "text":
            uses |= {column.name: field for column in columns}
    found.columns = [
        DescribedColumn(
            name=column.name,
            samples=[_shortened(value) for value in [*dict.fromkeys(column.values)][:_SAMPLES]],
            read_as=uses.get(column.name, "ignore"),
        )
        for column in layout.columns.samples
    ]
    found.sheet, found.questions = layout.reading().sheet, layout.questions
    if purpose == "import":
        found.source, found.date_order, found.warnings = layout.source, layout.date_order, layout.warnings
        found.scale = layout.scale


def _shortened(value: str) -> str:
    value = " ".join(value.split())
    return value if len(value) <= _SAMPLE_LENGTH else f"{value[:_SAMPLE_LENGTH]}…"
