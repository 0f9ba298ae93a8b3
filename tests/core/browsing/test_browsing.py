import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path
from support.data import first_posts, stored

import relook
from relook.core.browsing import plane, search
from relook.core.browsing.filters import Filters
from relook.core.browsing.posts import scored
from relook.core.dataset.snapshot import TIE
from relook.core.review.current_labels import current_labels
from relook.core.review.queues import current_run
from relook.core.semantics.cluster_summaries import cluster_summaries, distinctive_terms
from relook.core.semantics.clusters import Clusters
from relook.core.store import columnar, datasets, embeddings, indexes, runs, tables
from relook.dashboard.components.masking import mask_pattern

TEXTS = [
    "Don\u2019t trust the anti-vax #Crowd",
    "the crowd, they trust",
    "A democrat at the CAFÉ (a+b)",
    "rats 🐀\neverywhere",
    "وَالنِّسَاءُ هنا",
    "他们不是人",
]


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        ("don't", [0]),
        ("anti-vax #crowd", [0]),
        ("trust CROWD", [0, 1]),
        ('"they trust"', [1]),
        ('"the crow"', []),
        ('"the crow "', []),
        ('" rat at"', []),
        ('" " cafe', [2]),
        ("rat", [3]),
        ('"🐀 everywhere"', [3]),
        ("cafe", [2]),
        ("(a+b)", [2]),
        ("نساء", [4]),
        ("不是", [5]),
        *((odd, []) for odd in (".*", '"', "\\", "%", "' OR 1=1 --")),
    ],
)
def test_search_reads_words_as_people_type_them(workspace, words, rows):
    relook.import_data(pd.DataFrame({"text": TEXTS, "label": "a"}), "d")
    current = current_labels(datasets.find(workspace, "d"))
    assert np.flatnonzero(search.with_words(current, words)).tolist() == rows


def test_filters_need_no_scan_and_combine(workspace):
    posts = pd.DataFrame({"id": range(40)}).assign(
        text=lambda own: "post " + own.id.astype(str),
        label=["a", "b"] * 20,
        annotator=["x", "y", "y", "z"] * 10,
        split=["train"] * 30 + ["test"] * 10,
        site=["one"] * 8 + ["two"] * 32,
        age=lambda own: own.id * 1.5,
    )
    relook.import_data(posts, "d")
    relook.decide("d", ["0", "1"], "relabel", label="b")
    current = current_labels(datasets.find(workspace, "d"))

    def passing(**wanted):
        return (Filters(**wanted).apply(current, None, scored(current, None)).index - 1).tolist()

    assert passing(labels=["b"], metadata={"site": ["one"]}) == [0, 1, 3, 5, 7]
    assert passing(annotators=["x", "z"], splits=["test"]) == [31, 32, 35, 36, 39]
    assert passing(metadata={"age": [3, 6]}) == [2, 3, 4]
    assert passing(statuses=["kept", "relabelled"]) == [0, 1]
    assert passing(statuses=["undecided"], words="1") == list(range(10, 20))


def test_current_labels_keep_up_with_decisions_and_imports(workspace):
    rng = np.random.default_rng(0)

    def vote(count):
        ids = rng.integers(12, size=count)
        rows = {"id": ids, "text": ids, "annotator": rng.integers(6, size=count)}
        relook.import_data(pd.DataFrame(rows | {"label": rng.choice(["a", "b"], count)}), "d")

    vote(40)
    afresh = stored()
    for _ in range(30):
        reviewer, keys = rng.choice(["ann", "bo"]), rng.choice(afresh.posts.key, 2).tolist()
        match rng.choice(["vote", "undo", "relabel", "relabel", "send", "contest"]):
            case "vote":
                vote(6)
            case "undo":
                relook.undo("d", reviewer)
            case action:
                relook.decide("d", keys, action, label=rng.choice(["a", "b"]), reviewer=reviewer)
        columns = ["shown_label", "decided", "status", "conflict"]
        current = current_labels(datasets.find(workspace, "d"))
        kept, voters = current.posts[columns], current.index("voters")
        afresh = stored()
        assert current.counts.to_numpy().tolist() == afresh.counts.to_numpy().tolist()
        assert sorted(voters.to_numpy().tolist()) == sorted(
            afresh.votes[list(voters)].to_numpy().tolist()
        )
        assert kept.to_numpy().tolist() == afresh.readable_posts()[columns].to_numpy().tolist()


def test_two_readers_may_catch_up_with_an_import_at_once(workspace, monkeypatch):
    rows = pd.DataFrame({"id": [1], "text": "A post", "label": "a"})
    relook.import_data(rows.assign(annotator="x"), "d")
    assert relook.info("d")["votes"] == 1
    relook.import_data(rows.assign(annotator="y"), "d")
    patch, patches = indexes._patched, []

    def slowly(*arguments):
        patches.append(time.sleep(0.2))
        return patch(*arguments)

    monkeypatch.setattr(indexes, "_patched", slowly)
    dataset = datasets.find(workspace, "d")
    with ThreadPoolExecutor() as pool:
        list(pool.map(indexes.refresh, [dataset] * 2, [datasets.revision(dataset)[0]] * 2))
    assert relook.info("d")["votes"] == 2 and len(patches) == 1


