"""The address says what is shown, and a page never swaps it."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import (
    at,
    choose,
    click_mark,
    deafen,
    enter,
    on_show,
    press,
    settle,
    tick,
    visit,
)
from support.data import publish_map
from support.processes import answers, wait_until

import relook
from relook.dashboard.navigation import ICONS, WITHOUT_DATASET

FIRST = pd.DataFrame({"id": ["p0001"], "text": ["of another dataset"], "label": ["x"]})


@pytest.mark.slow
def test_a_tab_follows_a_rename_and_says_when_its_dataset_has_gone(page, serve, scanned):
    relook.import_data(FIRST, "a")
    port = serve(None, "--no-worker")[1]
    enter(page, port, "export?dataset=s")
    expect(page.get_by_text("300 posts.")).to_be_visible()
    relook.rename("s", "t")
    expect(page.get_by_text("“s” is now named “t”")).to_be_visible()
    page.wait_for_url("**/export?dataset=t")

    page.goto(f"http://127.0.0.1:{port}/post?dataset=s&id=p0001")
    expect(on_show(page)).to_contain_text("sailing club")
    page.goto(f"http://127.0.0.1:{port}/post?dataset=gone&id=p0001")
    expect(page.get_by_text("There is no dataset named “gone”")).to_be_visible()
    assert on_show(page).count() == 0 and at(page) == {"dataset": "gone", "id": "p0001"}

    page.goto(f"http://127.0.0.1:{port}/?dataset=t")
    expect(page.get_by_role("button", name="Train")).to_be_visible()
    deafen(page)
    relook.delete("t")
    relook.import_data(FIRST, "t")  # another, though of the same name
    press(page, "Train")
    expect(page.get_by_test_id("stToast")).to_contain_text("has been deleted")
    for name in [name for name in ICONS if name not in WITHOUT_DATASET]:
        visit(page, name.title())
        page.wait_for_url("**/*dataset=t*")
        settle(page)
        main = page.get_by_test_id("stMain")
        expect(main.get_by_text("“t” has been deleted")).to_be_visible()
        expect(main.get_by_role("button")).to_have_count(0)
    choose(page, "Dataset", "t")
    expect(page.get_by_text("It brought 1 new post")).to_be_visible()
    assert relook.runs("t").empty and relook.runs("a").empty


@pytest.mark.slow
def test_what_is_shown_outlasts_a_reload_a_restart_and_going_back(page, serve, scanned):
    relook.import_data(FIRST, "a")
    publish_map("s")
    server, port = serve(None, "--no-worker")
    enter(page, port, "map?dataset=s")
    choose(page, "Colour by", "Colour: Topic")
    click_mark(page, page.locator(".map .anchor").first)
    cluster = page.locator(".st-key-panel .card b").first.text_content()
    page.wait_for_url("**/*anchor=*")
    page.reload()
    expect(page.get_by_role("combobox", name="Colour by")).to_have_value("Colour: Topic")
    expect(page.locator(".st-key-panel .card b").first).to_have_text(cluster)

    visit(page, "Posts")
    ticked = {tick(page, row) for row in (1, 5)}
    expect(page.get_by_role("button", name="2 ticked")).to_be_visible()
    press(page, "Review")
    expect(page.get_by_text("0 of 2 selected posts settled")).to_be_visible()
    page.wait_for_url("**/*selection=*")
    page.reload()
    expect(on_show(page)).to_be_visible()
    server.kill()
    wait_until(lambda: not answers(port))
    serve(port, "--no-worker")
    page.keyboard.type("xx")
    expect(page.get_by_text("2 of 2 selected posts settled")).to_be_visible()
    assert set(relook.history("s").id) == ticked

    page.go_back()
    expect(page.get_by_text("300 posts in all")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("combobox", name="Colour by")).to_have_value("Colour: Topic")
    link = page.get_by_test_id("stSidebarNav").get_by_role("link", name="Export")
    link.hover()
    assert link.get_attribute("href").endswith("/export?dataset=s")

    for address, words in {
        "review?queue=Selection&selection=0": "no longer kept",
        "review?queue=Nonsense": "no queue named “Nonsense”",
        "rounds?round=7": "no round 7",
        "clusters?open=99": "not in the latest scan",
        "experiments?experiment=old": "no experiment named “old”",
    }.items():
        page.goto(f"http://127.0.0.1:{port}/{address}&dataset=s")
        expect(page.get_by_text(words)).to_be_visible()
