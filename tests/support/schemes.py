"""A simulated dataset with a question of each kind, whose answers hang together."""

import numpy as np
import pandas as pd

import relook

QUESTIONS = {"label": ["rude", "kinds"], "ordered": ["force"], "several_labels": "keep"}
WORDS = {"mockery": "you clown", "threat": "watch your back"}
BROKEN = "p0"  # not rude, and yet a threat


def votes(posts=120):
    """Three annotators on each post. A post that is not rude has no kind, and a force of 1 or 2."""
    rng, rows = np.random.default_rng(0), []
    for post in range(posts):
        kinds = [[], ["mockery"], [], ["threat"], [], ["mockery", "threat"]][post % 6]
        text = " ".join([*(WORDS[kind] for kind in kinds), f"the {post} bus was late"])
        for who in ("ann", "bob", "cy"):
            force = (9 if kinds else 1) + rng.integers(2)
            ticked = ["threat"] if f"p{post}" == BROKEN and who != "cy" else kinds
            rows.append((f"p{post}", text, who, "yes" if kinds else "no", ticked, force))
    return pd.DataFrame(rows, columns=["id", "text", "annotator", "rude", "kinds", "force"])


def import_scheme(name="q", table=None):
    return relook.import_data(votes() if table is None else table, name, **QUESTIONS)
