"""Masks and blurring hold on every page, and failures are seen."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import choose, download, enter, press, settle, visit
from support.data import publish_map

import relook
from relook.dashboard.navigation import ICONS

SLURS = re.compile("orvel|teskin", re.IGNORECASE)
# Tables are drawn on a canvas, and keep their first rows in the page for screen readers.
SHOWN = """() => [...document.querySelectorAll(
  '[data-testid=stMain] *:not(style), [data-testid=stPopoverBody] *, [role=option]')]
  .filter((one) => !(window.blurOn && one.closest('.blurred')))
  .flatMap((one) => [...one.childNodes].filter((n) => n.nodeType == 3).map((n) => n.data)).join(' ')
"""


def set_reviewer(page, field, value):
    page.get_by_test_id("stSidebar").get_by_test_id("stPopoverButton").click()
    page.get_by_role("textbox", name=field).fill(value)
    press(page, "Save")
    settle(page)
    page.keyboard.press("Escape")


def everywhere(page, save):
    """What each page shows, and the places where a user's own columns appear."""
    for name in ICONS:
        visit(page, name.title())
        settle(page)
        if name == "import":
            rows = "text,label,remark\nan Orvel,harmless,says Teskin\nBrullan café,hostile,"
            page.locator("input[type=file]").set_input_files(
                save("more.csv", rows.encode("cp1252"))  # whose report has a sample of the text
            )
            expect(page.get_by_text("2 rows gave")).to_be_visible()
        if name in ("import", "export"):
            expect(page.locator("[role=grid] td").first).to_be_attached()
        if name == "map":
            choose(page, "Colour by", "Colour: Your column: group")
            expect(page.locator(".legend")).to_contain_text("Brullan")
        if name == "posts":
            press(page, "Filter")
            page.get_by_role("combobox", name="group").click()
            expect(page.get_by_role("option").first).to_be_visible()
        yield name, page.evaluate(SHOWN)
        page.keyboard.press("Escape")
        page.keyboard.press("Escape")


@pytest.mark.slow
def test_masks_and_blurring_hold_everywhere(page, serve, scanned, save):
    publish_map("s")
    port = serve(None, "--no-worker")[1]
    page.goto(f"http://127.0.0.1:{port}/import")
    expect(page.get_by_text("Before you start")).to_be_visible()
    assert page.locator("input[type=file]").count() == 0
    enter(page, port, "posts?columns=group")
    other = page.context.new_page()
    other.goto(f"http://127.0.0.1:{port}/posts?search=orvel")
    expect(other.locator(".rows")).to_contain_text(SLURS)

    set_reviewer(page, "Words to mask", "orvel teskin")
    expect(other.locator(".rows")).not_to_contain_text(SLURS)
    page.get_by_text("Blur text").click()
    expect(other.locator(".rows .text").first).to_have_css("filter", re.compile("blur"))
    other.close()
    set_reviewer(page, "Your name", "somebody else")
    expect(page.get_by_role("button", name="somebody else")).to_be_visible()
    for name, shown in everywhere(page, save):
        assert not SLURS.search(shown), name
        page.evaluate("window.blurOn = true")
        # The third group is not masked, so only blurring hides it.
        assert "brullan" not in page.evaluate(SHOWN).lower(), name
        page.evaluate("window.blurOn = false")

    visit(page, "Import")
    twins = save("twins.csv", "id,text,label\n1,a Brullan boat,harmless\n1,the bus,hostile")
    page.locator("input[type=file]").set_input_files(twins)
    refusal = page.get_by_test_id("stAlertContentWarning")
    expect(refusal).to_contain_text("may quote a post")
    page.get_by_text("Show the text", exact=True).last.click()
    expect(refusal).to_contain_text("a Brullan boat")
    visit(page, "Opinions")
    expect(refusal.filter(has_text="Brullan")).to_have_count(0)
    settle(page)
    page.locator("input[type=file]").set_input_files(twins)
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("may quote a post")


@pytest.mark.slow
def test_downloads_hold_beside_other_tabs_and_failures_say_why(
    page, serve, scanned, save, tmp_path
):
    relook.plan_round("s", budget=30, out=tmp_path / "round.csv")
    relook.import_data(pd.DataFrame({"text": ["long " * 8000], "label": ["x"]}), "long")
    relook.scan("s", background=True)
    port = serve(None, "--no-worker")[1]
    enter(page, port, "export?dataset=s")
    for _ in range(2):
        watching = page.context.new_page()
        watching.goto(f"http://127.0.0.1:{port}/?dataset=s")
        expect(watching.get_by_role("button", name="Cancel")).to_be_visible()
    for _ in range(7):
        assert len(pd.read_csv(download(page, lambda: press(page, "CSV")).path())) == 300
    for watching in page.context.pages[1:]:
        watching.close()

    visit(page, "Rounds")
    key = pd.read_csv(download(page, lambda: press(page, "round-1.csv")).path()).post_id[0]

    def answer(name, content):
        settle(page)
        page.locator("input[type=file]").set_input_files(save(name, content))
        expect(page.get_by_text(name, exact=True)).to_be_visible()

    answer("good.csv", f"post_id,annotator,label\n{key},ann,hostile")
    press(page, "Add the answers")
    expect(page.get_by_text("Round 1: 1 new vote")).to_be_visible()
    answer("bad.csv", f"post_id,label\n{key},hostile")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("Each file is one")
    expect(page.get_by_test_id("stAlertContentError")).not_to_contain_text("--")
    expect(page.get_by_text("Round 1: 1 new vote")).to_have_count(0)
    page.get_by_label("Remove bad.csv").click()
    answer("other.csv", "foo,bar\n1,2")
    refusal = re.compile("no column 'post_id'.* in the Id field.$")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text(refusal)
    page.get_by_text("If the files need explaining").click()
    expect(page.get_by_role("textbox", name="Id", exact=True)).to_be_visible()

    page.goto(f"http://127.0.0.1:{port}/export?dataset=long")
    press(page, "XLSX")
    expect(page.locator(".refusal")).to_contain_text(re.compile("was not saved.*32,767"))
