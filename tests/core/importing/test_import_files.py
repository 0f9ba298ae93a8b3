"""However a file was saved, it gives the same dataset as the clean one, or a clear refusal."""

import gzip
import io
import json
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from support.data import ballots, stored
from support.workbooks import workbook

import relook
from relook.core.importing import limits

ROWS = [
    ("1234567890123456789", 'It’s £5, naïve; "really"', "ann", "0.5"),
    ("1234567890123456789", 'It’s £5, naïve; "really"', "bob", "1"),
    ("007", "NA", "ann", "1"),
    ("3", "42", "bob", "0"),
    ("4", "two\nlines", "ann", "0"),
]
CLEAN = pd.DataFrame(ROWS, columns=["id", "text", "annotator", "label"])
CSV = CLEAN.to_csv(index=False)
JSONL = CLEAN.to_json(orient="records", lines=True, force_ascii=False)
SHOUTED = CLEAN.rename(
    columns={"id": " ID", "text": "Text ", "annotator": "Worker ID", "label": "LABEL"}
)
COMMAS = CLEAN.assign(label=CLEAN.label.astype(float).astype(str).str.replace(".", ","))


def grid(frame):
    return [list(frame.columns), *frame.values.tolist()]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def merged_workbook():
    content = io.BytesIO()
    CLEAN.set_index(["id", "text", "annotator"]).to_excel(content, merge_cells=True)
    return content.getvalue()


