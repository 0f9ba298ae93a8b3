"""Groups of annotators, on simulated people whose leanings are known."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from typer.testing import CliRunner

import relook
from relook.cli import app
from relook.core.review.current_labels import current_labels
from relook.core.slices import groups
from relook.core.store import datasets


def votes_of(leans, posts=200, each=None, chances=None):
    """Everyone votes on every post, or else `each` people do."""
    rng, people = np.random.default_rng(0), np.arange(len(leans))
    rows = [
        (post, f"post {post}", f"p{who:02}", rng.random() < usual + leans[who])
        for post, usual in enumerate(rng.uniform(0.2, 0.5, posts))
        for who in (rng.choice(people, each, False, chances) if each else people)
    ]
    votes = pd.DataFrame(rows, columns=["id", "text", "annotator", "label"])
    return votes.assign(label=np.where(votes.label, "rude", "fine"))


def compared(name, by, **options):
    table = relook.slices(name, f"annotator:{by}", **options)
    return table[table.topic.isna() & (table.label == table.label.max())].set_index("group")


def test_a_full_panel_is_a_t_test_of_its_people():
    leans = np.array([0, 0.1, 0.2, 0.05, 0.15])
    votes = votes_of([*leans - 0.15, *leans + 0.15])
    votes["team"] = np.where(votes.annotator < "p05", "north", "south")
    relook.import_data(votes, "d")
    rates = (votes.label == "rude").groupby(votes.annotator).mean()
    own = compared("d", "team").loc["south"]
    assert own.difference == pytest.approx(rates[5:].mean() - rates[:5].mean())
    assert (own.rate, own.others_rate) == pytest.approx((rates[5:].mean(), rates[:5].mean()))
    variances = np.array([rates[5:].var(), rates[:5].var()])
    low, high = ttest_ind(rates[5:], rates[:5]).confidence_interval()
    # Neither side is taken to vary less than both do together.
    widening = (np.maximum(variances, variances.mean()).sum() / variances.sum()) ** 0.5
    assert own.high - own.low == pytest.approx((high - low) * widening, rel=0.02)
    assert own.differs == 1


def test_small_groups_are_hidden_and_are_not_among_the_others():
    votes = votes_of([0] * 10 + [0.5] * 2, posts=40)
    votes["team"] = votes.annotator.map(lambda who: "abc"[int(who[1:]) // 5])
    relook.import_data(votes, "d")
    relook.import_data(votes[votes.team != "c"], "without")
    pd.testing.assert_frame_equal(compared("d", "team"), compared("without", "team"))
    result = CliRunner().invoke(app, ["slices", "d", "--by", "annotator:team"])
    assert "hidden: 'c'" in result.stderr and "--smallest-group" in result.stderr
    assert list(compared("d", "team", smallest_group=2).index) == ["a", "b", "c"]
    with pytest.raises(relook.RelookError, match=r"'a', 'b', 'c'.*--smallest-group N"):
        compared("d", "team", smallest_group=6)
    with pytest.raises(relook.RelookError, match="--by annotator:team"):
        relook.slices("d", "team")


@pytest.mark.databases
def test_a_group_is_read_from_a_list_beside_the_votes_or_from_its_own_file():
    votes = votes_of([0] * 5 + [0.3] * 5, posts=40).sample(frac=1, random_state=0)
    votes["team"] = np.where(votes.annotator < "p05", "north", "south")
    votes["mood"] = np.random.default_rng(0).choice(["calm", "tired"], len(votes), p=[0.9, 0.1])
    relook.import_data(votes, "rows")
    lists = votes.groupby(["id", "text"], as_index=False).agg(",".join)
    lists = lists.rename(columns={"team": "about.team"})
    for given in (lists.drop(columns="about.team"), lists):
        relook.import_data(given, "lists", votes="label", annotator="annotator")
    for _, own in votes.groupby("team"):
        relook.import_data(own, "files")
    relook.import_data(votes[["id", "text", "label"]][:1].assign(annotator="of no team"), "files")
    for name in ("lists", "files"):
        pd.testing.assert_frame_equal(compared(name, "team"), compared("rows", "team"))
    with pytest.raises(relook.RelookError, match=r"No column 'mood'.*There is 'team'\.$"):
        compared("rows", "mood")


def test_groups_that_share_no_post_are_not_compared():
    votes = votes_of([0] * 10, posts=20)
    votes["team"] = np.where(votes.annotator < "p05", "north", "south")
    relook.import_data(votes[(votes.team == "north") == (votes.id < 10)], "d")
    with pytest.raises(relook.RelookError, match="some posts in common"):
        compared("d", "team")


def test_in_a_crowd_a_topics_difference_is_found_and_shuffled_groups_show_none(workspace):
    """People differ by themselves, and a few of them cast most votes."""
    rng = np.random.default_rng(1)
    chances = 1 / np.arange(1, 41)
    votes = votes_of(rng.normal(0, 0.1, 40), 1500, each=3, chances=chances / chances.sum())
    is_old = votes.annotator.str[1:].astype(int) % 2 == 0
    votes.loc[is_old & (votes.id % 3 == 1), "label"] = "rude"
    relook.import_data(votes, "d")
    current, topics = current_labels(datasets.find(workspace, "d")), np.arange(1500) % 3 + 1
    ages = pd.Series(["old", "young"] * 20, [f"p{n:02}" for n in range(40)], "category")
    table = groups.table(current, ages, topics, 5).query("group == 'old' and label == 'rude'")
    assert table.set_index("topic").differs[[1, 2, 3]].tolist() == [0, 1, 0]
    truth = 1 - (votes.label[~is_old] == "rude").mean()
    assert table.query("topic == 2").eval(f"low < {truth} < high").all()
    shuffled = (ages.set_axis(rng.permutation(ages.index)) for _ in range(60))
    assert sum(groups.table(current, one, topics, 5).differs.any() for one in shuffled) <= 6


def test_of_the_ten_ways_to_halve_hs_brexits_annotators_only_the_true_one_differs(
    public_data, workspace
):
    relook.import_data(sorted(public_data.glob("lewidi/HS-Brexit_*.json")), "d")
    assert compared("d", "annotators group", smallest_group=3).differs.tolist() == [1, 1]
    current, people = current_labels(datasets.find(workspace, "d")), pd.Index(range(1, 7))
    for pair in combinations(range(2, 7), 2):
        halves = pd.Series(people.isin([1, *pair]).astype(str), people.map("Ann{}".format))
        table = groups.table(current, halves.astype("category"), np.zeros(1120, int), 3)
        assert table.differs.any() == (pair == (2, 3))
