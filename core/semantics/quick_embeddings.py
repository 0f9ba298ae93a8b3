"""The default sentence encoder: MiniLM with 8-bit weights, on ONNX Runtime. It needs no torch."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from joblib import cpu_count
from tokenizers import Encoding, Tokenizer

from relook.core.models import MAX_TOKENS, Pretrained, loading
from relook.core.progress import Progress, silent

CHUNK = 500


def embed(model: Pretrained, texts: list[str], progress: Progress = silent) -> np.ndarray:
    """One unit vector per text."""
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
    tokenizer.enable_truncation(MAX_TOKENS)

    # One text at a time: a batch is rounded as a whole, so a vector would depend on its company.
    def vector(encoding: Encoding) -> np.ndarray:
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        total = session.run(None, inputs)[0][0].sum(axis=0)
        return total / np.linalg.norm(total)

    chunks = []
    with ThreadPoolExecutor(cpu_count()) as pool:
        for start in range(0, len(texts), CHUNK):
            encodings = tokenizer.encode_batch_fast(texts[start : start + CHUNK])
            chunks.append(np.array(list(pool.map(vector, encodings))))
            progress((start + len(encodings)) / len(texts))
    return np.concatenate(chunks)
