"""The XML parts of a workbook, read as streams and within limits.

openpyxl builds an object for every style, string and cell of a row before anyone can count them.
"""

import mmap
import posixpath
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import cell_text
from rxpulse_services.tables.limits import (
    MAX_DEPTH,
    MAX_ROW_LENGTH,
    VALUE_COST,
    check_columns,
    too_deep,
    too_large,
    too_long,
)
from rxpulse_services.tables.source import Source

_MAX_CELLS = 16_384  # in a row, as in Excel
_MAX_ENTRIES = 100_000  # styles, sheets or links; Excel stops at 65,490 styles
_MAX_STRINGS = 10_000_000

Attributes = dict[str, str]


class Sheet(NamedTuple):
    part: str
    visible: bool


class SheetRow(NamedTuple):
    number: int
    cells: list[str]  # up to the last that is filled
    starts: list[tuple[int, int]]  # each cell's column from 1, and where it starts in the part
    end: int  # where the row's closing tag starts
    prefix: str  # of its tags, such as "x:"


class _SmallReads(BufferedReader):
    """zipfile reads the list of parts in one piece, and makes an object of each."""

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > MAX_ROW_LENGTH:
            raise too_long("its list of parts")
        return super().read(size)


@contextmanager
def open_workbook(source: Source) -> Iterator["Workbook"]:
    with ExitStack() as stack:
        file = stack.enter_context(source.seekable())
        with _as_damage():
            archive = ZipFile(_SmallReads(open(file.fileno(), "rb", 0, closefd=False)))  # noqa: SIM115
            book = Workbook(source, archive, stack.enter_context(TemporaryFile()))
        yield book


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except InvalidInputError:
        raise
    except Exception:  # zip, XML and the values in it fail with a dozen kinds of error
        raise InvalidInputError(
            "The file is not a whole XLSX workbook. Save it again, or unzip it."
        ) from None


