"""A scanned dataset of any size, with made-up words, vectors and scores."""

import numpy as np
import pandas as pd

import relook
from relook.core.choices import QUEUES
from relook.core.signals.signal import About, Signal
from relook.core.store import datasets, embeddings, indexes, results, runs
from relook.core.store.workspace import open_workspace
from relook.jobs.stored_signals import signal_frames

CLUSTERS, VOTES, VOCABULARY = 50, 3, 30_000
LABELS = np.array(["harmless", "hostile"])
TOPICS = 40


def word(number: int) -> str:
    syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    return "".join(syllables[number // 70**place % 70] for place in range(2 + (number >= 4900)))


WORDS = np.array([*map(word, range(VOCABULARY))], dtype=object)


def scanned(count: int) -> str:
    """The dataset's name. It is made once."""
    if (name := f"synthetic-{count}") in set(relook.list_datasets().name):
        return name
    rng = np.random.default_rng(0)
    clusters = np.arange(count) % CLUSTERS
    lengths = rng.integers(8, 40, count)
    stream = WORDS[rng.zipf(1.15, lengths.sum()) % VOCABULARY].tolist()
    ends = zip(lengths.cumsum().tolist(), lengths.tolist(), strict=True)
    texts = [" ".join(stream[end - length : end]) for end, length in ends]
    posts = pd.DataFrame({"id": range(count), "text": texts, "source": WORDS[clusters % 7]})
    for seat in range(VOTES):
        label = LABELS[(clusters % 2) ^ (rng.random(count) < 0.1)]
        annotator = WORDS[seat + VOTES * rng.integers(100, size=count)]
        relook.import_data(posts.assign(annotator=annotator, label=label), name)
    embeddings.cached(
        open_workspace(), name, texts, lambda new: [rng.normal(0, 0.25, (len(new), 16))]
    )
    publish(name)
    return name


def publish(name: str) -> None:
    """A scan and a map, with as many frames as real ones have."""
    workspace, rng = open_workspace(), np.random.default_rng(0)
    dataset = datasets.find(workspace, name)
    revision = datasets.revision(dataset)
    ids = indexes.read(dataset, revision[0], "posts").post_id.to_numpy()
    count, clusters = len(ids), np.arange(len(ids)) % CLUSTERS
    spots = rng.uniform(0, 20, (CLUSTERS, 2))[clusters] + rng.normal(0, 0.6, (count, 2))
    spots = spots.astype("float32")
    scores = rng.beta(0.4, 3, count)
    predictions = pd.DataFrame({"post_id": ids, "cluster": clusters + 1}).assign(
        predicted=pd.Categorical(LABELS[clusters % 2], [*LABELS, ""]),
        confidence=1 - scores,
        error_score=scores,
        disagreement_score=scores**0.5,
        likely_disagreement=scores > 0.3,
        flagged=scores > 0.35,
        distance=np.where(np.arange(count) < CLUSTERS, 0, 1 - rng.random(count)),
    )
    order = np.argsort(-scores)
    items = pd.DataFrame(index=pd.Index(ids[order], name="post_id"))
    items = items.assign(
        score=scores[order], flagged=scores[order] > 0.35, reason="A reason. " * 15
    )
    own, other = (pd.Categorical.from_codes((clusters[order] + n) % 2, LABELS) for n in (0, 1))
    queues = dict.fromkeys(QUEUES, items[:0]) | {
        "errors": items.assign(from_label=own, to_label=other),
        "disagreement": items,
    }
    described = pd.DataFrame({"cluster": range(1, CLUSTERS + 1), "anchor_id": ids[:CLUSTERS]})
    described = described.assign(
        label=LABELS[clusters[:CLUSTERS] % 2],
        size=np.bincount(clusters),
        terms=[", ".join(rng.choice(WORDS, 8)) for _ in range(CLUSTERS)],
        rival=np.arange(1, CLUSTERS + 1) % CLUSTERS + 1,
    )
    nearest = ids[rng.integers(count // CLUSTERS, size=(count, 14)) * CLUSTERS + clusters[:, None]]
    checks = {"lacking": "", "reliability": []}
    metrics = {
        "scored": {queue: len(own) for queue, own in queues.items()},
        "macro_f1": {},
        "calibration": dict.fromkeys(QUEUES[:2], checks),
    }
    scan = runs.create_job(workspace, dataset.id, [(runs.Kind.SCAN, {}), (runs.Kind.MAP, {})])
    runs.update(workspace, scan, provenance={"space": name, "revision": revision})
    frames = {"predictions": predictions, "clusters": described, **results.queue_frames(queues)}
    hostile = np.abs(clusters % 2 - scores)
    frames["priors"] = pd.DataFrame(4 * np.column_stack([1 - hostile, hostile]), columns=LABELS)
    frames["nearest"] = results.nearest_frame(nearest, pd.Index(ids, name="post_id"))
    titles = [", ".join(rng.choice(WORDS, 2)) for _ in range(TOPICS)]
    topics = {"topic": range(1, TOPICS + 1), "title": titles, "phrases": titles}
    frames["topics"] = pd.DataFrame(topics | {"central_id": ids[:TOPICS]})
    frames["post_topics"] = pd.DataFrame({"post_id": ids, "topic": np.int32(clusters % TOPICS + 1)})
    signals = [Signal(str(n), About.LABEL, rng.random((count, 2))) for n in range(4)]
    frames |= signal_frames(signals, pd.Index(ids, name="post_id"), LABELS.tolist())
    results.publish(workspace, scan, metrics, **frames)
    coordinates = pd.DataFrame({"post_id": ids, "x": spots[:, 0], "y": spots[:, 1]})
    results.publish(workspace, scan + 1, {}, coordinates=coordinates)
