"""Importing a file with no header, in an old encoding, that answers three questions."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import choose, enter, press, settle
from support.tables import stored_answers

import relook

ROWS = "źli ludzie,10,food,high\ngłupi żart,2,food;bus,low\nmiły dzień,1,bus,low\n"


@pytest.mark.slow
def test_the_form_reads_the_file_and_sets_each_questions_kind(page, serve, save):
    def pick(field, option, nth=0):
        box = page.get_by_role("combobox", name=field).nth(nth)
        box.evaluate("field => field.scrollIntoViewIfNeeded()")
        settle(page)  # as scrolling closes the list
        box.click()
        page.get_by_role("option", name=option, exact=True).click()
        page.keyboard.press("Escape")

    _, port = serve()
    enter(page, port)
    page.locator("input[type=file]").set_input_files(save("d.csv", ROWS.encode("cp1250")))
    choose(page, "Encoding", "cp1250")
    expect(page.get_by_text("None in the Header row field")).to_be_visible()
    choose(page, "Header row", "None")
    choose(page, "Text", "1")
    for column in "234":
        pick(re.compile("Label$"), column)
    expect(page.get_by_text("in the Several labels field")).to_be_visible()
    choose(page, "Several labels", "Keep them all")
    expect(page.get_by_text("If they are ratings, choose Ordered")).to_be_visible()
    pick("Kind", "Ordered")
    pick("Kind", "Ordered", 2)
    expect(page.get_by_text("in the Kind and Scale fields")).to_be_visible()
    for label in ("low", "high"):
        pick("Scale", label, 1)
    expect(page.get_by_text("Votes on “4” (ordered): 2 for “low”, 1 for “high”")).to_be_visible()
    press(page, "Import and scan")
    expect(page.get_by_role("button", name="Open d")).to_be_visible()
    assert relook.export("d").text[0] == "źli ludzie"
    assert stored_answers() == {
        "2": ["10", "2", "1"],
        "3": ["food", "bus\nfood", "bus"],
        "4": ["high", "low", "low"],
    }


def test_files_suggest_their_shared_name_and_a_restart_empties_the_field(page, serve, save):
    server, port = serve(None, "--no-worker")
    enter(page, port)
    files = [save(f"my-posts_{part}.csv", b"text,label\nhello,a\n") for part in ("test", "train")]
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_role("textbox", name="Dataset name")).to_have_value("my-posts")
    server.terminate()
    server.wait()
    serve(port, "--no-worker")
    expect(page.get_by_role("textbox", name="Dataset name")).to_have_count(0)
    expect(page.get_by_text("my-posts_test.csv")).to_have_count(0)
