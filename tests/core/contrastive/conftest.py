import numpy as np
import pytest
import torch
import transformers
from support.tiny import save_model

from relook.core.contrastive.methods import Posts


@pytest.fixture(scope="module")
def folders(tmp_path_factory, tiny_model):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    return {
        name: save_model(tmp_path_factory.mktemp(name), name, depth, tokenizer)
        for name, depth in [("bert", 3), ("roberta", 8), ("mpnet", 2)]
    }


@pytest.fixture(scope="module")
def posts(sample):
    """The first word gives the label away, and lengths differ severalfold."""
    labels, texts = np.arange(160) % 2, sample.text.unique()[:160].astype(object)
    texts[::5] = [text[:12] for text in texts[::5]]
    return Posts(
        np.array(["good ", "bad "], dtype=object)[labels] + texts,
        np.eye(2)[labels],
        np.random.default_rng(0).normal(size=(160, 8)),
        paraphrases=np.array(["good ", "bad "], dtype=object)[labels] + texts[::-1],
        implications=np.fromiter(([["they are bad"], []][n % 4 != 1] for n in range(160)), object),
    )
