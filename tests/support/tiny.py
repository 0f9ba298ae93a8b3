"""Untrained models that are small enough for any test."""

import torch
import transformers

from relook.core.encoders import device


def compute_in_float32():
    """On every CPU. At this size bfloat16 takes twice as long, and rounds differently on each."""
    device.CPU = {**device.CPU, "avx512_bf16": False}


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
