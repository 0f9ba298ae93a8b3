"""A round that is answered in Chromium, behind a sign-in."""

import re
import zlib
from collections import Counter

import pytest
from playwright.sync_api import expect
from support.browser import arrive, chromium, new_page, on_show, press, saved
from support.data import stored
from support.processes import answers, wait_until

import relook

PEOPLE = ("ann", "bo", "cy")
MOVED_ON = "text => document.querySelector('.card.main .text')?.textContent !== text"
SIGN_IN = ("--user-header", "X-User", "--no-worker", "--users")


@pytest.fixture
def users(save):
    return save("users.txt", "lead\n" + "".join(f"{name}: annotator\n" for name in PEOPLE))


def signed_in(browser, name, address, heard):
    page = new_page(browser, extra_http_headers={"X-User": name})
    page.on("websocket", lambda socket: socket.on("framereceived", heard.append))
    page.goto(address)
    press(page, "Continue")
    return page


@pytest.mark.slow
def test_three_people_answer_at_once_through_a_restart(serve, scanned, users):
    before, (server, port) = stored("s"), serve(None, *SIGN_IN, users)
    by_text = before.posts.set_axis(before.posts.text.str.strip())
    given, heard = [], []

    def answer(name, page):
        text = on_show(page).text_content()
        choice = zlib.crc32(f"{name}{text}".encode()) % 2
        given.append((by_text.key[text], name, before.labels[choice]))
        page.keyboard.press(str(choice + 1))
        page.wait_for_function(MOVED_ON, arg=text)

    with chromium() as browser:
        lead = signed_in(browser, "lead", f"http://127.0.0.1:{port}/rounds?ask=each&posts=12", [])
        expect(lead.get_by_text("36 votes on 12 posts")).to_be_visible()
        press(lead, "Start this round")
        link = lead.get_by_test_id("stCode").text_content()
        pages = {name: signed_in(browser, name, link, heard) for name in PEOPLE}
        for turn in range(12):
            if turn == 4:
                server.kill()
                wait_until(lambda: not answers(port))
            if turn == 8:
                expect(pages["ann"].get_by_text("waiting in this browser")).to_be_visible()
                serve(port, *SIGN_IN, users)
                saved(pages["bo"])
                pages["bo"].reload()
            for name, page in pages.items():
                answer(name, page)
        for page in pages.values():
            saved(page)
        expect(lead.get_by_text("12 of 12 posts are finished, with 36 answers")).to_be_visible()
        expect(lead.locator(".people tr", has_text="cy")).to_have_text([re.compile("cy12")])

        after = stored("s")
        votes = after.votes[after.votes["round"] == 1].join(after.posts.key, on="post_id")
        assert sorted(zip(votes.key, votes.annotator, votes.label, strict=True)) == sorted(given)
        changed, tied = set(), set()
        for post in before.posts[before.posts.key.isin(votes.key)].itertuples():
            counts = Counter(before.counts.loc[post.Index].to_dict())
            counts.update(label for key, _, label in given if key == post.key)
            (label, most), (_, second) = counts.most_common(2)
            (tied if most == second else changed if label != post.label else set()).add(post.key)
        assert changed and tied and set(relook.round_report("s").changes.id) == changed
        expect(lead.get_by_text("36 of 36 votes on 12 posts are in")).to_be_visible()
        press(lead, f"Settle {len(tied)}")
        expect(lead.get_by_text(f"{len(tied)} tie")).to_be_visible()
        assert by_text.key[on_show(lead).text_content()] in tied

        ann = pages["ann"]
        for address in ("posts", "review?dataset=s", "map", "export", f"post?id={given[0][0]}", ""):
            ann.goto(f"http://127.0.0.1:{port}/{address}")
            expect(ann.get_by_text("Open the link that your lead sent you")).to_be_visible()
        assert ann.get_by_test_id("stSidebarNavLink").count() == 0
    sent = b"".join(frame if isinstance(frame, bytes) else frame.encode() for frame in heard)
    assert (
        max(re.findall(r"[a-z ]+", by_text.index[by_text.key == given[0][0]][0]), key=len).encode()
        in sent
    )
    secrets = [*before.votes.annotator.unique(), *votes.key, "Votes:", "Label:", "error_score"]
    assert [word for word in secrets if word.encode() in sent] == []


def test_several_questions_are_answered_by_keys_with_blurring_and_undo(page, serve, scheme):
    plan = relook.plan_round("q", posts=["p1", "p2", "p3"], each=1, link=True)
    arrive(page, serve(None, "--no-worker")[1], plan.link, "dee")
    first = on_show(page).text_content()
    page.keyboard.press("Enter")
    expect(page.locator(".question.lacking")).to_have_count(1)
    titles = page.locator(".question .title").all_text_contents()
    assert titles == ["rude", "kinds: choose all that apply", "force"]
    for key in ("2", "3", "1", "2", "ArrowDown", "3", "Enter", "n"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Undo: “yes”")).to_be_visible()
    page.keyboard.press("u")
    chosen = page.locator(".question [aria-pressed=true] span")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    expect(chosen).to_have_text(["yes", "mockery", "threat", "9"])
    for key in ("ArrowDown", "2", "Enter", " "):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Undo: skipped")).to_be_visible()
    page.get_by_text("Blur text").click()
    expect(page.locator(".stage:not(.revealed)")).to_have_count(1)
    page.keyboard.press("1")  # which only shows the post
    expect(page.locator(".stage.revealed")).to_have_count(1)
    expect(chosen).to_have_count(0)
    saved(page)
    votes = relook.export("q", "votes").query("annotator == 'dee'")
    assert set(votes.text) == {first}
    assert votes[["question", "label"]].values.tolist() == [
        ["rude", "yes"],
        ["kinds", '["mockery"]'],
        ["force", "9"],
    ]
