"""Reading posts, running short of memory, and saving."""

import numpy as np
import pytest
import torch
import transformers
from support.training import architectures, needs_gpu, quick, start

from relook import RelookError
from relook.core.contrastive.encoder import predict
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.trainer import train
from relook.core.encoders.device import best_device


@needs_gpu
def test_a_gpu_computes_in_mixed_precision(tiny_model, posts):
    seen, encoder = [], start(tiny_model, Recipe("ce"), "cuda")
    layer = encoder.model.bert.encoder.layer[0].intermediate.dense
    layer.register_forward_hook(lambda _, __, output: seen.append(output.dtype))
    encoder(encoder.tokenize(posts.texts[:2]))
    assert seen[0] in (torch.bfloat16, torch.float16) and layer.weight.dtype == torch.float32


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), torch.AcceleratorError("CUDA error: out of memory")]
)
def test_too_little_memory_gives_smaller_pieces_or_a_message(folders, posts, error):
    recipe = Recipe("sharedcon", batch_size=16, epochs=1)

    def run_with(most_tokens):
        def refuse(_, inputs):
            if len(inputs[0]) > most_tokens:
                raise error

        encoder = start(folders["bert"], recipe, dropout=False)
        encoder.model.bert.encoder.layer[0].intermediate.register_forward_pre_hook(refuse)
        trained, history = train(encoder, posts, posts[np.arange(0)], recipe)
        assert len(encoder.read(encoder.tokenize(posts.texts)).vectors) == len(posts)
        return trained.micro_batch, history.steps[0]

    (_, whole), (piece, pieces) = run_with(10**6), run_with(100)
    assert piece < 200 and pieces == pytest.approx(whole, abs=1e-5)
    with pytest.raises(RelookError, match="too little free memory"):
        run_with(1)


@architectures
def test_deep_vectors_average_layers_and_tokens_but_not_padding(folders, posts, architecture):
    encoder = start(folders[architecture], quick("infonce", rounded=False))
    tokens = encoder.tokenize(posts.texts[:10])
    for vector, ids in zip(encoder.read(tokens, deep=True).vectors, tokens, strict=True):
        states = encoder.model(torch.tensor(ids)[None], output_hidden_states=True).hidden_states
        mean = torch.stack(states[-7:]).mean(dim=(0, 1, 2)).detach()
        assert np.allclose(vector, mean / mean.norm(), atol=1e-5)


@architectures
def test_plain_transformers_loads_a_saved_model(folders, posts, tmp_path, architecture):
    recipe = Recipe("ce", epochs=1, learning_rate=1e-3)
    trained, _ = train(start(folders[architecture], recipe), posts, posts, recipe)
    trained.save(tmp_path)
    texts = [*posts.texts[:5], "good " * 900]
    expected = trained.read(trained.tokenize(texts)).probabilities
    classifier = transformers.pipeline("text-classification", str(tmp_path), device="cpu")
    answers = classifier(texts, top_k=None, truncation=True)
    chances = [
        [{a["label"]: a["score"] for a in answer}[name] for name in "ab"] for answer in answers
    ]
    tolerance = 1e-4 if best_device().type == "cpu" else 0.05
    assert np.allclose(chances, expected, atol=1e-4)
    assert np.allclose(predict(tmp_path, texts), expected, atol=tolerance)
