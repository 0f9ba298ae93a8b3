"""Every filter and choice is visible, and what a page shows is up to date."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import choose, enter, on_show, press, saved, settle, tick, visit
from support.data import publish_map

import relook


@pytest.mark.slow
def test_filters_are_chips_and_lists_go_to_their_end(page, serve, scanned):
    publish_map("s")
    enter(page, serve(None, "--no-worker")[1], "posts")
    chips, search = page.locator(".st-key-chips button"), page.locator("[type=search]:visible")

    def found(words, count):
        search.fill(words)
        search.press("Enter")
        expect(page.get_by_text(f"{count} post{'s' * (count > 1)} found")).to_be_visible()

    press(page, "Filter")
    choose(page, "Label", "hostile")
    search.click()
    expect(chips).to_contain_text(["Label: hostile", "Clear"])
    chips.last.click()
    expect(page.get_by_text("300 posts in all")).to_be_visible()
    found("they", len(relook.search("s", "they")))
    expect(chips).to_have_count(2)
    found("p0007", 1)
    expect(page.get_by_role("link", name="Open post p0007")).to_be_visible()
    assert relook.search("s", "p0007").id.tolist() == [tick(page, 0)] == ["p0007"]

    press(page, "More like this")
    expect(chips).to_contain_text(["Like post p0007", "Clear"])
    expect(search).to_have_value("")
    visit(page, "Map")
    expect(page.get_by_text("51 posts alike")).to_be_visible()
    page.get_by_role("button", name="Page 2").click()
    last = relook.search("s", like="p0007").text[30:].tolist()
    expect(page.locator(".st-key-panel .text")).to_have_text(last)
    press(page, "Like post")
    expect(chips).to_have_count(0)

    visit(page, "Clusters")
    page.locator(".rows tbody tr").nth(2).click()
    opened, marked = (
        page.locator(".st-key-panel .card b"),
        page.locator("[aria-current=true] .wide"),
    )
    title = page.locator(".rows tbody .wide").nth(2).text_content()
    sizes = sorted(relook.clusters("s")["size"], reverse=True)
    for _ in range(2):
        expect(opened.first).to_have_text(title)
        expect(marked).to_have_text(title)
        page.locator(".rows").get_by_role("button", name="Posts").click()
        expect(page.locator(".rows td:nth-child(3)")).to_have_text([str(n) for n in sizes])


@pytest.mark.slow
def test_new_votes_and_conflicts_show_without_a_reload(page, serve, scanned):
    first, written = relook.queue("s", "errors").id[0], relook.queue("s", "implications").iloc[0]
    port = serve(None, "--no-worker")[1]
    enter(page, port, "review")
    own_page = page.context.new_page()
    own_page.goto(f"http://127.0.0.1:{port}/post?id={written.id}")
    for tab in (page, own_page):
        expect(on_show(tab)).to_be_visible()
        settle(tab)

    for reviewer, action in {"ann": "send", "bo": "contest"}.items():
        relook.decide("s", written.id, action, reviewer=reviewer)
    expect(page.get_by_text("Conflicts", exact=True)).to_be_visible()
    expect(own_page.locator(".card.main")).to_contain_text("in conflict")
    own_page.get_by_text("Implication 1").click()
    own_page.get_by_role("button", name="Drop").click()
    expect(own_page.locator(".card.main").last).to_contain_text("dropped")
    saved(own_page)
    assert relook.info("s")["decided"] == {"contested": 1, "dropped": 1}

    label = relook.scores("s").set_index("id").label[first]
    relook.import_data(pd.DataFrame({"id": first, "annotator": ["16", "23"], "label": label}), "s")
    expect(page.get_by_text("The scores are out of date")).to_be_visible()
    expect(page.locator(".reason")).to_contain_text("At the last scan: ")
    expect(page.locator(".votes").first).to_contain_text("by annotators 16, 23")
    press(page, "Scan again")
    expect(own_page.get_by_text("A job is under way")).to_be_visible()
