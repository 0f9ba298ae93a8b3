"""Sentence embeddings from a frozen encoder."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling
from sklearn.preprocessing import normalize

from relook.core.encoders.batching import by_token_budget, tokenized
from relook.core.encoders.device import best_device, mixed_precision, token_budget
from relook.core.encoders.hub_kernels import refuse_hub_kernels
from relook.core.encoders.memory import memory_explained
from relook.core.encoders.models import MAX_TOKENS, Pretrained
from relook.core.encoders.whole_posts import embed_whole
from relook.core.encoders.windows import Windows
from relook.core.progress import Progress, silent

Window = tuple[str, int]  # its text, and how many tokens that has
CHUNK = 20_000


@memory_explained()
def embed(
    model: Pretrained,
    texts: list[str],
    progress: Progress = silent,
    truncated: Mapping[str, np.ndarray] | None = None,
) -> np.ndarray:
    """One unit vector per text. `embed_whole` says what `truncated` is."""
    device = best_device()
    refuse_hub_kernels()
    encoder = model.load(
        SentenceTransformer,
        *("tokenizer.json", "modules.json"),
        device=str(device),
        model_kwargs={"use_safetensors": True, "dtype": "float32"},
    )
    if model.pooling:
        _pool(encoder, model.pooling)
    limit = encoder.max_seq_length = min(encoder.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    tokenizer = encoder.tokenizer
    windows = Windows.of(limit, tokenizer("a", return_special_tokens_mask=True).special_tokens_mask)

    def cut(posts: list[str]) -> list[list[Window]]:
        return [*map(windows_of, posts, tokenized(tokenizer, posts), strict=True)]

    def windows_of(text: str, tokens: np.ndarray) -> list[Window]:
        if len(tokens) <= limit:
            return [(text, len(tokens))]
        # As text again, because the library may put a prompt before it.
        return [
            (tokenizer.decode(ids[windows.opening : len(ids) - windows.closing]), len(ids))
            for ids in windows.cut(tokens)
        ]

    return embed_whole(texts, cut, partial(_encode, encoder), truncated or {}, CHUNK, progress)


def _encode(encoder: SentenceTransformer, windows: list[Window], progress: Progress) -> np.ndarray:
    lengths = np.array([length for _, length in windows])
    batches, vectors = list(by_token_budget(lengths, token_budget(encoder.device))), []
    for done, rows in enumerate(batches, 1):
        batch = [windows[row][0] for row in rows]
        with mixed_precision(encoder.device, on_cpu=True):
            vectors.append(normalize(encoder.encode(batch, batch_size=len(rows))))
        progress(done / len(batches))
    return np.concatenate(vectors)[np.argsort(np.concatenate(batches))]


def _pool(encoder: SentenceTransformer, pooling: str) -> None:
    transformer: Any = encoder[0]
    del encoder[1:]
    if pooling == "pooler":
        transformer.modality_config = {
            "text": {"method": "forward", "method_output_name": "pooler_output"}
        }
        transformer.module_output_name = "sentence_embedding"
    else:
        mode: Any = pooling
        encoder.append(Pooling(transformer.get_embedding_dimension(), mode))
