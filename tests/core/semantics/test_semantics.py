import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sklearn.manifold import trustworthiness
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoTokenizer

from relook import RelookError
from relook.core.contrastive.neighbourhood import Pool, Rule
from relook.core.encoders import quick_embeddings
from relook.core.encoders.embeddings import embed
from relook.core.encoders.models import QUICK_ENCODER, SMALL_ENCODER, find_model
from relook.core.semantics import graph, neighbours
from relook.core.semantics.clusters import cluster_within_labels
from relook.core.semantics.layout import lay_out
from relook.core.store.embeddings import cached


def blobs(count, size):
    rng = np.random.default_rng(0)
    blob = np.repeat(np.arange(count), size)
    points = rng.normal(size=(count, 16))[blob] + 0.05 * rng.normal(size=(count * size, 16))
    return normalize(points).astype("float32"), blob


def test_each_anchor_is_the_member_nearest_its_centroid():
    vectors, blob = blobs(3, 80)
    labels = np.arange(len(blob)) % 2
    clusters = cluster_within_labels(vectors, labels, most=3, seed=0)
    assert len(clusters.anchors) == 6
    for cluster, anchor in enumerate(clusters.anchors):
        members = np.flatnonzero(clusters.membership == cluster)
        assert len(set(zip(labels[members], blob[members], strict=True))) == 1
        distances = np.linalg.norm(vectors[members] - vectors[members].mean(axis=0), axis=1)
        assert anchor == members[distances.argmin()]


def test_withheld_posts_join_clusters_without_shaping_them():
    vectors, blob = blobs(3, 80)
    labels, fitted = np.zeros(len(blob)), np.arange(len(blob)) % 4 > 0
    everyone = cluster_within_labels(vectors, labels, 3, 0, fitted)
    alone = cluster_within_labels(vectors[fitted], labels[fitted], 3, 0)
    assert set(everyone.anchors) == set(np.flatnonzero(fitted)[alone.anchors])
    assert (blob[everyone.anchors[everyone.membership]] == blob).all()


def test_identical_posts_make_one_cluster():
    clusters = cluster_within_labels(np.ones((100, 4)), np.zeros(100), most=25, seed=0)
    assert len(clusters.anchors) == 1 and not clusters.membership.any()


