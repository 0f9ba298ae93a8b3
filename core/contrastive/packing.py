"""BERT's layers over posts laid end to end, so that no arithmetic is spent on padding.

The weights and the results are those of transformers' own forward pass. Only attention needs
rectangles, and it gets them for posts of similar length, whichever posts share the batch.
"""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from relook.core.encoders.device import moved

PACKABLE = {"bert", "roberta", "xlm-roberta", "camembert"}


class Pack:
    """Where each post lies in a run of tokens. The posts come longest first."""

    def __init__(self, lengths: np.ndarray, device: torch.device) -> None:
        there = partial(moved, device=device)
        starts = lengths.cumsum() - lengths
        self.lengths, self.firsts = there(lengths), there(starts)
        self.owners = there(np.repeat(np.arange(len(lengths)), lengths))
        self.positions = there(np.arange(lengths.sum()) - starts.repeat(lengths))
        # A GPU prefers one large rectangle to several tight ones.
        bands = np.log2(lengths[0] / lengths).astype(int) * (device.type == "cpu")
        groups = [np.flatnonzero(bands == band) for band in np.unique(bands)]
        real = [np.arange(lengths[rows[0]]) < lengths[rows, None] for rows in groups]
        self.masks = [there(cells)[:, None, None] for cells in real]
        filled = np.concatenate([cells.ravel() for cells in real])
        self.padded, self.unpadded = there(filled.cumsum() - 1), there(np.flatnonzero(filled))

    def embed(self, embeddings: Any, ids: Tensor) -> Tensor:
        # RoBERTa's positions start after its padding token's id.
        positions = self.positions + getattr(embeddings, "padding_idx", -1) + 1
        types = torch.zeros_like(ids)
        return embeddings(ids[None], token_type_ids=types[None], position_ids=positions[None])[0]

    def through(self, layer: Any, hidden: Tensor, firsts_only: bool = False) -> Tensor:
        """One layer. Of a last layer only first tokens are read, which spares most of its work."""
        attention = layer.attention.self
        asking = hidden[self.firsts] if firsts_only else hidden
        keys = self._rectangles(attention.key(hidden), attention)
        values = self._rectangles(attention.value(hidden), attention)
        queries = self._rectangles(attention.query(asking), attention, firsts_only)
        groups = zip(queries, keys, values, self.masks, strict=True)
        mixed = torch.cat([_attend(*group, attention.dropout) for group in groups])
        mixed = mixed if firsts_only else mixed.index_select(0, self.unpadded)
        return layer.feed_forward_chunk(layer.attention.output(mixed, asking))

    def means(self, hidden: Tensor) -> Tensor:
        sums = hidden.new_zeros(len(self.lengths), hidden.shape[1])
        return sums.index_add(0, self.owners, hidden) / self.lengths[:, None]

    def _rectangles(self, rows: Tensor, attention: Any, firsts_only: bool = False) -> list[Tensor]:
        """Posts x heads x tokens x features, for each group."""
        shapes = [(len(mask), 1 if firsts_only else mask.shape[-1]) for mask in self.masks]
        rows = rows if firsts_only else rows.index_select(0, self.padded)
        parts = rows.split([posts * width for posts, width in shapes])
        return [
            part.view(*shape, attention.num_attention_heads, -1).transpose(1, 2)
            for part, shape in zip(parts, shapes, strict=True)
        ]


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, dropout: nn.Dropout) -> Tensor:
    chance = dropout.p * dropout.training
    if chance and query.device.type == "cpu":
        # Spelled out, because the fused kernel would draw its dropout the slow way.
        scores = query * query.shape[-1] ** -0.5 @ key.transpose(2, 3)
        mixed = dropout(scores.add_(torch.where(mask, 0, -torch.inf)).softmax(dim=-1)) @ value
    else:
        mixed = functional.scaled_dot_product_attention(query, key, value, mask, chance)
    return mixed.transpose(1, 2).flatten(0, 1).flatten(1)
