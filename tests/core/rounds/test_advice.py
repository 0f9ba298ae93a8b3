"""The advice on a next round, against what that round then gives."""

import numpy as np
import pandas as pd
import pytest
from support.data import built_once

import relook

POSTS, PANEL, BUDGET = 500, 7, 300


@pytest.fixture
def votes(workspace, tiny_model, run_here):
    """Seven votes on each post, of which the dataset has three. The texts tell nothing."""
    rng = np.random.default_rng(0)
    votes = rng.random((POSTS, PANEL)) < rng.beta(2, 2, (POSTS, 1))

    def scan():
        rows = [
            (n, f"Post {n}", f"old {turn}", int(votes[n, turn]))
            for n in range(POSTS)
            for turn in range(3)
        ]
        relook.import_data(pd.DataFrame(rows, columns=["id", "text", "annotator", "label"]), "d")
        run_here("d", encoder=tiny_model)

    built_once(workspace, scan)
    return votes


def wanted_by(plan):
    return np.bincount(plan.items.key.astype(int), plan.items.wanted, POSTS).astype(int)


def wrong(votes, bought):
    """Against the majority of all seven. A tie keeps the first label."""
    lead = np.cumsum(2 * votes - 1, axis=1)
    now = lead[np.arange(POSTS), 2 + bought]
    return (np.sign(np.where(now == 0, lead[:, 2], now)) != np.sign(lead[:, -1])).sum()


@pytest.mark.parametrize("people", [3, 4])
def test_after_partial_returns_it_is_within_a_third(votes, tmp_path, people):
    """Either the fourth annotator never answers, or half of the posts are a vote short."""
    plan = relook.plan_round("d", BUDGET, each=4, out=tmp_path / "round.csv")
    wanted = wanted_by(plan)
    bought = wanted.clip(max=3) if people == 3 else (wanted - np.arange(POSTS) % 2).clip(min=0)
    rows = [
        (n, f"new {turn}", int(votes[n, 3 + turn]))
        for n in range(POSTS)
        for turn in range(bought[n])
    ]
    relook.round_answers("d", pd.DataFrame(rows, columns=["post_id", "annotator", "label"]))
    report = relook.round_report("d")
    again = relook.plan_round("d", BUDGET, each=people)
    assert report.following.planned == pytest.approx(again.expected)
    assert ("the same 3 annotators" in str(report)) == (people == 3)

    # What the round gives is the mean over fresh draws of its votes.
    rng, more, gave = np.random.default_rng(1), wanted_by(again), []
    for _ in range(200):
        ones = votes[:, :3].sum(axis=1, keepdims=True)
        drawn = votes.copy()
        drawn[more > 0, 3:] = (rng.random((POSTS, 4)) < rng.beta(2 + ones, 5 - ones))[more > 0]
        gave.append(wrong(drawn, bought) - wrong(drawn, bought + more))
    assert report.next_corrections == pytest.approx(np.mean(gave), rel=1 / 3)


def test_it_counts_no_reserve_that_the_same_people_have_voted_on(votes):
    settings = {"link": True, "control": 0, "most_votes": 9}
    plan = relook.plan_round("d", BUDGET, **settings)
    rows = [(key, who, n % 2) for n, key in enumerate(plan.items.key) for who in "xy"]
    relook.round_answers("d", pd.DataFrame(rows, columns=["post_id", "annotator", "label"]))
    relook.close_round("d")
    again = relook.plan_round("d", BUDGET, annotators=2, dry_run=True, **settings)
    reserves = again.held_back.iloc[: again.reserves_reached]
    assert reserves.key.isin(plan.items.key).any()
    in_reach = [
        own.expected[~own.key.isin(plan.items.key)].sum() for own in (again.items, reserves)
    ]
    assert relook.round_report("d").following.in_reach == pytest.approx(sum(in_reach))