SAVED = {
    "merged.xlsx": merged_workbook(),
    "clean.csv": CSV,
    "upper.CSV": CSV,
    "tabs.tsv": CLEAN.to_csv(index=False, sep="\t"),
    "tabs.csv": CLEAN.to_csv(index=False, sep="\t"),
    "pipes.txt": CLEAN.to_csv(index=False, sep="|"),
    "decimal-commas.csv": COMMAS.to_csv(index=False, sep=";"),
    "sep-line.csv": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "title.csv": "Batch 7,,,\nExported,Monday,,\n,,,\n" + CSV,
    "full-title.csv": "Batch 7,Kim,Monday,Annotator,Draft\n" + CSV,
    "blank-lines.csv": "\n" + CSV.replace("\n007", "\n\n,,,\n  \n007") + "\n\n",
    "repeated-header.csv": CSV.replace("\n007", "\nid,text,annotator,label\n007"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "nul.csv": CSV.replace("really", "rea\0lly"),
    "cr.csv": CSV.replace("\n", "\r"),
    "case.csv": SHOUTED.to_csv(index=False),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "windows.csv": CSV.encode("cp1252"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "mac.zip": zipped(
        {"a/x.csv": CSV, "__MACOSX/a/._x.csv": "\0\5", "README.txt": "Hello", "x.png": ""}
    ),
    "clean.jsonl": JSONL,
    "number-ids.jsonl": JSONL.replace('"1234567890123456789"', "1234567890123456789").replace(
        '"42"', "42"
    ),
    "blank-lines.jsonl": "\r\n" + JSONL.replace("}\n", "}\r\n\r\n"),
    "utf16.jsonl": JSONL.encode("utf-16"),
    "windows.jsonl": JSONL.encode("cp1252"),
    "case.jsonl": SHOUTED.to_json(orient="records", lines=True),
    "mixed-case.jsonl": JSONL.replace('"label"', '"Label"', 2),
    "decimal-commas.jsonl": COMMAS.to_json(orient="records", lines=True),
    "array.jsonl": CLEAN.to_json(orient="records"),
    "lines.json": JSONL,
    "wrapped.json": json.dumps({"version": 2, "data": CLEAN.to_dict("records")}),
    "clean.xlsx": workbook(Sheet1=grid(CLEAN)),
    "numbers.xlsx": workbook(Sheet1=grid(CLEAN.astype({"label": float}))),
    "decimal-commas.xlsx": workbook(Sheet1=grid(COMMAS)),
    "title.xlsx": workbook(Sheet1=[["Batch 7"], [], *grid(SHOUTED)[:3], [], *grid(SHOUTED)[3:]]),
    "later-sheet.xlsx": workbook(Notes=[["Read me"], ["Be careful"]], Votes=grid(CLEAN), Empty=[]),
    "clean.parquet": CLEAN.astype({"label": float}).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_another_way(save, name):
    relook.import_data(save(name, SAVED[name]), "d")
    assert ballots() == sorted(row[1:] for row in ROWS)
    assert stored().posts.key.tolist() == ["1234567890123456789", "007", "3", "4"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Сегодня очень хорошая погода"),
        ("cp1250", "Każdy człowiek może się pomylić"),
        ("cp1254", "Bugün hava çok güzel dışarı çıkalım"),
        ("cp1252", "A café in São Paulo"),
        ("mac-roman", "I don’t think it’s fine"),
        ("cp1256", "الطقس جميل جدا في هذا اليوم"),
        ("cp932", "今日はいい天気ですね"),
    ],
)
def test_other_scripts(save, encoding, text):
    report = relook.import_data(save("x.csv", f"text,label\n{text},ok\n".encode(encoding)), "d")
    assert ballots() == [(text, "", "ok")] and f"the encoding is {encoding}" in str(report)


@pytest.mark.parametrize("name", ["x.csv", "x.jsonl"])
def test_a_named_encoding_outranks_the_guess(save, name):
    content = "text,label\nPeña,ok" if name == "x.csv" else '{"text": "Peña", "label": "ok"}'
    file = save(name, content.encode("cp850"))
    for encoding, message in {"ascii": "line . is not ascii", "hex": "no encoding 'hex'"}.items():
        with pytest.raises(relook.RelookError, match=message):
            relook.import_data(file, "d", encoding=encoding)
    relook.import_data(file, "d", encoding="cp850")
    assert ballots() == [("Peña", "", "ok")]


def test_an_unclear_encoding_is_asked_about(save):
    with pytest.raises(
        relook.RelookError, match=r"unclear.*'It is Nuńez.*'It is Nuñez.*--encoding"
    ):
        relook.import_data(save("x.csv", "text,label\nIt is Nuñez,ok\n".encode("cp1252")), "d")


def test_a_nul_does_not_turn_one_label_into_another(save):
    rows = [{"text": "a", "label": "hate\0"}, {"text": "b", "label": "ok"}]
    relook.import_data(save("x.jsonl", rows), "d")
    assert ballots() == [("a", "", "hate"), ("b", "", "ok")]


LABELLED = [["Nice hat", "ok"], ["Go home", "hate"], ["Rain again", "ok"], ["Not you", "hate"]]
AS_VOTES = sorted((text, "", label) for text, label in LABELLED)


def saved_grid(save, name, rows):
    return save(name, workbook(S=rows) if name.endswith("xlsx") else "\n".join(map(",".join, rows)))


@pytest.mark.parametrize("name", ["x.csv", "x.txt", "x.xlsx"])
def test_a_file_without_a_header_keeps_its_first_row(save, name):
    file = saved_grid(save, name, LABELLED)
    for forced in ({}, {"text": "Nice hat", "label": "ok"}):
        with pytest.raises(relook.RelookError, match=r"seems to have no header.*--no-header"):
            relook.import_data(file, "d", **forced)
    relook.import_data(file, "d", header_row=0)
    assert ballots() == AS_VOTES


@pytest.mark.parametrize("name", ["x.csv", "x.xlsx"])
def test_the_headers_row_can_be_chosen(save, name):
    file = saved_grid(save, name, [["text", "label"], [""], ["post", "class"], *LABELLED])
    with pytest.raises(relook.RelookError, match=r"ends at .* 7.*--header-row"):
        relook.import_data(file, "d", header_row=8)
    report = relook.import_data(file, "d", header_row=3)
    assert ballots() == AS_VOTES and re.search("the header is (line|row) 3", str(report))


@pytest.mark.parametrize("name", ["x.csv", "x.xlsx"])
def test_a_title_wider_than_the_header_is_passed_over(save, name):
    rows = [["Batch 7", "Kim", "March"], ["said", "verdict"], *LABELLED]
    relook.import_data(saved_grid(save, name, rows), "d", text="said", label="verdict")
    assert ballots() == AS_VOTES


def test_columns_may_be_named_by_numbers_and_hold_known_names(save):
    content = "said,kind,0,1\none,post,1,0\ntwo,comment,0,1\nthree,post,0,1\n"
    relook.import_data(save("x.csv", content), "d", text="said", counts=["0", "1"])
    assert ballots() == [("one", "", "0"), ("three", "", "1"), ("two", "", "1")]


@pytest.mark.parametrize("name", ["text", "said"])
def test_a_column_may_be_named_after_one_of_its_labels(save, name):
    content = f"{name},spam\nBuy it now,spam\nSee you soon,ham\nWin a car,spam\n"
    assert relook.import_data(save("x.csv", content), "d", text=name, label="spam").votes == 3


def test_a_title_with_as_many_known_names_as_the_header_is_passed_over(save):
    content = "Coder:,Kim,Class\nPost,Rater 1,Rater 2\nBuy it now,a,b\nSee you soon,b,b\n"
    relook.import_data(save("x.csv", content), "d")
    assert [vote[1:] for vote in ballots()[:2]] == [("Rater 1", "a"), ("Rater 2", "b")]


def test_a_number_above_numbers_is_a_name_only_in_a_row_that_counts_upwards(save):
    file = save("x.csv", "0,Nice hat,1\n1,Go home,0\n2,Rain again,1\n")
    with pytest.raises(relook.RelookError, match="seems to have no header"):
        relook.import_data(file, "d", text="Nice hat", label="1")
    relook.import_data(save("y.csv", "0,1,2\n7,Go home,1\n"), "d", text="1", label="2")
    assert ballots() == [("Go home", "", "1")]


def test_fasttexts_lines(save):
    content = '__label__ok Nice, "new" hat\r\n__label__hate __label__spam Go home\r\n'
    relook.import_data(save("x.txt", content), "d", several_labels="combine")
    assert ballots() == [("Go home", "", "hate + spam"), ('Nice, "new" hat', "", "ok")]


def test_lists_of_texts_and_labels_pair_up_line_for_line(save):
    texts = save("train_text.txt", 'Nice hat\n"Rain", again, and again\n\nGo home\n')
    with pytest.raises(relook.RelookError, match="seems to be a list"):
        relook.import_data(texts, "d")
    with pytest.raises(relook.RelookError, match="have 4 and 2 lines"):
        relook.import_data([texts, save("train_labels.txt", "0\n1\n")], "d")
    relook.import_data([save("train_labels.txt", "0\n1\n0\n2\n"), texts], "d")
    assert [label for *_, label in ballots()] == ["1", "2", "0"]
    assert stored().posts.text.tolist() == ["Nice hat", '"Rain", again, and again', "Go home"]


def with_cell_at(place):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["text", "label"], *LABELLED]:
        book.active.append(row)
    book.active[place] = "stray"
    book.active["XFD1048576"].number_format = "0.0"
    book.save(content)
    return content.getvalue()


def test_a_cell_far_below_the_table_is_reported_by_its_row(save):
    report = relook.import_data(save("x.xlsx", with_cell_at("C100000")), "d")
    assert ballots() == AS_VOTES and "no text (x.xlsx row 100000)" in str(report)


def test_a_tsv_that_quotes_nothing_keeps_its_rows(save):
    relook.import_data(
        save("x.tsv", 'text\tlabel\n"so it begins\ta\nmiddle\tb\nand ends"\ta\n'), "d"
    )
    assert stored().posts.text.tolist() == ['"so it begins', "middle", 'and ends"']


def test_a_data_frame_with_gaps_lists_and_a_named_index():
    frame = pd.DataFrame(
        {"id": [7.0, 8.0], "text": ["a", 5], "label": [1.0, None], "tags": [["x"], []]}
    )
    relook.import_data(frame.set_index("id"), "d")
    assert relook.export("d")[["id", "text", "label", "tags"]].values.tolist() == [
        ["7", "a", "1", '["x"]'],
        ["8", "5", "", "[]"],
    ]


def test_half_an_emoji_is_replaced(save):
    relook.import_data(save("x.jsonl", r'{"text": "cut \ud83d", "label": "ok"}'), "d")
    assert ballots() == [("cut \ufffd", "", "ok")]


def test_several_sheets_of_posts_have_to_be_chosen_among(save):
    file = save(
        "x.xlsx", workbook(Votes=grid(CLEAN), Codebook=[["label", "comment"], ["1", "rude"]])
    )
    with pytest.raises(relook.RelookError, match="several sheets with posts: 'Votes', 'Codebook'"):
        relook.import_data(file, "d")
    assert "sheet Codebook was left out" in str(relook.import_data(file, "d", sheets=["Votes"]))
    assert len(ballots()) == len(ROWS)


GUIDE = [["Guide"], ["Be fair"]]


def test_each_workbook_has_its_own_sheet_chosen(save):
    posts = [["id", "text"], [1, "one"]], [["id", "text"], [2, "two"]]
    votes = [["id", "annotator", "label"], [1, "ann", "ok"], [2, "ann", "hate"]]
    files = [
        save("a.xlsx", workbook(Sheet1=posts[0], Sheet2=GUIDE)),
        save("b.xlsx", workbook(Sheet1=GUIDE, Sheet2=posts[1])),
        save("c.xlsx", workbook(Votes=votes, Sheet1=GUIDE)),
    ]
    assert "b.xlsx, sheet Sheet1 was left out" in str(relook.import_data(files, "d"))
    assert ballots() == [("one", "ann", "ok"), ("two", "ann", "hate")]


def test_a_workbooks_only_sheet_of_posts_goes_by_the_files_name(save):
    def book(name, text, sheet="Data"):
        return save(name, workbook(**{sheet: [["text", "label"], [text, "ok"]]}, Guide=GUIDE))

    for name in ("ann.xlsx", "bob.xlsx"):
        relook.import_data(book(name, "one"), "d", annotator_per_file=True)
    assert ballots() == [("one", "ann", "ok"), ("one", "bob", "ok")]
    relook.import_data([book("train.xlsx", "one"), book("x.xlsx", "two", "Test")], "splits")
    assert stored("splits").posts.split.tolist() == ["train", "test"]


def test_a_numbered_column_name_is_never_taken_twice(save):
    relook.import_data(save("x.csv", "text,note (4),note,note\none,a,b,c"), "d", label="none")
    assert sorted(json.loads(stored().posts.metadata.iloc[0]).values()) == ["a", "b", "c"]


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


def test_a_mark_that_the_header_lacks_is_no_separator(save):
    rows = "".join(f"post {n}; with more,{'a;b' if n % 3 else 'a'}\n" for n in range(2047))
    report = relook.import_data(save("x.csv", "text,label\n" + rows), "d", several_labels="first")
    assert report.labels == {"a": 2047}
