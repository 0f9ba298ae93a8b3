"""Models read what annotators read, and mark only the words that carry weight."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support.data import first_posts

import relook
from relook.core.contrastive import crossfit
from relook.core.contrastive.encoder import Encoder
from relook.core.encoders.models import LARGE_ENCODER, TOXICITY_ENCODER
from relook.core.signals import highlights
from relook.core.signals.meaning import passages_of
from relook.jobs import embedding


@pytest.fixture
def thread(sample):
    """Posts whose last word gives their label away, and 120 replies whose context's does."""
    texts, rude = sample.text.unique(), np.arange(520) % 3 == 0
    cued = pd.Series(texts[:520] + np.where(rude, " bad", " good"))
    is_reply = cued.index >= 400
    posts = pd.DataFrame({"id": cued.index.astype(str), "label": np.where(rude, "rude", "calm")})
    replies = pd.Series(texts[600:1120] + " good")
    return posts.assign(text=cued.mask(is_reply, replies), context=cued.where(is_reply, ""))


def flagged_replies():
    return (relook.queue("d", "errors", label="rude").id.astype(int) >= 400).sum()


def test_replies_that_are_hostile_only_in_context_are_not_flagged(thread, run_here):
    relook.import_data(thread.drop(columns="context"), "d")
    run_here("d")
    assert flagged_replies() > 12
    relook.delete("d")
    thread.loc[402, "label"] = "calm"
    relook.import_data(thread, "d")
    scan, _ = run_here("d")
    assert scan.provenance["reads_context"] and flagged_replies() <= 2
    assert "402" in set(relook.queue("d", "errors").id)


def test_stock_replies_are_read_in_their_contexts_too(thread, run_here):
    thread.loc[400:, "text"] = ["So true", "Well said"] * 60
    relook.import_data(thread, "d")
    run_here("d")
    replies = relook.scores("d")[400:]
    assert (replies.predicted == replies.label).mean() > 0.9


def test_a_trained_model_reads_the_context_wherever_it_is_used(
    thread, tiny_model, run_here, monkeypatch
):
    read, tokenize = [], Encoder.tokenize
    monkeypatch.setattr(Encoder, "tokenize", lambda e, t: read.extend(t) or tokenize(e, t))
    joined = thread.text + "\n> " + thread.context
    relook.import_data(thread[250:500], "d")
    run_here("d")
    run_here("d", "ce", encoder=tiny_model, epochs=1)
    relook.import_data(thread[500:], "d")
    run_here("d")
    assert set(read) == {*thread.text[250:400], *joined[400:]}

    reply, context = thread.text[510], thread.context[510]
    forms = pd.DataFrame({"text": [reply, joined[510], reply], "context": [context, "", ""]})
    in_columns, in_one, alone = relook.predict("d", forms).chance_of_rude
    assert in_columns == pytest.approx(in_one, abs=1e-6) != alone


def test_one_sentence_anywhere_in_a_long_post_supports_its_label(sample, run_here):
    """The long posts' insults are new words, so that only their meaning gives them away."""
    rng = np.random.default_rng(0)
    harmless = sample.groupby("text").filter(lambda votes: (votes.label == "harmless").all())
    harmless, people = harmless.text.unique(), ["my neighbours", "those clerks", "our guests"]

    def insults(*words):
        return [f"{who} are {a}, {b} people." for who in people for a, b in permutations(words, 2)]

    known = insults("stupid", "disgusting", "worthless", "evil", "filthy")
    long = []
    for number, sentence in enumerate([*insults("dumb", "vile", "gross"), *harmless[:18]]):
        lines = list(rng.choice(harmless[250:], 24, replace=False))
        long.append("\n".join([sentence, *lines] if number % 2 else [*lines, sentence]))
    labels = ["rude"] * 18 + ["calm"] * (18 + 232) + ["rude"] * len(known)
    texts = [*long, *harmless[18:250], *known]
    relook.import_data(pd.DataFrame({"id": range(len(texts)), "text": texts, "label": labels}), "d")
    run_here("d")
    scores = relook.scores("d")[:36]
    rudeness = scores.confidence.where(scores.predicted == "rude", 1 - scores.confidence)
    for place in (0, 1):
        assert roc_auc_score(scores.label[place::2] == "rude", rudeness[place::2]) > 0.95
    assert scores.id.isin(relook.queue("d", "errors").id).sum() <= 2


