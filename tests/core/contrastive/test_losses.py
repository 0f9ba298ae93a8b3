"""Both losses against loops that follow the papers' definitions."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from relook.core.contrastive.losses import infonce, paired

groups = st.lists(st.integers(0, 3), min_size=1, max_size=9)


def similarity(a, b, temperature):
    return math.exp(a @ b / np.linalg.norm(a) / np.linalg.norm(b) / temperature)


@given(groups, st.sampled_from([0.1, 0.5]), st.integers(0, 99))
def test_sharedcon_matches_its_definition(clusters, temperature, seed):
    rng, size = np.random.default_rng(seed), len(clusters)
    posts, anchors = rng.normal(size=(size, 5)), rng.normal(size=(4, 5))[clusters]
    rows, per_row = [*posts, *anchors], []
    for i, row in enumerate(rows):
        everyone = sum(similarity(row, r, temperature) for j, r in enumerate(rows) if j != i)
        other_side = anchors if i < size else posts
        positives = [
            r for r, c in zip(other_side, clusters, strict=True) if c == clusters[i % size]
        ]
        per_row.append(
            np.mean([-math.log(similarity(row, p, temperature) / everyone) for p in positives])
        )
    loss = paired(torch.tensor(posts), torch.tensor(anchors), torch.tensor(clusters), temperature)
    assert loss.item() == pytest.approx(np.mean(per_row), abs=1e-4)


@given(groups, st.sampled_from([0.1, 0.2]), st.integers(0, 99))
def test_infonce_matches_its_definition(labels, temperature, seed):
    posts, per_post = np.random.default_rng(seed).normal(size=(len(labels), 5)), []
    for i, post in enumerate(posts):
        others = [
            (similarity(post, p, temperature), labels[j]) for j, p in enumerate(posts) if j != i
        ]
        negatives = sum(value for value, label in others if label != labels[i])
        if positives := [value for value, label in others if label == labels[i]]:
            per_post.append(np.mean([-math.log(p / (p + negatives)) for p in positives]))
    loss = infonce(torch.tensor(posts), torch.tensor(labels), temperature)
    assert loss.item() == pytest.approx(np.mean(per_post or [0]), abs=1e-4)


@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [0, 1], [0, 0, 1], []])
def test_infonce_stays_finite_on_one_label_or_a_lone_one(labels):
    posts = torch.randn(len(labels), 4, requires_grad=True)
    loss = infonce(posts, torch.tensor(labels), 0.2)
    loss.backward()
    assert loss.isfinite() and posts.grad.isfinite().all()
