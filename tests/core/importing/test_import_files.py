"""However a file was saved, it gives the same dataset as the clean one."""

import gzip
import io
import json

import pandas as pd
import pytest
from support.data import ballots, stored
from support.saved_files import CLEAN, CSV, ROWS, grid, zipped
from support.workbooks import workbook

import relook

JSONL = CLEAN.to_json(orient="records", lines=True, force_ascii=False)
SHOUTED = CLEAN.rename(
    columns={"id": " ID", "text": "Text ", "annotator": "Worker ID", "label": "LABEL"}
)
COMMAS = CLEAN.assign(label=CLEAN.label.astype(float).astype(str).str.replace(".", ","))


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


def test_a_nul_does_not_turn_one_label_into_another(save):
    rows = [{"text": "a", "label": "hate\0"}, {"text": "b", "label": "ok"}]
    relook.import_data(save("x.jsonl", rows), "d")
    assert ballots() == [("a", "", "hate"), ("b", "", "ok")]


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


def test_a_numbered_column_name_is_never_taken_twice(save):
    relook.import_data(save("x.csv", "text,note (4),note,note\none,a,b,c"), "d", label="none")
    assert sorted(json.loads(stored().posts.metadata.iloc[0]).values()) == ["a", "b", "c"]


def test_a_mark_that_the_header_lacks_is_no_separator(save):
    rows = "".join(f"post {n}; with more,{'a;b' if n % 3 else 'a'}\n" for n in range(2047))
    report = relook.import_data(save("x.csv", "text,label\n" + rows), "d", several_labels="first")
    assert report.labels == {"a": 2047}
