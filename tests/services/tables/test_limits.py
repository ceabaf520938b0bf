"""Small files that unpack to very much. One process reads them all, under a memory cap."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import nullcontext
from functools import cache

import pyarrow
import pytest
from openpyxl import Workbook
from pyarrow import parquet

from rxpulse_services.tables import xlsx_parts
from rxpulse_services.tables.limits import TooLargeError
from rxpulse_services.tables.opening import open_table

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="Only Linux caps and reports memory this way."
)

MB = 2**20
READER = """
import json, re, resource, sys, time
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))  # counts what is only reserved, too
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.opening import open_table

found = {}
for path in sorted(Path(sys.argv[1]).iterdir()):
    start = time.process_time()
    try:
        table = open_table(path, lambda rows: next((n for n, row in enumerate(rows) if "text" in row), None))
        message = f"{sum(1 for _ in table)} rows"
    except InvalidInputError as error:
        message = str(error)
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    found[path.name] = message, time.process_time() - start, peak
print(json.dumps(found))
"""


def packed(start, repeated, count, end=b""):
    """A gzip file may be several in a row, so a megabyte is packed only once."""
    per_part = max(MB // len(repeated), 1)
    parts, rest = divmod(count, per_part)
    return (
        gzip.compress(start)
        + gzip.compress(repeated * per_part) * parts
        + gzip.compress(repeated * rest + end)
    )


def workbook(part, content):
    book = Workbook()
    book.active.append(["text"])
    book.save(plain := io.BytesIO())
    parts = {name: zipfile.ZipFile(plain).read(name) for name in zipfile.ZipFile(plain).namelist()}
    parts["xl/sharedStrings.xml"] = b"<sst><si><t>" + b"a" * 30_000 + b"</t></si></sst>"
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, original in parts.items():
            archive.writestr(name, content if part in name else original)
    return file.getvalue()


def sheet(rows):
    header = b'<row><c t="str"><v>text</v></c></row>'
    return workbook("sheet1.xml", b"<worksheet><sheetData>" + header + rows + b"</sheetData></worksheet>")


def many_parts(count):
    with zipfile.ZipFile(file := io.BytesIO(sheet(b"")), "a") as archive:
        for number in range(count):
            archive.writestr(f"{number:0200}", b"")
    return file.getvalue()


@cache
def wide_page():
    """30 MB that pack to a fiftieth, which is within the limit on the whole."""
    return pyarrow.array([random.Random(0).randbytes(MB * 6 // 10) + bytes(30 * MB)])


def as_parquet(columns, **options):
    parquet.write_table(pyarrow.table(columns), file := io.BytesIO(), compression="zstd", **options)
    return file.getvalue()


def repeated(text, count):
    return pyarrow.DictionaryArray.from_arrays([0] * count, [text])


def nested_type(depth):
    return pyarrow.struct({"a": nested_type(depth - 1)}) if depth else pyarrow.int8()


def one_list(values):
    return pyarrow.ListArray.from_arrays([0, len(values)], values)


DEEP = b"[" * 100_000 + b"]" * 100_000
SHARED = b'<c t="s"><v>0</v></c>'
BOMBS = {
    "json nesting": (lambda: gzip.compress(b'[{"text": "a", "b": ' + DEEP + b"}]"), "64 levels"),
    "json of lists only": (lambda: gzip.compress(DEEP), "64 levels"),
    "json nesting beside the list": (lambda: b'{"b": ' + DEEP + b', "c": [{"text": "a"}]}', "64 levels"),
    "json lines nesting": (lambda: b'{"text": "a"}\n{"b": ' + DEEP[99_900:100_100] + b"}", "64 levels"),
    "json values": (lambda: packed(b'[{"text": "a", "b": [', b"{},", 20 * 10**6, b"0]}]"), "100,000 values"),
    "json lines values": (lambda: b'{"text": "a"}\n{"b": [' + b"0," * 200_000 + b"0]}", "100,000 values"),
    "json string": (lambda: packed(b'[{"text": "', b"a", 60 * MB, b'"}]'), "1 MB"),
    "json record": (lambda: packed(b'[{"text": [', b'"' + b"a" * 999 + b'",', 9999, b"0]}]"), "1 MB"),
    "json keys": (lambda: json.dumps([{f"k{n}": 1} for n in range(2000)]).encode(), "1,000 columns"),
    "json long key": (lambda: json.dumps([{"k" * 500_000: {"a": 1}}]).encode(), "1,000 characters"),
    "csv columns": (lambda: b"text" + b",c" * 100_000 + b"\na\n", "1,000 columns"),
    "csv columns under a title": (lambda: b"Title\ntext" + b"," * 100_000 + b"\na\n", "1,000 columns"),
    "csv line": (lambda: packed(b"text\n", b"a", 60 * MB), "1 MB"),
    "csv row of many lines": (lambda: packed(b"text,b\n", b'"\n"' + b"," * 999, 60_000), "1 MB"),
    "csv empty lines": (lambda: packed(b"text\n", b"\n", 60 * MB), "64 MB"),
    "csv short rows": (lambda: packed(b"text" + b",c" * 999 + b"\n", b"a,b\n", 10**6), "64 MB"),
    "gzip": (lambda: packed("text\né".encode(), b"a" * 999 + b"\n", 5 * 10**6), "100 times"),
    "xlsx size": (lambda: workbook("theme", bytes(65 * MB)), "64 MB"),
    "xlsx styles": (lambda: workbook("styles", b"<a><cellXfs>" + b"<xf/>" * 10**6), "100,000 styles"),
    "xlsx cells": (lambda: sheet(b"<row>" + b"<c/>" * 10**6 + b"</row>"), "16,384 cells"),
    "xlsx columns": (lambda: sheet(b'<row><c r="XFD2"><v>1</v></c></row>'), "1,000 columns"),
    "xlsx strings": (lambda: workbook("sharedStrings", b"<sst>" + b"<si/>" * 2 * 10**6), "64 MB"),
    "xlsx long string": (lambda: workbook("sharedStrings", b"<sst><si><t>" + b"a" * 4 * MB), "1 MB"),
    "xlsx string in each row": (lambda: sheet((b"<row>" + SHARED + b"</row>") * 9999), "64 MB"),
    "xlsx string in each cell": (lambda: sheet(b"<row>" + SHARED * 999 + b"</row>"), "1 MB"),
    "xlsx nesting": (lambda: sheet(b"<a>" * 10**6), "64 levels"),
    "xlsx list of parts": (lambda: many_parts(6000), "its list of parts is longer than 1 MB"),
    "xlsx tag": (lambda: sheet(b'<row a="' + b"a" * 4 * MB), "1 MB"),
    "parquet dictionary": (
        lambda: as_parquet({"text": repeated("a" * 4 * MB, 500)}, store_schema=False),
        "1 MB",
    ),
    "parquet many rows": (lambda: as_parquet({"text": repeated("a" * (MB - 9), 5000)}), "64 MB"),
    "parquet list of one text": (
        lambda: as_parquet({"text": one_list(repeated("a" * (MB - 9), 5000))}, store_schema=False),
        "64 MB",
    ),
    "parquet page": (lambda: as_parquet({"text": ["a" * 65 * MB]}, use_dictionary=False), "64 MB"),
    "parquet pages together": (
        lambda: as_parquet({f"c{n}": wide_page() for n in range(9)}, use_dictionary=False),
        "256 MB",
    ),
    "parquet footer": (lambda: b"PAR1" + bytes(9 * MB) + (9 * MB).to_bytes(4, "little") + b"PAR1", "8 MB"),
    "parquet values": (lambda: as_parquet({"text": one_list(pyarrow.repeat(0, 10**6))}), "100,000 values"),
    "parquet columns": (lambda: as_parquet({f"c{n}": [1] for n in range(1001)}), "1,000 columns"),
    "parquet nesting": (
        lambda: as_parquet({"text": pyarrow.nulls(1, nested_type(70))}, store_schema=False),
        "64 levels",
    ),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bombs")
    for name, (make, _) in BOMBS.items():
        (folder / name).write_bytes(make())
    return json.loads(subprocess.check_output([sys.executable, "-c", READER, folder]))


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_quickly_by_the_name_of_its_limit(outcomes, name):
    message, seconds, megabytes = outcomes[name]
    assert BOMBS[name][1] in message
    assert seconds < 5 and megabytes < 500


@pytest.mark.parametrize(("gigabytes", "refused"), [(7, False), (9, True)])
def test_no_file_unpacks_past_8_gb_however_large_it_is(tmp_path, gigabytes, refused):
    """A hole makes it 200 MB long, and its list of parts claims the rest."""
    with (path := tmp_path / "large.xlsx").open("wb") as file:
        file.write(content := sheet(b""))
        file.seek(200 * MB)
        with zipfile.ZipFile(file, "w") as archive, zipfile.ZipFile(io.BytesIO(content)) as parts:
            for name in parts.namelist():
                archive.writestr(name, parts.read(name))
            archive.getinfo("xl/theme/theme1.xml").file_size = gigabytes * 2**30
    with pytest.raises(TooLargeError, match="8,192 MB") if refused else nullcontext():
        assert open_table(path, lambda rows: 0).header == ["text"]


def test_a_workbooks_texts_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_parts, "_MAX_STRINGS", 1000)  # ten million take half a minute to parse
    (path := tmp_path / "texts.xlsx").write_bytes(workbook("sharedStrings", b"<sst>" + b"<si/>" * 1001))
    with pytest.raises(TooLargeError, match="more than 1,000 different texts"):
        open_table(path, lambda rows: 0)
