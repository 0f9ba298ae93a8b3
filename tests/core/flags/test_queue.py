"""What holds for every queue, and that a new one takes one file and one name."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import shouting
from support.data import first_posts
from support.pages import app_of, run

import relook
from relook.core import flags
from relook.core.browsing.posts import UNSCORED
from relook.core.choices import QUEUES, Concern
from relook.core.flags.queue import all_queues
from relook.core.services import reviewing
from relook.core.services.users import Role, User
from relook.core.store import datasets

SETTLED_BY = {Concern.LABEL: "contest", Concern.IMPLICATION: "drop", Concern.LEAK: "accept"}


@pytest.fixture
def add_shouting(monkeypatch):
    """As if its file lay in core/flags. Calling this adds its name to the list."""
    monkeypatch.setattr(flags, "__path__", [*flags.__path__, str(Path(shouting.__file__).parent)])
    before = QUEUES.copy()
    yield lambda: QUEUES.append("shouting")
    QUEUES[:] = before


@pytest.fixture
def posts(sample):
    """Some of the sample, a test copy of its first post with the other label, and a shout."""
    votes = first_posts(sample, 300).assign(split="train")
    first = votes[votes.id == votes.id.iloc[0]]
    other = "hostile" if first.label.mode()[0] == "harmless" else "harmless"
    copy = first.assign(id="copy", split="test", label=other)
    relook.import_data(pd.concat([votes, copy, first.assign(id="loud", text="GO AWAY")]), "d")


def test_every_queue_keeps_the_contract(posts, add_shouting, run_here, workspace):
    add_shouting()
    run_here("d")
    user, dataset = User(workspace, "ann", Role.REVIEWER), datasets.find(workspace, "d")
    queues = all_queues()
    assert [queue.name for queue in queues] == QUEUES
    assert len({queue.title for queue in queues}) == len(queues)
    for queue in queues:
        if about := queue.post_score:
            assert {about.column, about.flag_column} <= set(UNSCORED)
        review, table = (
            reviewing.review(user, dataset, queue.name),
            relook.queue("d", queue.name, 999),
        )
        assert table["rank"].tolist() == list(range(1, review.scored + 1)), queue.name
        assert table.score.between(0, 1).all() and table.reason.str.endswith(".").all()
        assert table.flagged.sum() == review.progress.raised > 0, queue.name

        (first,) = reviewing.evidence(user, dataset, review.open_items().head(1), review)
        subject = {"implication_id": first.implication and first.implication.Index}
        reviewing.decide(user, dataset, [first.post.Index], "skip", **subject)
        for concern in first.concerns:
            assert relook.queue("d", queue.name)["rank"][0] == 1, (queue.name, concern)
            reviewing.decide(user, dataset, [first.post.Index], SETTLED_BY[concern], **subject)
        assert 1 not in set(relook.queue("d", queue.name)["rank"]), queue.name
        done = reviewing.review(user, dataset, queue.name).progress
        assert done.settled == done.confirmed == 1
        while reviewing.undo(user, dataset):
            pass
        assert relook.queue("d", queue.name, 999).equals(table), queue.name


def test_a_new_queue_is_scanned_listed_and_settled(posts, add_shouting, run_here, tiny_model):
    run_here("d", encoder=tiny_model)
    before = relook.open_flags("d")
    add_shouting()
    assert relook.open_flags("d") == before
    with pytest.raises(relook.RelookError, match="older than “Shouting”"):
        relook.queue("d", "shouting")
    app = run(app_of("overview", "review"))
    assert "Shouting" not in app.segmented_control[0].options

    run_here("d", encoder=tiny_model)
    assert relook.open_flags("d") == before | {"shouting": 1}
    assert relook.queue("d", "shouting")[["id", "capitals"]].values.tolist() == [["loud", 6]]
    run(run(app).segmented_control[0].set_value("Shouting"))
    assert {metric.label: metric.value for metric in app.metric}["Shouting"] == "1"
    relook.decide("d", "loud", "keep")
    assert relook.queue("d", "shouting").empty


def test_knowing_the_queues_loads_nothing_heavy():
    program = "import sys, relook.core.flags.queue as q; q.all_queues(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"sklearn", "scipy.sparse", "scipy.optimize", "torch"} & set(loaded)
