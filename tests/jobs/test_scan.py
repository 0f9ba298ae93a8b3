import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support.data import first_posts
from transformers import AutoModel

import relook
from relook.sample_data.simulate import simulate


def test_a_scan_finds_what_was_planted_in_the_sample(sample, run_here):
    relook.import_data(sample, "s")
    run_here("s")
    planted = sample.groupby("id").planted.first()
    for queue, kind in {"errors": "wrong_label", "implications": "wrong_implication"}.items():
        items = relook.queue("s", queue, top=5000)
        assert roc_auc_score(items.id.map(planted) == kind, items.score) > 0.85
        assert items.flagged.is_monotonic_decreasing and items.reason.str.len().min() > 20
        assert items.groupby(["flagged", "label"]).score.is_monotonic_decreasing.all()
        assert 0 < len(relook.queue("s", queue)) == items.flagged.sum() < len(items) / 5

    scores = relook.scores("s")
    assert scores[["predicted", "disagreement_score", "cluster", "x", "y"]].notna().all(axis=None)
    assert (scores.groupby("cluster").is_anchor.sum() == 1).all()
    assert (scores.groupby("cluster").label.nunique() == 1).all()
    assert scores.likely_disagreement[scores.votes.str.contains(",")].all()
    assert scores.error_score.isna().equals(scores.label == "")


def test_the_samples_votes_are_what_its_script_makes(sample):
    folder = relook.sample_data.__path__[0]
    posts = pd.read_csv(f"{folder}/posts.csv", keep_default_na=False)
    assert posts.text.nunique() >= 1000
    assert simulate(posts).fillna("").values.tolist() == sample.values.tolist()


def test_training_reranks_and_a_rescan_keeps_it_and_the_decisions(
    workspace, sample, tiny_model, run_here
):
    relook.import_data(first_posts(sample, 150), "s")
    run_here("s", encoder=tiny_model)
    before = relook.scores("s")
    worst = relook.queue("s", "errors", top=1).id[0]
    relook.decide("s", worst, "keep")

    _, model = run_here("s", "sharedcon", encoder=tiny_model, epochs=1)
    assert not relook.scores("s").error_score.equals(before.error_score)
    folder = workspace.model_folder(model.id)
    assert list(AutoModel.from_pretrained(folder).config.id2label.values()) == [
        "harmless",
        "hostile",
    ]

    relook.import_data(first_posts(sample, 160), "s")
    assert relook.scores("s").cluster.isna().sum() == 10
    scan, _ = run_here("s")
    assert "sharedcon" in scan.metrics["macro_f1"]
    assert relook.scores("s").confidence.notna().sum() == 160
    assert worst not in set(relook.queue("s", "errors", top=1000).id)


def test_a_scan_after_decisions_keeps_the_topics_and_the_map(
    sample, tiny_model, run_here, monkeypatch
):
    relook.import_data(first_posts(sample, 28), "s")
    run_here("s", encoder=tiny_model)
    before, topics = relook.scores("s"), relook.topics("s")
    relook.decide("s", before.id[before.label == "hostile"].iloc[0], "relabel", label="harmless")
    with monkeypatch.context() as patch:
        patch.delattr("relook.core.semantics.topics.find_topics")
        patch.delattr("relook.jobs.pipelines.map.embedded")
        run_here("s")
    after = relook.scores("s")
    assert after[["x", "y", "topic"]].equals(before[["x", "y", "topic"]])
    assert relook.topics("s")["name"].equals(topics["name"])
    assert not after.error_score.equals(before.error_score)


def test_training_on_one_label_is_refused():
    relook.import_data(pd.DataFrame({"text": ["a", "b"], "label": "ok"}), "d")
    with pytest.raises(relook.RelookError, match="at least two labels"):
        relook.train("d")
    assert relook.runs("d").empty
