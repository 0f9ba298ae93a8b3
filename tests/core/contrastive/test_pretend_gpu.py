"""Everything that uses torch, on the device of `pretend.py`, against the same on the CPU."""

import os
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from unittest.mock import patch

import numpy as np
import pytest
import torch
from support import plans, pretend
from support.data import first_posts
from support.processes import PROCESSES
from support.tiny import gradient

import relook
from relook.core.choices import Method
from relook.core.contrastive import objective, trainer
from relook.core.contrastive.attribution import word_pulls
from relook.core.contrastive.encoder import Encoder, predict
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import recipe_for
from relook.core.encoders.embeddings import embed
from relook.core.encoders.models import QUICK_ENCODER, find_model
from relook.core.store import datasets, runs
from relook.core.store.workspace import open_workspace
from relook.jobs import devices, wording
from relook.jobs.execute import execute

WORDS = np.array(["good", "bad", "people", "never", "they", "are", "the", "all"])
RNG = np.random.default_rng(0)
TEXTS = np.array([" ".join(RNG.choice(WORDS, n)) for n in [*range(2, 13), 300]], dtype=object)
POSTS = Posts(
    TEXTS,
    np.eye(2)[np.arange(12) % 2],
    RNG.normal(size=(12, 4)),
    paraphrases=TEXTS[::-1],
    implications=np.fromiter((["they are bad"] for _ in TEXTS), object),
)


@pytest.fixture(scope="module")
def on_gpu():
    """Call a function in the process that has the device."""
    with ProcessPoolExecutor(1, PROCESSES, pretend.plug_in) as process:
        yield lambda function, *args: process.submit(function, *args).result()


@pytest.fixture(autouse=True)
def here_on_the_cpu(monkeypatch):
    monkeypatch.setenv("RELOOK_DEVICE", "cpu")


def start(model, method="ce", cuda=True):
    """With the recipe for CUDA, or with that for a CPU and MPS."""
    chosen = {"epochs": 1, "batch_size": 6, "clusters": 2, "rounded": False}
    recipe = recipe_for(method, len(POSTS), cuda, frozen=0 if cuda else 0.5, **chosen)
    return Encoder.start(find_model(model), ["a", "b"], recipe), recipe


def train_and_use(model, method, cuda, folder):
    encoder, recipe = start(model, method, cuda)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0  # each device has its own random numbers

    def stop_in_the_second_step(share):
        if share == 1:
            raise InterruptedError

    with patch.multiple(trainer, STRETCH=1, CHECKPOINT_SECONDS=0), pytest.raises(InterruptedError):
        trainer.train(encoder, POSTS, POSTS[:2], recipe, stop_in_the_second_step, folder)
    encoder, history = trainer.train(encoder, POSTS, POSTS[:2], recipe, folder=folder)
    deepcopy(encoder).cpu().save(folder)  # safetensors wants real memory
    return encoder.device.type, {
        "losses": [step["loss"] for step in history.steps],
        "vectors": encoder.read(encoder.tokenize(TEXTS), deep=True).vectors,
        "predictions": predict(folder, TEXTS),
        "pulls": word_pulls(encoder, TEXTS[-1], 1),
    }


@pytest.mark.parametrize(
    ("architecture", "method", "cuda"),
    [
        *(("bert", method, True) for method in Method),
        ("roberta", "sharedcon", False),
        ("mpnet", "sharedcon", False),
    ],
)
def test_training_resuming_predicting_and_explaining(
    on_gpu, folders, tmp_path, architecture, method, cuda
):
    arguments = folders[architecture], method, cuda
    device, found = on_gpu(train_and_use, *arguments, tmp_path / "gpu")
    _, expected = train_and_use(*arguments, tmp_path / "cpu")
    assert device == pretend.NAME
    torch.testing.assert_close(found, expected, atol=2e-3, rtol=0)


@pytest.mark.parametrize("pooling", ["", ":pooler"])
def test_embedding(on_gpu, tiny_model, pooling):
    arguments = find_model(tiny_model + pooling), list(TEXTS)
    assert (on_gpu(embed, *arguments) * embed(*arguments)).sum(axis=1).min() > 0.999


def gradients_in_pieces(model):
    """With dropout: of pieces that are computed again, and of the same pieces kept."""

    def backward():
        encoder, _ = start(model)
        encoder.train().micro_batch = 30
        encoder(encoder.tokenize(TEXTS[:8]))[0][:, 0].sum().backward()
        return gradient(encoder).numpy()

    recomputed = backward()
    with patch("relook.core.contrastive.encoder.checkpoint", lambda run, *args, **_: run(*args)):
        return recomputed, backward()


def test_too_little_memory_leaves_the_gradients_right(on_gpu, tiny_model):
    torch.testing.assert_close(*on_gpu(gradients_in_pieces, tiny_model))
    torch.testing.assert_close(*gradients_in_pieces(tiny_model))


def left_on_the_cpu(values, device):
    return torch.from_numpy(values)


def in_float64(values, device):
    return torch.from_numpy(values).double().to(device)


def train_with(mistake, model):
    encoder, recipe = start(model)
    with patch.object(objective, "moved", mistake):
        trainer.train(encoder, POSTS, POSTS, recipe)


@pytest.mark.parametrize(
    ("mistake", "message"), [(left_on_the_cpu, "two devices"), (in_float64, "no float64")]
)
def test_the_device_catches_a_planted_mistake(on_gpu, tiny_model, mistake, message):
    with pytest.raises((RuntimeError, TypeError), match=message):
        on_gpu(train_with, mistake, tiny_model)


def scan(environment, gpu_encoder):
    devices._gpu_encoder_fault.cache_clear()
    with (
        patch.dict(os.environ, environment | {"RELOOK_DEVICE": "cuda"}),
        patch.object(devices, "SMALL_ENCODER", gpu_encoder),
    ):
        workspace = open_workspace()
        execute(workspace, job_id := plans.plan_scan(datasets.find(workspace, "s")))
        return runs.of_job(workspace, job_id)[0]


def test_a_quick_scan_embeds_on_the_gpu_if_it_has_the_model(on_gpu, workspace, sample, tiny_model):
    relook.import_data(first_posts(sample, 20), "s")
    first = on_gpu(scan, workspace.environment, tiny_model)
    assert (first.status, first.notice, wording.title(first)) == ("done", "", "Scan on pretend")
    assert first.provenance["sentence_encoder"] == tiny_model

    relook.import_data(first_posts(sample, 25), "s")
    second = on_gpu(scan, workspace.environment, "/nowhere/model")
    assert (second.status, second.device) == ("done", "the CPU")
    assert second.notice.startswith("Posts are embedded on the CPU. Cannot find the model")
    assert second.provenance["space"].startswith(QUICK_ENCODER)
    assert len(relook.search("s", like="p0001")) == 25
