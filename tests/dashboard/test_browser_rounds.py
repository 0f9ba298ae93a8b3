"""A relabel round and the annotators' page in Chromium."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import button, choose, download, enter, press, settle, twice, visit

import relook


def open_round(page, number):
    settle(page)
    page.get_by_role("radio", name=f"Round {number}").click()
    settle(page)


@pytest.mark.slow
def test_a_round_from_its_budget_to_its_report(page, serve, scanned, tmp_path):
    enter(page, serve()[1], "rounds")
    page.get_by_role("spinbutton", name="Budget").fill("120")
    page.keyboard.press("Enter")
    expect(page.get_by_text("120 votes on")).to_be_visible()
    assert relook.list_rounds("s").empty
    press(page, "Start this round")
    sent = pd.read_csv(
        download(page, lambda: press(page, "round-1.csv")).path(), dtype={"post_id": str}
    )
    rows = sent.loc[sent.index.repeat(sent.votes_wanted), ["post_id"]]
    rows = rows.assign(annotator=rows.groupby("post_id").cumcount(), label="hostile")
    rows.to_csv(tmp_path / "answers.csv", index=False)

    page.locator("input[type=file]").set_input_files(tmp_path / "answers.csv")
    expect(page.get_by_text("answers.csv")).to_be_visible()
    press(page, "Add the answers")
    expect(page.get_by_text("Round 1: 120 new votes")).to_be_visible()
    changed = f"{(relook.round_report('s').changes.before != '').sum()} labels changed"
    expect(page.get_by_text(changed)).to_be_visible()
    assert changed in download(page, lambda: press(page, "Download the report")).path().read_text()

    relook.plan_round("s", 20, out=tmp_path / "2.csv")
    open_round(page, 2)
    expect(page.get_by_text("Open, and blind")).to_be_visible()
    copy = rows[rows.annotator == 0].assign(annotator="0 (1)", label="harmless")
    copy.to_csv(tmp_path / "copy.csv", index=False)
    page.locator("input[type=file]").set_input_files(tmp_path / "copy.csv")
    expect(page.get_by_text("Is “0 (1)” the same person")).to_be_visible()
    expect(button(page, "Add the answers")).to_have_count(0)
    page.get_by_text("The same person", exact=True).click()
    expect(page.get_by_text("Round 1 would get")).to_be_visible()
    twice(page, "Add the answers")
    expect(page.get_by_text(f"Round 1: {len(copy)} new votes. They replace")).to_be_visible()
    assert relook.list_rounds("s").votes.tolist() == [120, 0]
    open_round(page, 2)
    press(page, "Delete this round")
    press(page, "Delete the round")
    expect(page.get_by_text("Round 2", exact=True)).to_have_count(0)

    visit(page, "Annotators")
    expect(page.get_by_text(f"{relook.agreement('s'):.2f}")).to_be_visible()
    name = relook.annotators("s").annotator[0]
    choose(page, "What would change without", name)
    expect(
        page.get_by_text(f"{len(relook.labels_without('s', name))} labels would")
    ).to_be_visible()
