"""Two ways through a classifier: packed where its architecture allows, and otherwise padded.

Both take posts longest first, and give their logits and vectors.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from relook.core.contrastive.packing import Pack
from relook.core.encoders.device import moved

DEEP_LAYERS = 7
CACHED_BYTES = 2**30


class Frozen:
    """The embeddings and lowest layers. What they make of a post serves every epoch and fold."""

    def __init__(self, modules: list[nn.Module]) -> None:
        self.modules, self.size, self.room = modules, 0, CACHED_BYTES
        self.outputs: dict[bytes, Tensor] = {}

    def expect(self, numbers: int) -> None:
        """Keep nothing more if an epoch has so many that most would be worked out anew anyway."""
        self.room = CACHED_BYTES * (numbers * torch.half.itemsize <= 1.5 * CACHED_BYTES)

    @torch.no_grad()
    def hidden(self, posts: list[np.ndarray], device: torch.device) -> Tensor:
        keys = [post.tobytes() for post in posts]
        found = {key: self.outputs[key] for key in keys if key in self.outputs}
        if new := {key: post for key, post in zip(keys, posts, strict=True) if key not in found}:
            missing = list(new.values())
            pack, (embeddings, *layers) = _pack(missing, device), self.modules
            hidden = pack.embed(embeddings, moved(np.concatenate(missing), device))
            for layer in layers:
                hidden = pack.through(layer, hidden)
            for key, rows in zip(new, hidden.half().split(list(map(len, missing))), strict=True):
                found[key] = rows
                if self.size < self.room:
                    self.outputs[key], self.size = rows, self.size + rows.nbytes
        return torch.cat([found[key].float() for key in keys])


def packed(
    model: Any, posts: list[np.ndarray], deep: bool, frozen: Frozen
) -> tuple[Tensor, Tensor]:
    base, pack = model.base_model, _pack(posts, model.device)
    layers, means = list(base.encoder.layer), []
    if frozen.modules and not deep:
        hidden, layers = frozen.hidden(posts, model.device), layers[len(frozen.modules) - 1 :]
    else:
        hidden = pack.embed(base.embeddings, moved(np.concatenate(posts), model.device))
    for layer in layers:
        means += [pack.means(hidden)] if deep else []
        hidden = pack.through(layer, hidden, firsts_only=layer is layers[-1] and not deep)
    vectors = firsts = hidden[pack.firsts] if deep else hidden
    if deep:
        vectors = torch.stack([*means, pack.means(hidden)][-DEEP_LAYERS:]).mean(dim=0)
    # BERT pools before its head, and RoBERTa inside it.
    pooled = model.dropout(base.pooler(firsts[:, None])) if base.pooler else firsts[:, None]
    return model.classifier(pooled), vectors


def padded(model: Any, posts: list[np.ndarray], deep: bool, padding: int) -> tuple[Tensor, Tensor]:
    real = np.arange(len(posts[0])) < np.array([len(post) for post in posts])[:, None]
    ids = np.full(real.shape, padding)
    ids[real] = np.concatenate(posts)
    mask = moved(real, model.device).long()
    output = model(moved(ids, model.device), attention_mask=mask, output_hidden_states=True)
    if not deep:
        return output.logits, output.hidden_states[-1][:, 0]
    layers = torch.stack(output.hidden_states[-DEEP_LAYERS:]).mean(dim=0)
    return output.logits, (layers * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def _pack(posts: list[np.ndarray], device: torch.device) -> Pack:
    return Pack(np.array([len(post) for post in posts]), device)
