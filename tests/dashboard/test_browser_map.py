"""The map and the table in Chromium."""

import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browser import (
    choose,
    click_mark,
    download,
    enter,
    lasso,
    on_show,
    pixel,
    press,
    settle,
    visit,
)
from support.data import publish_map
from support.processes import wait_until

import relook
from relook.dashboard.components.map_scene import DRAWN

EDGES = "document.querySelector('.map').chart.view.join()"
BOXES = "(marks) => marks.map((mark) => mark.getBoundingClientRect().toJSON())"


def dots(page, count):
    expect(page.locator(".map")).to_have_attribute("data-dots", str(count))
    settle(page)


def outlines(page, count):
    expect(page.locator(".map .outline")).to_have_attribute(
        "d", re.compile(f"^(M[^M]+){{{count}}}$")
    )


def holds(box, x, y):
    return box["left"] < x < box["right"] and box["top"] < y < box["bottom"]


def test_clicks_search_and_naming_on_the_map(page, serve, scanned):
    publish_map("s")
    posts = relook.scores("s")
    enter(page, serve(None, "--no-worker")[1], "map")
    panel = page.locator(".st-key-panel")
    click_mark(page, page.locator(".map .anchor").first)
    expect(panel.get_by_text("Nearest of another label")).to_be_visible()
    anchor = panel.locator(".text").first.text_content()
    (number,) = posts.cluster[(posts.text.str.strip() == anchor) & (posts.is_anchor == 1)]
    dots(page, (posts.cluster == number).sum())
    expect(page.locator(".map .extent")).to_have_attribute("d", re.compile("^M"))
    press(page, "Name")
    page.get_by_role("textbox", name="The cluster's name").fill("Neighbours")
    press(page, "Save the name")
    expect(page.locator(".map .title", has_text="Neighbours")).to_be_visible()
    assert relook.clusters("s").set_index("cluster")["name"][number] == "Neighbours"

    page.keyboard.press("Escape")
    page.get_by_placeholder("Search").fill("THEY")
    page.keyboard.press("Enter")
    hits = posts[posts.text.str.contains(r"(?i)\bthey")]
    expect(panel).to_contain_text(f"{len(hits)} posts found")
    dots(page, len(hits))
    names = page.locator(".map :is(.topic, .title)").evaluate_all(BOXES)
    spots = [pixel(page, post.x, post.y) for post in hits.itertuples()]
    assert names and not any(holds(box, *spot) for box in names for spot in spots)

    post = hits[hits.is_anchor == 0].iloc[0]
    page.mouse.move(*pixel(page, post.x, post.y), steps=3)
    expect(page.locator(".map .tip")).to_contain_text(post.text[:20])
    page.mouse.down()
    page.mouse.up()
    expect(panel.locator(".text")).to_have_text([post.text])
    press(page, "More like this")
    expect(panel).to_contain_text("51 posts alike")
    expected = relook.search("s", like=post.id).text.head(30).tolist()
    expect(panel.locator(".text")).to_have_text(expected)
    picture = Image.open(download(page, lambda: press(page, "Save picture")).path())
    assert picture.width == 3 * page.locator(".map").evaluate("map => map.clientWidth")
    assert (0x00, 0x72, 0xB2, 255) in {colour for _, colour in picture.getcolors(2**24)}


def test_every_anchor_shows_though_all_share_a_spot_and_the_view_stays(page, serve, scanned):
    is_anchor = relook.scores("s").is_anchor.to_numpy(bool)
    y, x = np.divmod(np.arange(300), 20)
    publish_map("s", np.where(is_anchor, 10, x), np.where(is_anchor, 7, y))
    enter(page, serve(None, "--no-worker")[1], "map")
    dots(page, 300)
    boxes = page.locator(".map .anchor").evaluate_all(BOXES)
    corners = [np.array([box["x"], box["y"]]) for box in boxes]
    assert len(boxes) == is_anchor.sum()
    assert min(abs(one - other).max() for one, other in combinations(corners, 2)) >= 13

    whole = page.evaluate(EDGES)
    page.mouse.move(*pixel(page, 10, 7))
    for _ in range(8):
        page.mouse.wheel(0, -100)
    page.wait_for_function(f"{EDGES} != '{whole}'")
    page.wait_for_timeout(600)
    zoomed = page.evaluate(EDGES)
    page.get_by_text("Anchors", exact=True).click()
    page.locator(".st-key-panel .rows button", has_text="◆").last.click()
    expect(page.locator(".map .anchor.open")).to_be_visible()
    choose(page, "Colour by", "Colour: Topic")
    page.get_by_placeholder("Search").fill("the")
    expect(page.get_by_text("outside the view")).to_be_visible()
    assert page.evaluate(EDGES) == zoomed
    press(page, "Whole map")
    page.wait_for_function(f"{EDGES} == '{whole}'")
    expect(page.get_by_text("outside the view")).to_have_count(0)


