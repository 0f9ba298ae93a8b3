"""Choosing and naming the device, and what goes wrong on one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from streamlit.testing.v1 import AppTest
from support import pages
from support.data import first_posts
from support.processes import cli

import relook
from relook import RelookError
from relook.core.contrastive import trainer
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import Recipe
from relook.core.encoders import device, hardware
from relook.core.encoders.embeddings import embed
from relook.core.encoders.models import QUICK_ENCODER, find_model
from relook.jobs.execute import execute
from relook.jobs.slots import slots

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device\nMore advice"
FULL_GPU = [
    torch.OutOfMemoryError(),
    RuntimeError("MPS backend out of memory (MPS allocated"),
    torch.AcceleratorError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
]


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.delenv("RELOOK_DEVICE", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """It lists two cards."""
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a; echo GPU-b")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")


@pytest.fixture
def cards(monkeypatch):
    """A list to fill with what each card answers when it is first used: an error, or None."""
    faults, ones = [], torch.ones

    def first_use(*shape, device):
        if fault := faults[device.index]:
            raise RuntimeError(fault)
        return ones(*shape)

    monkeypatch.setattr(torch, "ones", first_use)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(faults))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(faults))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda card: f"Card {card.index}")
    monkeypatch.setattr(torch.cuda, "set_device", lambda card: None)
    return faults


@pytest.mark.parametrize(
    ("wanted", "faults", "expected"),
    [
        ("", [], "cpu"),
        ("", [None, None], "cuda:0"),
        ("", [NO_KERNEL, None], "cuda:1"),
        ("", ["CUDA error: out of memory"], "cuda:0"),
        ("cuda", [None], "cuda:0"),
        ("CUDA:1 ", [None, None], "cuda:1"),
        ("cpu", [None], "cpu"),
    ],
)
def test_the_choice_of_device(cards, monkeypatch, wanted, faults, expected):
    cards += faults
    monkeypatch.setenv("RELOOK_DEVICE", wanted)
    assert device.choose_device() == (torch.device(expected), "")


@pytest.mark.parametrize(
    ("wanted", "faults", "message"),
    [
        ("gpu", [None], "Set it to cpu, cuda, cuda:N or mps"),
        ("cuda:-1", [None], "Set it to cpu, cuda, cuda:N or mps"),
        ("cuda", [], "finds no CUDA card"),
        ("cuda:1", [None], "the last card is cuda:0"),
        ("cuda:0", [NO_KERNEL, None], "cannot run on Card 0"),
        ("mps", [None], "finds no Apple GPU"),
    ],
)
def test_a_device_that_cannot_be_had_is_refused(cards, monkeypatch, wanted, faults, message):
    cards += faults
    monkeypatch.setenv("RELOOK_DEVICE", wanted)
    with pytest.raises(RelookError, match=message):
        device.choose_device()


def test_a_card_that_torch_has_no_code_for_is_passed_over(cards):
    cards.append(NO_KERNEL)
    chosen, notice = device.choose_device()
    assert chosen.type == "cpu" and "cannot run on Card 0 (CUDA error: no kernel image" in notice


def test_a_mac_uses_its_gpu_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    assert hardware.may_use_gpu() and device.best_device().type == "mps"
    monkeypatch.setenv("RELOOK_DEVICE", "cpu")
    assert not hardware.may_use_gpu() and device.best_device().type == "cpu"


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [("", ["GPU-a", "GPU-b"]), ("cuda", ["GPU-a", "GPU-b"]), ("cuda:1", [None]), ("cpu", [None])],
)
def test_a_workers_slots(driver, monkeypatch, wanted, expected):
    monkeypatch.setenv("RELOOK_DEVICE", wanted)
    assert [slot.standby.variables.get("CUDA_VISIBLE_DEVICES") for slot in slots(bool)] == expected


@pytest.mark.parametrize("wanted", ["gpu", "cuda"])
def test_a_scan_fails_without_the_device_that_was_named(workspace, sample, monkeypatch, wanted):
    monkeypatch.setenv("RELOOK_DEVICE", wanted)
    relook.import_data(first_posts(sample, 20), "s")
    execute(workspace, relook.scan("s", background=True))
    assert relook.runs("s").error[0].startswith("RELOOK_DEVICE is")


@pytest.mark.skipif(sys.platform == "darwin", reason="a Mac has a GPU")
def test_a_scan_without_a_gpu_names_the_cpu_and_loads_no_torch(workspace, sample):
    relook.import_data(first_posts(sample, 20), "s")
    told = cli("scan", "s", PYTHONPROFILEIMPORTTIME="1").stderr
    imported = {line.split()[-1] for line in workspace.log_file(1).read_text().splitlines() if line}
    assert "onnxruntime" in imported and "torch" not in imported
    assert "Scan on the CPU: done" in told and set(relook.runs("s").device) == {"the CPU"}


def job_panel():
    from relook.core.store import runs
    from relook.core.store.workspace import open_workspace
    from relook.dashboard.components import jobs

    jobs.progress(lambda: runs.everything(open_workspace()))


def test_a_torch_without_cuda_scans_beside_a_card_and_says_so(
    driver, sample, run_here, monkeypatch
):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    relook.import_data(first_posts(sample, 20), "s")
    scan, _ = run_here("s")
    assert (scan.device, scan.provenance["sentence_encoder"]) == ("the CPU", QUICK_ENCODER)
    (warning,) = pages.run(AppTest.from_function(job_panel, default_timeout=60)).warning
    assert "has no CUDA" in warning.value


@pytest.mark.parametrize(
    ("error", "message"),
    [
        *((error, "The GPU has too little free memory.*RELOOK_DEVICE=cpu") for error in FULL_GPU),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "This machine has too little"),
    ],
)
def test_a_model_that_does_not_fit_is_not_called_damaged(tiny_model, monkeypatch, error, message):
    def refuse(*_):
        raise error

    monkeypatch.setattr(SentenceTransformer, "to", refuse)
    with pytest.raises(RelookError, match=message):
        embed(find_model(tiny_model), ["a post"])


@pytest.mark.parametrize("first", [torch.bfloat16, torch.float16])
def test_a_checkpoint_resumes_in_another_precision(tiny_model, monkeypatch, first):
    posts, recipe = Posts(np.array(["good", "bad"], object), np.eye(2)), Recipe("ce", epochs=2)
    start = Encoder.start(find_model(tiny_model), ["a", "b"], recipe)

    def on_a_card_with(dtype):
        monkeypatch.setattr(trainer, "mixed_precision", lambda _: torch.autocast("cpu", dtype))
        made = trainer.Trainer(start.fresh_copy(), posts, recipe)
        assert made.scaler.is_enabled() == (dtype == torch.float16)
        return made

    before = on_a_card_with(first)
    before.stretch()
    after = on_a_card_with(torch.float16 if first == torch.bfloat16 else torch.bfloat16)
    after.restore(before.state())
    assert after.stretch() == pytest.approx(before.stretch())
    torch.testing.assert_close(after.copy_weights(), before.copy_weights(), atol=1e-4, rtol=0)


AS_IF_ON_CUDA = """
import sys, numpy as np, torch
from transformers.integrations import hub_kernels
from relook import RelookError
from relook.core.contrastive import encoder, methods, recipe, trainer
from relook.core.encoders.models import find_model
from relook.core.encoders.embeddings import embed

