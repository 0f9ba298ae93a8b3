"""Files of answers, before they are matched to a round."""

import pandas as pd
import pytest
from support.workbooks import workbook

from relook.core import spreadsheets
from relook.core.dataset.questions import Question
from relook.core.importing.files import File
from relook.core.importing.opening import open_sources
from relook.core.importing.options import Options
from relook.core.rounds.fields import Field
from relook.core.rounds.readers import read_answers

LABELS = ["fine", "hate"]
FIELD = Field("label", Question(), LABELS)
ANSWER = pd.DataFrame({"post_id": ["7"], "annotator": "ann", "label": "hate"})


def read(*sources, **options):
    rows = read_answers(
        open_sources(sources, Options()), Options(**options), [FIELD], FIELD, {"text"}
    )
    return rows[["id", "given", "label"]].values.tolist()


def test_each_copy_of_a_rounds_workbook_is_named_after_its_file():
    copy = spreadsheets.workbook(
        ANSWER.assign(annotator="", text="A post"), {"label": spreadsheets.DropDown(LABELS)}
    )
    files = [File("ann.xlsx", copy), File("bob.xlsx", copy)]
    both = [["7", "ann", "hate"], ["7", "bob", "hate"]]
    assert read(*files, annotator_per_file=True) == both
    assert read(files[1], annotator_per_file=True) == both[1:]


@pytest.mark.parametrize("sheet", ["Answers", "Labels"])
def test_the_sheet_of_answers_may_have_any_name(sheet):
    book = workbook(**{sheet: [list(ANSWER), *ANSWER.values], "Guide": [["Be"], ["fair"]]})
    assert read(File("x.xlsx", book)) == [["7", "ann", "hate"]]


def test_every_sheet_with_ids_is_read():
    sheets = {
        name: [["post_id", "label"], ["7", label]] for name, label in zip("ab", LABELS, strict=True)
    }
    book = File("x.xlsx", workbook(**sheets, Guide=[["Be"], ["fair"]]))
    assert read(book, annotator_per_file=True) == [["7", "a", "fine"], ["7", "b", "hate"]]


def test_answers_may_have_a_column_for_each_label():
    ticked = ANSWER.drop(columns="label").assign(fine=0, hate=1)
    assert read(ticked, columns={"counts": LABELS}) == [["7", "ann", "hate"]]
