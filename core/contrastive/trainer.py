"""The one training loop."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from relook.core.contrastive import checkpoints
from relook.core.contrastive.encoder import Encoder, Tokens
from relook.core.contrastive.layers import SeenWords
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.objective import Objective
from relook.core.contrastive.recipe import Recipe
from relook.core.encoders.device import mixed_precision
from relook.core.encoders.memory import memory_explained
from relook.core.errors import RelookError
from relook.core.progress import Progress, silent
from relook.core.signals.metrics import confusion, macro_f1
from relook.core.signals.verdicts import verdicts

# Only between stretches are losses read back, anchors encoded anew and checkpoints written.
STRETCH = 20
CHECKPOINT_SECONDS = 60
CURVE_POINTS = 100


@dataclass
class History:
    steps: list[dict[str, float]] = field(default_factory=list)  # epoch, loss, cross_entropy
    epochs: list[dict[str, float]] = field(default_factory=list)  # epoch, and figures on dev
    best_epoch: int = 0

    def condensed(self) -> dict[str, Any]:
        """With the steps averaged down to as many as a curve needs."""
        steps = pd.DataFrame(self.steps)
        groups = steps.groupby(steps.index // math.ceil(len(steps) / CURVE_POINTS))
        points = groups.mean().assign(epoch=groups.epoch.last())
        return vars(self) | {"steps": points.to_dict("records")}


@memory_explained()
def train(
    start: Encoder,
    posts: Posts,
    validation: Posts,
    recipe: Recipe,
    progress: Progress = silent,
    folder: Path | None = None,
) -> tuple[Encoder, History]:
    """Fine-tune a copy of `start`, and keep the epoch with the best macro-F1 on `validation`.

    With a `folder` for checkpoints, the same call goes on from where an earlier one stopped.
    """
    posts = posts if recipe.soft_labels else posts[posts.labels >= 0]
    validation = validation[validation.labels >= 0]
    if not len(posts):
        raise RelookError("Training needs more posts that have a majority label.")
    trainer = Trainer(start.fresh_copy(), posts, recipe)
    file = folder and folder / checkpoints.name(start, recipe, posts, validation)
    history, best = History(), {}
    if file and (saved := checkpoints.load(file)):
        history, best = History(**saved["history"]), saved["best"]
        trainer.restore(saved["trainer"])

    tokens, saved_at = start.tokenize(validation.texts.tolist()), time.time()
    while trainer.step < trainer.steps:
        history.steps.append(trainer.stretch(progress))
        if trainer.step % trainer.per_epoch == 0:
            epoch = trainer.step // trainer.per_epoch
            if len(validation):
                history.epochs.append(
                    {"epoch": epoch} | _validate(trainer.encoder, tokens, validation)
                )
            scores = [figures["macro_f1"] for figures in history.epochs]
            if not scores or scores[-1] == max(scores):
                history.best_epoch, best = epoch, trainer.copy_weights()
        if file and (time.time() - saved_at > CHECKPOINT_SECONDS or trainer.step == trainer.steps):
            state = {"history": vars(history), "best": best, "trainer": trainer.state()}
            checkpoints.save(file, state)
            saved_at = time.time()
    return trainer.finish(best), history


def _validate(encoder: Encoder, tokens: list[Tokens], posts: Posts) -> dict[str, float]:
    chances = encoder.read(tokens).probabilities
    matrix = confusion(posts.labels, verdicts(chances, posts.values), chances.shape[1])
    loss = -(posts.shares * np.log(np.maximum(chances, 1e-9))).sum(axis=1).mean()
    return {"cross_entropy": float(loss), "macro_f1": float(macro_f1(matrix))}


class Trainer:
    """Whatever is random in a step comes from the seed and the step's number alone."""

    def __init__(self, encoder: Encoder, posts: Posts, recipe: Recipe) -> None:
        self.encoder, self.recipe, self.size = encoder, recipe, len(posts)
        self.objective = Objective(encoder, posts, recipe)
        encoder.frozen.expect(
            sum(map(len, self.objective.tokens)) * encoder.model.config.hidden_size
        )
        self.per_epoch = math.ceil(len(posts) / recipe.batch_size)
        self.step, self.steps = 0, self.per_epoch * recipe.epochs
        table = encoder.model.get_input_embeddings()
        if table.weight.requires_grad and type(table) is torch.nn.Embedding:
            encoder.model.set_input_embeddings(SeenWords(table, self.objective.words))
        self.weights = {name: p for name, p in encoder.named_parameters() if p.requires_grad}
        self.optimizer = torch.optim.AdamW(self.weights.values(), fused=True)
        half = mixed_precision(encoder.device).fast_dtype == torch.float16
        self.scaler = torch.GradScaler(encoder.device.type, enabled=half)

    def stretch(self, progress: Progress = silent) -> dict[str, float]:
        """Take up to `STRETCH` steps of one epoch, and return their mean losses."""
        epoch, first = divmod(self.step, self.per_epoch)
        order = np.random.default_rng([self.recipe.seed, epoch]).permutation(self.size)
        size, losses = self.recipe.batch_size, []
        self.objective.remembered.clear()
        self.encoder.train()
        for batch in range(first, min(first + STRETCH, self.per_epoch)):
            losses.append(self._step(order[batch * size : (batch + 1) * size]))
            self.step += 1
            progress(self.step / self.steps)
        loss, entropy = torch.stack(losses).mean(dim=0).tolist()
        if not math.isfinite(loss):
            raise RelookError("The loss is no longer a number. Try a lower learning rate.")
        return {"epoch": self.step / self.per_epoch, "loss": loss, "cross_entropy": entropy}

    def copy_weights(self) -> dict[str, Tensor]:
        return {name: p.detach().to("cpu", copy=True) for name, p in self.weights.items()}

    def state(self) -> dict[str, Any]:
        if self.step == self.steps:
            return {"step": self.step}
        parts = {"optimizer": self.optimizer.state_dict(), "scaler": self.scaler.state_dict()}
        return {"step": self.step, "weights": self.copy_weights(), **parts}

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        if self.step < self.steps:
            self.encoder.load_state_dict(state["weights"], strict=False)
            self.optimizer.load_state_dict(state["optimizer"])
            # Only a float16 card scales its losses, and the checkpoint may be another device's.
            if state["scaler"]:
                self.scaler.load_state_dict(state["scaler"])

    def finish(self, weights: dict[str, Tensor]) -> Encoder:
        self.optimizer.zero_grad()
        self.encoder.load_state_dict(weights, strict=False)
        if isinstance(words := self.encoder.model.get_input_embeddings(), SeenWords):
            self.encoder.model.set_input_embeddings(words.merged())
        return self.encoder.eval()

    def _step(self, rows: np.ndarray) -> Tensor:
        tokens = [self.objective.tokens[row] for row in rows]
        losses = self.encoder.within_memory(lambda: self._backward(rows), tokens)
        self.scaler.unscale_(self.optimizer)
        foreach = self.encoder.device.type != "mps"
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0, foreach=foreach)
        self.optimizer.param_groups[0]["lr"] = self._learning_rate()
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return losses

    def _backward(self, rows: np.ndarray) -> Tensor:
        rng = np.random.default_rng([self.recipe.seed, self.step, 1])
        torch.manual_seed(int(rng.integers(2**62)))
        self.optimizer.zero_grad()
        loss, entropy = self.objective(rows, rng)
        self.scaler.scale(loss).backward()
        return torch.stack([loss, entropy]).detach()

    def _learning_rate(self) -> float:
        rising, falling = (self.step + 1) / (0.1 * self.steps), (1 - self.step / self.steps) / 0.9
        return self.recipe.learning_rate * (min(1, rising, falling) if self.recipe.scheduled else 1)
