"""Reviewing a dataset with several questions."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import at, choose, enter, on_show, press, saved, settle, visit
from support.schemes import BROKEN

import relook


def answers(post):
    row = relook.export("q").set_index("id").loc[post]
    return row.rude, row.kinds, row.force


def choice(page, words):
    return page.locator(".answers button", has_text=words).first


@pytest.mark.slow
def test_one_visit_settles_a_posts_answers_and_one_undo_takes_them_back(scheme, serve, page):
    _, port = serve(None, "--no-worker")
    before = answers(BROKEN)
    enter(page, port, "review?dataset=q&queue=Contradicting answers")
    expect(on_show(page)).to_contain_text("the 0 bus")
    expect(choice(page, "threat")).to_have_attribute("aria-pressed", "true")
    choice(page, "threat").click()
    page.locator(".answers .answer").last.get_by_role("button", name="does not apply").click()
    assert relook.history("q").empty
    page.keyboard.press("k")
    expect(page.get_by_text("1 of 1 flag settled")).to_be_visible()
    assert answers(BROKEN) == ("no", [], "")
    page.keyboard.press("u")
    expect(page.get_by_text("0 of 1 flag settled")).to_be_visible()
    assert answers(BROKEN) == before

    # Its flag is on an option, which a decision on another question's card settles too.
    assert relook.queue("q", "errors", question="kinds").id.tolist() == [BROKEN]
    page.goto(f"http://127.0.0.1:{port}/post?dataset=q&id={BROKEN}")
    expect(page.get_by_text("also settles 1 flag")).to_be_visible()
    page.keyboard.press("t")
    expect(choice(page, "threat")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("k")
    expect(page.locator(".entry:not(.undone)")).to_have_count(2)
    saved(page)
    assert answers(BROKEN) == ("no", [], before[2])
    assert relook.queue("q", "errors", question="kinds").empty

    visit(page, "Posts")
    choose(page, "Question", "force")
    expect(page.locator(".rows .chip").first).to_have_text(re.compile(r"^\d+"))
    settle(page)
    assert at(page)["question"] == "force"
    visit(page, "Datasets")
    choose(page, "Question", "force")
    settle(page)
    choose(page, "Kind", "One answer")
    press(page, "Change its kind")
    expect(page.get_by_text("is now of the kind choice")).to_be_visible()
    assert relook.questions("q").kind.tolist() == ["choice", "several", "choice"]
