"""Experiments and trained models, through the public API."""

import json
import signal
from io import StringIO

import numpy as np
import pandas as pd
import pytest
import transformers
from sklearn.metrics import f1_score
from support import plans
from support.data import built_once, first_posts, stored
from support.pages import app_of, run
from support.processes import cli, wait_until

import relook
from relook import RelookError
from relook.core.choices import Results
from relook.core.contrastive import trainer
from relook.core.contrastive.encoder import predict
from relook.core.store import datasets, evaluations, runs
from relook.jobs import sweeps
from relook.jobs.execute import execute
from relook.jobs.stored_signals import earlier_signals

LEARNING = {"epochs": 12, "batch_size": 8, "learning_rate": 2e-3}


@pytest.fixture
def hinted(sample):
    """A post's first word hints at its label, so that a tiny model has something to learn."""
    hostile = sample.groupby("id").label.transform("first") == "hostile"
    return sample.assign(text=np.where(hostile, "bad bad ", "good good ") + sample.text)


@pytest.fixture
def rows(hinted):
    rows = first_posts(hinted, 240)
    place = pd.factorize(rows.id)[0] % 4
    return rows.assign(split=np.array(["train", "train", "dev", "test"])[place])


@pytest.fixture
def heard(monkeypatch):
    """What each trainer was given."""
    given, original = [], trainer.Trainer.__init__

    def listen(self, encoder, posts, recipe):
        given.append(posts)
        original(self, encoder, posts, recipe)

    monkeypatch.setattr(trainer.Trainer, "__init__", listen)
    return given


def test_scores_are_those_of_the_saved_model_on_the_test_posts(rows, hinted, trials, workspace):
    relook.import_data(rows, "d")
    other = hinted[hinted.id > "p0200"].replace({"label": {"hostile": "bad", "harmless": "fine"}})
    relook.import_data(other, "other")
    mapping = {"bad": "hostile", "fine": "harmless"}
    experiment = trials("d", "ce", test_on="other", mapping=mapping, **LEARNING)
    (run,), scores = experiment.trials().run, experiment.scores().set_index("tested_on")

    own, others = (stored(name).posts.query("label != ''") for name in ("d", "other"))
    unseen = others[~others.text.isin(own.query("split != 'test'").text)]
    assert len(unseen) < len(others)
    for name, posts in {"d": own.query("split == 'test'"), "other": unseen}.items():
        chances = predict(workspace.model_folder(run), posts.text.tolist())
        guess, truth = (
            np.array(["harmless", "hostile"])[chances.argmax(1)],
            posts.label.replace(mapping),
        )
        assert len(set(guess)) == 2 and scores.posts[name] == len(posts)
        expected = f1_score(truth, guess, average="macro")
        assert scores.low[name] < scores.macro_f1[name] == pytest.approx(expected)
        assert experiment.matrix()[name].item() == pytest.approx(expected)
        cells = experiment.confusion().query("tested_on == @name").posts
        assert cells.tolist() == pd.crosstab(truth, guess).to_numpy().ravel().tolist()
    assert experiment.losses().query("split == 'dev'").epoch.tolist() == list(range(1, 13))


