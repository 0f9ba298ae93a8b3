import numpy as np
from scipy.sparse.linalg import aslinearoperator

import relook
from relook.core.signals import quick
from relook.core.signals.heads import head


def by_length(name, examples, vectors, embed):
    lengths = np.log1p([[len(text)] for text in examples.texts], dtype="f4")
    return head(name, examples, aslinearoperator(lengths - lengths.mean()), 1).signals


def test_a_new_signal_takes_one_function_and_one_line(sample, tiny_model, run_here, monkeypatch):
    posts = sample.drop_duplicates("text")[["id", "text"]].head(200)
    long = posts.text.str.len() > posts.text.str.len().median()
    relook.import_data(posts.assign(label=np.where(long, "long", "short")), "d")
    monkeypatch.setitem(quick.MODELS, "length", by_length)
    scan, _ = run_here("d", encoder=tiny_model)
    figures = {name: own["out of fold"] for name, own in scan.metrics["macro_f1"].items()}
    assert min(figures["length"], figures["all signals"]) > 0.9 > figures["character n-grams"]
