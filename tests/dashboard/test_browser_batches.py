"""Adding to a dataset on the Import page, and undoing that on the Batches page."""

import pytest
from playwright.sync_api import expect
from support.browser import enter, press, settle, visit

import relook
from relook.dashboard.navigation import ICONS


@pytest.mark.slow
def test_the_preview_asks_and_counts_and_a_batch_is_undone(page, serve, save):
    first = save("first.csv", "id,text,a,b\n1,one,2,1\n2,two,0,3")
    relook.import_data(first, "d", counts="a,b", mapping={"a": "fine", "b": "hate"})
    relook.decide("d", "1", "keep")
    _, port = serve()
    enter(page, port, "import")

    def upload(file):
        if file != first:
            page.reload()
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("textbox", name="Dataset name").fill("d")
        page.keyboard.press("Enter")

    start = page.get_by_role("button", name="Import and scan")
    upload(first)
    expect(page.get_by_role("status").filter(has_text="Preview")).to_contain_text("nothing")
    upload(save("typo.csv", "id,text,label\n3,three,haet"))
    expect(page.get_by_text("line 2 has the label 'haet'")).to_be_visible()
    expect(start).to_be_disabled()
    page.get_by_text("Allow new labels", exact=True).click()
    expect(start).to_be_enabled()
    upload(save("second.csv", "id,text,a,b\n1,one,1,4"))
    page.get_by_text("Replace the stored votes").click()
    effects = "3 new votes, 1 replaced vote, 1 reopened decision, 1 changed label"
    expect(page.get_by_text(effects)).to_be_visible()
    start.click()
    expect(page.get_by_role("button", name="Open d")).to_be_visible()
    expect(page.get_by_text(effects)).to_be_visible()

    visit(page, "Batches")
    for number, takes_back in [(2, "1 reopened decision"), (1, "sets aside 1 decision")]:
        page.locator(f".st-key-batch-{number}").get_by_role("button", name="Undo").click()
        expect(page.get_by_role("dialog")).to_contain_text(takes_back)
        page.get_by_role("button", name=f"Undo batch {number}").dblclick()
        expect(page.locator(f".st-key-batch-{number}")).to_contain_text("Undone")
        assert relook.export("d").status.tolist() == ["kept", ""] * (number - 1)
    for name in ICONS:  # with no post left
        visit(page, name.title())
        settle(page)
        expect(page.get_by_text("could not be shown")).to_have_count(0)
    visit(page, "Batches")
    page.locator(".st-key-batch-1").get_by_role("button", name="Redo").click()
    press(page, "Redo batch 1")
    expect(page.locator(".st-key-batch-1")).not_to_contain_text("Undone")
    assert relook.batches("d").undone.tolist() == [0, 1]
