"""Sentence embeddings from a frozen encoder."""

from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling
from sklearn.preprocessing import normalize

from relook.core.batching import by_token_budget, tokenized
from relook.core.device import best_device, mixed_precision, token_budget
from relook.core.hub_kernels import refuse_hub_kernels
from relook.core.memory import memory_explained
from relook.core.models import MAX_TOKENS, Pretrained
from relook.core.progress import Progress, silent


@memory_explained()
def embed(model: Pretrained, texts: list[str], progress: Progress = silent) -> np.ndarray:
    """One unit vector per text."""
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
    tokens = tokenized(encoder.tokenizer, texts, max_length=limit)
    lengths = np.array([len(row) for row in tokens])

    batches = list(by_token_budget(lengths, token_budget(device)))
    vectors = []
    for done, rows in enumerate(batches, 1):
        batch = [texts[row] for row in rows]
        with mixed_precision(device, on_cpu=True):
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