def test_a_frame_comes_back_whole_or_by_rows(workspace, monkeypatch):
    monkeypatch.setattr(columnar, "PART_ROWS", 7)
    run_id = runs.create_job(workspace, None, [(runs.Kind.MAP, {})])
    stored_frames = columnar.StoredFrames(workspace, tables.run_frames.c.run_id, run_id)
    frame = pd.DataFrame({"n": range(30), "kind": pd.Categorical(["b"] * 29 + ["a"])})
    assert not stored_frames.holds("x")
    stored_frames.write("x", frame)
    assert stored_frames.holds("x") and stored_frames.read("x").equals(frame)
    assert stored_frames.read_rows("x", [29, 8, 22]).n.tolist() == [29, 8, 22]
    assert stored_frames.read_rows("x", []).empty


@given(st.integers(0, 10**6), st.integers(3, 12))
def test_a_lasso_holds_what_matplotlib_says(seed, corners):
    rng = np.random.default_rng(seed)
    outline, posts = rng.random((corners, 2)), pd.DataFrame(rng.random((2000, 2)), None, [*"xy"])
    differ = posts.index.isin(plane.inside(posts, [outline]).index) != Path(
        outline
    ).contains_points(posts)
    # Only posts on the line itself may differ.
    line = np.linspace(outline, np.roll(outline, 1, axis=0), 3000).reshape(-1, 2)
    assert all(np.hypot(*(line - post).T).min() < 0.002 for post in posts[differ].to_numpy())


def test_more_like_this_finds_nearly_what_comparing_all_would(scanned, monkeypatch):
    run, current = current_run(scanned), current_labels(scanned)
    texts = stored("s").posts.text
    vectors = embeddings.cached(scanned.workspace, run.provenance["space"], texts.tolist())
    recalls = []
    for row in range(0, 300, 30):
        cosines = pd.Series(vectors @ vectors[row], texts.index)
        whole = search.similar(current, run, texts.index[row])
        assert whole.index[0] == texts.index[row]
        assert np.allclose(whole[1:], cosines.drop(whole.index[0]).nlargest(50), atol=2e-3)
        with monkeypatch.context() as patch:
            patch.setattr(search, "CANDIDATES", 120)
            walked = search.similar(current, run, texts.index[row])
        recalls.append(whole.index[:20].isin(walked.index).mean())
    assert np.mean(recalls) > 0.9


def test_clusters_are_measured_and_keep_their_names(scanned, sample, run_here):
    posts = relook.scores("s").merge(relook.export("s").filter(regex="^id|^votes_"))
    clusters, votes = relook.clusters("s").set_index("cluster"), posts.filter(like="votes_")
    split = ((votes > 0).sum(axis=1) > 1).where(votes.sum(axis=1) > 1, posts.disagreement_score)
    flagged = posts.id.isin(relook.queue("s", "errors").id)
    assert np.allclose(clusters.contested, split.astype(float).groupby(posts.cluster).mean())
    assert np.allclose(clusters.flag_rate, flagged.groupby(posts.cluster).mean())
    assert (
        clusters.votes_hostile.tolist() == votes.votes_hostile.groupby(posts.cluster).sum().tolist()
    )
    assert (clusters.label[clusters.rival].to_numpy() != clusters.label).all()

    relook.name_cluster("s", 2, "first")
    relook.name_cluster("s", 2, "Rent")
    relook.import_data(first_posts(sample, 400), "s")
    assert relook.scores("s").cluster.isna().sum() == 100
    run_here("s")
    assert relook.clusters("s").query("name != ''")[["cluster", "name"]].values.tolist() == [
        [2, "Rent"]
    ]


def test_terms_are_what_sets_a_cluster_apart():
    groups = [
        ["the people pay rent @landlord", "people hate rent @landlord", "Rent, people, once"],
        ["people watch football", "people play football"],
    ]
    assert distinctive_terms(groups) == ["rent", "football"]


@pytest.mark.parametrize(
    ("words", "text", "shown"),
    [
        ("rat", "Rats, a democrat, #no_rat, rate", "••••, a democrat, #no_•••, rate"),
        ("orvel teskin", "Teskins and an orvel", "••••••• and an •••••"),
        ('"go home"; rat', "go  home, go, rat", "••••••••, go, •••"),
        ("verm*, (x)", "vermin (x) x", "•••••• ••• x"),
        ("نساء\n*", "والنساء هنا", "وال•••• هنا"),
    ],
)
def test_masked_words(words, text, shown):
    assert mask_pattern(words).sub(lambda match: "•" * len(match[0]), text) == shown


def test_posts_with_no_label_are_nobodys_rival():
    angles = np.array([0, 0.1, 1])
    vectors, clusters = np.c_[np.cos(angles), np.sin(angles)], Clusters(np.arange(3), np.zeros(3))
    labels = np.array(["hostile", TIE, "harmless"], dtype=object)
    assert cluster_summaries(clusters, labels, vectors, [""] * 3).rival.tolist() == [3, 1, 1]


def test_a_decision_gives_no_score_to_a_post_that_was_never_scanned(scanned, sample):
    relook.import_data(first_posts(sample, 301), "s")
    old, *_, new = relook.export("s").id
    relook.decide("s", [old, new], "keep")
    scores = relook.scores("s").set_index("id").error_score
    assert scores[old] == 0 and np.isnan(scores[new])
