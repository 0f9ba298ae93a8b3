"""Reviewing in Chromium: speed, faults, company and wellbeing."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import (
    choose,
    click_mark,
    deafen,
    decide,
    enter,
    new_page,
    on_show,
    press,
    saved,
    settle,
    visit,
)
from support.data import first_posts, publish_map
from support.processes import answers, wait_until

import relook

# Notes the post that is in the page whenever a frame is drawn.
PAINTED = """() => {
  window.painted = new Set();
  const note = () => {
    painted.add(document.querySelector('.card.main .text')?.textContent);
    requestAnimationFrame(note);
  };
  note();
}"""
NOTICE = "header => getComputedStyle(header, '::before').content"


def begin(page, port, name="lead"):
    enter(page, port, "review?queue=Likely+disagreement", name)
    expect(on_show(page)).to_be_visible()


def kill(server, port):
    server.kill()
    wait_until(lambda: not answers(port))  # the dashboard's own process follows a moment later


def decided():
    """The text and action of each decision that stands, oldest first."""
    log = relook.history("s").query("undone == ''").merge(relook.scores("s"), on="id")
    return list(zip(log.text_y.str.strip(), log.action, strict=True))


def test_a_burst_of_keys_lands_on_the_posts_that_were_shown(page, serve, scanned):
    waiting = relook.queue("s", "disagreement").text.str.strip().tolist()
    begin(page, serve()[1])
    page.evaluate(PAINTED)
    for key in "xs" * 12:
        page.keyboard.press(key)
    for _ in range(5):
        page.keyboard.down("x")  # held, so all but the first are repeats
    page.keyboard.up("x")
    expect(on_show(page)).to_have_text(waiting[25])
    saved(page)
    assert decided() == list(zip(waiting, ["contest", "send"] * 12 + ["contest"], strict=False))
    assert set(waiting[:25]) <= set(page.evaluate("[...painted]"))

    page.get_by_role("button", name="Mark as contested").dblclick()
    saved(page)
    assert len(decided()) == 26


@pytest.mark.slow
def test_decisions_outlast_a_slow_server_a_dead_one_and_a_reload(page, serve, scanned, workspace):
    server, port = serve()
    begin(page, port)
    with workspace.writing():  # as a long import would
        shown = [decide(page, "x") for _ in range(3)]
        expect(page.get_by_text("3 waiting in this browser")).to_be_visible()
    saved(page)

    with workspace.writing() as connection:
        refuse = "SELECT RAISE(ABORT, 'database or disk is full')"
        connection.exec_driver_sql(
            f"CREATE TRIGGER fault BEFORE INSERT ON decisions BEGIN {refuse}; END"
        )
    shown.append(decide(page, "x"))
    expect(page.get_by_text("The disk is full").first).to_be_visible()
    with workspace.writing() as connection:
        connection.exec_driver_sql("DROP TRIGGER fault")
    saved(page)

    kill(server, port)
    shown += [decide(page, "s") for _ in range(3)]
    page.keyboard.press("u")
    expect(on_show(page)).to_have_text(shown.pop())
    page.goto("about:blank")
    assert len(decided()) == 4
    serve(port)
    page.goto(f"http://127.0.0.1:{port}/export")
    wait_until(
        lambda: page.evaluate("Object.keys(localStorage).join().includes('relook.')") is False
    )
    assert decided() == list(zip(shown, ["contest"] * 4 + ["send"] * 2, strict=True))
    assert len(relook.history("s")) == 7

    page.goto(f"http://127.0.0.1:{port}/review?queue=Likely+disagreement")
    expect(page.get_by_role("button", name="Undo: sent")).to_be_enabled()
    page.keyboard.press("u")
    expect(on_show(page)).to_have_text(shown[-1])


@pytest.mark.slow
def test_decisions_made_in_an_outage_arrive_without_a_reload(page, serve, scanned):
    server, port = serve()
    begin(page, port)
    last = relook.queue("s", "disagreement").iloc[-1]
    own_page = page.context.new_page()
    own_page.goto(f"http://127.0.0.1:{port}/post?id={last.id}")
    expect(on_show(own_page)).to_be_visible()
    tabs, failed_pings = (page, own_page), {page: [], own_page: []}
    for tab in tabs:
        settle(tab)
        tab.evaluate("window.neverReloaded = true")
        tab.on("requestfailed", failed_pings[tab].append)

    kill(server, port)
    for tab in tabs:
        # Streamlit opens its dialog at the sixth.
        while sum("health" in ping.url for ping in failed_pings[tab]) < 6:
            tab.wait_for_event("requestfailed")
        assert "No connection" in tab.get_by_test_id("stHeader").evaluate(NOTICE)
    shown = [decide(page, "x") for _ in range(3)]
    own_page.keyboard.press("s")
    expect(own_page.get_by_text("1 waiting in this browser")).to_be_visible()
    assert [tab.get_by_role("dialog").count() for tab in tabs] == [0, 0]

    serve(port)
    for tab in tabs:
        saved(tab)
        assert tab.evaluate("window.neverReloaded")
        assert tab.get_by_test_id("stHeader").evaluate(NOTICE) == "none"
    expect(own_page.get_by_text("History")).to_be_visible()
    shown.append(decide(page, "x"))
    saved(page)
    expected = [(last.text.strip(), "send"), *((text, "contest") for text in shown)]
    assert sorted(decided()) == sorted(expected)
    assert set(relook.history("s").reviewer) == {"lead"}


@pytest.mark.slow
def test_two_reviewers_get_different_posts_and_settle_a_conflict(page, serve, scanned):
    _, port = serve()
    pages = {"ann": page, "bo": new_page(page.context.browser)}
    for name, own in pages.items():
        begin(own, port, name)
    shown = [decide(own, "x") for _ in range(8) for own in pages.values()]
    assert len(set(shown)) == 16

    link = pages["ann"].get_by_role("link", name="link").get_attribute("href")
    assert "ann" not in link
    for own in pages.values():
        saved(own)
        own.goto(f"http://127.0.0.1:{port}/{link}")
        expect(on_show(own)).to_be_visible()
        deafen(own)
    for own, key in zip(pages.values(), "12", strict=True):
        own.keyboard.press(key)
        expect(own.get_by_text("History")).to_be_visible()
    log = relook.history("s")
    assert log.reviewer.value_counts().to_dict() == {"ann": 9, "bo": 9}
    assert log.conflict.tolist() == [0] * 16 + [1, 1]

    visit(page, "Review")
    page.get_by_text("Conflicts", exact=True).click()
    expect(page.locator(".entry")).to_have_text(
        [re.compile("^bo.*hostile"), re.compile("^ann.*harmless")]
    )
    page.keyboard.press("1")
    expect(page.get_by_text("No conflicts are left")).to_be_visible()
    assert relook.export("s").set_index("id").label[log.id.iloc[-1]] == "harmless"


def test_blur_hides_the_item_on_show_and_clicks_leave_the_keys_working(page, serve, scanned):
    begin(page, serve()[1])
    page.get_by_text("Past the flags").click()
    settle(page)
    decide(page, "Space")
    page.get_by_text("Blur text").click()
    settle(page)
    expect(on_show(page)).to_have_css("filter", re.compile("blur"))
    decide(page, "Space")
    expect(on_show(page)).to_have_css("filter", re.compile("blur"))
    page.keyboard.press("v")
    expect(on_show(page)).to_have_css("filter", "none")


@pytest.mark.slow
def test_the_notice_blurring_masked_words_and_a_break(page, serve, scanned):
    _, port = serve()
    first = relook.queue("s", "errors").text[0]
    word = max(re.findall("[a-z]+", first), key=len)
    page.goto(f"http://127.0.0.1:{port}/review")
    expect(page.get_by_text("Before you start")).to_be_visible()
    assert word not in page.content()
    page.get_by_text("Start with text blurred").click()
    press(page, "Continue")
    expect(on_show(page)).to_have_css("filter", re.compile("blur"))
    page.keyboard.press("x")
    expect(on_show(page)).to_have_css("filter", "none")
    assert relook.history("s").empty
    decide(page, "x")
    expect(on_show(page)).to_have_css("filter", re.compile("blur"))
    page.keyboard.press("u")
    saved(page)

    expect(page.locator(".reason")).to_have_css("filter", re.compile("blur"))
    page.keyboard.press("n")
    expect(on_show(page)).to_have_css("filter", "none")

    page.get_by_test_id("stSidebar").get_by_test_id("stPopoverButton").click()
    page.get_by_role("textbox", name="Words to mask").fill(word.upper())
    press(page, "Save")
    expect(on_show(page)).to_contain_text("•" * len(word))
    page.reload()
    expect(on_show(page)).to_contain_text("•" * len(word))

    page.evaluate("Object.assign(sessionStorage, {lastDecision: Date.now(), reviewingSince: 0})")
    page.keyboard.press("Space")
    expect(page.get_by_text("Time for a break?")).to_be_visible()
    page.keyboard.press("x")
    page.keyboard.press("Enter")
    expect(on_show(page)).to_be_visible()
    saved(page)
    assert decided() == []

    publish_map("s")
    visit(page, "Map")
    expect(page.locator(".map .topic").first).to_have_text(re.compile(r"^Topic \d+$"))
    assert page.evaluate("document.querySelector('.map').chart.scene.texts") is None
    click_mark(page, page.locator(".map .anchor").first)
    expect(page.locator(".card .text").first).to_have_css("filter", re.compile("blur"))


@pytest.mark.slow
def test_directions_are_dealt_in_turn_or_alone(page, serve, sample, run_here):
    relook.import_data(first_posts(sample, 600).drop_duplicates("id"), "s")
    run_here("s")
    over_called, missed = (relook.queue("s", "errors", label=n) for n in ("hostile", "harmless"))
    enter(page, serve()[1], "review")
    strip = page.locator(".directions")
    expect(strip).to_contain_text(f"hostile →harmless {len(over_called)} open")
    dealt = {decide(page, "2"), decide(page, "2")}
    assert dealt == {over_called.text[0].strip(), missed.text[0].strip()}
    expect(strip).to_contain_text(f"{len(missed) - 1} open, 1 of 1 confirmed")
    expect(strip).to_contain_text(f"{len(over_called) - 1} open, 0 of 1 confirmed")

    for title, flags in {"harmless → hostile": missed, "hostile → harmless": over_called}.items():
        choose(page, "Direction", title)
        expect(on_show(page)).to_have_text(flags.text[1])
    assert decide(page, "k") == over_called.text[1].strip()
    saved(page)
    page.reload()
    expect(on_show(page)).to_have_text(over_called.text[2])
