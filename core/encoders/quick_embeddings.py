"""Embeddings from 8-bit weights, with no torch: by the quick encoder, or by an uncased BERT."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
import onnx
import onnxruntime
from joblib import cpu_count
from onnxruntime import InferenceSession
from safetensors.numpy import load_file
from tokenizers import BertWordPieceTokenizer, Tokenizer

from relook.core.encoders.batching import of_equal_length
from relook.core.encoders.bert_graph import eight_bit_bert
from relook.core.encoders.fixed_ranges import fix_ranges
from relook.core.encoders.models import MAX_TOKENS, QUICK_ENCODER, Pretrained, loading
from relook.core.encoders.whole_posts import embed_whole, unit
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
        encodings = tokenizer.encode_batch(posts)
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
def _loaded(model: Pretrained) -> tuple[Tokenizer | BertWordPieceTokenizer, InferenceSession]:
    with loading(model):
        if model.name != QUICK_ENCODER:
            config = json.loads(model.file("config.json").read_bytes())
            graph = eight_bit_bert(load_file(model.file("model.safetensors")), config)
            return BertWordPieceTokenizer(str(model.file("vocab.txt"))), _session(graph)
        tokenizer = Tokenizer.from_file(str(model.file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        example = np.array([tokenizer.encode(EXAMPLE).ids], dtype=np.int64)
        graph = onnx.load(model.file("onnx/model_quantized.onnx"))
        fix_ranges(graph, lambda names: _run(_session(graph), example, names))
        return tokenizer, _session(graph)


def _session(graph: onnx.ModelProto) -> InferenceSession:
    """Each call of it uses one thread."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return InferenceSession(
        graph.SerializeToString(),
        options,
        ["CPUExecutionProvider"],
        # With its two scales folded into one, a product would miss its fused kernel.
        disabled_optimizers=["ConstantFolding", "BiasGeluFusion"],
    )


def _vectors(session: InferenceSession, windows: list[np.ndarray]) -> np.ndarray:
    return unit(_run(session, np.array(windows))[0].sum(axis=1))


def _run(
    session: InferenceSession, ids: np.ndarray, outputs: list[str] | None = None
) -> list[np.ndarray]:
    known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    return session.run(outputs, {one.name: known[one.name] for one in session.get_inputs()})
