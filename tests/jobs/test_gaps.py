"""Runs that met the first posts and the last, but not those in between."""

import numpy as np
import pandas as pd
import pytest
from support.data import first_posts, stored

import relook
from relook.core.browsing import search
from relook.core.browsing.filters import Filters
from relook.core.browsing.posts import scored
from relook.core.review.current_labels import current_labels
from relook.core.review.queues import current_run
from relook.core.rounds.beliefs import Beliefs
from relook.core.store import datasets, results, runs

GAP = [40, 41, 42]  # post ids


@pytest.fixture
def dataset(workspace, sample, tiny_model, run_here):
    """Scanned and trained without the posts of the gap, which have since come back."""
    keys = sample.id.unique()
    for part in (keys[:39], keys[39:42], keys[42:100]):
        relook.import_data(sample[sample.id.isin(part)], "s")
    relook.undo_batch("s", 2)
    run_here("s", encoder=tiny_model)
    run_here("s", "ce", encoder=tiny_model, epochs=1)
    relook.redo_batch("s", 2)
    relook.import_data(first_posts(sample, 101), "s")
    return datasets.find(workspace, "s")


def check_each_post_is_shown_with_its_own_results(workspace, dataset):
    current, run = current_labels(dataset), current_run(dataset)
    map_run, unmet = runs.latest(dataset, runs.Kind.MAP), [*GAP, current.posts.index[-1]]
    posts = scored(current, run, map_run)
    known = results.predictions(workspace, run).join(results.coordinates(workspace, map_run))
    pd.testing.assert_frame_equal(posts.drop(unmet)[known.columns], known)
    assert posts.loc[unmet, ["cluster", "predicted"]].values.tolist() == [[0, ""]] * 4
    assert posts.loc[unmet, ["x", "error_score"]].isna().all(axis=None)

    priors = pd.DataFrame(Beliefs(current, run).priors, current.posts.index)
    assert np.allclose(priors.drop(unmet), results.of_run(workspace, run.id).read("priors"))
    assert len(priors.loc[unmet].drop_duplicates()) == 1

    found = Filters(words=stored("s").posts.text[70], like=70).apply(current, run, posts)
    assert found.index[0] == 70 and found.x[70] == known.x[70]
    with pytest.raises(relook.RelookError, match="came after the last scan"):
        search.similar(current, run, GAP[0])


@pytest.mark.slow
def test_a_gap_misplaces_no_result_and_the_next_scan_fills_it_and_moves_nothing(
    workspace, dataset, run_here, tiny_model
):
    check_each_post_is_shown_with_its_own_results(workspace, dataset)
    before = results.coordinates(workspace, runs.latest(dataset, runs.Kind.MAP))
    scan, map_run = run_here("s")
    after = results.coordinates(workspace, map_run)
    assert len(after) == 101 and after.notna().all(axis=None)
    pd.testing.assert_frame_equal(after.loc[before.index], before)
    by_model = results.of_run(workspace, scan.id).read("signal_ce").set_index("post_id")
    assert by_model.loc[GAP].notna().all(axis=None)

    relook.import_data(relook.export("s")[["id", "text", "label"]], "afresh")
    afresh, _ = run_here("afresh", encoder=tiny_model)
    grown, exact = (
        results.nearest(workspace, run).apply(stored(name).posts.index.get_indexer).to_numpy()
        for name, run in {"s": scan, "afresh": afresh}.items()
    )
    assert (grown == exact).mean() > 0.98
