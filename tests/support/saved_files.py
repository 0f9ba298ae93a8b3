"""Two small tables, and ways to save them."""

import io
import zipfile

import openpyxl
import pandas as pd

ROWS = [
    ("1234567890123456789", 'It’s £5, naïve; "really"', "ann", "0.5"),
    ("1234567890123456789", 'It’s £5, naïve; "really"', "bob", "1"),
    ("007", "NA", "ann", "1"),
    ("3", "42", "bob", "0"),
    ("4", "two\nlines", "ann", "0"),
]
CLEAN = pd.DataFrame(ROWS, columns=["id", "text", "annotator", "label"])
CSV = CLEAN.to_csv(index=False)


def grid(frame):
    return [list(frame.columns), *frame.values.tolist()]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


LABELLED = [["Nice hat", "ok"], ["Go home", "hate"], ["Rain again", "ok"], ["Not you", "hate"]]
AS_VOTES = sorted((text, "", label) for text, label in LABELLED)


def with_cell_at(place):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["text", "label"], *LABELLED]:
        book.active.append(row)
    book.active[place] = "stray"
    book.active["XFD1048576"].number_format = "0.0"
    book.save(content)
    return content.getvalue()