def test_neighbours_match_a_full_sort_across_blocks(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_CELLS", 700)
    vectors = normalize(np.random.default_rng(0).normal(size=(100, 8)))
    rows, _ = neighbours.nearest_others(vectors, 4)
    assert (rows == np.argsort(-vectors @ vectors.T, axis=1)[:, 1:5]).all()


def test_a_duplicate_is_never_its_own_neighbour():
    rows, _ = neighbours.nearest_others(np.ones((9, 1)), 3)
    assert rows.shape == (9, 3) and (rows != np.arange(9)[:, None]).all()


@pytest.mark.parametrize(
    ("disagreed", "margin", "expected"),
    [(0, 2, False), (4, 2, False), (5, 2, True), (6, 2, True), (4, 3, True), (10, 2, True)],
)
def test_neighbourhood_rule(disagreed, margin, expected):
    angles = np.linspace(0, 1, 30)
    pool = np.column_stack([np.cos(angles), np.sin(angles)])
    # The tenth neighbour counts and the eleventh does not.
    split = np.array([False] * (10 - disagreed) + [True] * (disagreed + 20))
    shares, forecasts = Pool(pool, split).vote(pool[:1], Rule(10, margin))
    assert (shares[0], forecasts[0]) == (disagreed / 10, expected)


def test_the_map_keeps_neighbourhoods_and_repeats():
    vectors, _ = blobs(6, 30)
    vectors[1] = vectors[0]
    neighbourhood = graph.Graph.of(vectors, np.arange(len(vectors)).clip(min=1))
    spots = lay_out(vectors, neighbourhood, seed=0)
    assert trustworthiness(vectors, spots) > 0.9
    assert (spots[0] == spots[1]).all() and (spots == lay_out(vectors, neighbourhood, seed=0)).all()


def test_texts_that_the_encoder_cannot_tell_apart_share_a_spot():
    vectors = np.full((50, 4), 0.5, np.float32)
    assert not lay_out(vectors, graph.Graph.of(vectors, np.arange(50)), seed=0).any()


def test_embeddings_equal_the_librarys_own(sample):
    texts = sample.text.unique()[:80].tolist()
    plain = SentenceTransformer(SMALL_ENCODER).encode(texts, normalize_embeddings=True)
    assert (embed(find_model("all-MiniLM-L6-v2"), texts) * plain).sum(axis=1).min() > 0.999
    quick = quick_embeddings.embed(find_model(QUICK_ENCODER), texts)
    assert (quick * plain).sum(axis=1).min() > 0.96
    rounded_here = quick_embeddings.embed(find_model(SMALL_ENCODER), texts)
    assert (rounded_here * plain).sum(axis=1).min() > 0.99


@pytest.mark.parametrize("name", [QUICK_ENCODER, SMALL_ENCODER])
def test_8_bit_weights_give_a_post_the_same_numbers_in_any_company(name):
    _, session = quick_embeddings._loaded(find_model(name))
    ids = np.random.default_rng(0).integers(1000, 30_000, (6, 20))
    ids[:, 0], ids[:, -1] = 101, 102
    together, *alone = (quick_embeddings._run(session, some)[0] for some in (ids, *ids[:, None]))
    np.testing.assert_allclose(together, np.vstack(alone), atol=1e-5)


def with_copies():
    vectors = normalize(np.random.default_rng(0).normal(size=(500, 8))).astype("f4")
    copies = np.arange(500)
    copies[[30, 490]], vectors[[30, 490]] = 3, vectors[3]
    return vectors, copies, graph.Graph.of(vectors, copies)


@pytest.mark.parametrize("lacking", [range(450, 500), range(50), range(200, 250), []])
def test_a_grown_graph_matches_the_exact_one(lacking):
    vectors, copies, exact = with_copies()
    rows = np.delete(np.arange(500), list(lacking))
    known = pd.DataFrame(rows[graph.Graph.of(vectors[rows], copies[rows]).nearest_posts], rows)
    grown = graph.Graph.of(vectors, copies, known)
    assert (grown.nearest_posts == exact.nearest_posts).all()
    assert np.allclose(grown.cosines, exact.cosines, atol=1e-5)


@pytest.mark.slow
def test_an_approximate_graph_nearly_matches_the_exact_one(monkeypatch):
    vectors, copies, exact = with_copies()
    monkeypatch.setattr(graph, "EXACT_UP_TO", 100)
    assert (graph.Graph.of(vectors, copies).nearest_posts == exact.nearest_posts).mean() > 0.98


@pytest.mark.databases
def test_two_jobs_may_embed_the_same_text_at_once(workspace):
    def overtaken(texts):
        cached(workspace, "m", ["a"], lambda new: [np.ones((1, 2))])
        yield np.ones((len(texts), 2))

    cached(workspace, "m", ["a", "b"], overtaken)
    assert cached(workspace, "m", ["a", "b"]).shape == (2, 2)


def test_only_new_texts_are_embedded(workspace):
    asked = []

    def lengths(texts):
        asked.append(texts)
        yield np.array([[len(text), 1.0] for text in texts])

    cached(workspace, "m", ["a", "bb", "a"], lengths)
    assert cached(workspace, "m", ["ccc", "a"], lengths).tolist() == [[3, 1], [1, 1]]
    cached(workspace, "another model", ["a"], lengths)
    assert asked == [["a", "bb"], ["ccc"], ["a"]]


@pytest.mark.parametrize(
    ("name", "suffix", "pooling"),
    [
        ("plain-bert", "", "mean"),
        ("sup-simcse-bert", "", "pooler"),
        ("unsup-simcse-bert", "", "cls"),
        ("UAE-Large-V1", "", "cls"),
        ("angle-bert", ":mean", "mean"),
        ("triangle", ":pooler", "pooler"),
    ],
)
def test_each_family_of_encoders_gets_its_pooling(
    tiny_model, sample, tmp_path, name, suffix, pooling
):
    folder, texts = shutil.copytree(tiny_model, tmp_path / name), list(sample.text.unique()[:4])
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    for text, vector in zip(texts, embed(find_model(f"{folder}{suffix}"), texts), strict=True):
        tokens, pooled = model(**tokenizer(text, return_tensors="pt"))[:2]
        expected = {"mean": tokens[0].mean(0), "cls": tokens[0, 0], "pooler": pooled[0]}[pooling]
        assert np.allclose(vector, (expected / expected.norm()).detach(), atol=0.01)


def test_pickled_weights_are_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "pickled")
    torch.save(AutoModel.from_pretrained(folder).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(RelookError, match="needs safetensors weights"):
        embed(find_model(str(folder)), ["a post"])


@pytest.mark.skipif(sys.platform != "linux", reason="only there do both want libgomp.so.1")
@pytest.mark.slow
def test_a_map_leaves_torch_its_own_thread_library():
    program = (
        "import relook.core.semantics, numba; numba.get_num_threads(); import torch;"
        "print(*{line.split()[-1] for line in open('/proc/self/maps') if 'libgomp.so' in line})"
    )
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    loaded = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert {Path(path).parent for path in loaded.split()} == {Path(torch.__file__).parent / "lib"}