def test_test_votes_reach_no_model_and_no_rule(rows, hinted, trials, workspace, heard):
    scrambled = np.random.default_rng(0).choice(["hostile", "harmless"], len(rows))
    changed = (rows.split == "test") & (rows.label != "")
    relook.import_data(rows, "true")
    relook.import_data(rows.assign(label=rows.label.mask(changed, scrambled)), "false")
    relook.import_data(hinted[hinted.id > "p0400"], "lender")
    methods = ["sharedcon", "impcon", "infonce", "direct"]
    experiment = trials(["true", "false"], methods, borrow="lender", learning_rate=2e-3)

    found = evaluations.of_runs(workspace, experiment.trials().run)
    true, false = found[: len(found) // 2], found[len(found) // 2 :]
    assert {e.task for e in true} == {"labels", "direct", "domain-specific", "general"}
    offset = stored("false").posts.index[0] - stored("true").posts.index[0]
    for one, other in zip(true, false, strict=True):
        _, left, right = np.intersect1d(one.post_ids + offset, other.post_ids, return_indices=True)
        assert (one.truth[left] != other.truth[right]).any()
        assert (one.guess[left] == other.guess[right]).all()
        assert (one.details, one.dev_macro_f1) == (other.details, other.dev_macro_f1)
    assert (
        experiment.losses()
        .groupby(["configuration", "split", "epoch"])
        .cross_entropy.nunique()
        .max()
        == 1
    )
    assert {text for posts in heard for text in posts.texts} <= set(
        rows.query("split == 'train'").text
    )


def test_positives_are_the_reviewed_implications_and_the_users_paraphrases(rows, trials, heard):
    relook.import_data(rows.assign(reworded="In other words: " + rows.text), "d")
    snapshot = stored()
    written = snapshot.implications.join(snapshot.posts[["key", "split"]], on="post_id")
    written = written.query("split == 'train'").drop_duplicates("post_id", keep=False)
    rewritten, dropped = written.iloc[0], written.iloc[1]
    relook.decide("d", rewritten.key, "rewrite", implication=rewritten.text, text="Put right.")
    relook.decide("d", dropped.key, "drop", implication=dropped.text)
    trials("d", "impcon", paraphrases="reworded")

    (posts,) = heard
    by_text = dict(zip(posts.texts, posts.implications, strict=True))
    assert by_text[snapshot.posts.text[rewritten.post_id]] == ["Put right."]
    assert by_text[snapshot.posts.text[dropped.post_id]] == []
    assert ("In other words: " + posts.texts == posts.paraphrases).all()


def test_a_grid_varies_only_what_a_method_reads_and_repeats_nothing(rows, trials, workspace):
    relook.import_data(rows, "d")
    options = {"clusters": [2, 5], "seed": [0, 1]}
    experiment = trials("d", ["ce", "sharedcon"], **options)
    scores = experiment.scores()
    assert scores.configuration.tolist() == ["ce", "sharedcon, clusters=2", "sharedcon, clusters=5"]
    assert scores.seeds.tolist() == [2, 2, 2] and scores.best.sum() == 2
    assert experiment.trials().has_model.sum() == 2 and not any(
        workspace.files.glob("checkpoints/*")
    )
    assert trials("d", ["ce", "sharedcon"], **options).trials().run.max() == 6

    relook.decide("d", rows.id.iloc[0], "relabel", label="hostile")
    assert trials("d", "ce").trials().run.tolist() == [7, 2, 3, 4, 5, 6]
    assert any(workspace.files.glob("models/*"))
    relook.delete_experiment("x")
    assert relook.list_experiments().empty and not any(workspace.files.glob("models/*"))


def test_results_on_other_labels_neither_compete_nor_cost_a_model(rows, trials):
    relook.import_data(rows, "d")
    trials("d", "ce", **LEARNING)
    renamed = trials("d", "ce", learning_rate=1e-8, mapping={"hostile": "bad"})
    assert renamed.scores().best.tolist() == renamed.trials().has_model.tolist() == [1, 1]
    with pytest.raises(RelookError, match="did not predict the same labels"):
        renamed.compare(1, 2)

    test_post = stored().posts.query("split == 'test' and label == 'harmless'").key.iloc[0]
    relook.decide("d", test_post, "relabel", label="hostile")
    scores = trials("d", "ce", learning_rate=1e-8).scores()
    assert scores.dev_macro_f1[0] > scores.dev_macro_f1[2]
    assert scores.outdated.tolist() == [1, 0, 0] and scores.best.tolist() == [0, 1, 1]

    page = run(app_of("experiments"))
    assert "Not shown: 1 configuration" in page.warning[0].value
    run(next(button for button in page.button if button.label == "Run again").click())
    again = relook.experiment("x").runs
    assert [(one.id, one.status) for one in again] == [(4, "queued"), (5, "queued"), (3, "done")]


def test_a_trial_is_repeated_if_the_data_changed_while_it_was_loading(rows, trials, monkeypatch):
    def decide_meanwhile(context):
        relook.decide("d", rows.id.iloc[0], "relabel", label="hostile")
        return {}

    relook.import_data(first_posts(rows, 60), "d")
    with monkeypatch.context() as patch:
        patch.setattr(sweeps, "suggested", decide_meanwhile)
        trials("d", "ce")
    assert trials("d", "ce").trials().run.tolist() == [2]


def test_a_repeated_trial_replaces_its_model(rows, trials):
    relook.import_data(rows, "d")
    before = trials("d", "ce", **LEARNING).trials().dev_macro_f1.item()
    for key in stored().posts.query("split == 'dev' and label == 'harmless'").key[:15]:
        relook.decide("d", key, "relabel", label="hostile")
    after = trials("d", "ce", **LEARNING).trials()
    assert after.dev_macro_f1.item() < before and after.has_model.item() == 1


def test_forecasts_of_disagreement_compare_with_each_other(rows, hinted, trials):
    relook.import_data(rows, "d")
    relook.import_data(hinted[hinted.id > "p0400"], "lender")
    experiment = trials("d", ["infonce", "direct"], borrow="lender", learning_rate=2e-3)
    scores = experiment.matrix().d.droplevel([1, 2])
    assert experiment.compare(1, 2).macro_f1 == (scores["domain-specific"], scores["direct"])
    assert experiment.compare(2, 1, task="general").macro_f1[1] == scores["general"]
    both = ["general", "domain-specific"]
    assert experiment.compare(1, 1, task=both).macro_f1 == tuple(scores[both])
    names = trials("d", "infonce", learning_rate=2e-3).trials().configuration
    assert names.tolist() == ["infonce, borrow=lender", "direct", "infonce"]


def test_tables_are_empty_until_a_trial_finishes(rows):
    relook.import_data(rows, "d")
    relook.run_experiment("x", "d", background=True)
    for table in set(Results) - {Results.TRIALS}:
        assert getattr(relook.experiment("x"), table)().empty


def test_a_search_gives_each_point_every_seed(rows, trials):
    relook.import_data(rows, "d")
    scores = trials("d", "sharedcon", search=3, seed=[0, 1], temperature=0.2).scores()
    assert scores.seeds.tolist() == [2, 2, 2] and set(scores.temperature) == {0.2}
    assert len(scores[["learning_rate", "ce_weight", "clusters"]].drop_duplicates()) == 3


def test_a_comparison_lists_the_posts_on_which_two_runs_differ(rows, trials):
    relook.import_data(
        rows.assign(text=rows.text.mask(rows.id > "p0120", rows.text + " sc*m")), "d"
    )
    experiment = trials("d", "ce", **LEARNING | {"learning_rate": [1e-8, 2e-3]})
    comparison = experiment.compare(*experiment.trials().run)
    posts = comparison.posts.set_index("id")
    assert list(comparison.macro_f1) == pytest.approx(experiment.scores().macro_f1.tolist())
    assert posts.label.equals(stored().posts.set_index("key").label[posts.index])
    assert ((posts["second"] == posts.label) == (posts.right == "second")).all()
    assert ((posts.broken == "masked letters") == (posts.index > "p0120")).all()
    assert (posts["first"] != posts["second"]).all() and posts.broken.nunique() == 2


@pytest.mark.parametrize(
    ("datasets", "options", "message"),
    [
        ("d", {"method": "simclr"}, "'simclr' is not one of"),
        ("d", {"clusters": 0}, "clusters must be a whole number from 1"),
        ("d", {"learning_rate": "fast"}, "learning rate must be a number"),
        ("d", {"method": "ce", "anchor": "cp-3"}, "for 'sharedcon' only"),
        ("d", {"colour": 1}, "'colour' is not a setting"),
        ("d", {"seed": range(600)}, "1,200 trials"),
        ("d", {"test_on": "bare"}, r"has the labels 'x', 'y'.*--map x=harmless"),
        ("d", {"mapping": {"hostil": "x"}}, "No label is 'hostil'"),
        ("d", {"mapping": {"hostile": "harmless"}}, "at least two labels"),
        ("d", {"method": "augcon", "paraphrases": "other"}, "no extra column named 'other'"),
        ("d", {"method": "infonce", "borrow": "bare"}, "no post with several votes"),
        (["d", "bare"], {"method": "impcon"}, "ImpCon needs implications"),
        (["d", "bare"], {}, "'bare' has no train posts"),
        ("d", {"method": "direct", "test_on": "bare"}, "no test posts with several votes"),
    ],
)
def test_a_mistake_queues_nothing(workspace, rows, datasets, options, message):
    def fill():
        relook.import_data(first_posts(rows, 40), "d")
        bare = {"text": ["one", "two"], "label": ["x", "y"], "split": ["dev", "test"]}
        relook.import_data(pd.DataFrame(bare), "bare")

    built_once(workspace, fill)
    with pytest.raises(RelookError, match=message):
        relook.run_experiment("x", datasets, background=True, **options)
    assert relook.list_experiments().empty


def test_single_votes_borrow_neighbours_that_disagreed(hinted, tiny_model, run_here, workspace):
    texts = hinted.text.unique()
    marked = ["never " * 40 * (n % 2) + text for n, text in enumerate(texts)]
    lent = [(marked[n], who, "ab"[n % 2 and who]) for n in range(200) for who in (0, 1)]
    relook.import_data(pd.DataFrame(lent, columns=["text", "annotator", "label"]), "lender")
    own = [(marked[n], "xy"[n % 4 // 2]) for n in range(200, 260)]
    relook.import_data(pd.DataFrame(own, columns=["text", "label"]), "d")
    run_here("d", encoder=tiny_model)
    run_here(
        "d", "infonce", encoder=tiny_model, epochs=1, borrow=[datasets.find(workspace, "lender")]
    )
    flags = relook.queue("d", "disagreement")
    assert len(flags) == 30 and flags.text.str.startswith("never never").all()
    assert flags.reason.str.contains("nearest posts in other datasets").all()


def test_a_trained_model_scores_new_posts(
    rows, hinted, tiny_model, run_here, workspace, tmp_path, save
):
    relook.import_data(rows, "d")
    with pytest.raises(RelookError, match="no trained model"):
        relook.save_model("d", tmp_path / "model")
    run_here("d", encoder=tiny_model)
    run_here("d", "augcon", encoder=tiny_model, epochs=2, learning_rate=2e-3)
    relook.save_model("d", tmp_path / "model")
    with pytest.raises(RelookError, match="is not empty"):
        relook.save_model("d", tmp_path / "model")
    texts = ["A wholly new post", "And another", rows.text.iloc[0] + "!"]
    classifier = transformers.pipeline("text-classification", str(tmp_path / "model"), device="cpu")
    expected = pd.DataFrame(classifier(texts))

    file = save("new.csv", pd.DataFrame({"id": list("abc"), "text": texts}).to_csv(index=False))
    answers = pd.read_csv(StringIO(cli("predict", "d", file).stdout))
    assert answers.id.tolist() == list("abc") and answers.predicted.equals(expected.label)
    assert np.allclose(answers.confidence, expected.score, atol=0.02)

    relook.import_data(file, "d")
    run_here("d")
    snapshot = stored()
    signals = earlier_signals(datasets.find(workspace, "d"), snapshot.posts.index, snapshot.labels)
    new, copy = np.split(signals["augcon"].outputs[-3:], [2])
    assert (
        np.allclose(new, answers.filter(like="chance_of")[:2], atol=1e-4) and np.isnan(copy).all()
    )


def test_training_goes_on_after_its_process_is_killed(
    rows, tiny_model, run_here, spawn, workspace, heard
):
    relook.import_data(first_posts(rows, 30), "d")
    run_here("d", encoder=tiny_model)
    process = spawn(
        "train", "d", "--method", "ce", "--encoder", tiny_model, "--epochs", 30, fresh=False
    )
    wait_until(lambda: list(workspace.files.glob("checkpoints/*/*.pt")))
    process.send_signal(signal.SIGINT)
    process.wait()
    (first_fold, *_) = workspace.files.glob("checkpoints/*/*.pt")
    assert relook.runs("d").status.iloc[-1] == "cancelled"

    steps, original = [], trainer.Trainer._backward
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer.Trainer, "_backward", lambda *a: steps.append(1) or original(*a))
        job = plans.plan_again(workspace, relook.runs("d").job_id.iloc[-1].item())
        execute(workspace, job)
    assert {run.status for run in runs.of_job(workspace, job)} == {"done"}
    assert 0 < len(steps) <= 3 * 30 and not first_fold.exists()


def test_the_commands(rows, tiny_model):
    relook.import_data(first_posts(rows, 60), "d")
    options = "--dataset", "d", "--method", "ce", "--epochs", 1, "--encoder"
    done = cli("experiment", "run", "x", *options, f"{tiny_model},{tiny_model}-gone")
    assert done.returncode == 1 and "1 of 2 did not finish. Cannot find the model" in done.stderr
    shown = cli("experiment", "show", "x", "trials", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["status"] for line in shown] == ["done", "failed"]
    cli("experiment", "delete", "x", "--unfinished")
    assert relook.experiment("x").trials().status.tolist() == ["done"]
    assert cli("experiment", "show", "x", "matrix").stdout.startswith(
        "task,trained_on,configuration,d\n"
    )
