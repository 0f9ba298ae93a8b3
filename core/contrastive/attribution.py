"""Integrated gradients (Sundararajan et al. 2017), from word embeddings to a label or to doubt."""

import numpy as np
import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from relook.core.contrastive.encoder import Encoder
from relook.core.device import mixed_precision
from relook.core.flags.highlights import words
from relook.core.memory import memory_explained

STEPS = 12


@memory_explained()
def word_pulls(encoder: Encoder, text: str, label: int) -> np.ndarray:
    """Each word's share of the change from a blank post, in the label's log odds.

    For `SPLIT`, the last output, it is in the chance that two annotators would differ.
    """
    model, tokenizer = encoder.eval().model.requires_grad_(False), encoder.tokenizer
    tokens = tokenizer(
        text, truncation=True, return_offsets_mapping=True, return_special_tokens_mask=True
    )
    ids, special = np.array(tokens.input_ids), np.array(tokens.special_tokens_mask, dtype=bool)
    both = np.array([ids, np.where(special, ids, tokenizer.pad_token_id or 0)])
    post, blank = model.get_input_embeddings()(torch.tensor(both, device=encoder.device))

    def outputs(embedded: Tensor) -> Tensor:
        with mixed_precision(encoder.device, encoder.rounded):
            logits = model(inputs_embeds=embedded).logits.float()
        chances = logits.softmax(dim=1)
        doubt = 1 - (chances**2).sum(dim=1, keepdim=True)
        return torch.cat([torch.logit(chances, eps=1e-6), doubt], dim=1)

    target = int(label % (model.num_labels + 1))
    by_token = IntegratedGradients(outputs).attribute(
        post[None], blank[None], target, n_steps=STEPS
    )
    ends = [word.end() for word in words(text)]
    owners = np.searchsorted(ends, [end for _, end in tokens.offset_mapping]).clip(
        max=len(ends) - 1
    )
    return np.bincount(owners, by_token[0].sum(dim=1).detach().cpu().numpy(), len(ends))
