"""The default sentence encoder: MiniLM with 8-bit weights, on ONNX Runtime. It needs no torch."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from joblib import cpu_count
from tokenizers import Tokenizer

from relook.core.encoders.models import MAX_TOKENS, Pretrained, loading
from relook.core.encoders.whole_posts import embed_whole
from relook.core.encoders.windows import Windows
from relook.core.progress import Progress, silent

CHUNK = 500


def embed(
    model: Pretrained,
    texts: list[str],
    progress: Progress = silent,
    truncated: Mapping[str, np.ndarray] | None = None,
) -> np.ndarray:
    """One unit vector per text. `embed_whole` says what `truncated` is."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with loading(model):
        words, weights = (
            hf_hub_download(model.name, file, revision=model.revision)
            for file in ("tokenizer.json", "onnx/model_quantized.onnx")
        )
        tokenizer = Tokenizer.from_file(words)
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    tokenizer.no_padding()
    tokenizer.no_truncation()
    windows = Windows.of(MAX_TOKENS, tokenizer.encode("a").special_tokens_mask)

    def cut(posts: list[str]) -> list[list[np.ndarray]]:
        encodings = tokenizer.encode_batch_fast(posts)
        return [windows.cut(np.array(one.ids, dtype=np.int64)) for one in encodings]

    # One window at a time: a batch is rounded as a whole, so a vector would depend on its company.
    def vector(tokens: np.ndarray) -> np.ndarray:
        ids = tokens[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        total = session.run(None, inputs)[0][0].sum(axis=0)
        return total / np.linalg.norm(total)

    def vectors(some: list[np.ndarray], progress: Progress) -> np.ndarray:
        found = np.array(list(pool.map(vector, some)))
        progress(1)
        return found

    with ThreadPoolExecutor(cpu_count()) as pool:
        return embed_whole(texts, cut, vectors, truncated or {}, CHUNK, progress)
