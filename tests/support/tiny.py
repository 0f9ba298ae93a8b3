"""Untrained models that are small enough for any test."""

from types import SimpleNamespace

import torch
import transformers

from relook.core.contrastive import crossfit
from relook.core.encoders import device


def train_quickly():
    """Without what would take longer than a tiny model's own work."""
    # At this size bfloat16 takes twice as long as float32, and rounds differently on each CPU.
    device.CPU = {**device.CPU, "avx512_bf16": False}
    crossfit.EXPLAINED = 5
    # Each step seeds every kind of device, and for an unused one torch formats the whole stack.
    torch.cuda.traceback = torch.xpu.traceback = SimpleNamespace(format_stack=list)


def save_model(folder, architecture, depth, tokenizer):
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        num_hidden_layers=depth,
        pad_token_id=tokenizer.pad_token_id,
        # Weights this large make posts differ enough for a mix-up to show.
        initializer_range=0.2,
        **sizes,
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def gradient(model):
    return torch.cat([p.grad.cpu().ravel() for p in model.parameters() if p.grad is not None])
