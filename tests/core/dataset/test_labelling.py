"""The rule for a post's label, against a plain replay of its votes."""

from collections import Counter

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from relook.core.dataset.labelling import label_posts
from relook.core.dataset.questions import Question

LABELS = ["a", "b", "c"]
NO_DECISIONS = pd.DataFrame(columns=["id", "post_id", "last_batch_id", "label", "action"])
label = st.sampled_from(["a", "a", "b", "b", "c"])
on_a_post = st.tuples(
    st.dictionaries(st.sampled_from(["ann", "bo", "cy"]), label), st.lists(label, max_size=3)
)
batch = st.tuples(st.dictionaries(st.integers(1, 3), on_a_post), st.booleans())


def replayed(batches, post_id):
    named, unnamed, held, tied = {}, [], "", False
    for posts, adds in batches:
        own, nameless = posts.get(post_id, ({}, []))
        named |= own
        unnamed = unnamed + nameless if adds or not nameless else nameless
        counts = Counter([*named.values(), *unnamed])
        top = [name for name in counts if counts[name] == max(counts.values())]
        held, tied = top[0] if len(top) == 1 else held, len(top) > 1
    return held, tied, [counts[name] for name in LABELS]


@settings(max_examples=60)
@given(st.lists(batch, min_size=1, max_size=6))
def test_a_post_has_its_last_majority(batches):
    rows = [
        (batch_id, post_id, who, vote, int(adds and not who))
        for batch_id, (posts, adds) in enumerate(batches, 1)
        for post_id, (named, unnamed) in posts.items()
        for who, vote in [*named.items(), *(("", vote) for vote in unnamed)]
    ]
    votes = pd.DataFrame(rows, columns=["batch_id", "post_id", "annotator", "label", "adds"])
    votes = votes.assign(round=0, metadata="", entered=False)
    result = label_posts(pd.Index([1, 2, 3]), Question(), LABELS, votes, NO_DECISIONS)
    for post_id in (1, 2, 3):
        own = result.label[post_id], result.tied[post_id], result.counts.loc[post_id].tolist()
        assert own == replayed(batches, post_id)
