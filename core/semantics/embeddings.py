"""Sentence embeddings from a frozen encoder."""

import numpy as np
from sentence_transformers import SentenceTransformer

from relook.core.batching import by_token_budget
from relook.core.device import best_device, token_budget
from relook.core.models import Pretrained
from relook.core.progress import Progress, silent

MAX_TOKENS = 256


def embed(model: Pretrained, texts: list[str], progress: Progress = silent) -> np.ndarray:
    """One unit vector per text."""
    device = best_device()
    encoder = SentenceTransformer(
        model.name,
        revision=model.revision,
        device=str(device),
        model_kwargs={"use_safetensors": True, "dtype": "float32"},
    )
    limit = encoder.max_seq_length = min(encoder.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    tokens = encoder.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
    lengths = np.array([len(row) for row in tokens])

    batches = list(by_token_budget(lengths, token_budget(device)))
    vectors = []
    for done, rows in enumerate(batches, 1):
        batch = [texts[row] for row in rows]
        vectors.append(encoder.encode(batch, batch_size=len(rows), normalize_embeddings=True))
        progress(done / len(batches))
    return np.concatenate(vectors)[np.argsort(np.concatenate(batches))]
