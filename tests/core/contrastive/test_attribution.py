"""Which words a trained model goes by."""

import numpy as np
import pytest
import torch
import transformers
from support.tiny import save_model
from support.training import quick, start

from relook.core.contrastive import attribution
from relook.core.contrastive.encoder import predict
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.trainer import train
from relook.core.signals.highlights import SPLIT


def test_integrated_gradients_add_up_to_the_change_from_a_blank_post(folders, monkeypatch):
    monkeypatch.setattr(attribution, "STEPS", 300)
    encoder, text = start(folders["bert"], Recipe("ce")), "good  people, never bad"
    (ids,) = encoder.tokenize([text])
    blank = np.hstack([ids[0], 0 * ids[1:-1], ids[-1]])
    post, nothing = encoder.read([ids, blank]).probabilities
    pulls = attribution.word_pulls(encoder, text, 1)
    assert len(pulls) == 4
    assert pulls.sum() == pytest.approx(
        np.log(post[1] / post[0] * nothing[0] / nothing[1]), abs=0.01
    )
    doubt = (nothing**2).sum() - (post**2).sum()
    assert attribution.word_pulls(encoder, text, SPLIT).sum() == pytest.approx(doubt, abs=0.005)


def test_bertweets_tokenizer_explains_without_offsets_and_survives_saving(tmp_path):
    words, merges, folder = tmp_path / "words", tmp_path / "merges", tmp_path / "model"
    words.write_text("good 1\nba@@ 1\nd 1\n")
    merges.write_text("g o 1\ngo o 1\ngoo d</w> 1\nb a 1\n")
    torch.manual_seed(0)
    save_model(folder, "roberta", 2, transformers.BertweetTokenizer(str(words), str(merges)))
    merges.replace(folder / "bpe.codes")  # as published, with counts
    posts = Posts(np.array(["good good", "good bad"] * 8, object), np.eye(2)[[0, 1] * 8])
    recipe = quick("ce", epochs=20, frozen=0, rounded=False)
    encoder, _ = train(start(str(folder), recipe), posts, posts, recipe)
    assert not encoder.tokenizer.is_fast and len(encoder.tokenize(["bad"])[0]) == 4

    pulls = attribution.word_pulls(encoder, "good  bad good", 1)
    assert len(pulls) == 3 and np.abs(pulls).argmax() == 1
    assert len(attribution.word_pulls(encoder, "good " * 300 + "bad", 1)) == 301
    encoder.save(tmp_path / "saved")
    expected = encoder.read(encoder.tokenize(posts.texts)).probabilities
    assert np.allclose(predict(tmp_path / "saved", posts.texts), expected, atol=0.02)
