"""SharedCon's posts a second against a plain loop in the shape of its authors' recipe.

    python benchmarks/training.py --data DATA [--encoder MODEL]
    python benchmarks/training.py --random base     # no data and no download

It needs only torch, transformers, sentence-transformers, scikit-learn and pandas, with `src` on
PYTHONPATH. The loops take turns, so that a change in the machine's pace hits all of them.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers

from relook.core.contrastive import losses
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import Recipe, recipe_for
from relook.core.contrastive.trainer import STRETCH, Trainer
from relook.core.encoders.device import best_device
from relook.core.encoders.embeddings import embed
from relook.core.encoders.models import SMALL_ENCODER, find_model
from relook.core.semantics.clusters import cluster_within_labels

SHAPES = {"small": (6, 384), "base": (12, 768)}  # layers and width, of MiniLM and of BERT-base
WORDS = 30_517
Stretch = Callable[[], object]


def plain_loop(posts: Posts, recipe: Recipe) -> Stretch:
    """Padded random batches, a pass for posts and one for anchors, eager attention, float32."""
    device, rng = best_device(), np.random.default_rng(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.encoder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        recipe.encoder, attn_implementation="eager", dtype=torch.float32
    )
    model.to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=recipe.learning_rate)
    clusters = cluster_within_labels(posts.vectors, posts.labels, recipe.clusters, 0)
    tokens, anchors, labels = tokenizer(list(posts.texts)).input_ids, clusters.anchors, posts.labels

    def encode(rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")
        output = model(**batch.to(device), output_hidden_states=True)
        return output.logits, output.hidden_states[-1][:, 0]

    def stretch() -> None:
        for rows in rng.choice(len(posts), (STRETCH, recipe.batch_size), replace=False):
            own = clusters.membership[rows]
            (logits, vectors), (_, positives) = encode(rows), encode(anchors[own])
            truth, groups = (torch.tensor(v, device=device) for v in (labels[rows], own))
            entropy = torch.nn.functional.cross_entropy(logits, truth)
            contrast = losses.paired(vectors, positives, groups, recipe.temperature)
            loss = recipe.ce_weight * entropy + (1 - recipe.ce_weight) * contrast
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            loss.item()

    return stretch


def relook_loop(posts: Posts, recipe: Recipe) -> Stretch:
    encoder = Encoder.start(find_model(recipe.encoder), ["no", "yes"], recipe)
    return Trainer(encoder, posts, recipe).stretch


def ihc_posts(data: Path) -> Posts:
    rows = pd.read_csv(data / "ihc_pure" / "train.tsv", sep="\t")
    shares = np.eye(2)[(rows["class"] != "not_hate").astype(int)]
    return Posts(
        rows.post.to_numpy(object), shares, embed(find_model(SMALL_ENCODER), list(rows.post))
    )


def random_posts(count: int = 11_199) -> Posts:
    """As many as IHC's training posts, and about as long."""
    rng = np.random.default_rng(0)
    lengths = rng.gamma(4, 5, count).astype(int) + 1
    texts = [" ".join(f"w{n % WORDS}" for n in rng.zipf(1.2, length)) for length in lengths]
    shares = np.eye(2)[rng.integers(2, size=count)]
    return Posts(np.array(texts, dtype=object), shares, rng.normal(size=(count, 16)))


def random_encoder(size: str, folder: str) -> str:
    layers, width = SHAPES[size]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{n}" for n in range(WORDS))]
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": width, "intermediate_size": 4 * width, "num_hidden_layers": layers}
    transformers.BertModel(transformers.BertConfig(**sizes)).save_pretrained(folder)
    return folder


def race(posts: Posts, encoder: str, rounds: int) -> pd.DataFrame:
    gpu = best_device().type == "cuda"
    exact, default = (
        recipe_for("sharedcon", len(posts), gpu, name, encoder=encoder)
        for name in ("paper", "default")
    )
    loops = {
        "plain loop": (plain_loop(posts, exact), exact),
        "paper recipe": (relook_loop(posts, exact), exact),
        "default recipe": (relook_loop(posts, default), default),
    }
    seconds = pd.DataFrame(0.0, range(rounds + 1), list(loops))
    for turn in seconds.index:
        for name, (stretch, _) in loops.items():
            start = time.perf_counter()
            stretch()  # each ends by reading a loss back, which waits for a GPU
            seconds.loc[turn, name] = time.perf_counter() - start
    # The first turn warms up.
    paces = [STRETCH * recipe.batch_size for _, recipe in loops.values()] / seconds[1:].mean()
    return pd.DataFrame({"posts a second": paces, "ratio": paces / paces["plain loop"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", type=Path, help="the folder that holds ihc_pure")
    source.add_argument("--random", choices=SHAPES, help="a random encoder on random posts")
    parser.add_argument("--encoder", default=SMALL_ENCODER)
    parser.add_argument("--rounds", type=int, default=5, help=f"of {STRETCH} steps each")
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as folder:
        posts = random_posts() if options.random else ihc_posts(options.data)
        encoder = random_encoder(options.random, folder) if options.random else options.encoder
        print(f"{options.random or encoder} on {best_device()}")
        print(race(posts, encoder, options.rounds).round(2))


if __name__ == "__main__":
    main()