@given(st.text(st.sampled_from("ab .!\n。长"), min_size=1, max_size=900).filter(str.strip))
def test_passages_are_short_and_lose_nothing(text):
    passages = passages_of(text)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(passage) <= 240 for passage in passages)


def test_a_context_that_says_nothing_changes_no_score(thread, run_here):
    thread = thread[:400]
    relook.import_data(thread.drop(columns="context"), "bare")
    relook.import_data(thread.assign(context=np.roll(thread.text, 200)[::-1]), "d")
    run_here("bare")
    scan, _ = run_here("d")
    assert not scan.provenance["reads_context"]
    assert relook.scores("d").error_score.equals(relook.scores("bare").error_score)


def test_a_full_scan_in_english_adds_the_larger_models(thread, tiny_model, run_here, monkeypatch):
    asked, find = [], embedding.find_model

    def stand_in(name):
        asked.append(name)
        return find(tiny_model if name in (LARGE_ENCODER, TOXICITY_ENCODER) else name)

    monkeypatch.setattr(embedding, "find_model", stand_in)
    implied = ("they are " + thread.text.str.split().str[1]).where(thread.label == "rude", "")
    relook.import_data(thread.assign(implication=implied), "d")
    quick, _ = run_here("d")
    before = relook.queue("d", "implications", top=500).score
    assert not {LARGE_ENCODER, TOXICITY_ENCODER} & set(asked)
    full, _ = run_here("d", depth="full")
    added = full.metrics["macro_f1"].keys() - quick.metrics["macro_f1"].keys()
    assert added == {"toxicity encoder", "toxicity encoder in context"}
    assert not relook.queue("d", "implications", top=500).score.equals(before)
    assert flagged_replies() <= 2
    again, _ = run_here("d")
    assert again.metrics["macro_f1"].keys() == full.metrics["macro_f1"].keys()


@pytest.mark.parametrize("others", [0, 30])
def test_a_dataset_with_labels_only_in_its_test_split_is_cross_fitted(thread, run_here, others):
    posts = thread[:200].assign(split="test")
    posts.loc[1, "label"] = "rude"
    unlabelled = thread[200 : 200 + others].assign(split="train", label="")
    relook.import_data(pd.concat([posts, unlabelled]), "d")
    run_here("d")
    assert relook.scores("d").error_score.count() == 200
    assert relook.queue("d", "errors").id[0] == "1"


def test_only_words_that_carry_weight_are_marked():
    text = "[URL] my cousin was, I'm told, never a scoundrel @bob <user> URL 🤡 … really"
    pulls = {"cousin": 0.03, "never": -0.2, "scoundrel": 0.25, "🤡": 0.1, "told,": 0, "really": 0}

    def marked(scale):
        weights = np.array([scale * pulls.get(word, 0.14) for word in text.split()])
        return [text[start:end] for start, end, _ in highlights.spans(text, weights)]

    assert marked(1) == ["never", "scoundrel", "🤡"] and marked(0.1) == []


def test_an_explanation_that_fails_does_not_cost_the_queues(
    sample, tiny_model, run_here, monkeypatch
):
    def fail(*arguments):
        raise NotImplementedError

    monkeypatch.setattr(crossfit, "word_pulls", fail)
    relook.import_data(first_posts(sample, 120), "d")
    *_, training, _ = run_here("d", "ce", encoder=tiny_model, epochs=1)
    assert "ce" in training.metrics["macro_f1"] and "integrated gradients" in training.notice
    assert relook.queue("d", "errors", top=100).words.any()