hub_kernels.get_device_type = lambda device: "cuda"
torch.cuda.get_device_capability = lambda device=None: (8, 0)
posts, settings = methods.Posts(np.array(["a", "b"], object), np.eye(2)), recipe.Recipe("ce")
for model in map(find_model, sys.argv[1:]):
    for work in (
        lambda: embed(model, ["a"]),
        lambda: trainer.train(encoder.Encoder.start(model, "ab", settings), posts, posts, settings),
    ):
        try:
            work()
            print("done")
        except RelookError as error:
            print(error)
"""


@pytest.mark.slow
def test_no_kernel_is_fetched_for_a_model_on_disk(hub, tiny_model, tmp_path):
    asking = Path(shutil.copytree(tiny_model, tmp_path / "asking"))
    config = json.loads((asking / "config.json").read_text())
    config["attn_implementation"] = "kernels-community/flash-attn2"
    (asking / "config.json").write_text(json.dumps(config))
    environment = os.environ | hub.variables | {"USE_HUB_KERNELS": "1", "RELOOK_DEVICE": "cpu"}
    command = [sys.executable, "-c", AS_IF_ON_CUDA, tiny_model, asking]
    said = subprocess.check_output(command, env=environment, text=True).splitlines()
    assert hub.asked == [] and said[:2] == ["done", "done"]
    assert ["runs no downloaded code" in line for line in said[2:]] == [True, True]
