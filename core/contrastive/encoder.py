"""A transformer with mean pooling and a linear head."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from relook.core.batching import by_token_budget
from relook.core.device import mixed_precision, token_budget
from relook.core.models import Pretrained
from relook.core.progress import Progress, silent

EMBEDDING_LAYERS = 7


@dataclass(frozen=True)
class Reading:
    """What a model makes of some posts."""

    probabilities: np.ndarray
    vectors: np.ndarray  # the last layer, where the contrastive loss acts
    deep_vectors: np.ndarray  # the mean of the last seven layers


class Encoder(nn.Module):
    def __init__(self, model: Pretrained, classes: int, max_tokens: int) -> None:
        super().__init__()
        source: dict[str, Any] = {"revision": model.revision, "trust_remote_code": False}
        self.tokenizer = AutoTokenizer.from_pretrained(model.name, **source)
        self.backbone = AutoModel.from_pretrained(
            model.name, dtype=torch.float32, use_safetensors=True, **source
        )
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(self.backbone.config.hidden_size, classes)
        self.max_tokens = max_tokens

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def tokenize(self, texts: Sequence[str]) -> list[Tensor]:
        ids = self.tokenizer(list(texts), truncation=True, max_length=self.max_tokens)["input_ids"]
        return [torch.tensor(row) for row in ids]

    def forward(self, tokens: Sequence[Tensor]) -> Tensor:
        """One vector a post."""
        return self._pooled_layers(tokens, 1)[-1]

    def classify(self, vectors: Tensor) -> Tensor:
        return self.head(self.dropout(vectors))

    @torch.no_grad()
    def read(self, tokens: Sequence[Tensor], progress: Progress = silent) -> Reading:
        self.eval()
        lengths = np.array([len(row) for row in tokens])
        batches = list(by_token_budget(lengths, token_budget(self.device)))
        pooled = []
        for done, rows in enumerate(batches, 1):
            layers = self._pooled_layers([tokens[row] for row in rows], EMBEDDING_LAYERS)
            pooled.append(torch.stack([layers[-1], layers.mean(dim=0)]))
            progress(done / len(batches))
        both = torch.cat(pooled, dim=1)[:, np.argsort(np.concatenate(batches))]
        last, deep = nn.functional.normalize(both, dim=2).cpu().numpy()
        return Reading(self.classify(both[0]).softmax(dim=1).cpu().numpy(), last, deep)

    def save(self, folder: Path, labels: list[str]) -> None:
        self.backbone.config.id2label = dict(enumerate(labels))
        self.backbone.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / "head.safetensors")

    def _pooled_layers(self, tokens: Sequence[Tensor], count: int) -> Tensor:
        """The last `count` layers, each averaged over a post's tokens and not over padding."""
        pad = self.tokenizer.pad_token_id or 0
        ids = nn.utils.rnn.pad_sequence(list(tokens), batch_first=True, padding_value=pad)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in tokens])[:, None]
        ids, mask = ids.to(self.device), mask.to(self.device)
        with mixed_precision(self.device):
            output = self.backbone(ids, attention_mask=mask.long(), output_hidden_states=True)
        weights = (mask / mask.sum(dim=1, keepdim=True))[:, :, None]
        return torch.stack([(layer * weights).sum(1) for layer in output.hidden_states[-count:]])
