"""Pages use the window, and a card stays readable with many labels."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import enter, settle, visit
from support.data import first_posts, publish_map

import relook


def foot(element):
    box = element.bounding_box()
    return box["y"] + box["height"]


@pytest.mark.slow
def test_twelve_labels_in_a_tall_and_a_small_window(page, serve, sample, tiny_model, run_here):
    posts = first_posts(sample, 240).drop_duplicates("id").reset_index()[["id", "text"]]
    posts = posts.assign(label="category " + (posts.index % 12).astype(str), annotator="16")
    relook.import_data(posts.assign(year=2000 + posts.index % 21), "s")
    run_here("s", encoder=tiny_model)
    publish_map("s")
    page.set_viewport_size({"width": 1400, "height": 1100})
    enter(page, serve(None, "--no-worker")[1], "map?colour=Your+column:+year")
    expect(page.locator(".legend")).to_have_text(re.compile(r"2000\D+2005\D+2010\D+2015\D+2020"))
    for name, part in {
        "Map": ".map[data-picture]",
        "Posts": ".rows",
        "Clusters": ".st-key-panel .scroll",
        "Export": "[data-testid=stDataFrame]",
    }.items():
        visit(page, name)
        expect(page.locator(part)).to_be_visible()
        settle(page)
        assert 950 < foot(page.locator(part)) <= 1100, name

    page.goto(page.url.replace("export?", "review?past=yes&"))
    labels = page.locator(".labels button")
    expect(labels).to_have_count(12)
    expect(page.locator(".votes").first).to_contain_text("1 vote by annotator 16")
    assert labels.first.bounding_box()["y"] - foot(page.locator(".reason")) < 150
    page.set_viewport_size({"width": 1024, "height": 768})
    expect(labels.first).to_contain_text("Keep")
    for button in [*labels.all(), page.get_by_role("button", name="Skip")]:
        expect(button).to_be_in_viewport(ratio=0.9)
