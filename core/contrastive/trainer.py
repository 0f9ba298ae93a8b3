"""The one training loop."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import get_linear_schedule_with_warmup

from relook.core.batching import shuffled_by_length
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import METHODS, Contrast, TrainingSet
from relook.core.contrastive.recipe import Recipe
from relook.core.device import mixed_precision
from relook.core.progress import Progress, silent

HEAD_SPEEDUP = 10  # the head starts from nothing, so it learns faster than the backbone


def train(
    start: Encoder, posts: TrainingSet, recipe: Recipe, progress: Progress = silent
) -> tuple[Encoder, list[float]]:
    """Fine-tune a copy of `start`. Returns it with the mean loss of each epoch."""
    torch.manual_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    encoder = copy.deepcopy(start).train()
    encoder.head.reset_parameters()
    # Word embeddings are half of a small model's weights, and a batch touches few of them.
    encoder.backbone.get_input_embeddings().requires_grad_(False)
    contrast = METHODS[recipe.method](encoder, posts, recipe)

    lengths = np.array([len(row) for row in posts.tokens])
    epochs = [shuffled_by_length(lengths, recipe.batch_size, rng) for _ in range(recipe.epochs)]
    steps = sum(map(len, epochs))
    groups: list[dict[str, Any]] = [
        {"params": [p for p in encoder.backbone.parameters() if p.requires_grad]},
        {"params": encoder.head.parameters(), "lr": recipe.learning_rate * HEAD_SPEEDUP},
    ]
    optimizer = torch.optim.AdamW(groups, lr=recipe.learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    scaler = torch.GradScaler(enabled=mixed_precision(encoder.device).fast_dtype == torch.float16)

    curve = []
    for batches in epochs:
        total = torch.zeros((), device=encoder.device)
        for rows in batches:
            loss = batch_loss(encoder, posts, rows, contrast, recipe.ce_weight)
            optimizer.zero_grad()
            scaler.scale(loss).backward()
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1.0)
            scaler.step(optimizer)
            scaler.update()
            schedule.step()
            total += loss.detach()
            progress(schedule.last_epoch / steps)
        curve.append(total.item() / len(batches))
    return encoder.eval(), curve


def batch_loss(
    encoder: Encoder, posts: TrainingSet, rows: np.ndarray, contrast: Contrast, ce_weight: float
) -> Tensor:
    """λ · cross-entropy on the posts + (1 - λ) · the method's contrastive loss."""
    vectors = encoder([posts.tokens[row] for row in rows])
    shares = torch.as_tensor(posts.shares[rows], dtype=torch.float32, device=encoder.device)
    cross_entropy = torch.nn.functional.cross_entropy(encoder.classify(vectors), shares)
    return ce_weight * cross_entropy + (1 - ce_weight) * contrast(rows, vectors)
