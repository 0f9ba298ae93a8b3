"""Which sheets and cells of a workbook are read."""

import pytest
from support.data import ballots, stored
from support.saved_files import AS_VOTES, CLEAN, ROWS, grid, with_cell_at
from support.workbooks import workbook

import relook


def test_a_cell_far_below_the_table_is_reported_by_its_row(save):
    report = relook.import_data(save("x.xlsx", with_cell_at("C100000")), "d")
    assert ballots() == AS_VOTES and "no text (x.xlsx row 100000)" in str(report)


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
