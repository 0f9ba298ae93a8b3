"""A transformers sequence classifier, run on posts with as little arithmetic as it allows."""

import copy
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from relook.core.contrastive import passes
from relook.core.contrastive.layers import quicken
from relook.core.contrastive.packing import PACKABLE
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.telling import Candidates, find_candidates
from relook.core.encoders.batching import by_token_budget, tokenized
from relook.core.encoders.device import best_device, mixed_precision, moved, token_budget
from relook.core.encoders.hub_kernels import refuse_hub_kernels
from relook.core.encoders.memory import gpu_is_full, memory_explained
from relook.core.encoders.models import Pretrained
from relook.core.encoders.windows import Windows
from relook.core.progress import Progress, part, silent

Tokens = np.ndarray
UNLIMITED = 2**31
READ_AT_ONCE = 20_000  # posts, whose vectors are copied thrice on their way out


@dataclass(frozen=True)
class Reading:
    """What a model makes of some posts."""

    probabilities: np.ndarray
    vectors: np.ndarray  # of unit length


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
        self.source = source
        is_special = self.tokenizer("a", return_special_tokens_mask=True).special_tokens_mask
        self.windows = Windows.of(self.tokenizer.model_max_length, is_special)
        self.packed = model.config.model_type in PACKABLE
        self.rounded = False  # whether a CPU may compute in bfloat16
        self.micro_batch = UNLIMITED  # in tokens; lowered when the GPU's memory runs out
        model.get_input_embeddings().requires_grad_(not frozen)
        base = model.base_model
        layers = int(frozen * model.config.num_hidden_layers) if self.packed else 0
        lowest = [base.embeddings, *base.encoder.layer[:layers]] if layers else []
        self.frozen = passes.Frozen([module.requires_grad_(False) for module in lowest])
        quicken(model)
        self.to(best_device()).eval()

    @classmethod
    def start(cls, source: Pretrained, labels: Sequence[str], recipe: Recipe) -> Encoder:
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
        encoder.model.config.whole_posts = recipe.whole_posts  # saved with the model
        # RoBERTa and MPNet leave their first two positions unused.
        positions = getattr(encoder.model.config, "max_position_embeddings", UNLIMITED) - 2
        tokenizer = encoder.tokenizer
        tokenizer.model_max_length = min(recipe.max_tokens, tokenizer.model_max_length, positions)
        encoder.windows = replace(encoder.windows, limit=tokenizer.model_max_length)
        return encoder

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        # BERTweet's tokenizer writes its merges in a form that it then misreads, without an error.
        files = {} if self.tokenizer.is_fast else self.tokenizer.vocab_files_names
        for kind, name in files.items():
            if original := getattr(self.tokenizer, kind, None):
                shutil.copyfile(original, folder / name)

    def fresh_copy(self) -> Encoder:
        shared = (self.tokenizer, self.frozen, *self.frozen.modules)
        return copy.deepcopy(self, {id(one): one for one in shared})

    @property
    def device(self) -> torch.device:
        return self.model.device

    @property
    def labels(self) -> list[str]:
        return [label for _, label in sorted(self.model.config.id2label.items())]

    @property
    def whole_posts(self) -> bool:
        return getattr(self.model.config, "whole_posts", True)

    def train(self, mode: bool = True) -> Encoder:
        super().train(mode)
        for module in self.frozen.modules:
            module.eval()
        return self

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return tokenized(self.tokenizer, texts, truncation=not self.whole_posts)

    def candidates(self, tokens: Sequence[Tokens], progress: Progress = silent) -> list[Candidates]:
        """For each post, the windows that the model judges it by. Most posts are one window."""
        found, limit = {}, self.windows.limit
        long = {row: post for row, post in enumerate(tokens) if len(post) > limit}
        if long and self.whole_posts:
            (blank,) = self.tokenize([" "])  # some tokenizers give no token for an empty text
            arguments = [*long.values()], blank, self.windows, self._log_chances, progress
            found = dict(zip(long, find_candidates(*arguments), strict=True))
        return [
            found.get(row) or Candidates(self.windows.first(len(post))[None], np.ones(1))
            for row, post in enumerate(tokens)
        ]

    def forward(self, tokens: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Each post's logits, and its first token in the last layer."""
        if max(map(len, tokens)) <= self.windows.limit:
            return self._learnable(tokens)
        found = self.candidates(tokens)
        cut = [post[row] for post, own in zip(tokens, found, strict=True) for row in own.places]
        mix = self._moved(block_diag(*(own.weights for own in found)).astype(np.float32))
        logits, vectors = self._learnable(cut)
        return mix @ logits, mix @ vectors

    @torch.no_grad()
    @memory_explained()
    def read(
        self, tokens: Sequence[Tokens], progress: Progress = silent, deep: bool = False
    ) -> Reading:
        """With `deep`, a vector is the mean of the last seven layers over the post's tokens."""
        self.eval()
        widths = self.model.num_labels, self.model.config.hidden_size
        chances, units = (np.empty((len(tokens), width), dtype=np.float32) for width in widths)
        lengths = np.array([len(post) for post in tokens])
        long = lengths[lengths > self.windows.limit].sum() / max(1, lengths.sum())
        if long:
            found = self.candidates(tokens, part(progress, 0, long))
            tokens = [post[own.places[0]] for post, own in zip(tokens, found, strict=True)]
        progress = part(progress, long, 1)
        for start in range(0, len(tokens), READ_AT_ONCE):
            end = min(start + READ_AT_ONCE, len(tokens))
            share = part(progress, start / len(tokens), end / len(tokens))
            logits, vectors = self._inferred(tokens[start:end], share, deep)
            chances[start:end] = logits.softmax(dim=1).cpu().numpy()
            units[start:end] = nn.functional.normalize(vectors, dim=1).cpu().numpy()
        return Reading(chances, units)

    def within_memory[Result](self, work: Callable[[], Result], tokens: Sequence[Tokens]) -> Result:
        """Do some work on these posts in ever smaller pieces, until it fits the GPU's memory."""
        while True:
            try:
                return work()
            except RuntimeError as error:
                least = min(self.windows.limit, *map(len, tokens))
                if not gpu_is_full(error) or self.micro_batch <= least:
                    raise
                self.micro_batch = min(self.micro_batch, sum(map(len, tokens))) // 2

    def _learnable(self, tokens: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        if self.micro_batch < UNLIMITED:
            # Recomputed piece by piece in the backward pass, so the loss still sees a whole batch.
            return self._in_pieces(tokens, self.micro_batch, recompute=True)
        padded_on_cpu = not self.packed and self.device.type == "cpu"
        return self._in_pieces(tokens, 384 if padded_on_cpu else UNLIMITED)

    @torch.no_grad()
    def _log_chances(self, tokens: list[Tokens]) -> np.ndarray:
        """Without gradients, so that a batch of long posts needs little more memory."""
        training = self.training
        try:
            return self.eval()._inferred(tokens)[0].log_softmax(dim=1).cpu().numpy()
        finally:
            self.train(training)

    def _inferred(
        self, tokens: Sequence[Tokens], progress: Progress = silent, deep: bool = False
    ) -> tuple[Tensor, Tensor]:
        most = token_budget(self.device)
        return self.within_memory(
            lambda: self._in_pieces(tokens, min(self.micro_batch, most), progress, deep), tokens
        )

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
                outputs = self._one_pass(posts, deep)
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

    def _one_pass(self, posts: list[Tokens], deep: bool) -> tuple[Tensor, Tensor]:
        if self.packed:
            return passes.packed(self.model, posts, deep, self.frozen)
        return passes.padded(self.model, posts, deep, self.tokenizer.pad_token_id or 0)

    def _moved(self, values: np.ndarray) -> Tensor:
        return moved(values, self.device)


def predict(folder: Path, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
    """A saved model's probabilities."""
    encoder = Encoder(Pretrained(str(folder), ""))
    return encoder.read(encoder.tokenize(texts), progress).probabilities
