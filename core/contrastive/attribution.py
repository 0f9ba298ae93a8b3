"""Integrated gradients (Sundararajan et al. 2017), from word embeddings to a label or to doubt."""

from itertools import pairwise

import numpy as np
import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from relook.core.contrastive.encoder import Encoder
from relook.core.encoders.device import mixed_precision
from relook.core.encoders.memory import memory_explained
from relook.core.signals.highlights import words

STEPS = 12
SPECIAL = -1  # in place of a word's number, for [CLS] and the like


@memory_explained()
def word_pulls(encoder: Encoder, text: str, label: int) -> np.ndarray:
    """Each word's share of the change from a blank post, in the label's log odds.

    For `SPLIT`, the last output, it is in the chance that two annotators would differ. In a
    long post, only the words of the window that the model judges it by have a share.
    """
    model, tokenizer = encoder.eval().model.requires_grad_(False), encoder.tokenizer
    ids, owners = _tokens(encoder, text)
    places = encoder.candidates([ids])[0].places[0]
    ids, owners = ids[places], owners[places]
    both = np.array([ids, np.where(owners == SPECIAL, ids, tokenizer.pad_token_id or 0)])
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
    pulls, own = by_token[0].sum(dim=1).detach().cpu().numpy(), owners != SPECIAL
    return np.bincount(owners[own], pulls[own], len(words(text)))


def _tokens(encoder: Encoder, text: str) -> tuple[np.ndarray, np.ndarray]:
    """The post's tokens, and the number of the word that each belongs to."""
    tokenizer, windows = encoder.tokenizer, encoder.windows
    ends = [word.end() for word in words(text)]
    if tokenizer.is_fast:
        found = tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        ids, token_ends = found.input_ids, [end for _, end in found.offset_mapping]
        owners = np.searchsorted(ends, token_ends).clip(max=len(ends) - 1)
    else:
        # A tokenizer in Python, such as BERTweet's, gives no offsets. It gets a word at a time.
        spaced = [text[start:end] for start, end in pairwise([0, *ends])]
        by_word = tokenizer(spaced, add_special_tokens=False, verbose=False).input_ids
        ids = [token for tokens in by_word for token in tokens]
        owners = np.repeat(np.arange(len(ends)), [len(tokens) for tokens in by_word])
    frame = tokenizer("a").input_ids
    ids = frame[: windows.opening] + ids + frame[len(frame) - windows.closing :]
    padding = windows.opening, windows.closing
    return np.array(ids), np.pad(owners, padding, constant_values=SPECIAL)
