import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from relook.core import batching
from relook.core.contrastive import losses
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import METHODS, TrainingSet
from relook.core.contrastive.recipe import default_recipe
from relook.core.contrastive.trainer import batch_loss, train
from relook.core.models import BASE_ENCODER, SMALL_ENCODER, find_model
from relook.core.semantics.clusters import cluster_within_labels

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


@pytest.fixture
def encoder(tiny_model):
    return Encoder(find_model(tiny_model), classes=2, max_tokens=32)


@pytest.fixture
def posts(encoder, sample):
    """The first word gives the label away."""
    labels = np.arange(160) % 2
    openings = np.array(["good ", "bad "], dtype=object)[labels]
    texts = (openings + sample.text.unique()[:160].astype(object)).tolist()
    vectors = np.random.default_rng(0).normal(size=(160, 8))
    return TrainingSet(encoder.tokenize(texts), np.eye(2)[labels], vectors)


def recipe_for(method, **chosen):
    return default_recipe(method, 160, gpu=False, learning_rate=2e-3, **chosen)


@devices
@pytest.mark.parametrize("method", METHODS)
def test_training_moves_the_backbone_and_learns(encoder, posts, method, device):
    trained, curve = train(encoder.to(device), posts, recipe_for(method, epochs=12))
    assert curve[-1] < curve[0]
    assert (trained.read(posts.tokens).probabilities.argmax(axis=1) == posts.labels).mean() > 0.95
    weight = "encoder.layer.0.output.dense.weight"
    assert not trained.backbone.get_parameter(weight).equal(encoder.backbone.get_parameter(weight))


@needs_gpu
def test_a_gpu_computes_in_mixed_precision(encoder, posts):
    seen = []
    layer = encoder.to("cuda").backbone.encoder.layer[0].intermediate.dense
    layer.register_forward_hook(lambda _, __, output: seen.append(output.dtype))
    encoder(posts.tokens[:2])
    assert seen[0] in (torch.bfloat16, torch.float16) and layer.weight.dtype == torch.float32


def test_a_seed_repeats(encoder, posts):
    curves = [
        train(encoder, posts, recipe_for("sharedcon", epochs=1, seed=s))[1] for s in (1, 1, 2)
    ]
    assert curves[0] == curves[1] != curves[2]


@pytest.mark.parametrize("refresh", [0, 20])
def test_a_sharedcon_step_mixes_cross_entropy_with_each_posts_own_anchor(encoder, posts, refresh):
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    recipe, rows = recipe_for("sharedcon", anchor_refresh=refresh), np.arange(12)
    clusters = cluster_within_labels(posts.vectors, posts.labels, recipe.clusters, recipe.seed)
    own = clusters.membership[rows]

    def one_by_one(wanted):
        return torch.cat([encoder([posts.tokens[row]]) for row in wanted])

    vectors = one_by_one(rows)
    entropy = -encoder.head(vectors).log_softmax(dim=1)[rows, posts.labels[rows]].mean()
    contrast = losses.sharedcon(vectors, one_by_one(clusters.anchors[own]), torch.tensor(own), 0.5)
    loss = batch_loss(encoder, posts, rows, METHODS["sharedcon"](encoder, posts, recipe), 0.75)
    assert loss.item() == pytest.approx((0.75 * entropy + 0.25 * contrast).item(), abs=1e-4)


def test_deep_vectors_average_layers_and_tokens_but_not_padding(encoder, posts):
    reading = encoder.read(posts.tokens[:10])
    for row, tokens in enumerate(posts.tokens[:10]):
        layers = encoder.backbone(tokens[None], output_hidden_states=True).hidden_states[-7:]
        mean = torch.stack(layers).mean(dim=(0, 1, 2)).detach()
        assert np.allclose(reading.deep_vectors[row], mean / mean.norm(), atol=1e-5)


def test_the_default_encoder_follows_the_device():
    encoders = [default_recipe("infonce", 5000, gpu).encoder for gpu in (False, True)]
    assert encoders == [SMALL_ENCODER, BASE_ENCODER]


@given(st.lists(st.integers(1, 300), min_size=1, max_size=200))
def test_batches_hold_every_post_once(lengths):
    lengths = np.array(lengths)
    budgeted = list(batching.by_token_budget(lengths, 256))
    for batches in (budgeted, batching.shuffled_by_length(lengths, 3, np.random.default_rng(0))):
        assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= 256 for rows in budgeted)