class Workbook:
    def __init__(self, source: Source, archive: ZipFile, scratch: IO[bytes]) -> None:
        self.archive, self._source, self._scratch = archive, source, scratch
        self._elements = self._bytes = self._characters = 0
        self._prefix = ""
        source.check_size(sum(entry.file_size for entry in archive.infolist()))
        if {entry.compress_type for entry in archive.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
            raise ValueError("other methods unpack without a bound")
        [main] = (part for kind, part in self._links("").values() if kind == "officeDocument")
        links = self._links(main)
        usual = {kind: f"xl/{kind}.xml" for kind in ("styles", "sharedStrings")}
        parts = usual | dict(links.values())
        self._parts = {kind: part for kind, part in parts.items() if part in archive.NameToInfo}
        self.sheets: dict[str, Sheet] = {}
        self._epoch = WINDOWS_EPOCH
        for name, about in self._entries(main, "sheets and names"):
            if name == "workbookPr" and about.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            elif name == "sheet" and "name" in about:
                link = next((value for key, value in about.items() if key.endswith(":id")), "")
                if link in links and links[link][0] == "worksheet":
                    self.sheets[about["name"]] = Sheet(
                        links[link][1], about.get("state", "visible") == "visible"
                    )
        self._string_ends = array("Q", [0])
        self._strings: bytes | mmap.mmap = b""
        self._date_styles: set[str] = set()

    def load_values(self) -> None:
        """What the cells refer to. Without it their places can be read, but not what they say."""
        with _as_damage():
            if "styles" in self._parts:
                self._load_styles(self._parts["styles"])
            if "sharedStrings" in self._parts:
                self._load_strings(self._parts["sharedStrings"])

    def rows(self, sheet: str, values: bool = True) -> Iterator[SheetRow]:
        found: list[SheetRow] = []
        cells: list[str] = []
        starts: list[tuple[int, int]] = []
        cell: Attributes = {}
        number = column = length = 0

        def start(name: str, about: Attributes, position: int) -> None:
            nonlocal cells, starts, cell, number, column, length
            if name == "c":
                cell, letters = about, about.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                starts.append((column, position))
                if len(starts) > _MAX_CELLS:
                    raise too_large(f"row {number:,} has more than {_MAX_CELLS:,} cells")
            elif name == "row":
                cells, starts, column, length = [], [], 0, 0
                number = int(float(about.get("r", number + 1)))

        def end(name: str, text: str, position: int) -> None:
            nonlocal length
            if name == "c" and text and values and (text := self._value(text, cell)):
                check_columns(column)
                cells.extend([""] * (column - len(cells)))
                cells[column - 1] = text
                if (length := length + len(text)) > MAX_ROW_LENGTH:
                    raise too_long(f"row {number:,}")
            elif name == "row":
                # A repeated string is stored once, so only reading shows the true size.
                self._characters += length + len(cells)
                self._source.check_size(self._characters)
                found.append(SheetRow(number, cells, starts, position, self._prefix))

        with _as_damage():
            for _ in self._parse(self.sheets[sheet].part, start, end):
                yield from found
                found.clear()

    def _value(self, text: str, cell: Attributes) -> str:
        match cell.get("t", "n"):
            case "s":
                index = int(text)
                return self._strings[self._string_ends[index] : self._string_ends[index + 1]].decode()
            case "n" if cell.get("s", "0") in self._date_styles:
                try:
                    return cell_text(from_excel(float(text), self._epoch))
                except (OverflowError, ValueError):
                    return text
            case "n":
                return text if text.isdigit() else cell_text(float(text))
            case "b":
                return str(text in ("1", "true"))
            case "d":
                return cell_text(from_ISO8601(text))
        return _unescaped(text)

    def _load_styles(self, part: str) -> None:
        formats = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        section, count = "", 0
        for name, about in self._entries(part, "styles", counted="xf"):
            if name in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = name
            elif (section, name) == ("numFmts", "numFmt"):
                formats[about["numFmtId"]] = about["formatCode"][:255]
            elif (section, name) == ("cellXfs", "xf"):
                if is_date_format(formats.get(about.get("numFmtId", ""), "")):
                    self._date_styles.add(str(count))
                count += 1

    def _load_strings(self, part: str) -> None:
        """Into a file: they are nearly all of a workbook's text."""
        ends = self._string_ends

        def end(name: str, text: str, _: int) -> None:
            if name == "si":
                ends.append(ends[-1] + self._scratch.write(_unescaped(text).encode()))

        for _ in self._parse(part, lambda *_: None, end):
            if len(ends) > _MAX_STRINGS:
                raise too_large(f"it has more than {_MAX_STRINGS:,} different texts", "Save it as CSV.")
        if ends[-1]:
            self._scratch.flush()
            self._strings = mmap.mmap(self._scratch.fileno(), 0, access=mmap.ACCESS_READ)

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to."""
        folder, name = posixpath.split(part)
        return {
            about["Id"]: (
                posixpath.basename(about["Type"]),
                posixpath.normpath(posixpath.join("/", folder, about["Target"])).lstrip("/"),
            )
            for _, about in self._entries(posixpath.join(folder, "_rels", f"{name}.rels"), "parts")
            if "Id" in about
        }

    def _entries(self, part: str, what: str, counted: str = "") -> Iterator[tuple[str, Attributes]]:
        """Every element of a part that is small in a real workbook."""
        found: list[tuple[str, Attributes]] = []
        count = 0
        for _ in self._parse(part, lambda name, about, _: found.append((name, about)), lambda *_: None):
            count += sum(name == (counted or name) for name, _ in found)
            if count > _MAX_ENTRIES:
                raise too_large(f"it has more than {_MAX_ENTRIES:,} {what}", "Save it as CSV.")
            yield from found
            found.clear()

    def _parse(
        self, part: str, start: Callable[[str, Attributes, int], None], end: Callable[[str, str, int], None]
    ) -> Iterator[None]:
        """Pauses after each block. `end` gets the text of a cell or a shared string."""
        parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        path: list[str] = [""]
        text = ""

        def on_start(name: str, about: Attributes) -> None:
            self._elements += 1
            path.append(name := name.rpartition(":")[2])
            if len(path) > MAX_DEPTH:
                raise too_deep()
            start(name, about, parser.CurrentByteIndex)

        def on_text(more: str) -> None:
            nonlocal text
            if path[-1] == "v" or (path[-1] == "t" and path[-2] != "rPh"):  # rPh spells out a pronunciation
                text += more

        def on_end(tag: str) -> None:
            nonlocal text
            name = path.pop()
            if name in ("c", "si", "row"):
                self._prefix = tag.removesuffix(name)
                end(name, text, parser.CurrentByteIndex)
                text = ""

        def on_doctype(*_: object) -> None:
            raise ValueError("a workbook declares no entities")

        parser.StartElementHandler, parser.EndElementHandler = on_start, on_end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = on_text, on_doctype
        with self.archive.open(part) as content:
            while block := content.read(2**16):
                parser.Parse(block)
                self._bytes += len(block)
                self._source.check_size(max(self._bytes, self._elements * VALUE_COST * 2))
                if (
                    len(text) > MAX_ROW_LENGTH
                    or content.tell() - parser.CurrentByteIndex > 2 * MAX_ROW_LENGTH
                ):
                    raise too_long("a cell or a tag")
                yield
        parser.Parse(b"", True)
        yield


def _unescaped(text: str) -> str:
    """Excel writes a carriage return as _x000D_."""
    return cell_text(unescape(text)) if "_x" in text else text
