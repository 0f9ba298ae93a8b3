"""From Overview's warning to the Slices page, and from a slice to its posts."""

import pytest
from playwright.sync_api import expect
from support.browser import choose, enter, press
from support.weeks import import_weeks, inverted, week

SITE = "<b>news & views</b>"


@pytest.mark.slow
def test_an_inverted_batch_is_named_and_a_slice_leads_to_its_posts(
    page, serve, run_here, tiny_model
):
    import_weeks(week(1, 200).assign(site="forum"), inverted(week(2, 50)).assign(site=SITE))
    run_here("d", encoder=tiny_model)
    _, port = serve(None, "--no-worker")
    enter(page, port)
    expect(page.get_by_text("Batch 2 looks inverted")).to_be_visible()
    press(page, "Compare batches")
    expect(page.locator(".rows tr", has_text="Batch 2")).to_contain_text("inverted")

    choose(page, "Slice by", "Column: site")
    expect(page.locator(".js-plotly-plot .ytick").first).to_have_text(SITE)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name=SITE).click()
    expect(opened.value.get_by_text("50 posts found")).to_be_visible()
