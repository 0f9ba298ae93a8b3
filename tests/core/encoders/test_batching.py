"""Batches within a budget of tokens."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from relook.core.encoders import batching


@given(st.lists(st.integers(1, 300), min_size=1, max_size=200))
def test_batches_hold_every_post_once(lengths):
    lengths = np.array(lengths)
    batches = list(batching.by_token_budget(lengths, 256))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= 256 for rows in batches)
