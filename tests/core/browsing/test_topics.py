"""Topics, and clusters that stay put."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from support.data import first_posts

import relook
from relook.core.browsing.plane import Region
from relook.core.browsing.regions import Regions
from relook.core.semantics import layout, topics
from relook.core.semantics.clusters import Clusters, numbers_of


def test_clusters_and_topics_keep_their_members_numbers_and_names(scanned, sample, run_here):
    before, clusters = relook.scores("s").set_index("id"), relook.clusters("s").set_index("cluster")
    titles = relook.topics("s").set_index("topic")["name"]
    number = clusters.query("label == 'harmless'")["size"].idxmax()
    relook.name_cluster("s", number, "Calm")
    relook.name_topic("s", 2, "Buses")
    relook.decide("s", clusters.anchor_id[number], "relabel", label="hostile")
    relook.import_data(first_posts(sample, 305), "s")
    run_here("s")
    after = relook.scores("s").set_index("id").loc[before.index]
    for group in ("cluster", "topic"):
        assert adjusted_rand_score(before[group], after[group]) >= 0.95
        assert (before[group] == after[group]).mean() >= 0.95
    named = relook.clusters("s").query("name != ''")
    assert named[["cluster", "label", "name"]].values.tolist() == [[number, "harmless", "Calm"]]
    titles[2] = "Buses"
    assert relook.topics("s").set_index("topic")["name"].equals(titles)


def test_a_new_cluster_never_takes_a_number_that_was_in_use():
    now = Clusters(np.repeat([0, 1, 2], 6), np.zeros(18))
    earlier = np.array([7] * 6 + [2] * 5 + [0] * 6 + [2])
    assert numbers_of(now, earlier, 9).tolist() == [7, 2, 10]


def test_a_topics_figures_match_a_count_made_apart(scanned):
    posts, table = relook.scores("s").set_index("id"), relook.topics("s").set_index("topic")
    votes = relook.export("s").set_index("id").filter(regex="^votes_")
    split = ((votes > 0).sum(axis=1) > 1).where(votes.sum(axis=1) > 1, posts.disagreement_score)
    split = split.astype(float)
    assert table["size"].to_dict() == posts.topic.value_counts().to_dict()
    assert (
        table.posts_hostile.to_dict()
        == (posts.label == "hostile").groupby(posts.topic).sum().to_dict()
    )
    assert np.allclose(table.contested, split.groupby(posts.topic).mean())
    usual = split.groupby(posts.label).transform("mean")
    assert np.allclose(table.beyond, (split - usual).groupby(posts.topic).mean(), atol=0.03)
    pairs = pd.concat(relook.topic_pairs("s", topic).assign(of=topic) for topic in table.index)
    assert posts.topic[pairs.id].tolist() == posts.topic[pairs.other_id].tolist() == [*pairs.of]
    assert len(pairs) and (pairs.label != pairs.other_label).all()
    assert pairs.other_label.tolist() == posts.label[pairs.other_id].tolist()


def test_a_rule_is_kept_once_until_it_is_removed(scanned):
    first = relook.add_rule("s", 1, "Teasing is harmless.", ["p0001"])
    assert relook.add_rule("s", 1, " Teasing is harmless.", ["p0002"]) == first
    assert relook.rules("s").examples.tolist() == [["p0002"]]
    for topic, text, examples, cause in [
        (99, "x", [], "no topic 99"),
        (1, " ", [], "from 1 to"),
        (1, "x", ["nobody"], "no post with the id"),
    ]:
        with pytest.raises(relook.RelookError, match=cause):
            relook.add_rule("s", topic, text, examples)
    relook.remove_rule("s", first)
    assert relook.rules("s").empty


def test_a_title_is_made_of_phrases_that_set_a_topic_apart():
    buses = [f"Today the replacement bus was late, {n} people waited" for n in range(9)]
    rent = [f"Today the rent is due, say {n} people. @landlord" for n in range(9)]
    found = topics.phrases([buses, rent])
    assert {"replacement bus", "late"} <= set(found[0]) and "rent" in found[1]
    assert not any("landlord" in phrase or phrase.startswith("the") for phrase in found[1])
    titles = topics.titles(found, np.ones((2, 1)), [], lambda texts: np.ones((len(texts), 1)))
    assert "bus" in titles[0] and "rent" in titles[1]


def test_a_region_lies_where_its_topics_posts_do():
    centres = np.array([[-5, 3], [4, -2]])
    spots = centres.repeat(300, axis=0) + np.random.default_rng(0).normal(0, 0.4, (600, 2))
    posts = pd.DataFrame(spots, columns=["x", "y"]).assign(topic=np.repeat([3, 8], 300))
    regions = Regions.of(posts, whole := Region(-8, -8, 8, 8))
    assert np.allclose(regions.centres.loc[[3, 8]], centres, atol=0.3)
    across, down = whole.cells(np.array([-5, 4, 0]), np.array([3, -2, 7]), len(regions.topics))
    assert regions.topics[down, across].tolist() == [3, 8, 0]


def test_one_strong_direction_does_not_decide_a_trained_map():
    vectors = np.random.default_rng(0).normal(size=(500, 32)) * [30, *[1] * 31]
    spreads = np.linalg.svd(layout.evened(vectors), compute_uv=False)
    assert spreads[0] / spreads[9] < 1.1
