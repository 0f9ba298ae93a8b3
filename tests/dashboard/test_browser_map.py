"""The map and the table in Chromium."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from support.browser import choose, enter, lasso, on_show, pixel, press, settle, visit
from support.data import publish_map
from support.processes import wait_until

import relook
from relook.dashboard.components.map_figure import DRAWN

PLOT = "document.querySelector('.st-key-map .js-plotly-plot')"
DOTS = f"{PLOT}?.data?.[0].customdata.length"
# All within one turn of the event loop, so that Plotly's throttled hover cannot catch up.
QUICK_CLICK = """([passing, target]) => {
  const fire = (type, [clientX, clientY]) => document.querySelector('.st-key-map .nsewdrag')
    .dispatchEvent(new MouseEvent(type, { clientX, clientY, bubbles: true, cancelable: true }));
  fire('mousemove', passing);
  for (const type of ['mousemove', 'pointerdown', 'mousedown', 'mouseup']) fire(type, target);
}"""


def test_clicks_search_and_naming_on_the_map(page, serve, scanned):
    publish_map("s")
    posts = relook.scores("s")
    enter(page, serve()[1], "map")
    panel = page.locator(".st-key-panel")

    page.locator(".st-key-map .annotation .cursor-pointer").last.click()
    expect(panel.get_by_text("contested")).to_be_visible()
    anchor = panel.locator(".text").first.text_content()
    (number,) = posts.cluster[(posts.text.str.strip() == anchor) & (posts.is_anchor == 1)]
    page.wait_for_function(f"{DOTS} == {(posts.cluster == number).sum()}")
    press(page, "Name")
    page.get_by_role("textbox", name="The cluster's name").fill("Neighbours")
    press(page, "Save the name")
    expect(page.locator(".st-key-map .annotation", has_text="Neighbours")).to_be_visible()
    assert relook.clusters("s").set_index("cluster")["name"][number] == "Neighbours"
    page.keyboard.press("Escape")

    page.get_by_placeholder("Search").fill("THEY")
    page.keyboard.press("Enter")
    hits = posts[posts.text.str.contains(r"(?i)\bthey")]
    expect(panel).to_contain_text(f"{len(hits)} posts found")
    page.wait_for_function(f"{DOTS} == {len(hits)}")
    settle(page)

    def is_free(post):
        covering = "([x, y]) => document.elementFromPoint(x, y).closest('.annotation')"
        return not page.evaluate(covering, pixel(page, post.x, post.y))

    post = next(filter(is_free, hits.itertuples()))
    page.mouse.move(*pixel(page, post.x, post.y), steps=3)
    expect(page.locator(".hovertext")).to_contain_text(post.text[:20])
    page.mouse.down()
    page.mouse.up()
    expect(panel.locator(".text")).to_have_text([post.text])
    press(page, "More like this")
    expect(panel).to_contain_text("51 posts alike")
    expected = relook.search("s", like=post.id).text.head(30).tolist()
    expect(panel.locator(".text")).to_have_text(expected)


def test_a_quick_click_opens_the_dot_under_the_pointer(page, serve, scanned):
    # Anchors lie apart, so that no title covers a dot.
    anchors = relook.scores("s").is_anchor.to_numpy()
    y, x = np.divmod(np.arange(len(anchors)), 20)
    publish_map("s", x, y + 40 * anchors)
    posts = relook.scores("s").query("is_anchor == 0")
    enter(page, serve()[1], "map")
    page.wait_for_function(f"{DOTS} == 300")
    settle(page)
    another_dot, nothing = posts.iloc[100][["x", "y"]], (10, 25)
    for tool, passing, post in [
        ("Lasso", another_dot, posts.iloc[150]),
        ("Pan", nothing, posts.iloc[65]),
    ]:
        page.get_by_text(tool, exact=True).click()
        settle(page)
        page.evaluate(QUICK_CLICK, [pixel(page, *passing), pixel(page, post.x, post.y)])
        expect(page.locator(".st-key-panel .text")).to_have_text([post.text])


def test_a_zoom_outlasts_a_click_on_an_anchor(page, serve, scanned):
    publish_map("s")
    enter(page, serve()[1], "map")
    anchor = page.locator(".st-key-map .annotation .cursor-pointer").last
    anchor.wait_for()
    settle(page)
    box, edges = anchor.bounding_box(), f"{PLOT}?.layout?.xaxis.range.join()"
    whole = page.evaluate(edges)
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] - 12)
    page.mouse.wheel(0, -100)
    page.wait_for_function(f"{edges} != '{whole}'")
    zoomed = page.evaluate(edges)
    anchor.click()
    page.wait_for_function(f"{DOTS} < 100 && {edges} == '{zoomed}'")
    press(page, "Whole map")
    page.wait_for_function(f"{edges} == '{whole}'")


def test_a_lasso_takes_undrawn_posts_too(page, serve, scanned):
    count = 3 * DRAWN
    more = pd.DataFrame({"id": range(count - 300), "label": "harmless"})
    relook.import_data(more.assign(text="post " + more.id.astype(str)), "s")
    # Two blocks with a gap between them, so that the lasso's exact path does not matter.
    rng = np.random.default_rng(0)
    x, y = rng.random(count) + 2 * (np.arange(count) % 3 > 0), rng.random(count)
    x[1:3], y[1:3] = [-1, 3], [-1, 2]
    publish_map("s", x, y)
    enter(page, serve()[1], "map")
    page.wait_for_function(f"{DOTS} == {DRAWN}")
    expect(page.locator(".imagelayer image")).to_have_count(1)
    settle(page)

    lasso(page, [(-0.5, -0.5), (1.5, -0.5), (1.5, 1.5), (-0.5, 1.5)])
    expect(page.get_by_text("5,000 posts selected")).to_be_visible()
    press(page, "Decide all")
    press(page, "Apply to 5,000 posts")
    wait_until(lambda: relook.info("s")["decided"] == {"sent": 5000})
    assert set(relook.export("s", "relabel").id) == set(relook.export("s").id[::3])
    page.keyboard.press("Escape")
    press(page, "Undo")
    wait_until(lambda: not relook.info("s")["decided"])

    press(page, "Zoom in")
    expect(page.locator(".imagelayer image")).to_have_count(0)
    settle(page)
    lasso(page, [(-0.4, -0.4), (1.4, -0.4), (1.4, 1.4), (-0.4, 1.4)])
    press(page, "Review")
    expect(page.get_by_text("0 of 5,000 selected posts settled")).to_be_visible()
    expect(on_show(page)).to_be_visible()


def test_filters_and_a_bulk_decision_in_the_table(page, serve, scanned):
    votes = relook.export("s", "votes").query("label != ''")
    annotator = votes.annotator.iloc[0]
    posts = relook.export("s")
    wanted = set(posts.id[posts.label == "hostile"]) & set(votes.id[votes.annotator == annotator])
    enter(page, serve()[1], "posts")
    press(page, "Filter")
    for field, value in {"Label": "hostile", "Annotator": annotator}.items():
        choose(page, field, value)
        page.keyboard.press("Tab")
        settle(page)
    page.get_by_placeholder("Search").click()
    expect(page.get_by_text(f"{len(wanted)} posts found")).to_be_visible()
    press(page, "Decide all")
    page.get_by_text("Label as “harmless”").click()
    press(page, "Apply to")
    expect(page.get_by_text("No post matches")).to_be_visible()
    assert set(relook.history("s").query("action == 'relabel'").id) == wanted

    visit(page, "Map")
    expect(page.get_by_text("0 posts found")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_text(re.compile(f"^{len(wanted)} posts found"))).to_be_visible()
    assert relook.export("s").equals(posts)
