"""The default sentence encoder: MiniLM with 8-bit weights, on ONNX Runtime. It needs no torch."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
from huggingface_hub import hf_hub_download
from joblib import cpu_count
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from relook.core.encoders.batching import of_equal_length
from relook.core.encoders.fixed_ranges import with_fixed_ranges
from relook.core.encoders.models import MAX_TOKENS, Pretrained, loading
from relook.core.encoders.whole_posts import embed_whole
from relook.core.encoders.windows import Windows
from relook.core.progress import Progress, silent

CHUNK = 5_000
BATCH_TOKENS = 256  # few enough to stay in a core's cache
# Any ordinary sentence will do, since the largest numbers are those of the special tokens.
EXAMPLE = "Thanks for the photos! We can't come on 3 May, but my sister will: see you there?"


def embed(
    model: Pretrained,
    texts: list[str],
    progress: Progress = silent,
    truncated: Mapping[str, np.ndarray] | None = None,
) -> np.ndarray:
    """One unit vector per text. `embed_whole` says what `truncated` is."""
    tokenizer, session = _loaded(model)
    windows = Windows.of(MAX_TOKENS, tokenizer.encode("a").special_tokens_mask)

    def cut(posts: list[str]) -> list[list[np.ndarray]]:
        encodings = tokenizer.encode_batch_fast(posts)
        return [windows.cut(np.array(one.ids, dtype=np.int64)) for one in encodings]

    def vectors(some: list[np.ndarray], progress: Progress) -> np.ndarray:
        batches = list(of_equal_length(np.array([len(ids) for ids in some]), BATCH_TOKENS))
        found = []
        for own in pool.map(lambda rows: _vectors(session, [some[n] for n in rows]), batches):
            found.append(own)
            progress(len(found) / len(batches))
        return np.concatenate(found)[np.argsort(np.concatenate(batches))]

    with ThreadPoolExecutor(cpu_count()) as pool:
        return embed_whole(texts, cut, vectors, truncated or {}, CHUNK, progress)


@lru_cache(maxsize=1)
def _loaded(model: Pretrained) -> tuple[Tokenizer, InferenceSession]:
    with loading(model):
        words, weights = (
            hf_hub_download(model.name, file, revision=model.revision)
            for file in ("tokenizer.json", "onnx/model_quantized.onnx")
        )
        tokenizer = Tokenizer.from_file(words)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        example = np.array([tokenizer.encode(EXAMPLE).ids], dtype=np.int64)
        return tokenizer, with_fixed_ranges(weights, _inputs(example))


def _vectors(session: InferenceSession, windows: list[np.ndarray]) -> np.ndarray:
    totals = session.run(None, _inputs(np.array(windows)))[0].sum(axis=1)
    return totals / np.linalg.norm(totals, axis=1, keepdims=True)


def _inputs(ids: np.ndarray) -> dict[str, np.ndarray]:
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
