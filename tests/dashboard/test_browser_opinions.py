"""The Opinions page, the guideline and the judge in Chromium."""

import json
from importlib.resources import files

import pytest
from playwright.sync_api import expect
from support.browser import enter, on_show, press, settle, twice, visit
from support.chat_server import KEY, answer, says

import relook

TRAP = "<img src=/trap> ![x](/trap)"


@pytest.mark.slow
def test_a_file_and_a_judge_reach_the_card(page, serve, scanned, chat_server):
    def reply(request):
        fields = json.loads(answer(request)[1]["choices"][0]["message"]["content"])
        return says(json.dumps(fields | {"reason": TRAP}))

    chat_server.reply = reply
    enter(page, serve()[1], "opinions")
    page.locator("input[type=file]").set_input_files(
        str(files("relook.sample_data") / "opinion.csv")
    )
    expect(page.get_by_text("It covers 300 posts")).to_be_visible()
    expect(page.get_by_role("button", name="Add the opinion")).to_be_disabled()
    page.get_by_text("out-of-fold predictions").click()
    page.get_by_role("textbox", name="Whose opinion").fill("mine")
    twice(page, "Add the opinion")
    expect(page.get_by_text("of the say on what it covers")).to_be_visible(timeout=90_000)
    assert relook.batches("s").kind.tolist() == ["import", "opinion"]

    page.get_by_role("radio", name="Model or label?").click()
    expect(page.get_by_text(relook.compare_opinion("s", "mine").summary)).to_be_visible()
    page.get_by_role("radio", name="Guideline").click()
    page.get_by_role("textbox", name="Guideline").fill(f"Be fair. {TRAP}")
    press(page, "Save the guideline")
    expect(page.get_by_text("The guideline is saved")).to_be_visible()

    page.get_by_role("radio", name="Judge").click()
    expect(page.get_by_text("will be judged by stand-in")).to_contain_text("tokens")
    settle(page)
    assert not chat_server.requests and KEY not in page.content()
    promised = relook.judge_estimate("s").requests
    twice(page, "Start")
    expect(page.get_by_text("No post is left")).to_be_visible(timeout=90_000)
    assert len(chat_server.requests) == promised
    assert "Be fair." in chat_server.requests[0].body["messages"][0]["content"]

    visit(page, "Overview")
    expect(page.get_by_text("Second opinion “mine”")).to_be_visible()
    visit(page, "Review")
    expect(on_show(page)).to_be_visible()
    expect(page.locator(".opinion")).to_contain_text(["“mine” says", f"not in the ranking{TRAP}"])
    expect(page.locator(".guideline")).to_have_text(f"Be fair. {TRAP}")
    assert page.locator('img[src*="/trap"]').count() == 0
