"""A file that is damaged or over a limit is refused with the cause."""

import gzip

import pandas as pd
import pytest
from support.saved_files import CSV, with_cell_at, zipped
from support.workbooks import workbook

import relook
from relook.core.importing import limits

REFUSED = {
    "picture.csv": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not what its name says"),
    "stray-byte.csv": (
        "text,label\nnaïve 🙂,ok\n".encode() + "café,ok\n".encode("cp1252"),
        "line 3 is not utf-8",
    ),
    "stray-cell.xlsx": (with_cell_at("Z1048576"), "row 1,048,576 and column 26.* is the limit"),
    "stray-cell.ods": (
        zipped(
            {
                "content.xml": '<table:table-row table:number-rows-repeated="999999"/>'
                '<table:table-row><table:table-cell table:number-columns-repeated="25"/>'
                '<table:table-cell office:value-type="string"/>'
            }
        ),
        "row 1,000,000 and column 26.* is the limit",
    ),
    "empty.csv": ("", "holds no rows"),
    "header-only.csv": ("text,label\n", "holds no rows"),
    "long-row.csv": ("text,label\nfine,ok\nwell, well,ok\n", "line 3 has 3 cells"),
    "open-quote.csv": ('text,label\nfine,ok\n"well,ok\nmore,ok\n', "line 3 has a quote"),
    "rounded.csv": ("id,text,label\n1.23457E+18,a,ok\n", "line 2 .* spreadsheet has rounded"),
    "rounded.xlsx": (
        workbook(S=[["id", "text"], [1.2345678901234568e18, "a"]]),
        "row 2 .* rounded",
    ),
    "cut.jsonl": ('{"text": "a"}\n{"text": "b\n', "line 2 is not valid JSON"),
    "strings.json": ('["a", "b"]', "record 1 is not an object"),
    "deep.json": ("[" * 100_000, "nests more than 32"),
    "deep.jsonl": ('{"text": "a", "m": ' + '{"a": ' * 40 + "1" + "}" * 41, "nests more than 32"),
    "long-text.csv": ("text,label\n" + "x" * 100_001 + ",ok\n", "line 2 has a text of 100,001"),
    "labels.csv": (
        "text,label\n" + "".join(f"p{n},{n / 7}\n" for n in range(101)),
        "limit is 100.*--map",
    ),
    "prose.csv": (
        "text,label,kind\n" + "".join(f"p{n},I think that it is {n},k\n" for n in range(20)),
        "looks like free text.*'kind'",
    ),
    "wide.csv": (",".join(f"c{n}" for n in range(2001)) + "\n1\n", "2,001 columns"),
    "nested.zip": (
        zipped({"b.zip": zipped({"c.zip": zipped({"x.csv": CSV})})}),
        "inside 2 archives, and the limit is 2",
    ),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-9], "damaged"),
    "text.xlsx": (CSV, "damaged"),
    "text.parquet": (CSV, "damaged"),
    "text.zip": (CSV, "damaged"),
    "slides.pdf": ("%PDF", "must end in"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_cause_and_nothing_left_behind(save, name):
    content, message = REFUSED[name]
    with pytest.raises(relook.RelookError, match=message):
        relook.import_data([save("good.csv", CSV), save(name, content)], "d")
    assert relook.list_datasets().empty


BIG = "text,label\n" + "a" * 30_000 + ",ok\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("big.csv", BIG),
        ("big.csv.gz", gzip.compress(BIG.encode())),
        ("big.zip", zipped({"a.csv": BIG[:15_000], "b.csv": BIG[:15_000]})),
        ("big.xlsx", workbook(S=[["text"], ["a" * 30_000]])),
        ("big.parquet", pd.DataFrame({"text": ["a" * 100] * 1000}).to_parquet()),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_the_size_limit_counts_unpacked_bytes(save, monkeypatch, name, content):
    monkeypatch.setattr(limits, "FILE_BYTES", 20_000)
    with pytest.raises(relook.RelookError, match="which is the limit"):
        relook.import_data(save(name, content), "d")
