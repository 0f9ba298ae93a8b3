"""Finding the header, or doing without one."""

import re

import pytest
from support.data import ballots
from support.saved_files import AS_VOTES, LABELLED
from support.workbooks import workbook

import relook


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
