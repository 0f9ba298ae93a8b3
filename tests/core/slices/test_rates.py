"""Rates by label, topic, column and term, and confused labels, against counts made here."""

import io
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, fisher_exact
from support import schemes
from typer.testing import CliRunner

import relook
from relook.cli import app


def measure(table, name, label=""):
    return table[(table.measure == name) & (table.label == label)].set_index("slice")


def test_rates_by_topic_match_the_scores_and_the_decisions(scanned):
    flags = relook.queue("s", "errors", top=300).query("flagged == 1")
    relook.decide("s", flags.id[0], "keep")
    relook.decide("s", flags.id[1], "relabel", label=flags.suggested_label[1])
    posts, table = relook.scores("s"), relook.slices("s", "topic")
    posts = posts[posts.label != ""]
    own = measure(table, "label", "hostile")
    assert own["count"].to_dict() == (posts.label == "hostile").groupby(posts.topic).sum().to_dict()
    assert own.out_of.to_dict() == posts.groupby("topic").size().to_dict()
    assert own.name.to_dict() == relook.topics("s").set_index("topic").name.to_dict()
    for row in own.itertuples():
        interval = binomtest(row.count, row.out_of).proportion_ci(method="wilson")
        assert (row.low, row.high) == pytest.approx(interval, abs=1e-4)
    flagged = posts.id.isin(flags.id).groupby(posts.topic).sum()
    assert measure(table, "flagged")["count"].to_dict() == flagged.to_dict()
    assert measure(table, "confirmed")[["count", "out_of"]].sum().tolist() == [1, 2]


def test_columns_are_sliced_without_a_scan_and_numbers_in_bins():
    likes = [0] * 40 + list(range(1, 60)) + [""]
    posts = pd.DataFrame({"id": range(100), "likes": likes, "split": ["train"] * 80 + ["dev"] * 20})
    posts = posts.assign(text=posts.id.map("post {}".format), batch=["9", "10"] * 50, a="x")
    posts["b"] = np.where(posts.id < 30, "y", "x")
    relook.import_data(posts, "d", votes="a,b")
    own = measure(relook.slices("d", "likes"), "disagreement")
    assert own.posts.to_dict() == {
        "0": 40,
        "1 to 19": 19,
        "20 to 39": 20,
        "40 to 59": 20,
        "(empty)": 1,
    }
    assert own.rate.tolist() == [0.75, 0, 0, 0, 0] and set(own.overall) == {0.3}
    assert own.loc["20 to 39", ["lowest", "highest"]].tolist() == [20, 39]
    split = measure(relook.slices("d", "split"), "disagreement")
    assert split.rate.to_dict() == {"dev": 0, "train": 30 / 80}
    assert measure(relook.slices("d", "column:batch"), "flagged").out_of.to_dict() == {
        "9": 0,
        "10": 0,
    }
    assert relook.slices("d", "label").groupby("slice").posts.first().to_dict() == {
        "x": 70,
        "(tie)": 30,
    }


def test_options_follow_each_other_and_ratings_have_a_mean():
    schemes.import_scheme()
    kinds = relook.slices("q", "term", terms=["clown"], question="kinds").query("label == 'yes'")
    assert kinds.set_index("option").rate.to_dict() == {"mockery": 1, "threat": 0.5}
    force = relook.slices("q", "term", question="force")
    assert set(force.slice[force.shortcut_for == "high ratings"]) >= {"clown", "back"}
    votes = schemes.votes()
    medians = votes[votes.text.str.contains("clown")].groupby("id").force.median()
    assert measure(force, "rating").rate["clown"] == pytest.approx((medians.mean() - 1) / 9)


def test_a_shortcut_is_found_and_neither_copies_nor_chance_make_one():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(600, size=8)) for _ in range(600)]
    posts = pd.DataFrame({"text": texts, "label": rng.choice(["fine", "rude"], 600)})
    planted = posts.index[posts.label == "rude"][:25]
    posts.loc[planted, "text"] += " Zéphyr"
    posts.loc[posts.index[posts.label == "fine"][:1], "text"] += " zephyrs"
    copies = pd.DataFrame({"text": [f"@user{n} Buy now!" for n in range(40)], "label": "fine"})
    relook.import_data(pd.concat([posts, copies]), "d")
    found = measure(relook.slices("d", "term"), "label", "rude")
    assert found[["shortcut_for", "posts", "rate"]].T.to_dict("list") == {"zephyr": ["rude", 25, 1]}

    own = relook.slices("d", "term", terms=["zephyr", "buy now", "now buy"])
    own, rude = measure(own, "label", "rude"), (posts.label == "rude").sum()
    assert own.posts.tolist() == [26, 40, 0] and own.shortcut_for.tolist() == ["rude", "", ""]
    exact = fisher_exact([[25, 1], [rude - 25, 600 - rude]], alternative="greater").pvalue
    assert own.p_value["zephyr"] == pytest.approx(exact * 3 * 2)


def test_confusion_counts_every_pair_of_votes_on_a_post():
    rng = np.random.default_rng(0)
    ballots = [rng.choice(["a", "b", "c"], 4, p=rng.dirichlet([1, 1, 1])) for _ in range(80)]
    posts = {"text": [f"post {n}" for n in range(80)], "votes": [",".join(b) for b in ballots]}
    relook.import_data(pd.DataFrame(posts), "d")
    pairs = pd.DataFrame(pair for ballot in ballots for pair in permutations(ballot, 2))
    table = relook.slices("d", "confusion")
    rates = table.pivot(index="label", columns="other_label", values="rate")
    assert rates.to_numpy() == pytest.approx(pd.crosstab(pairs[0], pairs[1], normalize="index"))
    assert table.posts[1] == sum({"a", "b"} <= set(ballot) for ballot in ballots)
    assert ((table.low < table.rate) & (table.rate < table.high)).all()


def test_the_command_writes_the_table_and_mistakes_name_their_cure():
    posts = {"text": ["red one", "red two", "blue"], "label": ["x", "y", "y"], "site": "forum"}
    relook.import_data(pd.DataFrame(posts), "d")
    result = CliRunner().invoke(app, ["slices", "d", "--by", "term", "--term", "red"])
    assert pd.read_csv(io.StringIO(result.stdout)).rate[:2].tolist() == [0.5, 0.5]
    assert "No word" in CliRunner().invoke(app, ["slices", "d", "--by", "term"]).stderr
    for by, options, words in [
        ("topic", {}, "Scan it first"),
        ("sight", {}, "no column 'sight'.* 'site'"),
        ("annotator:site", {}, "No column 'site' parts named annotators"),
        ("confusion", {}, "No post has two votes"),
        ("label", {"terms": "red"}, "--by term"),
        ("term", {"terms": [" "]}, "empty"),
    ]:
        with pytest.raises(relook.RelookError, match=words):
            relook.slices("d", by, **options)