def test_a_dot_is_painted_in_its_place_and_follows_a_drag(page, serve, scanned):
    x, y = np.random.default_rng(0).random((2, 300))
    lone = relook.scores("s").is_anchor.argmin()
    x[lone], y[lone] = 1.5, 3
    publish_map("s", x, y)
    enter(page, serve(None, "--no-worker")[1], "map")
    dots(page, 300)

    def seen_at(spot):
        return Image.open(io.BytesIO(page.screenshot())).convert("RGB").getpixel(spot)

    before = pixel(page, 1.5, 3)
    dot, paper = seen_at(before), seen_at(pixel(page, 1.5, 2))
    assert dot != paper
    page.get_by_text("Pan", exact=True).click()
    expect(page.locator(".plot.panning")).to_be_visible()
    page.mouse.move(*(start := pixel(page, 1, 2)))
    page.mouse.down()
    page.mouse.move(start[0] - 100, start[1] + 50, steps=2)
    page.mouse.up()
    after = before[0] - 100, before[1] + 50
    assert np.allclose(pixel(page, 1.5, 3), after, atol=1)
    assert np.allclose(seen_at(after), dot, atol=30) and seen_at(before) == paper


@pytest.mark.slow
def test_the_outline_and_the_panel_agree_on_more_posts_than_are_drawn(page, serve, scanned):
    count = 15_000
    more = pd.DataFrame({"id": range(count - 300), "label": "harmless"})
    relook.import_data(more.assign(text="post " + more.id.astype(str)), "s")
    # Blocks with gaps between them, so that the lasso's exact path does not matter.
    rng = np.random.default_rng(0)
    x, y = rng.random(count) + 2 * (np.arange(count) % 3), rng.random(count)
    x[2:6:3], y[2:6:3] = [-1, 6], [-1, 2]
    publish_map("s", x, y)
    relook.import_data(pd.DataFrame({"id": ["late"], "text": "late", "label": "harmless"}), "s")
    enter(page, serve(None, "--no-worker")[1], "map")
    dots(page, DRAWN)
    expect(page.get_by_text("Not on the map: 1 post")).to_be_visible()

    def around(left):
        lasso(page, [(left - 0.4, -0.4), (left + 1.4, -0.4), (left + 1.4, 1.4), (left - 0.4, 1.4)])

    around(2)
    page.keyboard.down("Shift")
    around(0)
    page.keyboard.up("Shift")
    expect(page.get_by_text("10,000 posts selected")).to_be_visible()
    outlines(page, 2)
    page.mouse.dblclick(*pixel(page, 5.5, -0.8))
    expect(page.get_by_role("button", name="Decide all")).to_have_count(0)
    outlines(page, 0)

    around(0)
    expect(page.get_by_text("5,000 posts selected")).to_be_visible()
    press(page, "Decide all")
    press(page, "Apply to 5,000 posts")
    wait_until(lambda: relook.info("s")["decided"] == {"sent": 5000})
    assert set(relook.export("s", "relabel").id) == set(relook.export("s").id[:count:3])
    page.keyboard.press("Escape")
    press(page, "Undo")
    wait_until(lambda: not relook.info("s")["decided"])

    press(page, "Zoom in")
    expect(page.get_by_text("until you zoom in")).to_have_count(0)
    choose(page, "Colour by", "Colour: Cluster")
    settle(page)
    outlines(page, 1)
    press(page, "Review")
    expect(page.get_by_text("0 of 5,000 selected posts settled")).to_be_visible()
    expect(on_show(page)).to_be_visible()


def test_a_topics_rule_shows_beside_its_posts_alone(page, serve, scanned):
    posts, (_, port) = relook.scores("s"), serve(None, "--no-worker")
    own, other = posts[posts.topic == 1], posts[posts.topic == 2]
    enter(page, port, "topics?dataset=s&subject=1")
    press(page, "Add a rule")
    page.get_by_role("textbox", name="The rule").fill("Teasing is <b>harmless</b>.")
    page.get_by_role("textbox", name="further examples").fill(own.id.iloc[0])
    press(page, "Save the rule")
    expect(page.locator(".rule")).to_contain_text("Teasing is <b>harmless</b>.")
    for post, rules in ((own.iloc[1], 1), (other.iloc[0], 0)):
        page.goto(f"http://127.0.0.1:{port}/post?dataset=s&id={post.id}")
        expect(on_show(page)).to_be_visible()
        expect(page.locator(".rule .text")).to_have_text([own.text.iloc[0]] * rules)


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
