"""A transformers sequence classifier, run on posts with as little arithmetic as it allows."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from relook.core.batching import by_token_budget, tokenized
from relook.core.contrastive.layers import quicken
from relook.core.contrastive.packing import PACKABLE, Pack
from relook.core.contrastive.recipe import Recipe
from relook.core.device import best_device, mixed_precision, moved, token_budget
from relook.core.hub_kernels import refuse_hub_kernels
from relook.core.memory import gpu_is_full, memory_explained
from relook.core.models import Pretrained
from relook.core.progress import Progress, silent

Tokens = np.ndarray
Result = TypeVar("Result")
DEEP_LAYERS = 7
CACHED_BYTES = 2**30
UNLIMITED = 2**31


@dataclass(frozen=True)
class Reading:
    """What a model makes of some posts."""

    probabilities: np.ndarray
    vectors: np.ndarray  # of unit length


class FrozenOutputs(dict[bytes, Tensor]):
    """What the frozen layers made of each post, for every epoch and fold to reuse."""

    size = 0

    def keep(self, key: bytes, hidden: Tensor) -> None:
        if self.size < CACHED_BYTES:
            self[key], self.size = hidden, self.size + hidden.nbytes


class Encoder(nn.Module):
    @memory_explained()
    def __init__(self, source: Pretrained, frozen: float = 0, **config: Any) -> None:
        """`frozen` is the share of the layers, from the bottom, that training leaves alone."""
        super().__init__()
        refuse_hub_kernels()
        self.tokenizer = source.load(AutoTokenizer.from_pretrained, "tokenizer.json")
        self.model = model = source.load(
            AutoModelForSequenceClassification.from_pretrained,
            dtype=torch.float32,
            use_safetensors=True,
            **config,
        )
        self.source, self.frozen_outputs = source, FrozenOutputs()
        self.packed = model.config.model_type in PACKABLE
        self.frozen_layers = int(frozen * model.config.num_hidden_layers) if self.packed else 0
        self.rounded = False  # whether a CPU may compute in bfloat16
        self.micro_batch = UNLIMITED  # in tokens; lowered when the GPU's memory runs out
        model.get_input_embeddings().requires_grad_(not frozen)
        self.frozen = []
        if self.frozen_layers:
            base = model.base_model
            self.frozen = [base.embeddings, *base.encoder.layer[: self.frozen_layers]]
        for module in self.frozen:
            module.requires_grad_(False)
        quicken(model)
        self.to(best_device()).eval()

    @classmethod
    def start(cls, source: Pretrained, labels: Sequence[str], recipe: Recipe) -> "Encoder":
        """A pretrained backbone under a new head."""
        torch.manual_seed(recipe.seed)
        encoder = cls(
            source,
            recipe.frozen,
            id2label=dict(enumerate(labels)),
            label2id={label: number for number, label in enumerate(labels)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
        )
        encoder.rounded = recipe.rounded
        # RoBERTa and MPNet leave their first two positions unused.
        positions = getattr(encoder.model.config, "max_position_embeddings", UNLIMITED) - 2
        tokenizer = encoder.tokenizer
        tokenizer.model_max_length = min(recipe.max_tokens, tokenizer.model_max_length, positions)
        return encoder

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def fresh_copy(self) -> "Encoder":
        shared = (self.tokenizer, self.frozen_outputs, *self.frozen)
        return copy.deepcopy(self, {id(part): part for part in shared})

    @property
    def device(self) -> torch.device:
        return self.model.device

    @property
    def labels(self) -> list[str]:
        return [label for _, label in sorted(self.model.config.id2label.items())]

    def train(self, mode: bool = True) -> "Encoder":
        super().train(mode)
        for module in self.frozen:
            module.eval()
        return self

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return tokenized(self.tokenizer, texts)

    def forward(self, tokens: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Each post's logits, and its first token in the last layer."""
        if self.micro_batch < UNLIMITED:
            # Recomputed piece by piece in the backward pass, so the loss still sees a whole batch.
            return self._in_pieces(tokens, self.micro_batch, recompute=True)
        padded_on_cpu = not self.packed and self.device.type == "cpu"
        return self._in_pieces(tokens, 384 if padded_on_cpu else UNLIMITED)

    @torch.no_grad()
    @memory_explained()
    def read(
        self, tokens: Sequence[Tokens], progress: Progress = silent, deep: bool = False
    ) -> Reading:
        """With `deep`, a vector is the mean of the last seven layers over the post's tokens."""
        self.eval()
        if not len(tokens):
            widths = self.model.num_labels, self.model.config.hidden_size
            return Reading(*(np.empty((0, width), dtype=np.float32) for width in widths))
        most = token_budget(self.device)
        logits, vectors = self.within_memory(
            lambda: self._in_pieces(tokens, min(self.micro_batch, most), progress, deep), tokens
        )
        unit = nn.functional.normalize(vectors, dim=1)
        return Reading(logits.softmax(dim=1).cpu().numpy(), unit.cpu().numpy())

    def within_memory(self, work: Callable[[], Result], tokens: Sequence[Tokens]) -> Result:
        """Do some work on these posts in ever smaller pieces, until it fits the GPU's memory."""
        while True:
            try:
                return work()
            except RuntimeError as error:
                if not gpu_is_full(error) or self.micro_batch <= min(map(len, tokens)):
                    raise
                self.micro_batch = min(self.micro_batch, sum(map(len, tokens))) // 2

    def _in_pieces(
        self,
        tokens: Sequence[Tokens],
        budget: int,
        progress: Progress = silent,
        deep: bool = False,
        recompute: bool = False,
    ) -> tuple[Tensor, Tensor]:
        def run(posts: list[Tokens], seed: int | None = None) -> Tensor:
            if seed is not None:
                torch.manual_seed(seed)
            with mixed_precision(self.device, self.rounded):
                outputs = (self._packed if self.packed else self._padded)(posts, deep)
            return torch.cat([output.float() for output in outputs], dim=1)

        pieces = list(by_token_budget(np.array([len(row) for row in tokens]), budget))
        outputs = []
        for rows in pieces:
            posts = [tokens[row] for row in rows]
            if recompute:
                # Both passes must drop the same units, and `checkpoint` cannot see to that on MPS.
                seed = int(torch.randint(2**62, ()))
                outputs.append(
                    checkpoint(run, posts, seed, use_reentrant=False, preserve_rng_state=False)
                )
            else:
                outputs.append(run(posts))
            progress(len(outputs) / len(pieces))
        joined = torch.cat(outputs)[self._moved(np.argsort(np.concatenate(pieces)))]
        return joined[:, : self.model.num_labels], joined[:, self.model.num_labels :]

    def _packed(self, posts: list[Tokens], deep: bool) -> tuple[Tensor, Tensor]:
        base, pack = self.model.base_model, self._pack(posts)
        layers, means = list(base.encoder.layer), []
        if self.frozen_layers and not deep:
            hidden, layers = self._frozen_hidden(posts), layers[self.frozen_layers :]
        else:
            hidden = pack.embed(base.embeddings, self._moved(np.concatenate(posts)))
        for layer in layers:
            means += [pack.means(hidden)] if deep else []
            hidden = pack.through(layer, hidden, firsts_only=layer is layers[-1] and not deep)
        vectors = firsts = hidden[pack.firsts] if deep else hidden
        if deep:
            vectors = torch.stack([*means, pack.means(hidden)][-DEEP_LAYERS:]).mean(dim=0)
        # BERT pools before its head, and RoBERTa inside it.
        pooled = (
            self.model.dropout(base.pooler(firsts[:, None])) if base.pooler else firsts[:, None]
        )
        return self.model.classifier(pooled), vectors

    @torch.no_grad()
    def _frozen_hidden(self, posts: list[Tokens]) -> Tensor:
        keys = [post.tobytes() for post in posts]
        found = {key: self.frozen_outputs[key] for key in keys if key in self.frozen_outputs}
        if new := {key: post for key, post in zip(keys, posts, strict=True) if key not in found}:
            missing = list(new.values())
            pack, (embeddings, *layers) = self._pack(missing), self.frozen
            hidden = pack.embed(embeddings, self._moved(np.concatenate(missing)))
            for layer in layers:
                hidden = pack.through(layer, hidden)
            for key, rows in zip(new, hidden.half().split(list(map(len, missing))), strict=True):
                found[key] = rows
                self.frozen_outputs.keep(key, rows)
        return torch.cat([found[key].float() for key in keys])

    def _padded(self, posts: list[Tokens], deep: bool) -> tuple[Tensor, Tensor]:
        real = np.arange(len(posts[0])) < np.array([len(post) for post in posts])[:, None]
        ids = np.full(real.shape, self.tokenizer.pad_token_id or 0)
        ids[real] = np.concatenate(posts)
        mask = self._moved(real).long()
        output = self.model(self._moved(ids), attention_mask=mask, output_hidden_states=True)
        if not deep:
            return output.logits, output.hidden_states[-1][:, 0]
        layers = torch.stack(output.hidden_states[-DEEP_LAYERS:]).mean(dim=0)
        return output.logits, (layers * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)

    def _pack(self, posts: list[Tokens]) -> Pack:
        return Pack(np.array([len(post) for post in posts]), self.device)

    def _moved(self, values: np.ndarray) -> Tensor:
        return moved(values, self.device)


def predict(folder: Path, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
    """A saved model's probabilities."""
    encoder = Encoder(Pretrained(str(folder), ""))
    return encoder.read(encoder.tokenize(texts), progress).probabilities
