"""The two papers' contrastive losses. Both take unnormalised vectors and stay finite."""

import torch
from torch import Tensor
from torch.nn import functional

EXCLUDED = -1e9  # not -inf, whose gradient is NaN where a row has nothing left


def paired(posts: Tensor, anchors: Tensor, clusters: Tensor, temperature: float) -> Tensor:
    """SharedCon (Ahn et al. 2024) over B posts followed by their B anchors.

    A post's positives are the anchors of its cluster, and an anchor's are the posts of its
    cluster. The denominator covers the other 2B - 1 rows, and the loss is the mean over all 2B.
    AugCon and ImpCon are the case where a cluster is a post with its paraphrase or implication.
    """
    logits = _cosines(torch.cat([posts, anchors])) / temperature
    log_shares = logits.masked_fill(_diagonal(logits), EXCLUDED).log_softmax(dim=1)
    is_anchor = torch.arange(len(logits), device=logits.device) >= len(posts)
    cluster = clusters.repeat(2)
    positive = (cluster[:, None] == cluster) & (is_anchor[:, None] != is_anchor)
    return _mean_over_positives(-log_shares, positive)


def infonce(posts: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """InfoNCE with a same-label positive against the batch's posts of other labels.

    Rather than draw one positive, it averages over all of them, which is that draw's expectation.
    """
    logits = _cosines(posts) / temperature
    same = labels[:, None] == labels
    negatives = logits.masked_fill(same, EXCLUDED).logsumexp(dim=1, keepdim=True)
    return _mean_over_positives(functional.softplus(negatives - logits), same & ~_diagonal(logits))


def _cosines(vectors: Tensor) -> Tensor:
    unit = functional.normalize(vectors.float(), dim=1)
    return unit @ unit.T


def _diagonal(square: Tensor) -> Tensor:
    return torch.eye(len(square), dtype=torch.bool, device=square.device)


def _mean_over_positives(losses: Tensor, positive: Tensor) -> Tensor:
    """Average within each row, then over the rows that have a positive."""
    counts = positive.sum(dim=1)
    rows = (losses * positive).sum(dim=1) / counts.clamp(min=1)
    return rows.sum() / (counts > 0).sum().clamp(min=1)
