"""Starting an encoder, and the plain loss that training is checked against."""

import pytest
import torch

from relook.core.contrastive import losses
from relook.core.contrastive.encoder import Encoder
from relook.core.contrastive.methods import POSITIVES
from relook.core.contrastive.recipe import recipe_for
from relook.core.encoders.models import find_model

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
# The first two run packed, and the last through transformers' own forward pass.
architectures = pytest.mark.parametrize("architecture", ["bert", "roberta", "mpnet"])


def start(folder, recipe, device="cpu", dropout=True):
    encoder = Encoder.start(find_model(folder), ["a", "b"], recipe).to(device)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout) and not dropout:
            module.p = 0
    return encoder


def quick(method, **chosen):
    return recipe_for(method, 160, False, **{"learning_rate": 2e-3, "batch_size": 16} | chosen)


def plain_loss(model, tokenizer, posts, rows, recipe):
    """Padded, with a second pass that encodes every post's positive."""

    def encode(texts):
        batch = tokenizer(list(texts), padding=True, return_tensors="pt").to(model.device)
        output = model(batch.input_ids, batch.attention_mask, output_hidden_states=True)
        return output.logits, output.hidden_states[-1][:, 0]

    (logits, vectors), contrast = encode(posts.texts[rows]), 0
    labels = torch.tensor(posts.labels[rows], device=model.device)
    if recipe.method == "infonce":
        contrast = losses.infonce(vectors, labels, recipe.temperature)
    elif recipe.method != "ce":
        positives = POSITIVES[recipe.method](posts, recipe)
        drawn = [positives.choices[row][0] for row in rows]
        _, others = encode(positives.texts[number] for number in drawn)
        groups = torch.tensor(drawn, device=model.device)
        contrast = losses.paired(vectors, others, groups, recipe.temperature)
    entropy = torch.nn.functional.cross_entropy(logits, labels)
    return recipe.ce_weight * entropy + (1 - recipe.ce_weight) * contrast
